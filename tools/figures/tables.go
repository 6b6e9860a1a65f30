package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/verdict"
)

// figures draws each kind as Markdown. If only names workloads or counts of users, a table has just their rows.
var figures = map[string]func(run *results.Run, only []string) string{
	"verdict":   verdictScreen,
	"machine":   machine,
	"speeds":    speeds,
	"harm":      harm,
	"scheduler": scheduler,
	"parts":     func(run *results.Run, _ []string) string { return run.Yarn.Profiles().Markdown() },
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

func speeds(run *results.Run, workloads []string) string {
	t := table.Table{Head: []string{"workload", "users", "nodes", "workers"}}
	for _, plugin := range run.Plugins {
		t.Head = append(t.Head, plugin.Name())
	}
	var shown []*results.Cell
	for i := range run.Cells {
		cell := &run.Cells[i]
		if len(workloads) > 0 && !slices.Contains(workloads, cell.Workload) {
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

// scheduler leaves out the rows of the baseline.
func scheduler(run *results.Run, users []string) string {
	t := run.Yarn.Speeds()
	t.Rows = slices.DeleteFunc(t.Rows, func(row []string) bool {
		count := strings.ReplaceAll(row[slices.Index(t.Head, "users")], ",", "")
		return slices.Contains(row, "baseline") || len(users) > 0 && !slices.Contains(users, count)
	})
	return t.Markdown() + caption(run, run.Yarn.Caveats())
}
