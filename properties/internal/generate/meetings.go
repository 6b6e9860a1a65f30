package generate

import (
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// A meeting is a script that is small enough to play under many schedules: some calls, then two or three workers
// with a few operations each, then more calls.
//
// Drawing the right meeting is harder than drawing the right schedule for it. So each worker keeps to one or two
// kinds of action, and all have few users or nodes to choose from.

// action draws a few operations that suit the present state of the model.
type action func() []op.Op

// tape draws length actions, each from the state that the earlier ones would leave. It leaves the model as it was.
func (w *world) tape(length int, actions ...action) (tape []op.Op) {
	before := w.model
	w.model = before.Clone()
	for range length {
		ops := pick(w, actions...)()
		for i := range ops {
			w.model.Play(&ops[i])
		}
		tape = append(tape, ops...)
	}
	w.model = before
	return tape
}

// meet adds a race or a watch of two or three workers. The first worker usually writes, but not always, since a
// read can change a cache too. In a race the workers may contend for one thing, and in a watch more of their reads
// can be judged.
func (w *world) meet(writes, reads []action) {
	var workers [][]op.Op
	kinds := pick(w, writes, writes, writes, reads)
	actions := []action{pick(w, kinds...), pick(w, kinds...)}
	for range pick(w, 2, 2, 3) {
		workers = append(workers, w.tape(pick(w, 1, 1, 2, 2, 3), actions...))
		// One time in four, the next worker uses the same kinds of action as this one.
		if w.chance(0.75) {
			kinds = pick(w, writes, reads)
			actions = []action{pick(w, kinds...), pick(w, pick(w, kinds, kinds, writes, reads)...)}
		}
	}
	w.together(pick(w, script.Race, script.Watch), 0, workers...)
}

// age repeats some writes for 300 to 70,000 operations, so that a counter of 8 to 16 bits may overflow. Together
// the writes must leave the state as they found it.
func (w *world) age(writes ...op.Op) {
	w.together(script.Burst, pick(w, 300, 1100, 5000, 40_000, 40_000, 70_000)/len(writes), writes)
}

// nearThreshold returns a count just short of one at which a large structure may grow, shrink or be tidied.
func (w *world) nearThreshold() int {
	return pick(w, 16, 32, 64, 64, 64, 100, 128, 128, 256) - pick(w, 0, 0, 1, 2)
}

// nearGrowth returns a size at which many structures are full, or any small one.
func (w *world) nearGrowth() int {
	if w.chance(0.4) {
		return 1 + w.Intn(48)
	}
	return pick(w, 2, 4, 4, 8, 8, 16, 16, 16, 32, 64) - pick(w, 0, 0, 0, 1)
}
