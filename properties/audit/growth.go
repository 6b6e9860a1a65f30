package audit

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/engine"
)

// An instance grows if it gains this much each time that its age in steps is
// doubled, three times in a row. A table that is built once stops growing, while
// one that only doubles its room now and then has to do so within every doubling.
const (
	doublings      = 3
	mostBytes      = 64 << 10
	mostGoroutines = 1
	stepsInALoop   = 16 << 10 // of all workers
)

func hasGrown(before, after replay.Inspection) (memory, goroutines bool) {
	return after.HeapBytes-before.HeapBytes > mostBytes, after.CountGoroutines()-before.CountGoroutines() > mostGoroutines
}

// lookForGrowth repeats some steps there and back, so that the state is the same whenever the process is weighed.
func (a *auditor) lookForGrowth(cursors []*loadgen.Cursor) error {
	if a.Filled == nil || a.Timed == nil || a.unjudged[engine.Named("no-leak")] {
		return nil
	}
	if slices.ContainsFunc(a.Departures, func(d Departure) bool { return d.Flaw == AccountingError }) {
		return nil // its steps might be refused
	}
	a.Weighed = true
	memory, goroutines := hasGrown(*a.Filled, *a.Timed)
	if !memory && !goroutines {
		return nil
	}
	age := a.timedSteps() + a.timedSteps()/4 // with the warm-up
	loop, loopSteps := a.loop(cursors, min(age, stepsInALoop))
	first, err := a.weighAfter(loop, 1)
	if err != nil {
		return err
	}
	last, steps := first, 0
	for range doublings {
		repeats := (age + steps + loopSteps - 1) / loopSteps
		now, err := a.weighAfter(loop, repeats)
		if err != nil {
			return err
		}
		moreMemory, moreGoroutines := hasGrown(last, now)
		memory, goroutines = memory && moreMemory, goroutines && moreGoroutines
		if !memory && !goroutines {
			return nil
		}
		last, steps = now, steps+repeats*loopSteps
	}
	where, gained := InMemory, display.Rate(float64(last.HeapBytes-first.HeapBytes))+"B of live memory"
	if goroutines {
		where, gained = InGoroutines, display.Plural(last.CountGoroutines()-first.CountGoroutines(), "goroutine")
	}
	return a.found(Kind{Setting: where}, Growth, fmt.Sprintf("it gained %s in %s that left its users and nodes as they were",
		gained, display.Plural(steps, "further step")))
}

// loop returns a program that ends as it begins, with about so many steps.
func (a *auditor) loop(cursors []*loadgen.Cursor, about int) (program *op.Program, steps int) {
	each := max(about/(2*len(cursors)), 1)
	var lists [][]op.Op
	for _, cursor := range cursors {
		lists = append(lists, cursor.ThereAndBack(each))
	}
	program = op.Compile(lists...)
	program.Slots = a.Load.Tapes.Slots
	return program, 2 * each * len(cursors)
}

func (a *auditor) weighAfter(loop *op.Program, repeats int) (replay.Inspection, error) {
	for range repeats {
		if err := a.Subject.Apply(a.ctx, loop); err != nil {
			return replay.Inspection{}, err
		}
	}
	return a.Subject.Inspect(a.ctx)
}
