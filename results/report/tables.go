package report

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/chart"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/profiles"
)

// summary has a row for each cell, with each plugin's throughput and ratio.
func (timed timings) summary() table.Table {
	run := timed.run
	t := table.Table{Head: []string{"cell"}}
	for _, p := range run.Plugins {
		t.Head = append(t.Head, p.Name())
	}
	t.Head[1] += " (baseline)"
	t.Head = append(t.Head, timed.leader)
	for _, cell := range run.AllCells() {
		row, winner := []string{titleWithUnit(cell)}, "no winner"
		if leader := timed.fastest(cell); leader >= 0 {
			winner = run.Plugins[leader].Label
		}
		for i, p := range run.Plugins {
			series := &cell.Series[i]
			text := rate(series)
			if ratio := series.Ratio(&cell.Series[0]); i > 0 && !p.IsEmpty() && ratio.N > 0 {
				text += ", " + ratio.AsRatio()
			}
			if timed.ruledOut[i] && len(series.Valid()) > 0 {
				text += ", not eligible"
			}
			row = append(row, text)
		}
		t.Add(append(row, winner)...)
	}
	return t
}

// titleWithUnit returns a cell's title, and marks a cell that counts placements. It is used where such a cell stands
// beside cells that count steps.
func titleWithUnit(cell *results.Cell) string {
	if cell.Places {
		return cell.Title() + " (placements)"
	}
	return cell.Title()
}

// placings has the refusals and the excess in each cell that places containers.
func placings(run *results.Run) []section {
	s := section{Title: "Refusals and excess"}
	for _, cell := range run.AllCells() {
		if t := run.PlacingTable(cell); len(t.Rows) > 0 {
			s.Parts = append(s.Parts, section{Title: cell.Title(), Tables: []table.Table{t}})
		}
	}
	if s.Parts == nil {
		return nil
	}
	return []section{s}
}

// rate writes a series' median throughput, or why it has none.
func rate(series *results.Series) string {
	e := series.Estimate(results.Trial.Throughput)
	switch {
	case series.Unsupported != "":
		return "unsupported"
	case series.Voided() != "":
		return "void"
	case series.Failure != "" && e.N > 0:
		return display.Rate(e.Median) + ", then failed"
	case series.Failure != "":
		return "failed"
	case e.N == 0 && series.Skipped:
		return "ruled out"
	case e.N == 0:
		return "not run"
	}
	return display.Rate(e.Median)
}

func figures(run *results.Run) section {
	s := section{Title: "Figures", Text: []string{
		"Medians of the trials, and percentiles of all their samples. " +
			"Spread is the steps of the least busy worker over those of the busiest.",
	}}
	for _, cell := range run.AllCells() {
		part := section{
			Title:  cell.Title(),
			Folded: true,
			Points: remarks(run, cell),
			Tables: []table.Table{costs(run, cell), latencies(run, cell)},
		}
		if placing := run.PlacingTable(cell); len(placing.Rows) > 0 {
			part.Tables = slices.Insert(part.Tables, 1, placing)
		}
		if len(run.Machines) > 1 {
			part.Text = []string{fmt.Sprintf("Measured on %v.", run.Machines[cell.Machine])}
		}
		for i, series := range cell.Series {
			if cause := series.Voided() + series.Failure; cause != "" {
				part.Code += run.Plugins[i].Label + ": " + cause + "\n"
			}
		}
		s.Parts = append(s.Parts, part)
	}
	return s
}

func costs(run *results.Run, cell *results.Cell) table.Table {
	t := table.Table{Head: []string{
		"plugin", "trials", cell.Unit() + "s/s", "95% interval",
		"CPU/" + cell.Unit(), "allocs/" + cell.Unit(), "refused", "users touched", "spread",
	}}
	for i, p := range run.Plugins {
		series := &cell.Series[i]
		// A figure that the trials could not measure is negative or missing, and is shown as "-".
		median := func(format string, measure func(results.Trial) float64) string {
			if e := series.Estimate(measure); e.N > 0 && e.Median >= 0 {
				return fmt.Sprintf(format, e.Median)
			}
			return "-"
		}
		interval, cpu, refused := "-", "-", "-"
		if e := stepsASecond(cell, i); e.HasInterval() {
			interval = display.Rate(e.Low) + "–" + display.Rate(e.High)
		}
		if e := cpuAStep(cell, i); e.N > 0 {
			cpu = display.Nanoseconds(e.Median)
		}
		if !p.Floor {
			refused = median("%.0f%%", func(t results.Trial) float64 { return 100 * float64(t.Refused) / float64(t.Asked) })
		}
		t.Add(p.Name(), display.Count(len(series.Valid())), rate(series), interval, cpu,
			median("%.2f", func(t results.Trial) float64 { return float64(t.Allocations) / float64(t.Ops()) }), refused,
			median("%.0f", func(t results.Trial) float64 { return float64(t.UsersTouched) }),
			median("%.2f", func(t results.Trial) float64 { return float64(t.FewestSteps) / float64(t.MostSteps) }))
	}
	return t
}

func latencies(run *results.Run, cell *results.Cell) table.Table {
	t := table.Table{Head: []string{"kind of step", "plugin", "p50", "p99", "p99.9", "max", "samples"}}
	for kind, step := range cell.Steps {
		for i, p := range run.Plugins {
			h := cell.Series[i].Latency(kind)
			if h == nil || cell.Series[i].Voided() != "" {
				continue
			}
			row := []string{step, p.Name()}
			for _, percentile := range []float64{50, 99, 99.9, 100} {
				text := display.Nanoseconds(float64(h.ValueAtQuantile(percentile)))
				// With so few samples this percentile would only repeat the maximum.
				if percentile < 100 && float64(h.TotalCount())*(100-percentile) < 99.9 {
					text = "-"
				}
				row = append(row, text)
			}
			t.Add(append(row, display.Count(h.TotalCount()))...)
			step = ""
		}
	}
	return t
}

func contention(run *results.Run) section {
	s := section{Title: "Contention"}
	for _, cell := range run.AllCells() {
		part := section{Title: cell.Title(), Folded: len(run.Cells) > 2}
		for _, a := range profiles.Explain(run, cell) {
			part.Parts = append(part.Parts, section{Title: a.Heading, Colour: chart.Plugin(a.Plugin).Hex(), Tables: a.Tables})
		}
		if part.Parts != nil {
			s.Parts = append(s.Parts, part)
		}
	}
	if s.Parts == nil {
		s.Text = []string{
			"This run has no profiles. To find the contended locks, run headroom profile with the same flags.",
		}
	} else {
		s.Points = profiles.CaveatsOf(run)
	}
	return s
}
