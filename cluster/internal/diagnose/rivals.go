package diagnose

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/display"
)

func (a *application) isWaitingForRoom() bool {
	return a.leaf != nil && !a.rejected && a.waitsFor == scheduling
}

// competes reports whether the scheduler would offer a demand a node.
func (c *Cluster) competes(a *application) bool {
	if !a.isWaitingForRoom() || a.strict || a.mayNotAsk {
		return false
	}
	cause := c.alone(a.demand).Cause
	return cause >= PartitionFull && cause <= None
}

// contest is one demand among the others of its partition.
type contest struct {
	*demandState
	own      *application
	forecast *forecast
}

// weighRivals corrects a finding that was made as if nobody else asked. It changes only a finding that no limit
// explains, since only then does it matter who else wants the room.
func (c *Cluster) weighRivals(a *application, f *Finding) {
	if f.Cause != None && f.Cause != PartitionFull && f.Cause != FitsNoNode || !a.isWaitingForRoom() {
		return
	}
	s, _ := c.stateOf(a.demand).bestPartition()
	t := contest{demandState: s, own: a}
	if c.competes(a) && c.canForecast(a) && !s.borrows {
		t.forecast = c.forecastOf(a.label, variant{})
	}
	f.Advice = slices.Clone(f.Advice)
	switch {
	case t.forecast == nil && s.hasSize:
		f.Advice = append(f.Advice, "Not checked: whether others would get the room first.")
	case t.forecast == nil:
	case f.Cause == None && t.outcome().atOnce > 0:
		t.noteShare(f)
	case f.Cause == None:
		if ahead := t.firstAhead(); ahead != nil {
			t.waitBehind(ahead, f)
		}
	case t.isDeadlock():
		t.deadlock(f)
	case !t.outcome().isServed && !t.outcome().hasReserved && t.firstAhead() != nil:
		t.waitBehind(t.firstAhead(), f)
	default:
		t.checkRoomAdvice(f)
	}
	if f.Cause == PartitionFull {
		f.Advice = slices.Insert(f.Advice, 1, t.preemptionAdvice())
	}
}

func (t contest) outcome() *outcome { return t.forecast.outcomes[t.own] }

// firstAhead returns the application that is in the demand's way, or nil. That is the demand's blocker if it has one,
// or else the first of its own leaf to get a container, or else the first of any leaf.
func (t contest) firstAhead() *application {
	candidates := []*application{t.outcome().blocker, t.forecast.firstIn[t.leaf]}
	if len(t.forecast.takers) > 0 {
		candidates = append(candidates, t.forecast.takers[0])
	}
	if t.cause() != None && len(t.forecast.takers) > 0 {
		candidates = candidates[1:] // No room is free for it, so a blocker holds nothing back.
	}
	for _, each := range candidates {
		if each != nil && each != t.own {
			return each
		}
	}
	return nil
}

func (t contest) nameOf(a *application) string {
	name := a.user
	switch {
	case a.id == newApplication:
		name = "the new application of " + a.user
	case a.id != "":
		name = a.id + " of " + a.user
	case a.user == t.user:
		name = "what " + a.user + " runs already"
	}
	if a.leaf != t.leaf {
		name += " in " + a.leaf.Path
	}
	return name
}

// noteShare adds to the finding of a demand that gets containers at once. It says how many the other demands leave to
// it, and whether the limit on containers for each heartbeat slows it down.
func (t contest) noteShare(f *Finding) {
	if t.phase != asking || t.isForMaster {
		return
	}
	got := t.outcome().atOnce
	if alone, _ := t.growth(); int64(got) < alone && got != t.own.count && len(t.forecast.takers) > 1 {
		f.Reason += fmt.Sprintf(" With what the others ask for, it gets %s.", display.Plural(got, "container"))
	}
	nodes, pace := len(t.partition(t.label).nodes), t.settings.Pace
	if each := pace.Containers * nodes; each > 0 && got > each {
		f.Reason += fmt.Sprintf(" It is only slow: a node gets %s at a heartbeat, "+
			"so its %s take at least %d heartbeats of each node.",
			display.Plural(pace.Containers, "container"), display.Count(got), (got+each-1)/each)
		f.Advice = slices.Insert(f.Advice, 0, pace.Key+" sets that pace, unless the scheduling is asynchronous.")
	}
}

// waitBehind turns the finding into one of the cause waits-behind.
func (t contest) waitBehind(ahead *application, f *Finding) {
	name := t.nameOf(ahead)
	switch size := t.show(t.Cluster.stateOf(ahead.demand).size); {
	case ahead == t.outcome().blocker && f.Cause == None && ahead.leaf == t.leaf:
		f.Reason = fmt.Sprintf("It is behind %s, whose container of %s is above what %s can still get. "+
			"The scheduler goes no further down the queue.", name, size, t.leaf.Path)
	case ahead == t.outcome().blocker && f.Cause == None:
		f.Reason = fmt.Sprintf("The free room is held back for %s, "+
			"whose container of %s is above what that queue can get now.", name, size)
	case f.Cause == None:
		f.Reason = fmt.Sprintf("There is room for its %s of %s, but that goes to others first, beginning with %s.",
			t.containerKind(), t.show(t.size), name)
	default:
		f.Reason += fmt.Sprintf(" What ends goes to others first, beginning with %s.", name)
	}
	f.Cause, f.Next, f.Advice, f.Changes = WaitsBehind, None, nil, []string{}
	t.adviseOvertaking(ahead, f)
	f.Advice = append(f.Advice, t.whatWaitingDoes())
	if t.cause() != None {
		f.Advice = append(f.Advice, t.whatANodeDoes())
	}
	if ahead.count == 0 && ahead.phase == asking && !ahead.isForMaster {
		f.Advice = append(f.Advice, fmt.Sprintf("That takes %s to ask without end.", ahead.user))
	}
}

// isDeadlock reports whether only masters run, and every one of their applications waits for a container. It is false
// if preemption or the nodes of a non-exclusive label could end the wait, since the forecast looks at neither.
func (t contest) isDeadlock() bool {
	mayLoseMasters := t.isPreemptionOn() && !t.settings.ObservesOnly && len(t.borrowers()) > 0
	isStill := t.forecast.tasks == 0 && len(t.forecast.takers) == 0 && !t.forecast.hasIdleMaster
	return isStill && t.forecast.waitingMasters.MemoryMB > 0 && !mayLoseMasters && len(t.sharedLabels) == 0
}

func (t contest) deadlock(f *Finding) {
	f.Cause, f.Next = MastersDeadlock, PartitionFull
	f.Reason = fmt.Sprintf("Masters hold all the %s that is in use of the %s of %s, and each waits for a container "+
		"that does not fit. So nothing will ever end.", t.show(t.forecast.waitingMasters), t.show(t.total), t.place())
	f.Advice = []string{"Kill some of those applications, so that the others have room for their tasks."}
	f.Changes = []string{}
	const half = 0.5
	if t.masterShare > half {
		lower := change{t.tunableMasterShare().key, decimal(half)}
		f.Changes = []string{lower.line()}
		f.Advice = append(f.Advice,
			fmt.Sprintf("Set %s to %s or less, so that it does not happen again.", lower.key, lower.value))
	} else {
		f.Advice = append(f.Advice, fmt.Sprintf("Lower %s in the queues that run them, so that it does not happen again.",
			settings.MastersSetting))
	}
}
