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

// The methods in this file advise a demand that others are ahead of. Each piece of advice is tried in a forecast of
// its own.

func (t contest) whatWaitingDoes() string {
	if t.outcome().isServed {
		return fmt.Sprintf("With no change, it gets %s.", t.when(t.outcome()))
	}
	if t.outcome().hasReserved {
		return "With no change, the scheduler reserves a node for it, and it waits for the tasks there to end."
	}
	return "With no change, it gets nothing even once every task that runs now has ended."
}

func (t contest) when(f *outcome) string {
	switch f.endsBefore {
	case 0:
		return "a container at once"
	case 1:
		return "the room of the first task that ends"
	}
	return fmt.Sprintf("a container once about %s have ended", display.Plural(f.endsBefore, "task"))
}

// whatANodeDoes says whether one more node would give the demand a container. The node is like the partition's
// largest, and at least as large as the container.
func (t contest) whatANodeDoes() string {
	node := t.size
	if p := t.partition(t.label); p.nodes != nil {
		node = node.Most(p.largestNode())
	}
	switch larger := t.forecastOf(t.label, variant{newNode: node}); {
	case larger == nil:
		return "Not checked: who would get a new node."
	case larger.outcomes[t.own].atOnce > 0:
		return fmt.Sprintf("A new node of %s would give it a container.", t.show(node))
	}
	return fmt.Sprintf("A new node of %s would go to others.", t.show(node))
}

// candidate is a change of one setting that might let a demand overtake, with the variant of the forecast that tries
// it.
type candidate struct {
	variant
	change
}

func (t contest) candidates(ahead *application) (candidates []candidate) {
	if ahead.leaf == t.leaf && ahead.user != t.user {
		even := float32(math.Floor(100 / float64(t.usersAskingInLeaf())))
		if even < t.mulp && even > 0 {
			lower := change{t.key(settings.MULPSetting), decimal(even)}
			candidates = append(candidates, candidate{variant{leaf: t.leaf, mulp: even}, lower})
		}
	}
	if ahead.leaf == t.leaf && t.leaf.Ordering == capacity.FIFO {
		fair := change{t.key("ordering-policy"), "fair"}
		candidates = append(candidates, candidate{variant{leaf: t.leaf, isFair: true}, fair})
	}
	if !t.isPreemptionOn() {
		candidates = append(candidates, candidate{variant{preempts: true}, change{settings.PreemptionKey, "true"}})
	}
	return candidates
}

func (t contest) usersAskingInLeaf() int {
	if t.leafUser.asks {
		return t.sumsOf(t.leaf, t.label).askers
	}
	return t.sumsOf(t.leaf, t.label).askers + 1
}

// adviseOvertaking advises each change with which a forecast serves the demand sooner. Only the first such change goes
// into the finding's Changes, and the others are worded as alternatives.
func (t contest) adviseOvertaking(ahead *application, f *Finding) {
	if t.isPreemptionOn() && !t.settings.ObservesOnly {
		if p := t.forecastOf(t.label, variant{preempts: true}); p != nil && p.outcomes[t.own].atOnce > 0 {
			f.Advice = append(f.Advice, preemptionWillDo)
			return
		}
	}
	for _, each := range t.candidates(ahead) {
		changed := t.forecastOf(t.label, each.variant)
		if changed == nil {
			f.Advice = append(f.Advice, fmt.Sprintf("Not checked: whether %s would help.", each.line()))
			continue
		}
		now, then := t.outcome(), changed.outcomes[t.own]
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
	if len(f.Changes) == 0 && ahead == t.outcome().blocker {
		f.Advice = append(f.Advice, fmt.Sprintf("Lift what stops %s, or have it ask for less.", t.nameOf(ahead)))
	}
}

// checkRoomAdvice corrects the advice "add a node, or wait" for a demand that would not be the first to get the room
// that either makes.
func (t contest) checkRoomAdvice(f *Finding) {
	ahead := t.firstAhead()
	if ahead == nil || len(t.forecast.takers) == 0 || t.forecast.takers[0] == t.own {
		return
	}
	smaller := slices.DeleteFunc(f.Advice, func(words string) bool { return !strings.HasPrefix(words, askForLess) })
	f.Advice = []string{
		fmt.Sprintf("Room goes to others first, beginning with %s. %s", t.nameOf(ahead), t.whatWaitingDoes()),
		t.whatANodeDoes(),
	}
	f.Advice = append(f.Advice, smaller...)
}
