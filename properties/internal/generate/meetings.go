package generate

import (
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// A meeting is a script that is small enough to play under many schedules: some
// calls, then two or three workers with a few operations each, then more calls.
//
// Drawing the right meeting is harder than drawing the right schedule for it.
// So each worker keeps to one or two kinds of move, and all have few users or
// nodes to choose from.

// move draws a few operations that suit the model as it stands.
type move func() []op.Op

// tape draws moves, each from the state that the earlier ones would leave. It
// leaves the model as it was.
func (w *world) tape(length int, moves ...move) (tape []op.Op) {
	before := w.model
	w.model = before.Clone()
	for range length {
		ops := pick(w, moves...)()
		for i := range ops {
			w.model.Play(&ops[i])
		}
		tape = append(tape, ops...)
	}
	w.model = before
	return tape
}

// meet adds the workers. Mostly the first one writes, but a read can change a cache too.
// In a race they may contend for one thing, and in a watch more of their reads can be judged.
func (w *world) meet(writes, reads []move) {
	var workers [][]op.Op
	kinds := pick(w, writes, writes, writes, reads)
	moves := []move{pick(w, kinds...), pick(w, kinds...)}
	for range pick(w, 2, 2, 3) {
		workers = append(workers, w.tape(pick(w, 1, 1, 2, 2, 3), moves...))
		if w.chance(0.75) { // or else the next does the same
			kinds = pick(w, writes, reads)
			moves = []move{pick(w, kinds...), pick(w, pick(w, kinds, kinds, writes, reads)...)}
		}
	}
	w.together(pick(w, script.Race, script.Watch), 0, workers...)
}

// age repeats some writes until a counter of 8 to 16 bits has run over. They must end as they began.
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
