package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/cluster/settings"
)

const preemptionWillDo = "Preemption between queues is on, and should make room for it."

func (c *Cluster) isPreemptionOn() bool { return c.settings.Preempts || c.servesPreemption }

// isExempt reports whether disable_preemption protects a queue. The served flag counts only where it is the sole sign
// that preemption is on, since every queue is served as exempt while preemption is off.
func (c *Cluster) isExempt(q *queue) bool {
	return !q.Preemptable || q.served != nil && !q.served.Preemptable && c.servesPreemption && !c.settings.Preempts
}

// preemptionAdvice says whether preemption between queues would get the demand a container. It runs a forecast with
// preemption to find out, and falls back on the guarantees alone if no forecast can be run.
func (t contest) preemptionAdvice() string {
	helps := func(v variant) bool {
		p := t.forecastOf(t.label, v)
		return p != nil && p.outcomes[t.own].atOnce > 0
	}
	switch obstacle := t.preemptionObstacle(); {
	case t.forecast == nil || t.forecastOf(t.label, variant{preempts: true}) == nil:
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

// preemptionObstacle returns a reason, visible from the guarantees alone, for which preemption would do nothing. It
// returns "" if there is none.
func (s *demandState) preemptionObstacle() string {
	own, borrowers := s.leafLevel(), s.borrowers()
	isTolerated := func(q *queue) bool {
		tolerated := q.quotas[s.label].Min.Scale(1 + s.settings.Reclaim.DeadZone)
		return s.calculator.Compare(s.total, q.used[s.label], tolerated) <= 0
	}
	switch victims := slices.DeleteFunc(slices.Clone(borrowers), isTolerated); {
	case !s.fits(own.used.Sub(s.reserved).Add(s.size), own.min.RoundUp(s.minAllocation)):
		return fmt.Sprintf("Preemption between queues would not help, as the %s would take %s past its guarantee.",
			s.containerKind(), own.Path)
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

// howToPreempt returns the advice for a demand that preemption would help.
func (s *demandState) howToPreempt() string {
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
