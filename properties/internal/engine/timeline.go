package engine

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// Timeline is what the workers of a watch did. It is valid only during the OnWatch hook, while the model is still
// in the state from before the workers ran.
type Timeline struct {
	playback *Playback
	// events are in the order in which they were called.
	events []event
}

type event struct {
	*op.Op
	*op.Result
	worker int
}

// Straddle is an answer that follows from a limit, and that at most one write can have affected since the limits
// last settled. The answer must fit the state on one side of that write or the other.
type Straddle struct {
	*op.Op
	Got *op.Result
	// Before and After are the queue without that write and with it. They are the same if there was none.
	Before, After *model.UsersManager
	// Overlapped is set if a write or an advance of the clock was under way during the read.
	Overlapped bool
}

func (p *Playback) newTimeline(workers [][]op.Op, history [][]op.Result) *Timeline {
	t := &Timeline{playback: p}
	for worker, tape := range workers {
		for i := range tape {
			t.events = append(t.events, event{&tape[i], &history[worker][i], worker})
		}
	}
	slices.SortFunc(t.events, func(a, b event) int { return cmp.Compare(a.Call, b.Call) })
	return t
}

func (t *Timeline) matching(keep func(event) bool) []event {
	return slices.DeleteFunc(slices.Clone(t.events), func(e event) bool { return !keep(e) })
}

// Turns counts the times that a worker resumed after another worker's call.
func (t *Timeline) Turns() (turns int) {
	seen := map[int]bool{}
	for i, e := range t.events {
		if seen[e.worker] && e.worker != t.events[i-1].worker {
			turns++
		}
		seen[e.worker] = true
	}
	return turns
}

// Straddles yields the straddles of every queue.
func (t *Timeline) Straddles(yield func(*Straddle) bool) {
	for queue := range t.playback.Script.Setup.Queues {
		for _, straddle := range t.straddlesIn(queue) {
			if !yield(straddle) {
				return
			}
		}
	}
}

const never = math.MaxInt64

func (t *Timeline) straddlesIn(queue int) (straddles []*Straddle) {
	reads := t.matching(func(e event) bool { return e.Code.Spec().ByLimit && e.Queue == queue })
	if len(reads) == 0 {
		return nil
	}
	writes := t.matching(func(e event) bool { return e.Code.OnUsers() && e.Code.Writes() && e.Queue == queue })
	advances := t.matching(func(e event) bool { return e.Code == op.Advance })
	changes := slices.Concat(writes, advances)
	// states[k] is the queue after k writes, and settled[k] the tick from which its limits had to be exact.
	states := statesAfter(t.playback.Model.Clone(), queue, writes)
	settled, ended := []int64{t.settledAfter(0, advances)}, int64(0)
	if t.playback.settled(queue) {
		settled[0] = 0
	}
	for _, write := range writes {
		ended = max(ended, write.Return)
		settled = append(settled, t.settledAfter(ended, advances))
	}

	for _, read := range reads {
		begun, _ := slices.BinarySearchFunc(writes, read.Return, func(e event, tick int64) int {
			return cmp.Compare(e.Call, tick)
		})
		straddle := &Straddle{Op: read.Op, Got: read.Result, After: states[begun]}
		switch {
		case settled[begun] < read.Call:
			straddle.Before = states[begun]
		case begun > 0 && settled[begun-1] < min(read.Call, writes[begun-1].Call):
			straddle.Before = states[begun-1]
		default:
			continue
		}
		straddle.Overlapped = slices.ContainsFunc(changes, func(e event) bool {
			return e.Call < read.Return && read.Call < e.Return
		})
		straddles = append(straddles, straddle)
	}
	return straddles
}

// statesAfter returns a queue's state before the writes and after each of them. It can play them in the order of
// their calls, because each worker owns what it changes.
func statesAfter(m *script.Model, queue int, writes []event) []*model.UsersManager {
	states := []*model.UsersManager{m.Users(queue).Clone()}
	for _, write := range writes {
		m.Play(write.Op)
		states = append(states, m.Users(queue).Clone())
	}
	return states
}

// settledAfter returns the first tick at which the deadline had surely passed since the given tick, or never. Only
// advances that began after the given tick count. With a deadline of 200ms and later advances of 150ms and 100ms,
// it is the tick at which the second advance returned.
func (t *Timeline) settledAfter(tick int64, advances []event) int64 {
	var left time.Duration
	if promise := t.playback.Offer.Promise; Inexact(promise) {
		left = promise.Deadline
	}
	end := tick
	for _, advance := range advances {
		if left > 0 && advance.Call > tick {
			left, end = left-advance.Wait, advance.Return
		}
	}
	if left > 0 {
		return never
	}
	return end
}
