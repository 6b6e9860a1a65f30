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
	if !a.isWaitingForRoom() || a.strict || a.mayBeContent {
		return false
	}
	cause := c.alone(a.demand).Cause
	return cause >= PartitionFull && cause <= None
}

// contest is one demand among the others of its partition.
type contest struct {
	*situation
	own  *application
	play *play
}

// weighRivals mends the finding of a demand alone, where that speaks of room which others may want too.
func (c *Cluster) weighRivals(a *application, f *Finding) {
	if f.Cause != None && f.Cause != PartitionFull && f.Cause != FitsNoNode || !a.isWaitingForRoom() {
		return
	}
	s, _ := c.situation(a.demand).bestPlace()
	isGuessed := a.sizeAssumed && c.state.ShowsUsage()
	t := contest{situation: s, own: a}
	if c.competes(a) && !s.borrows && !isGuessed {
		t.play = c.playOf(a.label, variant{})
	}
	f.Advice = slices.Clone(f.Advice)
	switch {
	case t.play == nil && s.sized:
		f.Advice = append(f.Advice, "Not checked: whether others would get the room first.")
	case t.play == nil:
	case f.Cause == None && t.fate().atOnce > 0:
		t.noteShare(f)
	case f.Cause == None:
		if front := t.front(); front != nil {
			t.waitBehind(front, f)
		}
	case t.isDeadlock():
		t.deadlock(f)
	case !t.fate().isServed && !t.fate().hasReserved && t.front() != nil:
		t.waitBehind(t.front(), f)
	default:
		t.checkRoomAdvice(f)
	}
	if f.Cause == PartitionFull {
		f.Advice = slices.Insert(f.Advice, 1, t.preemptionAdvice())
	}
}

func (t contest) fate() *fate { return t.play.fates[t.own] }

// front returns who is in the way: one whose request holds it up, or else the first to get the room.
// One of its own leaf is named before one of another.
func (t contest) front() *application {
	candidates := []*application{t.fate().blocker, t.play.firstIn[t.leaf]}
	if len(t.play.takers) > 0 {
		candidates = append(candidates, t.play.takers[0])
	}
	if t.cause() != None && len(t.play.takers) > 0 {
		candidates = candidates[1:] // the partition is full, so nothing is held back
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

// noteShare says how much of the room is left to a demand that gets some, and what paces it.
func (t contest) noteShare(f *Finding) {
	if t.stage != asking || t.isForMaster {
		return
	}
	got := t.fate().atOnce
	if alone, _ := t.growth(); int64(got) < alone && got != t.own.count && len(t.play.takers) > 1 {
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

func (t contest) waitBehind(front *application, f *Finding) {
	name := t.nameOf(front)
	switch size := t.show(t.Cluster.situation(front.demand).size); {
	case front == t.fate().blocker && f.Cause == None && front.leaf == t.leaf:
		f.Reason = fmt.Sprintf("It is behind %s, whose container of %s is above what %s can still get. "+
			"The scheduler goes no further down the queue.", name, size, t.leaf.Path)
	case front == t.fate().blocker && f.Cause == None:
		f.Reason = fmt.Sprintf("The free room is held back for %s, "+
			"whose container of %s is above what that queue can get now.", name, size)
	case f.Cause == None:
		f.Reason = fmt.Sprintf("There is room for its %s of %s, but that goes to others first, beginning with %s.",
			t.thing(), t.show(t.size), name)
	default:
		f.Reason += fmt.Sprintf(" What ends goes to others first, beginning with %s.", name)
	}
	f.Cause, f.Next, f.Advice, f.Changes = WaitsBehind, None, nil, []string{}
	t.adviseOvertaking(front, f)
	f.Advice = append(f.Advice, t.whatWaitingDoes())
	if t.cause() != None {
		f.Advice = append(f.Advice, t.whatANodeDoes())
	}
	if front.count == 0 && front.stage == asking && !front.isForMaster {
		f.Advice = append(f.Advice, fmt.Sprintf("That takes %s to ask without end.", front.user))
	}
}

// isDeadlock holds if only masters run, and every one of their applications waits for a container. Preemption
// or the nodes of a non-exclusive label could end that, and the play looks at neither.
func (t contest) isDeadlock() bool {
	mayLoseMasters := t.isPreemptionOn() && !t.settings.ObservesOnly && len(t.borrowers()) > 0
	isStill := t.play.tasks == 0 && len(t.play.takers) == 0 && !t.play.hasContentMaster
	return isStill && t.play.waitingMasters.MemoryMB > 0 && !mayLoseMasters && len(t.sharedLabels) == 0
}

func (t contest) deadlock(f *Finding) {
	f.Cause, f.Next = MastersDeadlock, PartitionFull
	f.Reason = fmt.Sprintf("Masters hold all the %s that is in use of the %s of %s, and each waits for a container "+
		"that does not fit. So nothing will ever end.", t.show(t.play.waitingMasters), t.show(t.total), t.place())
	f.Advice = []string{"Kill some of those applications, so that the others have room for their tasks."}
	f.Changes = []string{}
	const half = 0.5
	if t.fraction > half {
		lower := change{t.fractionKnob().key, decimal(half)}
		f.Changes = []string{lower.line()}
		f.Advice = append(f.Advice,
			fmt.Sprintf("Set %s to %s or less, so that it does not happen again.", lower.key, lower.value))
	} else {
		f.Advice = append(f.Advice, fmt.Sprintf("Lower %s in the queues that run them, so that it does not happen again.",
			settings.MastersSetting))
	}
}
