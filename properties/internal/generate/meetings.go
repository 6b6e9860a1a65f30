package generate

import (
	"slices"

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

// witness adds a writer, and a reader of a few of the answers that its write changes.
// Each of those answers is plausible with the write and without it. But once one has
// shown the write, a later one must too. Of a few writes, it takes the one that changes most.
func (w *world) witness(writes []move, questions []op.Op) {
	questions = slices.DeleteFunc(questions, func(o op.Op) bool { return !w.offer.Offers(o.Code) })
	answer := func(m *script.Model, question *op.Op) *op.Result {
		if question.Code.Writes() {
			m = m.Clone()
		}
		return new(m.Do(question))
	}
	var before []*op.Result
	for i := range questions {
		before = append(before, answer(w.model, &questions[i]))
	}
	var writer, telling []op.Op
	for range 3 {
		tape, after := w.tape(1, writes...), w.model.Clone()
		for i := range tape {
			after.Play(&tape[i])
		}
		var changed []op.Op
		for i := range questions {
			if !before[i].Equal(answer(after, &questions[i])) {
				changed = append(changed, questions[i])
			}
		}
		if len(changed) >= len(telling) {
			writer, telling = tape, changed
		}
	}
	reader := w.crossExamine(telling)
	if w.chance(0.7) { // which fills caches
		w.call(slices.DeleteFunc(slices.Clone(reader), func(o op.Op) bool { return o.Code.Writes() })...)
	}
	w.together(pick(w, script.Race, script.Race, script.Race, script.Watch), 0, writer, reader)
}

// crossExamine asks a few of the questions, and then the first again, so that each comes both before and after it.
// Mostly they are of one kind, since a question that has to wait for the writer would end the meeting.
func (w *world) crossExamine(questions []op.Op) []op.Op {
	if len(questions) == 0 {
		return nil
	}
	if kind := pick(w, questions...).Code; w.chance(0.6) {
		questions = slices.DeleteFunc(questions, func(o op.Op) bool { return o.Code != kind })
	}
	w.Shuffle(len(questions), func(i, j int) { questions[i], questions[j] = questions[j], questions[i] })
	asked := questions[:min(pick(w, 2, 3, 3), len(questions))]
	return append(asked, asked[0])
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
