package harness

import (
	"context"

	"github.com/headroom/headroom/internal/digest"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/results"
)

// runOf returns a new run that records the plugins and the digests of their builds. The caller adds the rest of the
// experiment.
func runOf(ctx context.Context, specs []Spec) *results.Run {
	run := &results.Run{Builds: map[string]string{}}
	var typed []string
	for _, spec := range specs {
		typed = append(typed, spec.Text)
		if build, known := spec.build(ctx); known {
			run.Builds[spec.Label] = build
		}
	}
	run.Experiment = results.Experiment{"plugins": digest.Of(typed)}
	return run
}

// addMatrix records the matrix in an experiment. It covers every cell, so all parts of a run get the same digests.
func addMatrix(experiment results.Experiment, points []point) {
	type cell struct {
		Workload string
		loadgen.Size
	}
	var cells []cell
	workloads, queues := map[string]string{}, map[string]string{}
	for _, point := range points {
		name := point.Workload.Name
		if _, known := workloads[name]; !known {
			workloads[name], queues[name] = point.Workload.Digests()
		}
		cells = append(cells, cell{name, point.Size})
	}
	experiment["workloads"] = digest.Of(workloads)
	experiment["queue configurations"] = digest.Of(queues)
	experiment["cells"] = digest.Of(cells)
}

// addScope notes what is left out of the audits, if anything is.
func addScope(run *results.Run, options properties.Options) {
	if run.Scope = options.Scope().Notes(); run.Scope != nil {
		run.Experiment["scopes"] = digest.Of(run.Scope)
	}
}

// thisMachine returns the index of the present machine in run.Machines, where it is always the last.
func thisMachine(run *results.Run) int { return max(len(run.Machines)-1, 0) }

// startOverOn moves a cell to another machine and drops its trials, which could not be paired with trials taken
// there. The faults that they showed are kept.
func startOverOn(machine int, cell *results.Cell) {
	cell.Machine, cell.Repeated, cell.CacheLine = machine, 0, results.CacheLine{}
	for i := range cell.Series {
		series := &cell.Series[i]
		series.Trials, series.LatencyTrials = nil, nil
		if series.Profile != nil && !series.Profile.Unsupported {
			series.Profile = nil
		}
	}
}
