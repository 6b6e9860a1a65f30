package harness

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/loadgen/scenario"

	"github.com/headroom/headroom/harness/internal/cores"
	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/internal/digest"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/gate"
)

// Gate checks a new build, and then runs it together with the old one until
// package gate can decide, or the budget ends.
type Gate struct {
	Listener

	// builds holds the old build and then the new one.
	builds []contestant
	check  *Check
	// loads has the load of each cell, by the cell's number.
	loads    []*loadgen.Load
	pinnable []int
	scenario *scheduler.Scenario
}

// GateOptions say what a [Gate] measures, and what may pass.
type GateOptions struct {
	// Matrix must have one count of workers, at which contention is measured. If it names no workload, the gate
	// takes those of GateWorkloads that both builds can run.
	Matrix Matrix
	Method results.Method
	Limits results.Gate
	// Only the fields Only and Known of Scope are for the caller to set.
	Scope properties.Options
}

// GateWorkloads are the gate's default workloads: the two that decide a verdict, and one that reads limits.
var GateWorkloads = []string{usersWorkload, nodesWorkload, "heartbeat"}

// NewGate prepares a gate, and also returns the empty run for the caller to store. An error means that the user's
// input is wrong.
func NewGate(ctx context.Context, before, after Spec, options GateOptions) (*Gate, *results.Run, error) {
	matrix, limits, isDefault := options.Matrix, options.Limits, options.Matrix.Workloads == nil
	if isDefault {
		matrix.Workloads, matrix.Adapt = GateWorkloads, true
	}
	builds, err := enter(ctx, []Spec{before, after}, nil, options.Scope)
	if err != nil {
		return nil, nil, err
	}
	matrix.notePlugins(builds)
	points, warnings, err := matrix.points()
	if err != nil {
		return nil, nil, err
	}
	g := &Gate{builds: builds, pinnable: cores.Pinnable()}
	run, search := runOf(ctx, []Spec{before, after}), options.Scope
	search.Seed = options.Method.Seed
	if g.check, err = addCheck(ctx, run, []Spec{after}, &before, search); err != nil {
		return nil, nil, err
	}
	run.Method, run.Notes, run.Gate = options.Method, warnings, &limits
	addScope(run, options.Scope)
	run.Plugins = []results.Plugin{g.builds[0].plugin, g.builds[1].plugin}
	inheritFrom(0, g.builds, run)
	// If the scenario cannot be built, the gate still runs, and shows no harm.
	if input, description, err := scenario.Build(builtInJobs(matrix.Configs)); err == nil {
		g.scenario = input
		addSimulation(run, input, description)
	}
	run.Experiment["thresholds or budgets"] = digest.Of(limits)
	addMatrix(run.Experiment, points)
	for _, crowded := range points {
		alone := crowded
		alone.Size.Workers = 1
		load := crowded.Workload.Build(crowded.Size, run.Method.Seed)
		switch obstacle := g.obstacle(load); {
		case obstacle != "" && isDefault:
			run.Notes = append(run.Notes, fmt.Sprintf("%s is not gated: %s.", crowded.Workload.Name, obstacle))
		case load.Futile:
			return nil, nil, fmt.Errorf("%s cannot be gated: %s", crowded.Workload.Name, obstacle)
		default:
			g.addCell(run, alone, alone.Workload.Build(alone.Size, run.Method.Seed))
			g.addCell(run, crowded, load)
		}
	}
	return g, run, nil
}

// obstacle says why a load cannot be timed on both builds, or is empty.
func (g *Gate) obstacle(load *loadgen.Load) string {
	if load.Futile {
		return "at this size the limits, the maxima or the nodes refuse every container"
	}
	for build, name := range []string{"old", "new"} {
		if lacking := load.Needs(g.builds[build].declaration); lacking != "" {
			return fmt.Sprintf("the %s build lacks %s", name, lacking)
		}
	}
	return ""
}

func (g *Gate) addCell(run *results.Run, p point, load *loadgen.Load) {
	cell := results.GateCell{Cell: p.cell(len(g.loads), load, len(g.builds)), Contended: p.Size.Workers > 1}
	cell.Pinned = !cell.Contended && g.pinnable != nil
	cell.Sliced = !cell.Pinned
	for _, e := range entriesOf(g.builds, &cell.Cell, load) {
		e.initSeries(run.Method)
	}
	g.loads, run.Gate.Cells = append(g.loads, load), append(run.Gate.Cells, cell)
}

// Run fills the store's run, or goes on with it. A build's failure is one of the
// results, and not an error.
func (g *Gate) Run(ctx context.Context, store *results.Store, dumps io.Writer) error {
	run := store.Run
	if run.Complete {
		return nil
	}
	g.restartIfMoved(run)
	began := awake.Now()
	err := runQuietly(ctx, g.check, store, g.Listener)
	if err == nil && g.scenario != nil {
		err = g.simulate(ctx, store, dumps)
	}
	run.Gate.Spent += awake.Since(began)
	if err == nil {
		err = g.runRounds(ctx, store)
	}
	run.Complete = err == nil
	return err
}

// simulate measures the harm of both builds. It gives up after a tenth of the budget, because a plugin that is
// simulated through the protocol can take minutes.
func (g *Gate) simulate(ctx context.Context, store *results.Store, dumps io.Writer) error {
	g.Progress("simulating", store.Run.Simulation.Scenario.Trace)
	limited, cancel := context.WithTimeout(ctx, store.Run.Gate.Budget/10)
	defer cancel()
	simulators, err := StartSimulators(limited, eachOnce([]Spec{g.builds[0].spec, g.builds[1].spec}), dumps)
	if err == nil {
		err = simulators.Fill(limited, g.scenario, store)
	}
	if limited.Err() != nil {
		// A result for only one build could not be compared, so neither is kept.
		store.Run.Simulation.Results = []results.SimulationResult{}
		return ctx.Err()
	}
	return err
}

// restartIfMoved drops the rounds of each cell that cannot go on as it began, because the run was resumed on another
// machine or the right to pin has changed. The time that the rounds took goes back into the budget.
func (g *Gate) restartIfMoved(run *results.Run) {
	for i := range run.Gate.Cells {
		cell := &run.Gate.Cells[i]
		pinned := !cell.Contended && g.pinnable != nil
		if cell.Machine != thisMachine(run) || cell.Pinned != pinned {
			startOverOn(thisMachine(run), &cell.Cell)
			cell.Pinned, cell.Sliced = pinned, !pinned
			run.Gate.Spent, run.Gate.Timed = run.Gate.Spent-run.Gate.Timed, 0
		}
	}
}

// runRounds runs rounds until the gate can decide or the budget ends. It begins a round only if one as long as the
// last would still fit.
func (g *Gate) runRounds(ctx context.Context, store *results.Store) error {
	stored := store.Run.Gate
	// The check is never cut short, so it could use up a short budget. The rounds therefore always get at least
	// half. Of 110 s, they get 90 s after a check of 20 s, and 55 s after a check of 80 s.
	allowed := max(stored.Budget-(stored.Spent-stored.Timed), stored.Budget/2)
	random := rand.New(rand.NewPCG(store.Run.Method.Seed, uint64(stored.Timed)))
	for took := time.Duration(0); allowed-stored.Timed > took; {
		cell := gate.Next(store.Run)
		if cell == nil {
			break
		}
		began := awake.Now()
		entries := entriesOf(g.builds, &cell.Cell, g.loads[cell.Number])
		findings := watchFindings(store, entries, g.Found)
		if err := g.round(ctx, entries, store.Run.Method, random); err != nil {
			return err
		}
		took = awake.Since(began)
		stored.Spent, stored.Timed = stored.Spent+took, stored.Timed+took
		if err := cmp.Or(store.Save(), findings()); err != nil {
			return err
		}
	}
	return nil
}

// round runs one trial of each build. It starts them in a random order, so that going first favours neither. In a
// cell where several workers place containers, the first round also looks for excess.
func (g *Gate) round(ctx context.Context, entries []entry, method results.Method, random *rand.Rand) error {
	cell := entries[0].cell
	h := heat{entries: slices.Clone(entries), stage: timedStage(1), round: len(cell.Series[0].Trials), method: method}
	g.Progress("timing "+cell.Workload, fmt.Sprintf("round %d", h.round+1))
	if random.IntN(2) == 1 {
		slices.Reverse(h.entries)
	}
	if cell.Pinned {
		h.core = &g.pinnable[random.IntN(len(g.pinnable))]
	}
	h.weighs = cell.Workers == 1
	if h.round == 0 {
		cell.CacheLine.Before = cores.CacheLine()
	}
	if err := h.run(ctx); err != nil {
		return err
	}
	cell.CacheLine.After = cores.CacheLine()
	method.Duration *= excessRounds
	for _, e := range entries {
		if cell.Places && cell.Workers > 1 && h.round == 0 && !isOut(e.series()) {
			if err := (heat{entries: []entry{e}, stage: excessStage(1), method: method}).run(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// excessRounds is the length of the gate's trial for excess, in rounds. With the default durations that is 600 ms,
// which is no less than the two such trials of 200 ms in a verdict.
const excessRounds = 6
