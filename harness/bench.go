package harness

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/harness/internal/cores"
	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/results/eligibility"

	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/results"
)

// Bench measures the cells of a stored run, by that run's method.
type Bench struct {
	Store *results.Store
	// Progress is called as each trial begins, and also for each trial that is skipped.
	Progress func(cell *results.Cell, plugin string)
	// Found is called with each flaw and each failure, once it is stored.
	Found func(finding string)

	// The first of the contestants is the baseline.
	contestants []contestant
	matrix      []point
	// isChoosing is set in a verdict. A plugin that is ruled out then gets no further trial in any cell.
	isChoosing bool
}

// NewBench builds the matrix and starts each plugin once. It also returns the empty run, for the caller to store. An
// error means that the user's input is wrong.
func NewBench(
	ctx context.Context, specs []Spec, matrix Matrix, method results.Method, scope properties.Options,
) (*Bench, *results.Run, error) {
	contestants, err := enterWithFloor(ctx, specs, scope)
	if err != nil {
		return nil, nil, err
	}
	matrix.notePlugins(contestants)
	points, warnings, err := matrix.points()
	if err != nil {
		return nil, nil, err
	}
	bench, run := newBench(ctx, specs, contestants, points, warnings, method)
	addScope(run, scope)
	return bench, run, nil
}

func enterWithFloor(ctx context.Context, specs []Spec, scope properties.Options) ([]contestant, error) {
	// The reference plugin need not be installed. The run then shows no floor.
	references, _ := Find(bareReference, "empty")
	return enter(ctx, specs, references, scope)
}

func newBench(
	ctx context.Context, specs []Spec, contestants []contestant, points []point, warnings []string, method results.Method,
) (*Bench, *results.Run) {
	if len(contestants) == len(specs) {
		warnings = append(warnings, "No floor is shown, because headroom-plugin-empty is not installed.")
	}
	method.Matrix = len(points)
	run := runOf(ctx, specs)
	run.Method, run.Notes = method, warnings
	addMatrix(run.Experiment, points)
	for _, c := range contestants {
		run.Plugins = append(run.Plugins, c.plugin)
	}
	return &Bench{contestants: contestants, matrix: points}, run
}

// Trials returns the most times that Run will call Progress.
func (b *Bench) Trials() (n int) {
	for number := range b.matrix {
		if !b.isUnfinished(number) {
			continue
		}
		for _, s := range b.stages(b.Store.Run.Leader(number)) {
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
		stages = append(stages, latencyStage(b.latencyTrials(cell)))
	}
	if b.matrix[cell].Workload.Places() {
		stages = append(stages, excessStage(rounds))
	}
	return append(stages, profiledStage(b.Store))
}

// latencyTrials returns how many unbroken trials a sliced cell gets for its latencies. A verdict shows the tail
// latency of one cell, so that cell gets enough trials for a median.
func (b *Bench) latencyTrials(cell int) int {
	if run := b.Store.Run; b.isChoosing && cell == run.Choice.UsersCell {
		return min(run.Method.Trials, results.MinTrials) * run.Method.LatencyTrials
	}
	return b.Store.Run.Method.LatencyTrials
}

const (
	// fewestSlices is how many slices must fit into a trial for the cell to be sliced.
	fewestSlices = 4
	// mostSliced is the most users and nodes that a sliced cell may have. All its processes are in memory at once,
	// and a refresh that falls due during a pause is paid for in the next slice. At this size that costs about 1% of
	// the slice.
	mostSliced = 20_000
)

// maySlice reports whether the plugins of a cell may take turns in short slices, which narrows its intervals. They
// may not under --rate, because steps would fall due during a pause. Nor may they if one has a JIT compiler, because
// it warms up for as long as it needs, so the windows would not overlap.
func (b *Bench) maySlice(cell int) bool {
	method, size := b.Store.Run.Method, b.matrix[cell].Size
	hasJIT := slices.ContainsFunc(b.contestants, func(c contestant) bool { return c.declaration.ExtraWarmup > 0 })
	return method.Slice > 0 && method.Duration >= fewestSlices*method.Slice && method.Rate == 0 &&
		b.Store.Run.TrialsIn(cell) >= results.MinTrials && size.Users+size.Nodes <= mostSliced && !hasJIT
}

// isUnfinished reports whether a cell belongs to the run's part and has not been measured to its end.
func (b *Bench) isUnfinished(number int) bool {
	cell := b.Store.Run.CellNumbered(number)
	return b.Store.Run.Owns(number) && (cell == nil || cell.Unfinished)
}

// Run measures what the run lacks of its part of the matrix, and stores each
// trial as it ends. A plugin's failure is one of the results, and not an error.
func (b *Bench) Run(ctx context.Context) error {
	run := b.Store.Run
	together := make([][]int, len(b.matrix))
	for number := range b.matrix {
		if b.isUnfinished(number) {
			together[run.Leader(number)] = append(together[run.Leader(number)], number)
		}
	}
	for _, numbers := range together {
		if numbers == nil {
			continue
		}
		if err := b.runCells(ctx, numbers); err != nil {
			return err
		}
	}
	run.Complete = true
	return nil
}

// runCells measures some cells in shared rounds. It usually gets one cell, and gets two where a verdict pairs many
// threads with one: see [results.Run.Leader].
func (b *Bench) runCells(ctx context.Context, numbers []int) error {
	run, loads := b.Store.Run, map[int]*loadgen.Load{}
	for _, number := range numbers {
		var load *loadgen.Load
		var fresh results.Cell
		err := unlessInterrupted(ctx, func() {
			load = b.matrix[number].Workload.Build(b.matrix[number].Size, run.Method.Seed)
			fresh = b.matrix[number].cell(number, load, len(b.contestants))
		})
		if err != nil {
			return err
		}
		b.enterCell(fresh, load, len(numbers) > 1)
		loads[number] = load
	}

	var cells []*results.Cell
	var entries []entry
	before := cores.CacheLine()
	for _, number := range numbers {
		cell := run.CellNumbered(number)
		cell.CacheLine.Before = cmp.Or(cell.CacheLine.Before, before)
		cells = append(cells, cell)
		if !loads[number].Futile {
			entries = append(entries, entriesOf(b.contestants, cell, loads[number])...)
		}
	}
	random := rand.New(rand.NewPCG(run.Method.Seed, uint64(numbers[0])))
	for _, s := range b.stages(run.Leader(numbers[0])) {
		if err := b.runStage(ctx, s, entries, random); err != nil {
			return err
		}
	}
	after := cores.CacheLine()
	for _, cell := range cells {
		cell.CacheLine.After, cell.Unfinished = after, false
	}
	return b.Store.SaveIfDue()
}

// enterCell adds a fresh cell to the run. A resumed run that already has the cell keeps it, and drops its trials if
// they were taken on another machine.
func (b *Bench) enterCell(fresh results.Cell, load *loadgen.Load, sharesRounds bool) {
	run := b.Store.Run
	if cell := run.CellNumbered(fresh.Number); cell != nil {
		if cell.Machine != thisMachine(run) {
			startOverOn(thisMachine(run), cell)
		}
		return
	}
	fresh.Machine, fresh.Unfinished = thisMachine(run), true
	if !load.Futile {
		rivals := 0
		for _, e := range entriesOf(b.contestants, &fresh, load) {
			e.initSeries(run.Method)
			if !e.plugin.Floor && !isOut(e.series()) {
				rivals++
			}
		}
		fresh.Sliced = b.maySlice(fresh.Number) && (rivals > 1 || sharesRounds)
	}
	at, _ := slices.BinarySearchFunc(run.Cells, fresh.Number, func(c results.Cell, n int) int { return c.Number - n })
	run.Cells = slices.Insert(run.Cells, at, fresh)
}

// runStage gives each entry one trial a round, in a new random order each time, so that a slow spell of the machine
// falls on all alike. It skips the trials that a resumed run already has.
func (b *Bench) runStage(ctx context.Context, s stage, entries []entry, random *rand.Rand) error {
	for round := range s.rounds {
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		for _, group := range s.heats(entries) {
			for _, e := range group {
				b.Progress(e.cell, e.plugin.Label+s.purpose)
			}
			due := slices.DeleteFunc(group, func(e entry) bool {
				return isOut(e.series()) || !s.isDue(e, round) || b.skips(e)
			})
			if err := b.runHeat(ctx, heat{entries: due, stage: s, round: round, method: b.Store.Run.Method}); err != nil {
				return err
			}
		}
	}
	return nil
}

// heats splits the entries of a round into groups that are measured at the same time. In a timed stage, the designs
// of a sliced cell form the first group. Every other entry is a group by itself.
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

// skips reports whether a verdict has ruled an entry's plugin out, and notes that in its series.
func (b *Bench) skips(e entry) bool {
	isOld := b.Store.Run.Plugins[e.number].Old
	if b.isChoosing && !e.plugin.Floor && !isOld && eligibility.Of(b.Store.Run, e.number).Flaw != eligibility.None {
		e.series().Skipped = true
	}
	return e.series().Skipped
}

func (b *Bench) runHeat(ctx context.Context, h heat) error {
	if len(h.entries) == 0 {
		return nil
	}
	findings := watchFindings(b.Store, h.entries, b.Found)
	err := h.run(ctx)
	for err == nil && b.dropIfDisturbed(h) {
		err = h.run(ctx)
	}
	for _, e := range h.entries {
		if err == nil {
			err = b.Store.SaveTrial(e.cell, e.number)
		}
	}
	return cmp.Or(err, findings())
}

// dropIfDisturbed removes the trials of a heat if a verdict rests on them and other work disturbed one. It reports
// whether the heat must be run again. A cell repeats at most a third of its rounds, such as 4 of 12, so that a run
// still ends on a machine that is always busy.
func (b *Bench) dropIfDisturbed(h heat) bool {
	run, first := b.Store.Run, h.entries[0]
	cell := run.CellNumbered(run.Leader(first.cell.Number))
	isDisturbed := func(e entry) bool { return run.IsDisturbed(e.cell, e.series().Trials[h.round]) }
	switch {
	case !h.stage.isTimed || !run.Decides(cell.Number) || first.plugin.Floor:
		return false
	case slices.ContainsFunc(h.entries, func(e entry) bool { return findingIn(e) != "" }):
		return false
	case cell.Repeated >= h.stage.rounds/3 || !slices.ContainsFunc(h.entries, isDisturbed):
		return false
	}
	for _, e := range h.entries {
		e.series().Trials = e.series().Trials[:h.round]
	}
	cell.Repeated++
	return true
}

// isOut reports whether a plugin gets no further trial in a cell.
func isOut(series *results.Series) bool {
	return series.Unsupported != "" || series.Failure != "" || series.Voided() != ""
}
