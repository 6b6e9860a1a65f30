package results

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
)

// Harm is what wrong decisions cost in the worst period of a simulation.
//
// The period is the worst hour, on a clock that runs only while a job that was wrongly refused is in the cluster.
// Quiet time and jobs that wait for nothing are not on that clock, so they cannot dilute the figure. If the clock
// ran for less than an hour, all of its time counts. For example, if it ran for 10 minutes of a day's trace and a
// tenth of the cluster was wrongly idle meanwhile, WronglyIdle is 10% and not 0.07%.
//
// Each of the two shares comes from its own worst hour. From and To give the hour of the larger share.
type Harm struct {
	// From and To bound the period, in seconds since the first submission.
	From float64 `json:"from_seconds"`
	To   float64 `json:"to_seconds"`
	// Seconds is how much of the time between From and To is on the clock.
	Seconds float64 `json:"counted_seconds"`

	// WronglyIdle is the mean share of the cluster that wrong refusals left idle.
	WronglyIdle float64 `json:"wrongly_idle"`
	// WrongGrants is the share of containers that were wrongly granted, among those of jobs that got a wrong decision.
	WrongGrants float64 `json:"wrong_grants"`
}

// Share returns the harm as one figure, which a verdict compares with its tolerance.
func (h Harm) Share() float64 { return max(h.WronglyIdle, h.WrongGrants) }

// Period writes the bounds of the period, as in "0:00:12 to 1:04:40".
func (h Harm) Period() string {
	clock := func(seconds float64) string {
		whole := int64(seconds + 0.5)
		return fmt.Sprintf("%d:%02d:%02d", whole/3600, whole/60%60, whole%60)
	}
	return clock(h.From) + " to " + clock(h.To)
}

// Harm returns the harm of the worst period. If the run stores no such period, as when no decision was wrong, it
// returns the harm over the whole trace.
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
