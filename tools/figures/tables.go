package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/verdict"
)

// figures draws each kind of figure as Markdown. If only names workloads or counts of workers, a table of speeds has
// just the rows that match one of them.
var figures = map[string]func(run *results.Run, only []string) string{
	"verdict":   verdictScreen,
	"machine":   machine,
	"speeds":    speeds,
	"harm":      harm,
	"scheduler": scheduler,
}

func verdictScreen(run *results.Run, _ []string) string {
	return "```\n" + verdict.Of(run).Text() + "```\n"
}

func machine(run *results.Run, _ []string) string {
	return fmt.Sprintf("The machine is a shared virtual one: %v, with %s.\n", run.Machines[0], run.Plugins[0].Runtime)
}

// caption gives the command of a run, and whatever makes its figures doubtful.
func caption(run *results.Run, doubts []string) string {
	text := "\nFrom `" + strings.Join(run.Command, " ") + "`.\n"
	for _, doubt := range doubts {
		if doubt != "" {
			text += table.Escape(doubt) + "\n"
		}
	}
	return text
}

func rate(series *results.Series) float64 { return series.Estimate(results.Trial.Throughput).Median }

// speed is the baseline's own rate, the floor's time for a step, or another plugin's ratio to the baseline.
func speed(run *results.Run, cell *results.Cell, plugin int) string {
	series := &cell.Series[plugin]
	switch {
	case plugin == 0:
		return display.Rate(rate(series)) + " " + cell.Unit() + "s/s"
	case run.Plugins[plugin].IsEmpty():
		return display.Nanoseconds(1e9 / rate(series))
	}
	return series.Ratio(&cell.Series[0]).AsRatio()
}

func size(count int) string {
	if count == 0 {
		return "-"
	}
	return display.Count(count)
}

func speeds(run *results.Run, only []string) string {
	t := table.Table{Head: []string{"workload", "users", "nodes", "workers"}}
	for _, plugin := range run.Plugins {
		t.Head = append(t.Head, plugin.Name())
	}
	var shown []*results.Cell
	for i := range run.Cells {
		cell := &run.Cells[i]
		isNamed := slices.Contains(only, cell.Workload) || slices.Contains(only, strconv.Itoa(cell.Workers))
		if len(only) > 0 && !isNamed {
			continue
		}
		shown = append(shown, cell)
		row := []string{cell.Workload, size(cell.Users), size(cell.Nodes), size(cell.Workers)}
		for plugin := range run.Plugins {
			row = append(row, speed(run, cell, plugin))
		}
		t.Add(row...)
	}
	return t.Markdown() + caption(run, append(run.Disturbances(), results.CoreDistance(shown...)))
}

func harm(run *results.Run, _ []string) string {
	t := table.Table{Head: []string{"plugin", "wrong grants", "wrong refusals", "wrongly idle", "turnaround p50", "p99"}}
	for _, simulated := range run.Simulation.Results {
		t.Add(simulated.Plugin, display.Count(simulated.WrongGrants), display.Count(simulated.WrongRefusals),
			display.Percent(simulated.Harm().WronglyIdle),
			display.Figure(simulated.TurnaroundP50)+" s", display.Figure(simulated.TurnaroundP99)+" s")
	}
	return t.Markdown() + caption(run, run.Disturbances())
}

// scheduler shows only the jar's rows, so it needs no column for the variant.
func scheduler(run *results.Run, _ []string) string {
	t := run.Yarn.Speeds()
	t.Rows = slices.DeleteFunc(t.Rows, func(row []string) bool { return slices.Contains(row, "baseline") })
	variant := slices.Index(t.Head, "variant")
	t.Head = slices.Delete(t.Head, variant, variant+1)
	for i, row := range t.Rows {
		t.Rows[i] = slices.Delete(row, variant, variant+1)
	}
	return t.Markdown() + caption(run, run.Yarn.Caveats())
}
