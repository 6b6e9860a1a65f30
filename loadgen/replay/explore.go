package replay

import (
	"context"
	"errors"
	"slices"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/schedule"
)

// Explore plays a program under controlled schedules, and stops at a failure.
// Only a plugin that was built with the stand-ins switches threads inside an operation.
func (h *Host) Explore(ctx context.Context, setup Setup, e op.Exploration) (explored op.Explored, err error) {
	tapes, aging := e.Program.Tapes, e.Aging
	if h.declaration.Missing(e.Program) != "" || len(tapes) < 2 ||
		aging.Start < 0 || aging.End < aging.Start || aging.End > len(tapes[0]) {
		return explored, errors.New("it cannot explore this program")
	}
	if err := e.Program.Validate(len(setup.Queues)); err != nil {
		return explored, err
	}
	for n := 0; n < e.Schedules && ctx.Err() == nil; n++ {
		outcome, err := h.playSchedule(setup, e, e.FirstSeed+uint64(n))
		if err != nil {
			return explored, err
		}
		if outcome.Failure != nil {
			explored.Outcomes = append(explored.Outcomes, outcome)
			break
		}
		explored.Outcomes = keepIfNew(explored.Outcomes, outcome)
	}
	explored.Marks, explored.Outsiders, explored.Lingering = schedule.TakeMarks(), schedule.Outsiders(), schedule.Lingering()
	return explored, ctx.Err()
}

func (h *Host) playSchedule(setup Setup, e op.Exploration, seed uint64) (outcome op.Outcome, err error) {
	tapes := e.Program.Tapes
	history := make([][]op.Result, len(tapes))
	for i, tape := range tapes {
		history[i] = make([]op.Result, len(tape))
	}
	run, failure := schedule.Do(seed, e.Traced, func(run *schedule.Run) {
		player := op.Player{Clock: schedule.Clock{}, Record: true}
		var closeAll func()
		if closeAll, err = h.openComponents(&player, setup, h.declaration); err != nil {
			return
		}
		play := func(tape, start, end int) (refused bool) {
			for i := start; i < end; i++ {
				result := &history[tape][i]
				schedule.Point()
				result.Call = run.Tick()
				answer := player.Result(e.Program, &tapes[tape][i])
				answer.Call, answer.Return = result.Call, run.Tick()
				*result, refused = answer, refused || answer.Err != ""
			}
			return refused
		}
		last := len(tapes) - 1
		var workers []func()
		for tape := 1; tape < last; tape++ {
			workers = append(workers, func() { play(tape, 0, len(tapes[tape])) })
		}
		play(0, 0, e.Aging.Start)
		for range e.Aging.Times {
			if refused := play(0, e.Aging.Start, e.Aging.End); refused {
				break
			}
		}
		play(0, e.Aging.End, len(tapes[0]))
		run.Together(workers...)
		play(last, 0, len(tapes[last]))
		run.MayFireTimer()
		closeAll()
	})
	return op.Outcome{Seed: seed, History: history, Switches: run.Switches, Failure: failure}, err
}

// keepIfNew adds an outcome to kept, unless one there makes it redundant. That is so if the other has the same
// answers, and has every pair of operations in a known order that this one has: whatever order explains that one
// explains this one too. Of two that are alike in both, it keeps the one with fewer switches.
func keepIfNew(kept []op.Outcome, outcome op.Outcome) []op.Outcome {
	racing := slices.Concat(outcome.Racing()...)
	for i := range kept {
		other := &kept[i]
		if !sameAnswers(other.History, outcome.History) {
			continue
		}
		if theirs := slices.Concat(other.Racing()...); isOrderedWithin(racing, theirs) {
			if len(outcome.Switches) < len(other.Switches) && isOrderedWithin(theirs, racing) {
				*other = outcome
			}
			return kept
		}
	}
	return append(kept, outcome)
}

func sameAnswers(a, b [][]op.Result) bool {
	for tape := range a {
		for i := range a[tape] {
			if !a[tape][i].Equal(&b[tape][i]) {
				return false
			}
		}
	}
	return true
}

// isOrderedWithin reports whether b keeps every order that a has: whenever one operation ended before another began in
// a, it also did in b.
func isOrderedWithin(a, b []op.Result) bool {
	for i := range a {
		for j := range a {
			if a[i].Return < a[j].Call && b[i].Return > b[j].Call {
				return false
			}
		}
	}
	return true
}
