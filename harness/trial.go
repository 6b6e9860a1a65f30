package harness

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/headroom/headroom/properties/audit"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// noteAudit adds to the series what the audit found.
func (a *attempt) noteAudit() {
	series, found := a.series(), a.findings
	series.Judged += found.Judged
	series.Weighed = series.Weighed || found.Weighed
	if a.depth == audit.Thorough {
		series.Thorough++
	}
	series.WrongLimit = cmp.Or(series.WrongLimit, found.LateLimit)
	// The loop runs backwards, so that the first example of each flaw is written last and stays.
	for _, d := range slices.Backward(found.Departures) {
		switch d.Flaw {
		case audit.AccountingError:
			series.Void = d.Detail
		case audit.WrongAnswer:
			series.WrongAnswer = d.Detail
		case audit.WrongLimit:
			series.WrongLimit, series.LimitStayedWrong = d.Detail, true
		case audit.WrongScan:
			series.WrongScan = d.Detail
		case audit.Unexplained:
			series.Unexplained = d.Detail
		case audit.Growth:
			series.Growth = d.Detail
		}
	}
	// Only the first audit that finds inherited departures adds examples, one of each kind.
	if series.Inherited == nil {
		for i, d := range a.inherited {
			if !slices.ContainsFunc(a.inherited[:i], func(earlier audit.Departure) bool { return earlier.Kind.Explains(d.Kind) }) {
				series.Inherited = append(series.Inherited, d.Detail)
			}
		}
	}
}

func (a *attempt) warn(warning string) {
	if series := a.series(); !slices.Contains(series.Warnings, warning) {
		series.Warnings = append(series.Warnings, warning)
	}
}

// addTo appends the attempt to trials, which is one of its series' lists.
func (a *attempt) addTo(trials *[]results.Trial, round int) error {
	trial, err := a.summarize()
	if err != nil {
		return unusable{err}
	}
	trial.Round = round
	*trials = append(*trials, trial)
	if a.measurement.Unsettled {
		a.warn(a.plugin.Label + "'s compiler had not settled when a warm-up ended, so its speed may be too low")
	}
	if trial.FewestSteps == 0 && a.plan.Rate == 0 && !a.plugin.Floor {
		a.warn("some workers never ran in a trial, so the percentiles leave out their wait; use a longer --duration")
	}
	if trial.StepRate() < 0.95*a.plan.Rate {
		a.warn(fmt.Sprintf("it fell behind the rate of %s steps/s, and the steps that it never reached have no latency",
			display.Rate(a.plan.Rate)))
	}
	return nil
}

func (a *attempt) summarize() (results.Trial, error) {
	m, load := a.measurement, a.load
	t := results.Trial{
		Started: a.started, Elapsed: m.Elapsed - a.paused, Paused: a.paused, CPU: m.CPU, Taken: a.taken, Procs: m.Procs,
		Steps: m.Steps(), Allocations: m.Allocations, AllocatedBytes: m.AllocatedBytes,
		Asked: m.Asked, Refused: m.Refused, UsersTouched: load.UsersTouched(m.Workers), FewestSteps: math.MaxInt64,
	}
	t.Placements = results.Placements(m.Placements)
	t.Asked += t.Placements.Attempts()
	t.Refused += t.Placements.Attempts() - t.Placements.Placed
	if t.Asked == 0 {
		t.Asked, t.Refused = int64(a.findings.Drawn), int64(a.findings.OverLimit)
	}
	if a.timed != nil {
		t.Retained = new(a.timed.HeapBytes - a.empty.HeapBytes)
	}
	for _, w := range m.Workers {
		t.FewestSteps, t.MostSteps = min(t.FewestSteps, w.Steps), max(t.MostSteps, w.Steps)
	}
	if t.Steps == 0 || t.Elapsed <= 0 {
		return t, errors.New("it finished no step in a trial; try a longer --duration")
	}
	if p := t.Placements; load.Setup.Paired && p.Placed == 0 {
		return t, fmt.Errorf("it placed nothing in a trial, though the model would: "+
			"the user's limit refused %d attempts, the queue's maximum %d and nodes %d",
			p.OverUserLimit, p.OverQueueMaximum, p.NodeFull)
	}
	for _, histogram := range m.Latencies {
		packed, err := results.PackHistogram(histogram)
		if err != nil {
			return t, err
		}
		t.Latencies = append(t.Latencies, packed)
	}
	return t, nil
}
