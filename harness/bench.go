package harness

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/results"
)

// Bench measures the cells of a stored run, by that run's method.
type Bench struct {
	Store *results.Store
	// Progress hears of each trial as it begins, and of each one skipped.
	Progress func(cell *results.Cell, plugin string)
	// Found, unless nil, hears of each accounting error and each failure, once it is stored.
	Found func(finding string)

	contestants []contestant // the baseline first
	matrix      []point
}

// NewBench builds the matrix and enters the plugins. It also returns the run
// that they make, for the caller to store. Its error is one of usage.
func NewBench(ctx context.Context, specs []Spec, matrix Matrix, method results.Method) (*Bench, *results.Run, error) {
	matrix.meet(ctx, specs)
	points, warnings, err := matrix.points()
	if err != nil {
		return nil, nil, err
	}
	return newBench(ctx, specs, points, warnings, method)
}

func newBench(
	ctx context.Context, specs []Spec, points []point, warnings []string, method results.Method,
) (*Bench, *results.Run, error) {
	floor, _ := Find("empty") // which need not be installed
	contestants, err := enter(ctx, specs, floor)
	if err != nil {
		return nil, nil, err
	}
	if len(contestants) == len(specs) {
		warnings = append(warnings, "No floor is shown, because headroom-plugin-empty is not installed.")
	}
	method.Matrix = len(points)
	run := runOf(specs)
	run.Method, run.Notes = method, warnings
	addMatrix(run.Experiment, points)
	for _, c := range contestants {
		run.Plugins = append(run.Plugins, c.plugin)
	}
	return &Bench{contestants: contestants, matrix: points}, run, nil
}

// Trials returns the most times that Run will call Progress.
func (b *Bench) Trials() (n int) {
	for number := range b.matrix {
		if !b.isLeft(number) {
			continue
		}
		for _, s := range b.stages(number) {
			n += s.rounds * len(b.contestants)
		}
	}
	return n
}

// stages returns the kinds of trial that a cell gets, in order.
func (b *Bench) stages(cell int) []stage {
	rounds := b.Store.Run.TrialsIn(cell)
	stages := []stage{timedStage(rounds)}
	if b.maySlice(cell) {
		stages = append(stages, latencyStage(b.Store.Run.Method.LatencyTrials))
	}
	if b.matrix[cell].Workload.Places() {
		stages = append(stages, excessStage(rounds))
	}
	return append(stages, profiledStage(b.Store))
}

const (
	fewestSlices = 4 // of a trial
	// mostSliced bounds the users and nodes of a sliced cell. All its processes
	// are in memory at once, and a refresh that falls due during a pause is paid
	// for in the next slice: at this size that is about 1% of it.
	mostSliced = 20_000
)

// maySlice reports whether slices would narrow a cell's intervals without
// distorting it. Paced steps would fall due during a pause, and a JIT warms up
// for as long as it needs, so that the windows would not meet.
func (b *Bench) maySlice(cell int) bool {
	method, size := b.Store.Run.Method, b.matrix[cell].Size
	hasJIT := slices.ContainsFunc(b.contestants, func(c contestant) bool { return c.declaration.ExtraWarmup > 0 })
	return method.Slice > 0 && method.Duration >= fewestSlices*method.Slice && method.Rate == 0 &&
		b.Store.Run.TrialsIn(cell) >= results.MinTrials && size.Users+size.Nodes <= mostSliced && !hasJIT
}

// storedCell returns nil for a cell that has not been begun.
func (b *Bench) storedCell(number int) *results.Cell {
	cells := b.Store.Run.Cells
	at, found := slices.BinarySearchFunc(cells, number, func(c results.Cell, n int) int { return c.Number - n })
	if !found {
		return nil
	}
	return &cells[at]
}

// isLeft reports whether the run has yet to finish a cell.
func (b *Bench) isLeft(number int) bool {
	cell := b.storedCell(number)
	return b.Store.Run.Part.Owns(number) && (cell == nil || cell.Unfinished)
}

// Run measures what the run lacks of its part of the matrix, and stores each
// trial as it ends. A plugin's failure is one of the results, and not an error.
func (b *Bench) Run(ctx context.Context) error {
	run := b.Store.Run
	for number, point := range b.matrix {
		if !b.isLeft(number) {
			continue
		}
		var load *loadgen.Load
		var fresh results.Cell
		err := unlessInterrupted(ctx, func() {
			load = point.Workload.Build(point.Size, run.Method.Seed)
			fresh = point.cell(number, load, len(b.contestants))
		})
		if err != nil {
			return err
		}
		cell := b.enterCell(fresh, load)
		if !load.Futile {
			if err := b.runCell(ctx, cell, load); err != nil {
				return err
			}
		}
		if err := b.Store.FinishCell(cell); err != nil {
			return err
		}
	}
	run.Complete = true
	return nil
}

// enterCell adds a fresh cell to the run, unless that holds the beginning of it.
func (b *Bench) enterCell(fresh results.Cell, load *loadgen.Load) *results.Cell {
	run := b.Store.Run
	if cell := b.storedCell(fresh.Number); cell != nil {
		if cell.Machine != thisMachine(run) {
			startOverOn(thisMachine(run), cell)
		}
		return cell
	}
	fresh.Machine, fresh.Unfinished = thisMachine(run), true
	if !load.Futile {
		rivals := 0
		for _, e := range entriesOf(b.contestants, &fresh, load) {
			e.admit(run.Method)
			if !e.plugin.Floor && !isOut(e.series()) {
				rivals++
			}
		}
		fresh.Sliced = b.maySlice(fresh.Number) && rivals > 1
	}
	run.Cells = append(run.Cells, fresh)
	return &run.Cells[len(run.Cells)-1]
}

func (b *Bench) runCell(ctx context.Context, cell *results.Cell, load *loadgen.Load) error {
	random := rand.New(rand.NewPCG(b.Store.Run.Method.Seed, uint64(cell.Number)))
	entries := entriesOf(b.contestants, cell, load)
	for _, s := range b.stages(cell.Number) {
		if err := b.runStage(ctx, s, entries, random); err != nil {
			return err
		}
	}
	return nil
}

// runStage gives each entry one trial a round, in a new random order each time,
// so that a slow spell of the machine falls on all alike. It passes over the
// trials that the run has.
func (b *Bench) runStage(ctx context.Context, s stage, entries []entry, random *rand.Rand) error {
	for round := range s.rounds {
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		for _, group := range s.heats(entries) {
			for _, e := range group {
				b.Progress(e.cell, e.plugin.Label+s.purpose)
			}
			due := slices.DeleteFunc(group, func(e entry) bool { return isOut(e.series()) || !s.isDue(e, round) })
			if err := b.runHeat(ctx, heat{entries: due, stage: s, round: round, method: b.Store.Run.Method}); err != nil {
				return err
			}
		}
	}
	return nil
}

// heats has the rivals of a sliced cell go together and first, and all others one by one.
func (s stage) heats(entries []entry) [][]entry {
	groups := [][]entry{nil}
	for _, e := range entries {
		if s.isTimed && e.cell.Sliced && !e.plugin.Floor {
			groups[0] = append(groups[0], e)
		} else {
			groups = append(groups, []entry{e})
		}
	}
	return groups
}

func (b *Bench) runHeat(ctx context.Context, h heat) error {
	if len(h.entries) == 0 {
		return nil
	}
	err := h.run(ctx)
	for _, e := range h.entries {
		if err == nil {
			err = b.saveTrial(e.cell, e.number)
		}
	}
	return err
}

// saveTrial stores a series that has just had a trial, and tells if that put the plugin out.
func (b *Bench) saveTrial(cell *results.Cell, plugin int) error {
	if err := b.Store.SaveTrial(cell, plugin); err != nil {
		return err
	}
	finding := findingIn(cell, plugin, b.Store.Run)
	if finding == "" {
		return nil
	}
	err := b.Store.Save() // which SaveTrial may have put off
	if b.Found != nil {
		b.Found(finding)
	}
	return err
}

// findingIn tells in one line of an accounting error or a failure, or is empty.
func findingIn(cell *results.Cell, plugin int, run *results.Run) string {
	switch series, label := &cell.Series[plugin], run.Plugins[plugin].Label; {
	case series.Void != "":
		return fmt.Sprintf("%s made an accounting error in %s: %s", label, cell.Workload, display.FirstLine(series.Void))
	case series.Failure != "":
		return fmt.Sprintf("%s failed in %s: %s", label, cell.Workload, display.FirstLine(series.Failure))
	}
	return ""
}

// isOut reports whether a plugin gets no further trial in a cell.
func isOut(series *results.Series) bool {
	return series.Unsupported != "" || series.Failure != "" || series.Void != ""
}
