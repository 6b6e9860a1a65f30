package report

import (
	"cmp"
	"fmt"

	"github.com/headroom/headroom/internal/chart"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/verdict"
)

// verdictRun is a run of headroom verdict: a check, a simulation and a benchmark, and the choice that follows.
type verdictRun struct{ *results.Run }

func (r verdictRun) text() string { return verdict.Of(r.Run).Text() }

func (r verdictRun) content() content {
	v, ruledOut := verdict.Of(r.Run), map[int]bool{}
	for number, design := range v.Designs {
		ruledOut[number] = !design.Eligible
	}
	c := timings{run: r.Run, ruledOut: ruledOut, leader: "fastest of the eligible"}.content()
	c.outcome, c.promises = append(reviews(r.Run), verdictSection(v)), r.promises()
	c.method.Points = append(c.method.Points,
		fmt.Sprintf("The cells that decide for many threads had %s.", display.Plural(r.Choice.Trials, "trial")))
	// Of the parts of a split run, only the first has a simulation.
	if r.Simulation != nil {
		simulated := simulationRun(r).content()
		c.findings = append(c.findings, simulated.findings...)
		c.details, c.brief = append(c.details, simulated.details...), append(c.brief, simulated.brief...)
		c.method.Points = append(c.method.Points, simulated.method.Points...)
	}
	c.details = append(c.details, foldedChecks(r.Run))
	return c
}

func (r verdictRun) promises() section {
	s := section{Title: "Promises, and what the check found"}
	for _, p := range r.Plugins {
		if p.Promise != nil && !p.Floor && !p.Added {
			checked := r.GuaranteesOf(p.AsTyped())
			found := cmp.Or(checked.Breach(), checked.Doubt(), checked.Kept())
			s.Points = append(s.Points, declaredPromise(p.Label, *p.Promise)+" It "+found+".")
		}
	}
	return s
}

func warnings(points []string) []section {
	if len(points) == 0 {
		return nil
	}
	return []section{{Title: "Warnings", Points: points}}
}

func verdictSection(v *verdict.Verdict) section {
	s := section{Title: "Verdict", Text: v.Advice, Tables: []table.Table{v.Table()}, Below: v.Notes()}
	if plot := tradeoff(v); len(plot.Lines) > 0 {
		s.Charts, s.ChartFile = []chart.Chart{plot}, results.TradeoffFile
	}
	if len(v.CannotSay) > 0 {
		s.Parts = []section{{Title: "What this run cannot say", Points: v.CannotSay}}
	}
	s.Parts = append(s.Parts, warnings(v.Warnings)...)
	return s
}

// tradeoff has a point for each design that is eligible and was simulated.
func tradeoff(v *verdict.Verdict) chart.Chart {
	plot := chart.Chart{
		Title: "Speed against the harm of stale limits",
		X:     chart.Axis{Label: "harm: capacity wrongly idle, or wrong grants", Format: display.Percent},
		Y:     chart.Axis{Label: "placements a second", Format: display.Rate},
	}
	var highest float64
	for i, d := range v.Designs {
		if d.Placements == nil || d.Harm == nil {
			continue
		}
		point := chart.Point{X: *d.Harm, Y: d.Placements.Median}
		if interval := d.Placements.Interval; interval != nil {
			point.Low, point.High = interval[0], interval[1]
		}
		plot.Lines = append(plot.Lines, chart.Line{Name: d.Label, Style: chart.Plugin(i), Points: []chart.Point{point}})
		highest = max(highest, point.Y, point.High)
	}
	if plot.Lines != nil {
		plot.Lines = append(plot.Lines, chart.Line{
			Name: fmt.Sprintf("tolerance of %.4g%%", 100*v.Tolerance), Style: chart.Reference.Plain(),
			Points: []chart.Point{{X: v.Tolerance}, {X: v.Tolerance, Y: highest}},
		})
	}
	return plot
}
