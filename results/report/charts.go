package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/chart"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

const (
	// mostCharts is the most charts in one section.
	mostCharts = 48
	// mostRows is the most rows in one chart.
	mostRows = 8
	// mostPerCell is the most cells for which each gets its own chart of latency.
	mostPerCell = 12
	// tailDepth is how many samples must lie beyond a percentile that is drawn.
	tailDepth = 10
)

var (
	stepsAxis = chart.Axis{Label: "steps a second (log scale)", Log: true, Format: display.Rate}
	cpuAxis   = timeAxis("CPU time a step")
)

func timeAxis(label string) chart.Axis {
	return chart.Axis{Label: label + " (log scale)", Log: true, Format: display.Nanoseconds}
}

// measure estimates one figure of a plugin in a cell.
type measure func(cell *results.Cell, plugin int) results.Estimate

func stepsASecond(cell *results.Cell, plugin int) results.Estimate {
	return cell.Series[plugin].Estimate(results.Trial.Throughput)
}

func cpuAStep(cell *results.Cell, plugin int) results.Estimate {
	return cell.Series[plugin].Estimate(func(t results.Trial) float64 { return float64(t.CPU) / float64(t.Ops()) })
}

// lines returns a line for each plugin that has points, in that plugin's style.
func lines(run *results.Run, points func(plugin int) []chart.Point) (all []chart.Line) {
	for i, p := range run.Plugins {
		line := chart.Line{Name: p.Name(), Style: chart.Plugin(i), Points: points(i)}
		if p.Bare {
			line.Style = chart.Reference.Dotted()
		} else if p.Floor {
			line.Style = chart.Reference
		}
		if line.Points != nil {
			all = append(all, line)
		}
	}
	return all
}

// estimates returns the lines of a measure over cells, of which the ith is at xs[i].
func estimates(run *results.Run, cells []*results.Cell, xs []float64, m measure) []chart.Line {
	return lines(run, func(plugin int) (points []chart.Point) {
		for i, cell := range cells {
			if e := m(cell, plugin); e.N > 0 {
				points = append(points, chart.Point{X: xs[i], Y: e.Median, Low: e.Low, High: e.High})
			}
		}
		return points
	})
}

func sweepChart(run *results.Run, cells []*results.Cell, varied dimension, y chart.Axis, m measure) chart.Chart {
	x := chart.Axis{Label: varied.noun + "s", Log: true, Format: display.Rate}
	for _, cell := range cells {
		x.Ticks = append(x.Ticks, float64(varied.of(cell)))
	}
	if varied.noun == workers.noun {
		x.Label += ", on " + cores(run, cells)
		x.Format = func(n float64) string { return display.Count(int(n)) }
	}
	y.Label = strings.ReplaceAll(y.Label, "step", cells[0].Unit())
	return chart.Chart{Title: titleWithout(cells[0], varied), X: x, Y: y, Lines: estimates(run, cells, x.Ticks, m)}
}

// cores returns the number of cores for an axis's label, or a warning if the cells were measured on different
// machines.
func cores(run *results.Run, cells []*results.Cell) string {
	first := run.Machines[cells[0].Machine]
	if slices.ContainsFunc(cells, func(c *results.Cell) bool { return run.Machines[c.Machine].String() != first.String() }) {
		return "machines that differ"
	}
	return display.Plural(first.Cores, "core")
}

func throughputChart(run *results.Run, cells []*results.Cell) chart.Chart {
	return sweepChart(run, cells, workers, stepsAxis, stepsASecond)
}

// rowCharts gives each cell a row, in charts like base of about equal length.
func rowCharts(run *results.Run, cells []*results.Cell, base chart.Chart, m measure) (charts []chart.Chart) {
	pieces := max((len(cells)+mostRows-1)/mostRows, 1)
	for piece := range slices.Chunk(cells, max((len(cells)+pieces-1)/pieces, 1)) {
		c := base
		var xs []float64
		for row, cell := range piece {
			c.Rows, xs = append(c.Rows, titleWithUnit(cell)), append(xs, float64(row))
		}
		c.Lines = estimates(run, piece, xs, m)
		charts = append(charts, c)
	}
	chart.ShareScale(charts)
	return charts
}

// withCharts returns the section with those of the charts that have a line, up to mostCharts.
func (s section) withCharts(charts []chart.Chart) section {
	s.Charts = slices.DeleteFunc(charts, func(c chart.Chart) bool { return len(c.Lines) == 0 })
	if len(s.Charts) > mostCharts {
		s.Text = append(s.Text, fmt.Sprintf("These are the first %d charts of %d. Every cell is under Figures.",
			mostCharts, len(s.Charts)))
		s.Charts = s.Charts[:mostCharts]
	}
	return s
}

func (t timings) speed() section {
	run := t.run
	base := chart.Chart{
		Title: "Throughput against the baseline's",
		Level: &chart.Level{Name: run.Plugins[0].Label, Style: chart.Plugin(0), Value: 1},
		Y: chart.Axis{
			Label:  "ratio (log scale); right is faster",
			Log:    true,
			Format: func(x float64) string { return display.Figure(x) + "×" },
		},
	}
	return section{
		Title: "Against the baseline", Tables: []table.Table{t.summary()},
		Text: []string{
			"Each mark is a median, with its 95% interval. Where that crosses the baseline there is no winner. " +
				"The table is in steps a second, or placements where it says so.",
		},
	}.withCharts(rowCharts(run, run.AllCells(), base, func(cell *results.Cell, plugin int) results.Estimate {
		if plugin == 0 || run.Plugins[plugin].Floor {
			return results.Estimate{}
		}
		return cell.Series[plugin].Ratio(&cell.Series[0])
	}))
}

func throughput(run *results.Run) section {
	var charts []chart.Chart
	swept := map[*results.Cell]bool{}
	for _, cells := range sweeps(run, workers) {
		charts = append(charts, throughputChart(run, cells))
		for _, cell := range cells {
			swept[cell] = true
		}
	}
	single := slices.DeleteFunc(run.AllCells(), func(cell *results.Cell) bool { return swept[cell] })
	return section{Title: "Throughput", Text: []string{
		"Steps a second of all workers together, with 95% intervals. " +
			"The floor is the same tapes against an empty implementation: the harness's own cost. " +
			"Bare is only a lock and a counter for each user and node: about the most that a design could reach.",
	}}.withCharts(append(charts, rowCharts(run, single, chart.Chart{Title: "At one count of workers", Y: stepsAxis},
		stepsASecond)...))
}

func cost(run *results.Run) section {
	s := section{
		Title: "Cost",
		Text:  []string{"CPU time of the whole process for each step, so background work is paid for. Lower is better."},
	}
	var charts []chart.Chart
	for _, d := range []dimension{users, nodes} {
		for _, cells := range sweeps(run, d) {
			charts = append(charts, sweepChart(run, cells, d, cpuAxis, cpuAStep))
		}
	}
	if charts == nil {
		s.Text = append(s.Text, "This run has one size of each workload. For cost against users or nodes, give several, "+
			"as with --users 100,1000,10000.")
		charts = rowCharts(run, run.AllCells(), chart.Chart{Title: "CPU time a step", Y: cpuAxis}, cpuAStep)
	}
	return s.withCharts(charts)
}

func latency(run *results.Run) section {
	s := section{Title: "Latency", Text: []string{
		fmt.Sprintf("Sampled steps of all trials. A line ends where fewer than %d samples lie beyond it; "+
			"the maxima are under Figures.", tailDepth),
	}}
	if run.Method.Rate == 0 {
		s.Text = append(s.Text, "The loop is closed: a worker that waits for a lock is timed, "+
			"and one that waits for a core mostly is not. "+
			"That flatters designs that never block. With --rate, each step is timed from when it was due.")
	}
	cells := run.AllCells()
	if len(cells) > mostPerCell {
		cells = busiest(run)
		s.Text = append(s.Text, "These are each workload's busiest cell. Every cell is under Figures.")
	}
	var percentiles, byStep []chart.Chart
	for _, cell := range cells {
		percentiles = append(percentiles, percentileChart(run, cell))
	}
	for _, cell := range busiest(run) {
		if len(cell.Steps) > 1 {
			byStep = append(byStep, stepChart(run, cell))
		}
	}
	if byStep != nil {
		s.Parts = []section{section{Title: "By kind of step", Text: []string{
			"A slow step can hold up the quick ones that run beside it, as a scan of nodes can a heartbeat. " +
				"A kind with fewer than 100 samples has no p99.",
		}}.withCharts(byStep)}
	}
	return s.withCharts(percentiles)
}

// percentileChart draws latency against percentile. It puts the fraction p at 1/(1-p) on a log scale, so p90, p99
// and p99.9 stand at 10, 100 and 1,000, evenly spaced.
func percentileChart(run *results.Run, cell *results.Cell) chart.Chart {
	x := chart.Axis{
		Label:  "percentile",
		Log:    true,
		Ticks:  []float64{2},
		Format: func(x float64) string { return fmt.Sprintf("%.8g", 100-100/x) },
	}
	deepest := 10.0
	all := lines(run, func(plugin int) (points []chart.Point) {
		series := &cell.Series[plugin]
		h := series.Latency(results.AllSteps)
		for eighth := 2.0; h != nil && series.Voided() == ""; eighth++ {
			at := max(math.Pow(10, eighth/8), 2)
			if at*tailDepth > float64(h.TotalCount()) {
				break
			}
			points, deepest = append(points, chart.Point{X: at, Y: float64(h.ValueAtQuantile(100 - 100/at))}), max(deepest,
				at)
		}
		return points
	})
	for tick := 10.0; tick <= deepest; tick *= 10 {
		x.Ticks = append(x.Ticks, tick)
	}
	return chart.Chart{Title: cell.Title(), X: x, Y: timeAxis("latency"), Lines: all}
}

func stepChart(run *results.Run, cell *results.Cell) chart.Chart {
	return chart.Chart{Title: cell.Title(), Y: timeAxis("p99 latency"), Rows: cell.Steps,
		Lines: lines(run, func(plugin int) (points []chart.Point) {
			for kind := range cell.Steps {
				series := &cell.Series[plugin]
				if h := series.Latency(kind); h != nil && h.TotalCount() >= 100 && series.Voided() == "" &&
					!run.Plugins[plugin].Floor {
					points = append(points, chart.Point{X: float64(kind), Y: float64(h.ValueAtQuantile(99))})
				}
			}
			return points
		})}
}
