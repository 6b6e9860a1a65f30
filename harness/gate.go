package harness

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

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

	builds   []contestant // the old one first
	check    *Check
	loads    []*loadgen.Load // by cell
	pinnable []int
}

// NewGate takes a matrix with one count of workers, at which contention is
// measured. It also returns the run, for the caller to store. Its error is one of usage.
func NewGate(
	ctx context.Context, before, after Spec, matrix Matrix, method results.Method, limits results.Gate,
) (*Gate, *results.Run, error) {
	points, warnings, err := matrix.points()
	if err != nil {
		return nil, nil, err
	}
	g := &Gate{pinnable: cores.Pinnable()}
	if g.builds, err = enter(ctx, []Spec{before, after}, nil); err != nil {
		return nil, nil, err
	}
	run := runOf([]Spec{before, after})
	if g.check, err = addCheck(ctx, run, []Spec{after}, properties.Options{Seed: method.Seed}); err != nil {
		return nil, nil, err
	}
	run.Method, run.Notes, run.Gate = method, warnings, &limits
	run.Plugins = []results.Plugin{g.builds[0].plugin, g.builds[1].plugin}
	run.Experiment["thresholds or budgets"] = digest.Of(limits)
	addMatrix(run.Experiment, points)
	for _, crowded := range points {
		alone := crowded
		alone.Size.Workers = 1
		if err := g.addCell(run, alone, false); err != nil {
			return nil, nil, err
		}
		if err := g.addCell(run, crowded, true); err != nil {
			return nil, nil, err
		}
	}
	return g, run, nil
}

func (g *Gate) addCell(run *results.Run, point point, contended bool) error {
	load := point.Workload.Build(point.Size, run.Method.Seed)
	if load.Futile {
		return fmt.Errorf("%s cannot be gated: at this size the limits, the maxima or the nodes refuse every container",
			point.Workload.Name)
	}
	cell := results.GateCell{
		Cell:      point.cell(len(g.loads), load, len(g.builds)),
		Contended: contended,
	}
	cell.Pinned = !contended && g.pinnable != nil
	cell.Sliced = !cell.Pinned
	for _, e := range entriesOf(g.builds, &cell.Cell, load) {
		e.admit(run.Method)
	}
	g.loads, run.Gate.Cells = append(g.loads, load), append(run.Gate.Cells, cell)
	return nil
}

// Run fills the store's run, or goes on with it. A build's failure is one of the
// results, and not an error.
func (g *Gate) Run(ctx context.Context, store *results.Store) error {
	run := store.Run
	if run.Complete {
		return nil
	}
	g.moveHere(run)
	began := awake.Now()
	err := runQuietly(ctx, g.check, store, g.Listener)
	run.Gate.Spent += awake.Since(began)
	if err == nil && run.WorstVerdict() != properties.Violated.String() {
		err = g.runRounds(ctx, store)
	}
	run.Complete = err == nil
	return err
}

// moveHere begins the rounds again if a run was resumed where they cannot go on as they were.
func (g *Gate) moveHere(run *results.Run) {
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

// runRounds begins no round that would end after the budget, if it took as long as the last.
func (g *Gate) runRounds(ctx context.Context, store *results.Store) error {
	stored := store.Run.Gate
	// The check is never cut short, so on a short budget it could leave no time at all.
	allowed := max(stored.Budget-(stored.Spent-stored.Timed), stored.Budget/2)
	random := rand.New(rand.NewPCG(store.Run.Method.Seed, uint64(stored.Timed)))
	for took := time.Duration(0); allowed-stored.Timed > took; {
		cell := gate.Next(stored)
		if cell == nil {
			break
		}
		began := awake.Now()
		if err := g.round(ctx, cell, store.Run.Method, random); err != nil {
			return err
		}
		took = awake.Since(began)
		stored.Spent, stored.Timed = stored.Spent+took, stored.Timed+took
		if err := store.Save(); err != nil {
			return err
		}
		for build := range g.builds {
			if finding := findingIn(&cell.Cell, build, store.Run); finding != "" {
				g.Found(finding)
			}
		}
	}
	return nil
}

// round starts the builds in a random order, so that going first favours neither.
func (g *Gate) round(ctx context.Context, cell *results.GateCell, method results.Method, random *rand.Rand) error {
	h := heat{
		entries: entriesOf(g.builds, &cell.Cell, g.loads[cell.Number]),
		stage:   timedStage(1), round: len(cell.Series[0].Trials), method: method,
	}
	g.Progress("timing "+cell.Workload, fmt.Sprintf("round %d", h.round+1))
	if random.IntN(2) == 1 {
		slices.Reverse(h.entries)
	}
	if cell.Pinned {
		h.core = &g.pinnable[random.IntN(len(g.pinnable))]
	}
	return h.run(ctx)
}
