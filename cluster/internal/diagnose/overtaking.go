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

// The methods here advise a demand that others are ahead of. Each piece of advice is tried in a play of its own.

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
			lower := change{t.key(settings.MULPSetting), decimal(even)}
			trials = append(trials, trial{variant{leaf: t.leaf, mulp: even}, lower})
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
		fmt.Sprintf("Room goes to others first, beginning with %s. %s", t.nameOf(front), t.whatWaitingDoes()),
		t.whatANodeDoes(),
	}
	f.Advice = append(f.Advice, smaller...)
}
