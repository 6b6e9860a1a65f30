package report

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/profiles"
)

// benchRun is a run of headroom bench or headroom profile.
type benchRun struct{ *results.Run }

func (b benchRun) text() string { return b.Table() + profiles.Text(b.Run) + b.Summary() }

func (b benchRun) content() content {
	c := timings{run: b.Run, leader: "fastest"}.content()
	var cautions []string
	if b.Method.Trials < results.MinTrials {
		cautions = append(cautions, results.TooFewTrials)
	}
	c.findings = slices.Concat(cautions, []string{b.Judged()}, b.Disturbances(), c.findings)
	c.promises.Title = uncheckedPromises
	for _, p := range b.Plugins {
		if p.Promise != nil && !p.Floor {
			c.promises.Points = append(c.promises.Points, declaredPromise(p.Label, *p.Promise))
		}
	}
	return c
}

// uncheckedPromises is the title over what the plugins declare. A benchmark does not test those promises, so they
// stand apart from its findings.
const uncheckedPromises = "Promises, which headroom check tests"

// timings are the cells of a benchmark or of a verdict.
type timings struct {
	run *results.Run
	// ruledOut marks, by number, the plugins that cannot win.
	ruledOut map[int]bool
	// leader is what the report calls the winner of a cell, such as "fastest of the eligible".
	leader string
}

func (t timings) content() content {
	run := t.run
	c := content{
		subjects: labels(run),
		findings: breakdowns(run),
		caveats:  caveats(run),
		method:   section{Points: benchMethod(run), Tables: []table.Table{entrants(run)}},
	}
	for plugin := 1; plugin < len(run.Plugins); plugin++ {
		if !run.Plugins[plugin].Floor && !t.ruledOut[plugin] && !t.ruledOut[0] {
			c.findings = append(c.findings, contest(run, plugin)...)
		}
	}
	c.findings = slices.Concat(c.findings, t.leaders(), hottestLocks(run))
	if len(run.Cells) > 0 {
		c.details = []section{t.speed(), throughput(run), latency(run), cost(run), contention(run), figures(run)}
		c.brief = append([]section{{Title: "Steps a second", Tables: []table.Table{t.summary()}}}, placings(run)...)
	}
	return c
}

func benchMethod(run *results.Run) []string {
	m := run.Method
	load := "The loop is closed: each worker takes its next step as soon as it can."
	if m.Rate > 0 {
		load = fmt.Sprintf("Steps fall due at %s a second. Latency counts from then, and CPU time includes waiting for it.",
			display.Rate(m.Rate))
	}
	if m.CallerLock {
		load += " Each step runs under one lock for its queue, as in Hadoop's scheduler."
	}
	if slices.ContainsFunc(run.Cells, func(c results.Cell) bool { return c.Sliced }) {
		load += fmt.Sprintf(" Where they could, the plugins of a round took turns of %v, and latency then comes from %s.",
			m.Slice, display.Plural(m.LatencyTrials, "further unbroken trial"))
	}
	return []string{
		fmt.Sprintf("A cell is one workload at one size. In each, every plugin had %s of %v, "+
			"each in a fresh process after a warm-up of %v.",
			display.Plural(m.Trials, "trial"), m.Duration, m.Warmup),
		fmt.Sprintf("All replayed the same tapes, from seed %d, in rounds with a random order. %s", m.Seed, load),
		"Figures are medians, with 95% intervals that assume no distribution. Ratios are paired by round, " +
			"and a winner's interval leaves out 1. " +
			"Each interval stands alone, so up to one comparison in twenty between equal plugins names a winner.",
		"Nothing is claimed about more cores than were used.",
	}
}
