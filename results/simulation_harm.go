package results

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
)

// Harm is what wrong decisions cost in the worst period of a simulation.
//
// The period is the worst hour, on a clock that runs only while a job that was wrongly
// refused is in the cluster. Quiet time and jobs that wait for nothing are not on that
// clock, so they cannot dilute the figure. If it ran for less than an hour, all of it counts.
// Each of the two shares is that of its own worst hour, and the period is the larger one's.
type Harm struct {
	// From and To bound the period, in seconds since the first submission.
	From float64 `json:"from_seconds"`
	To   float64 `json:"to_seconds"`
	// Seconds is how much of the time between them is on the clock.
	Seconds float64 `json:"counted_seconds"`

	// WronglyIdle is the mean share of the cluster that wrong refusals left idle.
	WronglyIdle float64 `json:"wrongly_idle"`
	// WrongGrants is the share of containers that were wrongly granted, among those of jobs that got a wrong decision.
	WrongGrants float64 `json:"wrong_grants"`
}

// Share is the harm as one figure, by which a verdict goes.
func (h Harm) Share() float64 { return max(h.WronglyIdle, h.WrongGrants) }

// Period says when it was, as in 0:00:12 to 1:04:40.
func (h Harm) Period() string {
	clock := func(seconds float64) string {
		whole := int64(seconds + 0.5)
		return fmt.Sprintf("%d:%02d:%02d", whole/3600, whole/60%60, whole%60)
	}
	return clock(h.From) + " to " + clock(h.To)
}

// Harm returns that of the worst period. Where none is stored, because no decision was
// wrong or because the run's release did not look for one, the period is the whole trace.
func (m *SimulationMetrics) Harm() Harm {
	if m.WorstPeriod != nil {
		return *m.WorstPeriod
	}
	whole := Harm{To: m.Seconds, Seconds: m.Seconds}
	if m.Seconds > 0 {
		whole.WronglyIdle = m.WronglyIdle / m.Seconds
	}
	if m.Decisions > 0 {
		whole.WrongGrants = float64(m.WrongGrants) / float64(m.Decisions)
	}
	return whole
}

// WhenHarmed ends a sentence about the harm with its period. It is empty if that is the whole trace.
func (m *SimulationMetrics) WhenHarmed() string {
	if m.WorstPeriod == nil {
		return ""
	}
	return ", from " + m.WorstPeriod.Period() + " of the trace"
}

// WrongDecisions counts the wrong grants and the wrong refusals.
func (m *SimulationMetrics) WrongDecisions() int64 { return m.WrongGrants + m.WrongRefusals }

// BrokenPromise is empty unless the plugin promises exact decisions and made a wrong one.
// It completes a sentence that starts with the plugin.
func (r SimulationResult) BrokenPromise() string {
	p := r.Promise
	isPromised := p != nil && (p.Guarantee == capacity.Exact || p.ExactDecisions || p.AtomicDecisions)
	if !isPromised || r.SimulationMetrics == nil || r.WrongDecisions() == 0 {
		return ""
	}
	wrong := display.Plural(r.WrongDecisions(), "wrong one")
	return "promises exact decisions, and made " + wrong + " in the simulation"
}
