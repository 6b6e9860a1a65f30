package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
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

// front returns who is in the way: one whose request holds it up, or else the first to get the room, in its own leaf if any.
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
		f.Reason += fmt.Sprintf(" It is only slow: a node gets %s at a heartbeat, so its %s take at least %d rounds of heartbeats.",
			display.Plural(pace.Containers, "container"), display.Count(got), (got+each-1)/each)
		f.Advice = slices.Insert(f.Advice, 0, fmt.Sprintf("%s sets that pace, unless the scheduling is asynchronous.", pace.Key))
	}
}

func (t contest) waitBehind(front *application, f *Finding) {
	name := t.nameOf(front)
	switch size := t.show(t.Cluster.situation(front.demand).size); {
	case front == t.fate().blocker && f.Cause == None && front.leaf == t.leaf:
		f.Reason = fmt.Sprintf("It is behind %s, whose container of %s is above what %s can still get. "+
			"The scheduler goes no further down the queue.", name, size, t.leaf.Path)
	case front == t.fate().blocker && f.Cause == None:
		f.Reason = fmt.Sprintf("The free room is held back for %s, whose container of %s is above what that queue can get now.",
			name, size)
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

func (t contest) whatWaitingDoes() string {
	if t.fate().isServed {
		return fmt.Sprintf("With no change, it gets %s.", t.when(t.fate()))
	}
	if t.fate().hasReserved {
		return "With no change, the scheduler reserves a node for it, and it waits for the tasks there to end."
	}
	return "With no change, it gets nothing even once every task that runs now has ended."
}

func (t contest) when(f *fate) string {
	switch f.endsBefore {
	case 0:
		return "a container at once"
	case 1:
		return "the room of the first task that ends"
	}
	return fmt.Sprintf("a container once about %s have ended", display.Plural(f.endsBefore, "task"))
}

// whatANodeDoes tries one like the largest.
func (t contest) whatANodeDoes() string {
	node := t.size
	if p := t.partition(t.label); p.nodes != nil {
		node = node.Most(p.largestNode())
	}
	switch larger := t.playOf(t.label, variant{newNode: node}); {
	case larger == nil:
		return "Not checked: who would get a new node."
	case larger.fates[t.own].atOnce > 0:
		return fmt.Sprintf("A new node of %s would give it a container.", t.show(node))
	}
	return fmt.Sprintf("A new node of %s would go to others.", t.show(node))
}

// trial is a change that might let a demand overtake.
type trial struct {
	variant
	change
}

func (t contest) trials(front *application) (trials []trial) {
	if front.leaf == t.leaf && front.user != t.user {
		even := float32(math.Floor(100 / float64(t.usersAskingInLeaf())))
		if even < t.mulp && even > 0 {
			trials = append(trials, trial{variant{leaf: t.leaf, mulp: even}, change{t.key(settings.MULPSetting), decimal(even)}})
		}
	}
	if front.leaf == t.leaf && t.leaf.Ordering == capacity.FIFO {
		trials = append(trials, trial{variant{leaf: t.leaf, isFair: true}, change{t.key("ordering-policy"), "fair"}})
	}
	if !t.isPreemptionOn() {
		trials = append(trials, trial{variant{preempts: true}, change{settings.PreemptionKey, "true"}})
	}
	return trials
}

func (t contest) usersAskingInLeaf() int {
	if t.holder.asks {
		return t.sumsOf(t.leaf, t.label).askers
	}
	return t.sumsOf(t.leaf, t.label).askers + 1
}

// adviseOvertaking names each change with which the demand is served sooner in a play. The first is the finding's.
func (t contest) adviseOvertaking(front *application, f *Finding) {
	if t.isPreemptionOn() && !t.settings.ObservesOnly {
		if p := t.playOf(t.label, variant{preempts: true}); p != nil && p.fates[t.own].atOnce > 0 {
			f.Advice = append(f.Advice, preemptionWillDo)
			return
		}
	}
	for _, each := range t.trials(front) {
		changed := t.playOf(t.label, each.variant)
		if changed == nil {
			f.Advice = append(f.Advice, fmt.Sprintf("Not checked: whether %s would help.", each.line()))
			continue
		}
		now, then := t.fate(), changed.fates[t.own]
		if !then.isServed || now.isServed && now.endsBefore <= then.endsBefore {
			continue
		}
		words := fmt.Sprintf("et %s to %s. It then gets %s.", each.key, each.value, t.when(then))
		if len(f.Changes) > 0 {
			f.Advice = append(f.Advice, "Or s"+words)
			continue
		}
		f.Changes = []string{each.line()}
		f.Advice = append(append(f.Advice, "S"+words), t.howToApply([]change{each.change})...)
		if then.endsBefore > 0 {
			f.Next = PartitionFull
		}
	}
	if len(f.Changes) == 0 && front == t.fate().blocker {
		f.Advice = append(f.Advice, fmt.Sprintf("Lift what stops %s, or have it ask for less.", t.nameOf(front)))
	}
}

// checkRoomAdvice corrects "add a node, or wait" for a demand that is not the first to get either.
func (t contest) checkRoomAdvice(f *Finding) {
	front := t.front()
	if front == nil || len(t.play.takers) == 0 || t.play.takers[0] == t.own {
		return
	}
	smaller := slices.DeleteFunc(f.Advice, func(words string) bool { return !strings.HasPrefix(words, askForLess) })
	f.Advice = []string{
		fmt.Sprintf("Room goes to others first, beginning with %s. %s", t.nameOf(front), t.whatWaitingDoes()), t.whatANodeDoes(),
	}
	f.Advice = append(f.Advice, smaller...)
}

// isDeadlock holds if only masters run, and every one of their applications waits for a container.
func (t contest) isDeadlock() bool {
	return t.play.tasks == 0 && len(t.play.takers) == 0 && t.play.waitingMasters.MemoryMB > 0 && !t.play.hasContentMaster
}

func (t contest) deadlock(f *Finding) {
	f.Cause, f.Next = MastersDeadlock, PartitionFull
	f.Reason = fmt.Sprintf("Masters hold all the %s that is in use of the %s of %s, and each waits for a container "+
		"that does not fit. So nothing will ever end.", t.show(t.play.waitingMasters), t.show(t.total), t.place())
	f.Advice, f.Changes = []string{"Kill some of those applications, so that the others have room for their tasks."}, []string{}
	const half = 0.5
	if t.fraction > half {
		lower := change{t.fractionKnob().key, decimal(half)}
		f.Changes = []string{lower.line()}
		f.Advice = append(f.Advice, fmt.Sprintf("Set %s to %s or less, so that it does not happen again.", lower.key, lower.value))
	} else {
		f.Advice = append(f.Advice, fmt.Sprintf("Lower %s in the queues that run them, so that it does not happen again.",
			settings.MastersSetting))
	}
}
