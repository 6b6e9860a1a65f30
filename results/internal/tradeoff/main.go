// Command tradeoff sets the throughput in a bench run against the harm in a
// simulation of the same plugins. It draws an SVG file and prints a table.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/headroom/headroom/internal/chart"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "tradeoff:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	if len(args) != 3 {
		return errors.New("usage: tradeoff BENCH-RUN SIMULATION-RUN PICTURE.svg")
	}
	bench, err := results.Load(args[0])
	if err != nil {
		return err
	}
	simulated, err := results.Load(args[1])
	if err != nil {
		return err
	}
	picture, figures, err := compare(bench.Run, simulated.Run.Simulation)
	if err != nil {
		return err
	}
	fmt.Print(figures.Markdown())
	return os.WriteFile(args[2], []byte(picture.SVG()), 0o666)
}

func compare(bench *results.Run, simulation *results.Simulation) (picture chart.Chart, figures table.Table, err error) {
	switch {
	case len(bench.Cells) != 1:
		return picture, figures, fmt.Errorf("the bench run has %d cells, and must have one: give it one workload at one size", len(bench.Cells))
	case simulation == nil:
		return picture, figures, errors.New("the second run holds no simulation")
	}
	cell := &bench.Cells[0]
	percent := func(x float64) string { return display.Figure(100*x) + "%" }
	picture = chart.Chart{
		Title: "Throughput against the harm of stale limits",
		X:     chart.Axis{Label: "share of the cluster wrongly left idle (" + simulation.Scenario.Trace + " trace)", Format: percent},
		Y:     chart.Axis{Label: "steps a second (" + cell.Title() + ")", Format: display.Rate},
	}
	figures.Head = []string{"plugin", "steps/s", "vs " + bench.Plugins[0].Label, "wrong grants", "wrong refusals", "wrongly idle", "turnaround p50", "turnaround p99"}
	for _, r := range simulation.Results {
		i := slices.IndexFunc(bench.Plugins, func(p results.Plugin) bool { return p.Label == r.Plugin })
		if i < 0 || len(cell.Series[i].Valid()) == 0 || r.SimulationMetrics == nil {
			return picture, figures, fmt.Errorf("%q needs results in both runs", r.Plugin)
		}
		speed, idle, ratio := cell.Series[i].Estimate(results.Trial.Throughput), r.WronglyIdle/r.Seconds, "baseline"
		if i > 0 {
			ratio = cell.Series[i].Ratio(&cell.Series[0]).AsRatio()
		}
		picture.Lines = append(picture.Lines, chart.Line{
			Name: r.Plugin, Style: chart.Plugin(i), Points: []chart.Point{{X: idle, Y: speed.Median, Low: speed.Low, High: speed.High}},
		})
		figures.Add(r.Plugin, display.Rate(speed.Median), ratio, display.Count(r.WrongGrants), display.Count(r.WrongRefusals), percent(idle),
			display.Figure(r.TurnaroundP50)+" s", display.Figure(r.TurnaroundP99)+" s")
	}
	return picture, figures, nil
}
