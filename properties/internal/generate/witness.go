package generate

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// witnessedWrites has a reader race with a write that changes several answers, in a queue that may be in any state.
func witnessedWrites(w *world) {
	m := newUserActions(w, 0.7)
	m.warmUp()
	m.witness(append(m.writes(), m.lifecycle, m.lifecycle, m.leave), m.questions())
	m.look()
}

// witnessedShares has a reader race with a write, in a queue where the even share decides every limit in two
// partitions. There each user affects every other's answers, so nearly any write changes many of them.
func witnessedShares(w *world) {
	w.drawScale()
	w.users = userNames(pick(w, 2, 3))
	m := userActions{world: w, partitions: partitions[:2], unit: w.container}
	quota := w.container.Scale(100)
	whole := capacity.Partition{Total: quota, Min: quota, Max: quota}
	w.open(capacity.Queue{
		Calculator: capacity.Calculator(w.Intn(2)), MinAllocation: w.container, Factor: capacity.NoFactor,
		Partitions: map[string]capacity.Partition{m.partitions[0]: whole, m.partitions[1]: whole},
	})
	for _, user := range w.users {
		w.call(arrival(op.Op{Name: user}, 1)[:pick(w, 2, 3, 3, 3)]...)
		for _, partition := range m.partitions {
			w.call(charge(op.Allocate, op.Op{Name: user, Partition: partition}, w.container.Scale(float64(3+w.Intn(12)))))
		}
	}
	w.call(w.settle()...)
	w.users = append(w.users, stranger)
	large := func(code op.Code, user string) []op.Op {
		at := op.Op{Name: user, Partition: pick(w, m.partitions...)}
		return []op.Op{charge(code, at, w.container.Scale(pick(w, 3.0, 3, 12, 40)))}
	}
	allocate := func() []op.Op { return large(op.Allocate, pick(w, w.users...)) }
	release := func() []op.Op { return large(op.Release, w.users[0]) }
	enter := func() []op.Op { return large(op.Allocate, stranger) }
	m.witness([]action{m.lifecycle, m.lifecycle, m.lifecycle, m.leave, allocate, allocate, release, enter, enter},
		m.questions())
	m.look()
}

// questions returns every way to learn something of the users.
func (m userActions) questions() []op.Op {
	questions := []op.Op{{Code: op.Users}, {Code: op.ActiveUsers}}
	for _, partition := range m.partitions {
		for _, user := range m.users {
			at := op.Op{Name: user, Partition: partition}
			questions = append(questions, limit(op.ActiveLimit, at, m.mode), limit(op.AllLimit, at, m.mode),
				limit(op.MayAssign, at, m.mode))
		}
		questions = append(questions, m.headroom(op.Op{Name: m.users[0], Partition: partition}))
	}
	return questions
}

// witness adds a writer, and a reader that asks a few of the questions whose answers the write changes. Each answer
// on its own is plausible with the write or without it. But once one answer has shown the write, every later one
// must show it too. The write is the one that changes the most answers, out of four of one kind.
//
// At times the reader instead asks questions about the same user or node whose answers the write does not change. A
// subject that mixes data from before and after the write may get those wrong.
func (w *world) witness(writes []action, questions []op.Op) {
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
	var writer, affected []op.Op
	kind := pick(w, writes...)
	for range 4 {
		tape, after := w.tape(1, kind), w.model.Clone()
		for i := range tape {
			after.Play(&tape[i])
		}
		var changed []op.Op
		for i := range questions {
			if !before[i].Equal(answer(after, &questions[i])) {
				changed = append(changed, questions[i])
			}
		}
		if len(changed) >= len(affected) {
			writer, affected = tape, changed
		}
	}
	if len(writer) > 0 && w.chance(0.35) {
		affected = slices.DeleteFunc(questions, func(o op.Op) bool {
			return o.Name != writer[0].Name || o.Partition != writer[0].Partition ||
				slices.ContainsFunc(affected, func(t op.Op) bool { return t.Code == o.Code && t.Name == o.Name })
		})
	}
	reader := w.askAndRepeat(affected)
	// Asking the same questions beforehand fills the subject's caches.
	if w.chance(0.85) {
		w.call(slices.DeleteFunc(slices.Clone(reader), func(o op.Op) bool { return o.Code.Writes() })...)
	}
	w.together(pick(w, script.Race, script.Race, script.Race, script.Watch), 0, writer, reader)
}

// askAndRepeat picks two or three of the questions, and repeats the first at the end. Each of the others then comes
// both after it and before it, as in A, B, C, A.
func (w *world) askAndRepeat(questions []op.Op) []op.Op {
	if len(questions) == 0 {
		return nil
	}
	w.Shuffle(len(questions), func(i, j int) { questions[i], questions[j] = questions[j], questions[i] })
	if w.chance(0.7) {
		questions = oneOfEachKind(questions)
	}
	asked := questions[:min(pick(w, 2, 3, 3), len(questions))]
	return append(asked, asked[0])
}

// oneOfEachKind keeps one question of each kind about each partition, since a design tends to keep different kinds
// of answer in different places. It leaves out questions about a whole queue. Those usually have to wait for the
// writer, which would end the race.
func oneOfEachKind(questions []op.Op) (kept []op.Op) {
	for _, question := range questions {
		isLike := func(o op.Op) bool { return o.Code == question.Code && o.Partition == question.Partition }
		isOfQueue := slices.Contains([]op.Code{op.Users, op.ActiveUsers, op.Headroom}, question.Code)
		if !isOfQueue && !slices.ContainsFunc(kept, isLike) {
			kept = append(kept, question)
		}
	}
	if kept == nil {
		return questions
	}
	return kept
}
