package harness

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/exit"
	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/gate"
	"github.com/headroom/headroom/results/verdict"
)

// Judge returns the error with which the command that made a run should end, or nil. The argument ended is the error
// that cut the run short, or nil. A violation outranks all else, because no further trial could undo it.
func Judge(run *results.Run, ended error) error {
	finding := judges[run.Kind()](run)
	if exit.Of(finding) == exit.Violated && ended != nil {
		return exit.Violated.Because(errors.Join(finding, ended))
	}
	return cmp.Or(ended, finding)
}

var judges = map[results.Kind]func(*results.Run) error{
	results.CheckRun:      judgeChecks,
	results.BenchRun:      judgeCells,
	results.SimulationRun: func(run *results.Run) error { return judgeSimulation(run.Simulation) },
	results.YarnRun:       func(run *results.Run) error { return judgeYarn(run.Yarn) },
	results.VerdictRun:    judgeVerdict,
	results.GateRun:       judgeGate,
}

// judgeGate returns a status with no message, because the gate's own text opens with the cause.
func judgeGate(run *results.Run) error {
	switch gate.Judge(run).Outcome {
	case gate.Failed:
		return exit.Error{Status: exit.Violated}
	case gate.Undecided:
		return exit.Error{Status: exit.Inconclusive}
	}
	return nil
}

// judgeVerdict returns a status with no message, because the verdict's own text gives a reason for each design.
func judgeVerdict(run *results.Run) error {
	switch v := verdict.Of(run); {
	case v.Violated():
		return exit.Error{Status: exit.Violated}
	case v.Inconclusive():
		return exit.Error{Status: exit.Inconclusive}
	}
	return nil
}

func judgeChecks(run *results.Run) error {
	merged := len(run.Machines) > 1 && run.Searches == nil
	switch worst := run.WorstVerdict(); {
	case worst == properties.Violated.String() && merged:
		return exit.Violated.Errorf("a property was violated: its counterexample is in that part's folder")
	case worst == properties.Violated.String():
		return exit.Error{Status: exit.Violated}
	case worst == properties.Inconclusive.String():
		return exit.Error{Status: exit.Inconclusive}
	}
	return nil
}

func judgeCells(run *results.Run) (failure error) {
	for _, cell := range run.Cells {
		for i, series := range cell.Series {
			label := run.Plugins[i].Label
			if what, detail, void := strings.Cut(series.Voided(), ": "); void {
				return exit.Violated.Errorf("%s %s in %s: %s", label, what, cell.Workload, detail)
			}
			if series.Failure != "" && failure == nil {
				failure = exit.Inconclusive.Errorf("%s failed in %s: %s", label, cell.Workload, series.Failure)
			}
		}
	}
	return cmp.Or(failure, judgeUnmeasured(run))
}

// judgeUnmeasured returns an error that names the plugins on which no cell could be run. It lets a part of a run
// pass, because another part may measure them.
func judgeUnmeasured(run *results.Run) error {
	if len(run.Cells) == 0 || len(run.Cells) < run.Method.Matrix {
		return nil
	}
	var unmeasured []string
	for i, plugin := range run.Plugins {
		if !slices.ContainsFunc(run.Cells, func(cell results.Cell) bool { return cell.Series[i].Unsupported == "" }) {
			unmeasured = append(unmeasured, fmt.Sprintf("%s was measured in no cell: it lacks %s",
				plugin.Label, strings.Join(plugin.Lacks, ", ")))
		}
	}
	if len(unmeasured) == 0 {
		return nil
	}
	return exit.Inconclusive.Errorf("%s. --adapt leaves out the actions that a plugin cannot take",
		display.Text(strings.Join(unmeasured, "; ")))
}

func judgeSimulation(simulation *results.Simulation) error {
	if len(simulation.Results) == 0 {
		return nil
	}
	var broken []string
	for _, r := range simulation.Results {
		if promise := r.BrokenPromise(); promise != "" {
			broken = append(broken, r.Plugin+" "+promise)
		}
	}
	if broken != nil {
		return exit.Violated.Errorf("%s", display.Text(strings.Join(broken, "; ")))
	}
	for _, r := range simulation.Results {
		if r.Failure != "" {
			return exit.Inconclusive.Errorf("%s failed: %s", r.Plugin, display.Text(r.Failure))
		}
	}
	if !slices.ContainsFunc(simulation.Results, func(r results.SimulationResult) bool { return r.Unsupported == "" }) {
		first := simulation.Results[0]
		return exit.Inconclusive.Errorf("nothing was simulated: %s is unsupported: %s", first.Plugin, first.Unsupported)
	}
	return nil
}
