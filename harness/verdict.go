package harness

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/internal/digest"
	"github.com/headroom/headroom/internal/part"
	"github.com/headroom/headroom/loadgen/scenario"
	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/results"
)

// The cells that decide a verdict are fixed here, so that no one can pick them after seeing the figures.
const (
	usersWorkload   = "place"
	nodesWorkload   = "node-scan"
	decidingWorkers = 64
	decidingTrials  = 12
)

// VerdictOptions say what a [Verdict] measures besides the cells that decide.
type VerdictOptions struct {
	// Describing holds the further cells, which are shown and decide nothing. Its queues, and its first counts of
	// users and nodes, apply to the deciding cells too.
	Describing Matrix
	Method     results.Method
	Part       part.Part
	// Trace is a file of jobs. If it is empty, the built-in trace is used.
	Trace string
	// If TraceFormat is empty, the format is detected from the file's content.
	TraceFormat string
	Tolerance   float64
	// Against is an old build to compare with, or nil.
	Against *Spec
	// Only the fields Only and Known of Scope are for the caller to set.
	Scope properties.Options
}

// Verdict checks, simulates and benchmarks plugins into one run, from which
// package verdict chooses.
type Verdict struct {
	Listener

	bench *Bench
	check *Check
	// distinct has each plugin once, so that a plugin that is named twice is checked and simulated only once.
	distinct []Spec
	scenario *scheduler.Scenario
}

// NewVerdict prepares a verdict, and also returns the empty run for the caller to store. An error means that the
// user's input is wrong.
func NewVerdict(ctx context.Context, specs []Spec, options VerdictOptions) (*Verdict, *results.Run, error) {
	entered, old, err := withOld(specs, options.Against)
	if err != nil {
		return nil, nil, err
	}
	contestants, err := enterWithFloor(ctx, entered, options.Scope)
	if err != nil {
		return nil, nil, err
	}
	options.Describing.notePlugins(contestants)
	points, warnings, err := verdictPoints(options.Describing)
	if err != nil {
		return nil, nil, err
	}
	jobs := builtInJobs(options.Describing.Configs)
	jobs.Trace, jobs.TraceFormat = options.Trace, options.TraceFormat
	input, description, err := scenario.Build(jobs)
	if err != nil {
		return nil, nil, err
	}
	bench, run := newBench(ctx, entered, contestants, points, warnings, options.Method)
	addScope(run, options.Scope)
	bench.isChoosing = true
	v := &Verdict{bench: bench, scenario: input}
	v.distinct = eachOnce(entered)
	if old >= 0 {
		inheritFrom(old, bench.contestants, run)
		run.Plugins[old].Added = old == len(specs)
	}
	search := options.Scope
	search.Seed, search.Shard = options.Method.Seed, options.Part
	if v.check, err = addCheck(ctx, run, eachOnce(specs), options.Against, search); err != nil {
		return nil, nil, err
	}
	run.Choice = &results.Choice{
		UsersCell: 0, NodesCell: 1, UsersAloneCell: 2, NodesAloneCell: 3,
		Trials:    max(options.Method.Trials, decidingTrials),
		Tolerance: options.Tolerance,
	}
	run.Experiment["tolerances"] = digest.Of(options.Tolerance)
	addSimulation(run, input, description)
	if !options.Part.Owns(0) {
		run.Simulation = nil
	}
	return v, run, nil
}

// withOld adds an old build to the specs unless it is among them. It also returns the old build's index, or -1 if
// old is nil.
func withOld(specs []Spec, old *Spec) (all []Spec, place int, err error) {
	if old == nil {
		return specs, -1, nil
	}
	place = slices.IndexFunc(specs, func(s Spec) bool { return s.Label == old.Label })
	switch {
	case place < 0:
		return append(slices.Clone(specs), *old), len(specs), nil
	case specs[place].Text != old.Text:
		return nil, 0, fmt.Errorf("%q and %q would both be called %s: give each a label of its own",
			specs[place].Text, old.Text, old.Label)
	}
	return specs, place, nil
}

func builtInJobs(configs []string) scenario.Options {
	return scenario.Options{Configs: configs, Speedup: 1, Heartbeat: time.Second}
}

func eachOnce(specs []Spec) (once []Spec) {
	for _, spec := range specs {
		if !slices.ContainsFunc(once, func(s Spec) bool { return s.Label == spec.Label }) {
			once = append(once, spec)
		}
	}
	return once
}

// verdictPoints returns the cells of a verdict, with the four deciding cells first and with no cell twice.
func verdictPoints(describing Matrix) (points []point, warnings []string, err error) {
	first := func(counts []int) []int { return counts[:min(len(counts), 1)] }
	deciding := Matrix{
		Workloads: []string{usersWorkload, nodesWorkload}, Configs: describing.Configs,
		Users: first(describing.Users), Nodes: first(describing.Nodes), Workers: []int{decidingWorkers},
	}
	alone := deciding
	alone.Workers = []int{1}
	for _, matrix := range []Matrix{deciding, alone, describing} {
		more, cautions, err := matrix.points()
		if err != nil {
			return nil, nil, err
		}
		for _, next := range more {
			name := next.Workload.Name
			if slices.Contains(deciding.Workloads, name) && !next.Workload.IsStock() {
				return nil, nil, fmt.Errorf("the stock workload %q decides the verdict: give your own another name", name)
			}
			if !slices.ContainsFunc(points, func(p point) bool { return p.Workload.Name == name && p.Size == next.Size }) {
				points = append(points, next)
			}
		}
		warnings = append(warnings,
			slices.DeleteFunc(cautions, func(c string) bool { return slices.Contains(warnings, c) })...)
	}
	return points, warnings, nil
}

// ProgressCalls estimates how many times Run will call Progress for the given run.
func (v *Verdict) ProgressCalls(run *results.Run) int {
	const checkBatches = 3
	unstored := *v.bench
	unstored.Store = &results.Store{Run: run}
	return len(v.distinct)*checkBatches + 1 + unstored.Trials()
}

// Run fills the store's run, or goes on with it. A plugin's failure is one of
// the results, and not an error. The stacks of one that fails in the
// simulation go to dumps.
func (v *Verdict) Run(ctx context.Context, store *results.Store, dumps io.Writer) error {
	if err := runQuietly(ctx, v.check, store, v.Listener); err != nil {
		return err
	}
	if simulation := store.Run.Simulation; simulation != nil {
		v.Progress("simulating", simulation.Scenario.Trace)
		simulators, err := StartSimulators(ctx, v.distinct, dumps)
		if err != nil {
			return err
		}
		if err := simulators.Fill(ctx, v.scenario, store); err != nil {
			return err
		}
	}
	v.bench.Store, v.bench.Found = store, v.Found
	v.bench.Progress = func(cell *results.Cell, plugin string) { v.Progress(cell.Title(), plugin) }
	return v.bench.Run(ctx)
}
