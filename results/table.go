package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// tailSamples is how many sampled steps it takes for ten of them to lie beyond p99.9.
const tailSamples = 10_000

// Table returns the run's cells as text for a terminal, with their footnotes.
func (r *Run) Table() string {
	var notes footnotes
	var rows table.Table
	for i := range r.Cells {
		// The cell's notes are added before its rows' notes, so that they are numbered in reading order.
		notes.add(r.Cells[i].Notes...)
		unit := r.Cells[i].Unit()
		rows.Add("plugin", unit+"s/s", "95% interval", "vs "+r.Plugins[0].Label,
			"p50", "p99", "p99.9", "max", "CPU/"+unit, "allocs/"+unit, "refused", "users", "spread")
		for plugin := range r.Plugins {
			rows.Add(r.row(&r.Cells[i], plugin, &notes)...)
		}
	}

	// Titles go in afterwards, so that all cells share their column widths.
	var text strings.Builder
	lines := strings.Split(rows.Text("  "), "\n")
	for i := range r.Cells {
		fmt.Fprintf(&text, "%s%s\n", r.Cells[i].Title(), notes.add(r.Cells[i].Notes...))
		for _, line := range lines[i*(len(r.Plugins)+1):][:len(r.Plugins)+1] {
			fmt.Fprintln(&text, line)
		}
		if placing := r.PlacingTable(&r.Cells[i]); len(placing.Rows) > 0 {
			fmt.Fprintf(&text, "\n%s", placing.Text("    "))
		}
		text.WriteByte('\n')
	}
	for i, note := range notes {
		fmt.Fprintf(&text, "[%d] %s\n", i+1, strings.ReplaceAll(note, "\n", "\n    "))
	}
	for _, note := range slices.Concat(r.Notes, r.legend()) {
		fmt.Fprintln(&text, note)
	}
	return display.Text(text.String())
}

func (r *Run) legend() (lines []string) {
	if !r.Complete {
		lines = append(lines, "This is a partial run: only the trials that finished are shown.")
	}
	if r.Method.Trials < MinTrials {
		lines = append(lines, TooFewTrials)
	}
	load := "closed loop"
	if r.Method.Rate > 0 {
		load = "at " + display.Rate(r.Method.Rate) + " steps/s, with latency from when a step was due and " +
			"CPU that includes waiting for it"
	}
	if r.Method.CallerLock {
		load += ", each step under its queue's lock"
	}
	var machines []string
	for _, m := range r.Machines {
		if !slices.Contains(machines, m.String()) {
			machines = append(machines, m.String())
		}
	}
	if slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Sliced }) {
		load += fmt.Sprintf(", taking turns of %v", r.Method.Slice)
	}
	if distance := CoreDistance(r.AllCells()...); distance != "" {
		lines = append(lines, distance)
	}
	return append(lines,
		fmt.Sprintf("Medians of %s of %v, %s; seed %d; on %s.",
			display.Plural(r.Method.Trials, "trial"), r.Method.Duration, load, r.Method.Seed, strings.Join(machines, "; ")),
		"Ratios are paired by round. Spread is the steps of the least busy worker over those of the busiest.")
}

func (r *Run) row(cell *Cell, plugin int, notes *footnotes) []string {
	s, p := &cell.Series[plugin], r.Plugins[plugin]
	row := slices.Repeat([]string{"-"}, 13)
	name, remarks := p.Label, slices.Clone(s.Warnings)
	if p.Floor {
		name = "(" + p.Name() + ")"
	}
	if blemish := s.Blemish(); blemish != "" {
		remarks = append(remarks, p.Label+" "+blemish)
	}
	switch {
	case s.Unsupported != "":
		row[1], remarks = "unsupported", append(remarks, p.Label+" lacks "+s.Unsupported)
	case s.Voided() != "":
		row[1], remarks = "void", append(remarks, p.Label+" "+s.Voided())
	case s.Failure != "":
		row[1], remarks = "failed", append(remarks, p.Label+" failed: "+s.Failure)
	}
	if throughput := s.Estimate(Trial.Throughput); throughput.N > 0 {
		row[1] = display.Rate(throughput.Median)
		if throughput.HasInterval() {
			row[2] = display.Rate(throughput.Low) + "–" + display.Rate(throughput.High)
		}
		switch {
		case p.Floor && r.Method.Rate > 0:
		case p.IsEmpty():
			row[3] = display.Nanoseconds(1e9/throughput.Median) + " a " + cell.Unit()
		case plugin == 0:
			row[3] = "baseline"
		default:
			row[3] = s.Ratio(&cell.Series[0]).AsRatio()
		}
		if latency := s.Latency(AllSteps); latency != nil {
			for i, percentile := range []float64{50, 99, 99.9, 100} {
				row[4+i] = display.Nanoseconds(float64(latency.ValueAtQuantile(percentile)))
			}
			if latency.TotalCount() < tailSamples && !p.Floor {
				remarks = append(remarks, "p99.9 rests on fewer than ten samples; a longer --duration gives more")
			}
		}
		s.costs(row[8:], p.Floor)
	}
	row[0] = name + notes.add(remarks...)
	return row
}

// AsRatio writes the estimate of a ratio with its interval, and adds "no winner" unless it is significant.
func (e Estimate) AsRatio() string {
	if e.N == 0 {
		return "-"
	}
	text := display.Figure(e.Median) + "×"
	if e.HasInterval() {
		text += fmt.Sprintf(" (%s–%s)", display.Figure(e.Low), display.Figure(e.High))
	}
	if !e.Significant() {
		text += " no winner"
	}
	return text
}

// costs fills the columns from CPU/step on.
func (s *Series) costs(row []string, floor bool) {
	median := func(measure func(Trial) float64) float64 { return s.Estimate(measure).Median }
	row[0] = display.Nanoseconds(median(func(t Trial) float64 { return float64(t.CPU) / float64(t.Ops()) }))
	if s.Trials[0].Allocations >= 0 {
		row[1] = fmt.Sprintf("%.2f", median(func(t Trial) float64 { return float64(t.Allocations) / float64(t.Ops()) }))
	}
	if s.Trials[0].Asked > 0 && !floor {
		row[2] = fmt.Sprintf("%.0f%%",
			median(func(t Trial) float64 { return 100 * float64(t.Refused) / float64(max(t.Asked, 1)) }))
	}
	if touched := median(func(t Trial) float64 { return float64(t.UsersTouched) }); touched > 0 {
		row[3] = display.Count(int(touched))
	}
	row[4] = fmt.Sprintf("%.2f",
		median(func(t Trial) float64 { return float64(t.FewestSteps) / float64(max(t.MostSteps, 1)) }))
}

type footnotes []string

// add returns the marks for the notes, numbering those that are new.
func (f *footnotes) add(notes ...string) (marks string) {
	for _, note := range notes {
		if !slices.Contains(*f, note) {
			*f = append(*f, note)
		}
		marks += fmt.Sprintf(" [%d]", slices.Index(*f, note)+1)
	}
	return marks
}
