package gate

import (
	"slices"

	"github.com/headroom/headroom/results"
)

// Kind names what a measure compares.
type Kind string

// A measure is of one of these kinds.
const (
	// StepCost compares the steps for each CPU second, with one worker.
	StepCost Kind = "step cost"
	// Allocations compares the heap allocations for each step, with one worker.
	Allocations Kind = "allocations"
	// Memory compares the live bytes after a round, with one worker.
	Memory Kind = "memory"
	// Contention compares the steps a second, with many workers.
	Contention Kind = "contention"
)

// fewestAllocations is the least threshold for the rise in allocations for each step. If the old build makes none, a
// percentage of that would be zero, and the runtime's own few allocations would fail the gate.
const fewestAllocations = 0.005

// fewestBytes is the least threshold for the rise in retained memory. The runtime's own memory varies by less than
// this.
const fewestBytes = 64 << 10

// Measure compares the two builds in one respect, on one workload.
type Measure struct {
	Kind     Kind   `json:"measure"`
	Workload string `json:"workload"`
	Workers  int    `json:"workers"`
	Pinned   bool   `json:"pinned"`
	Rounds   int    `json:"rounds"`
	// Old and New are the medians of each build.
	Old float64 `json:"old"`
	New float64 `json:"new"`
	// Loss is the median loss over the rounds, and is negative for a gain. For a speed it is a fraction of the old
	// speed. For the other kinds it is the further allocations for each step, or the further bytes.
	Loss float64 `json:"loss"`
	// Interval bounds the loss. It is nil if there are too few rounds.
	Interval  *[2]float64 `json:"interval"`
	Threshold float64     `json:"threshold"`
	Outcome   Outcome     `json:"outcome"`
}

// measures returns the measures of a cell. Allocations and memory are left out if a build's runtime cannot count
// them.
func measures(g *results.Gate, cell *results.GateCell) []Measure {
	slower := func(was, is float64) float64 { return 1 - is/was }
	more := func(was, is float64) float64 { return is - was }
	if cell.Contended {
		return []Measure{compare(Contention, cell, results.Trial.Throughput, slower).judged(g.ContentionThreshold)}
	}
	speed := opsForEachCPUSecond
	if oneBuildWaits(cell) {
		speed = results.Trial.Throughput
	}
	all := []Measure{compare(StepCost, cell, speed, slower).judged(g.Threshold)}
	if countsAllocations(cell) {
		m := compare(Allocations, cell, allocationsForEachOp, more)
		all = append(all, m.judged(max(g.Threshold*m.Old, fewestAllocations)))
	}
	if isWeighed(cell) {
		m := compare(Memory, cell, func(t results.Trial) float64 { return float64(*t.Retained) }, more)
		all = append(all, m.judged(max(g.Threshold*m.Old, fewestBytes)))
	}
	return all
}

// oneBuildWaits reports whether one build used far less of its time than the
// other. Other work takes from both alike, so that one must have slept or
// blocked, which its CPU time would hide.
func oneBuildWaits(cell *results.GateCell) bool {
	const leastShare = 0.7
	busy := func(t results.Trial) float64 { return float64(t.CPU) / float64(t.Elapsed) }
	was, is := cell.Series[oldBuild].Estimate(busy), cell.Series[newBuild].Estimate(busy)
	return was.N > 0 && is.N > 0 && min(was.Median, is.Median) < leastShare*max(was.Median, is.Median)
}

// opsForEachCPUSecond returns a trial's speed by CPU time. It falls back on the wall clock for a plugin that reports
// no CPU time.
func opsForEachCPUSecond(t results.Trial) float64 {
	if t.CPU <= 0 {
		return t.Throughput()
	}
	return float64(t.Ops()) / t.CPU.Seconds()
}

func allocationsForEachOp(t results.Trial) float64 { return float64(t.Allocations) / float64(t.Ops()) }

func countsAllocations(cell *results.GateCell) bool {
	trials := slices.Concat(cell.Series[oldBuild].Trials, cell.Series[newBuild].Trials)
	return !slices.ContainsFunc(trials, func(t results.Trial) bool { return t.Allocations < 0 })
}

func isWeighed(cell *results.GateCell) bool {
	trials := slices.Concat(cell.Series[oldBuild].Trials, cell.Series[newBuild].Trials)
	return !slices.ContainsFunc(trials, func(t results.Trial) bool { return t.Retained == nil })
}

func compare(
	kind Kind, cell *results.GateCell, figure func(results.Trial) float64, loss func(was, is float64) float64,
) Measure {
	was, is := &cell.Series[oldBuild], &cell.Series[newBuild]
	var losses []float64
	for round := range min(len(was.Valid()), len(is.Valid())) {
		losses = append(losses, loss(figure(was.Trials[round]), figure(is.Trials[round])))
	}
	e := sequential(losses)
	m := Measure{
		Kind: kind, Workload: cell.Workload, Workers: cell.Workers, Pinned: cell.Pinned, Rounds: e.N,
		Old: was.Estimate(figure).Median, New: is.Estimate(figure).Median, Loss: e.Median,
	}
	if e.HasInterval() {
		m.Interval = &[2]float64{e.Low, e.High}
	}
	return m
}

func (m Measure) judged(threshold float64) Measure {
	m.Threshold, m.Outcome = threshold, Undecided
	switch {
	case m.Interval == nil:
	case m.Interval[0] > 0 && m.Loss > threshold:
		m.Outcome = Failed
	case m.Interval[1] <= threshold:
		m.Outcome = Passed
	}
	return m
}

// isSettled reports whether the whole interval is on one side of the threshold, so that the measure needs no further
// round.
//
// A measure can fail without being settled. With a threshold of 5%, a loss of 6% with an interval from 1% to 9%
// fails if the budget ends there, but it gets more rounds until then. Its estimate may only have strayed over the
// threshold, and stopping at the first such moment would fail small losses far more often than one look at the end
// does.
func (m Measure) isSettled() bool {
	return m.Interval != nil && (m.Interval[0] > m.Threshold || m.Interval[1] <= m.Threshold)
}

// Next returns the cell that is to get the next round, or nil if no further
// round could change the outcome. A cell first gets enough rounds in a row for
// an interval, so that a short budget still finds a gross loss.
func Next(run *results.Run) (next *results.GateCell) {
	if disqualification(run) != "" {
		return nil
	}
	g := run.Gate
	rounds := func(cell *results.GateCell) int { return len(cell.Series[newBuild].Trials) }
	for i := range g.Cells {
		cell := &g.Cells[i]
		open := false
		for _, m := range measures(g, cell) {
			if m.isSettled() && m.Outcome == Failed {
				return nil
			}
			open = open || !m.isSettled()
		}
		if !open || obstacle(cell) != "" {
			continue
		}
		if next == nil || rounds(next) >= FewestRounds && rounds(cell) < rounds(next) {
			next = cell
		}
	}
	return next
}
