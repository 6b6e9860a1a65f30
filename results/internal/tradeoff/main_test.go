package main

import (
	"testing"
	"time"

	"github.com/headroom/headroom/results"
)

func TestPluginsAreMatchedByName(t *testing.T) {
	series := func(steps int64) results.Series {
		return results.Series{Trials: []results.Trial{{Steps: steps, Elapsed: time.Second}}}
	}
	bench := &results.Run{
		Plugins: []results.Plugin{{Label: "slow"}, {Label: "fast"}},
		Cells:   []results.Cell{{Series: []results.Series{series(100), series(400)}}},
	}
	simulation := &results.Simulation{Results: []results.SimulationResult{
		{Plugin: "fast", SimulationMetrics: &results.SimulationMetrics{WronglyIdle: 5, Seconds: 20}},
	}}
	picture, figures, err := compare(bench, simulation)
	if err != nil {
		t.Fatal(err)
	}
	if point, row := picture.Lines[0].Points[0], figures.Rows[0]; point.X != 0.25 || point.Y != 400 || row[2] != "4.00× no winner" {
		t.Errorf("got %+v and %q", point, row)
	}

	bench.Cells[0].Series[1].Void = "it lost a container"
	if _, _, err := compare(bench, simulation); err == nil {
		t.Error("a void speed was plotted")
	}
}
