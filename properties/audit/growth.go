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

// An instance counts as growing if it gains more than mostBytes, or more than mostGoroutines, each time that its
// age in steps is doubled, three times in a row. After a million steps, for example, it is measured again at two,
// four and eight million. A table that is built once stops growing and passes. A leaking table that only now and
// then doubles its room still does so within every doubling of age, and is caught.
const (
	doublings      = 3
	mostBytes      = 64 << 10
	mostGoroutines = 1
	// stepsInALoop is the most steps in the repeated program, for all workers together.
	stepsInALoop = 16 << 10
)

func hasGrown(before, after replay.Inspection) (memory, goroutines bool) {
	return after.HeapBytes-before.HeapBytes > mostBytes, after.CountGoroutines()-before.CountGoroutines() > mostGoroutines
}

// lookForGrowth repeats some steps and then undoes them, so that the state is the same each time that the process
// is measured.
func (a *auditor) lookForGrowth(cursors []*loadgen.Cursor) error {
	if a.Filled == nil || a.Timed == nil || a.unjudged[engine.Named("no-leak")] {
		return nil
	}
	if slices.ContainsFunc(a.Departures, func(d Departure) bool { return d.Flaw == AccountingError }) {
		return nil // A subject whose accounts are wrong might refuse the steps.
	}
	a.Weighed = true
	memory, goroutines := hasGrown(*a.Filled, *a.Timed)
	if !memory && !goroutines {
		return nil
	}
	// The warm-up is taken to have had a quarter as many steps as the window.
	age := a.timedSteps() + a.timedSteps()/4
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

// loop returns a program of about that many steps, which ends in the state in which it began.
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
