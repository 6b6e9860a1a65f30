package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/cluster/settings"
)

const preemptionWillDo = "Preemption between queues is on, and should make room for it."

func (c *Cluster) isPreemptionOn() bool { return c.settings.Preempts || c.servesPreemption }

func (c *Cluster) isExempt(q *queue) bool {
	return !q.Preemptable || q.served != nil && !q.served.Preemptable && c.servesPreemption && !c.settings.Preempts
}

// preemptionAdvice asks a play with the simulator's preemption whether that gets the demand a container.
func (t contest) preemptionAdvice() string {
	helps := func(v variant) bool {
		p := t.playOf(t.label, v)
		return p != nil && p.fates[t.own].atOnce > 0
	}
	switch obstacle := t.preemptionObstacle(); {
	case t.play == nil || t.playOf(t.label, variant{preempts: true}) == nil:
		return cmp.Or(obstacle, t.howToPreempt())
	case helps(variant{preempts: true}):
		return t.howToPreempt()
	case obstacle != "":
		return obstacle
	case helps(variant{preempts: true, clearsNode: true}):
		return fmt.Sprintf("Preemption between queues would help only with %s on too, as it must clear one node.",
			settings.ClearsNodesKey)
	}
	return fmt.Sprintf("Preemption between queues gets it nothing. It spares masters, takes no container above %s, "+
		"and goes by what all the queues ask for.", settings.PerRoundKey)
}

// preemptionObstacle puts in words a plain reason for which preemption would do nothing, or is empty.
func (s *situation) preemptionObstacle() string {
	own, borrowers := s.own(), s.borrowers()
	isTolerated := func(q *queue) bool {
		tolerated := q.quotas[s.label].Min.Scale(1 + s.settings.Reclaim.DeadZone)
		return s.calculator.Compare(s.total, q.used[s.label], tolerated) <= 0
	}
	switch victims := slices.DeleteFunc(slices.Clone(borrowers), isTolerated); {
	case !s.fits(own.used.Sub(s.reserved).Add(s.size), own.min.RoundUp(s.step)):
		return fmt.Sprintf("Preemption between queues would not help, as the %s would take %s past its guarantee.",
			s.thing(), own.Path)
	case len(borrowers) == 0:
		return "Preemption between queues would not help, as no other queue is above its guarantee."
	case len(victims) == 0:
		return fmt.Sprintf("Preemption between queues stops there: it leaves a queue %.4g%% above its guarantee, by %s.",
			100*s.settings.Reclaim.DeadZone, settings.DeadZoneKey)
	case !slices.ContainsFunc(victims, func(q *queue) bool { return !s.isExempt(q) }):
		return fmt.Sprintf("Preemption between queues would help, but disable_preemption exempts %s.", victims[0].Path)
	}
	return ""
}

// howToPreempt is for a demand that preemption would help.
func (s *situation) howToPreempt() string {
	isUnknown := s.leaf.served != nil && !s.leaf.served.ShowsPreemption && !s.settings.Knows(settings.PreemptionKey)
	switch isOn := s.isPreemptionOn(); {
	case !isOn && isUnknown:
		return fmt.Sprintf("Preemption between queues would help, as %s is below its guarantee. "+
			"The answers do not say whether %s is on.", s.leaf.Path, settings.PreemptionKey)
	case !isOn:
		return fmt.Sprintf("Preemption between queues would help, as %s is below its guarantee: turn on %s.",
			s.leaf.Path, settings.PreemptionKey)
	case s.settings.ObservesOnly:
		return fmt.Sprintf("Preemption between queues would help, but it kills nothing while %s is true.",
			settings.ObserveKey)
	}
	return preemptionWillDo
}
