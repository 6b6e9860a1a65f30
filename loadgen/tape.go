package loadgen

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// stepsOut returns the number of steps in a tape's first half. The tapes together are long enough to touch much of a
// large population of users or nodes.
func (w *Workload) stepsOut(size Size) int {
	const fewest = 128
	if w.isProbe {
		return fewest
	}
	return max(max(128<<10, 2*size.Users, 2*size.Nodes)/size.Workers, fewest)
}

// longestProgram estimates the operations on all tapes.
func (w *Workload) longestProgram(size Size, leaves int) int {
	var operations, weights float64
	for _, s := range w.steps {
		length := len(s.actions)
		if s.has(arriveOrLeave) {
			length += 3
		}
		if s.has(followCluster) {
			length += 1 + leaves
		}
		operations, weights = operations+s.weight*float64(length), weights+s.weight
	}
	return int(2 * float64(w.stepsOut(size)*size.Workers) * operations / weights)
}

// writer writes one worker's tape. For each step it notes the step that undoes
// it, and those, in reverse order, are the tape's second half. So a tape ends
// as it began, and has the same mix throughout.
type writer struct {
	*startState
	worker int
	random *rand.Rand
	zipf   *rand.Zipf // It is nil for a uniform draw.

	// These describe the step that is being written: its user and node, its operations, and the operations that undo
	// them.
	user      user
	node      *capacity.Node // It is one of the worker's own.
	out, back []op.Op

	held           pool[user, capacity.Resource] // It holds the container that allocate-or-release has given each user.
	temporaryUsers pool[user, capacity.Resource] // It holds the users that arrive-or-leave has added.
	temporaryNodes pool[string, *capacity.Node]  // It holds the nodes that add-or-remove has added.
	arrivals       int                           // It counts the temporary users and nodes so far, to name them.
	extra          []*capacity.Node              // These are the nodes that follow-cluster has added.
	quotas         [][]capacity.Leaf             // quotas[n] holds the leaves as they are with n extra nodes.
}

func (w *startState) newWriter(worker int, seed uint64) *writer {
	t := &writer{startState: w, worker: worker, random: rand.New(rand.NewPCG(seed, uint64(worker)+1))}
	if len(w.users) > 0 && w.zipf > 0 {
		t.zipf = rand.NewZipf(t.random, w.zipf, 1, uint64(len(w.users)-1))
	}
	return t
}

func (w *startState) writeTape(worker int, seed uint64, builder *op.Builder) op.Tape {
	t := w.newWriter(worker, seed)
	pack := func(tape op.Tape, ops []op.Op, kind int) op.Tape {
		for i := range ops {
			tape = append(tape, builder.Pack(&ops[i]))
		}
		tape[len(tape)-1].Ends = uint8(kind + 1)
		return tape
	}

	var out, back op.Tape
	shares, phase := t.cumulativeShares(), t.random.Float64()
	for range w.stepsOut(w.size) {
		// Advancing by the golden ratio spreads even a rare kind of step evenly along the tape.
		phase = math.Mod(phase+math.Phi, 1)
		kind := slices.IndexFunc(shares, func(share float64) bool { return phase < share })
		t.writeStep(&w.steps[kind])
		out = pack(out, t.out, kind)
		start := len(back)
		back = pack(back, t.back, kind)
		slices.Reverse(back[start:]) // Reversing the whole half will then restore the order within each step.
	}
	slices.Reverse(back)
	return slices.Concat(out, back)
}

// cumulativeShares returns, for each kind of step, the share of this worker's steps that are of that kind or an
// earlier one. The first worker gets all the steps that follow the cluster, at a weight that makes up for the others.
// Only then are the quotas known however the workers interleave.
func (t *writer) cumulativeShares() []float64 {
	shares, sum := make([]float64, len(t.steps)), 0.0
	for i, s := range t.steps {
		switch {
		case !s.has(followCluster):
			sum += s.weight
		case t.worker == 0:
			sum += s.weight * float64(t.size.Workers)
		}
		shares[i] = sum
	}
	for i := range shares {
		shares[i] /= sum
	}
	return shares
}

func (t *writer) writeStep(s *step) {
	t.out, t.back = t.out[:0], t.back[:0]
	if len(t.users) > 0 {
		t.user = t.userOf(s)
	}
	if len(t.nodes) > t.worker {
		t.node = &t.nodes[t.own(len(t.nodes))]
	}
	for _, a := range s.actions {
		a.write(t)
	}
	// Plan.CallerLock takes the lock of the queue that a step's first operation names, so even an operation on nodes
	// gets one.
	t.out[0].Queue, t.back[0].Queue = t.lockedQueue(t.out[0]), t.lockedQueue(t.back[0])
}

func (t *writer) lockedQueue(first op.Op) int {
	if first.Code.OnUsers() || first.Code.Places() {
		return first.Queue
	}
	return t.user.queue
}

// userOf chooses the user whom a step is about.
func (t *writer) userOf(s *step) user {
	if s.has(arriveOrLeave) {
		return t.temporaryUser()
	}
	u := t.drawUser()
	if s.has(allocateOrRelease) && !t.held.has(u) && t.containers > 0 && t.held.len() >= t.containers {
		return t.held.draw(t.random)
	}
	return u
}

func (t *writer) drawUser() user {
	switch {
	case t.random.Float64() < t.hot:
		return t.users[0]
	case t.zipf != nil:
		return t.users[t.zipf.Uint64()]
	}
	return t.users[t.random.IntN(len(t.users))]
}

// own draws the index of one of this worker's own things, out of n that are dealt to the workers in turn. With 4
// workers and n of 10, worker 1 draws 1, 5 or 9.
func (t *writer) own(n int) int {
	workers := t.size.Workers
	return t.worker + workers*t.random.IntN((n-t.worker+workers-1)/workers)
}

// read adds an operation that changes nothing.
func (t *writer) read(o op.Op) { t.change([]op.Op{o}, []op.Op{o}) }

// change adds operations, and those that undo them.
func (t *writer) change(do, undo []op.Op) {
	t.out, t.back = append(t.out, do...), append(t.back, undo...)
}

// toggle adds the operations off if isOn is set, and otherwise the operations on. The other list undoes them.
func (t *writer) toggle(isOn bool, on, off []op.Op) {
	if isOn {
		on, off = off, on
	}
	t.change(on, off)
}

// pool is a map from which a key can be drawn repeatably.
type pool[K comparable, V any] struct {
	keys   []K
	values []V
	places map[K]int
}

func (p *pool[K, V]) len() int { return len(p.keys) }

func (p *pool[K, V]) has(key K) bool {
	_, present := p.places[key]
	return present
}

func (p *pool[K, V]) draw(random *rand.Rand) K { return p.keys[random.IntN(len(p.keys))] }

// flip removes key and returns its value if it is present. Otherwise it adds key with the value fresh, and returns
// that.
func (p *pool[K, V]) flip(key K, fresh V) (value V, wasPresent bool) {
	place, present := p.places[key]
	if !present {
		if p.places == nil {
			p.places = map[K]int{}
		}
		p.places[key], p.keys, p.values = len(p.keys), append(p.keys, key), append(p.values, fresh)
		return fresh, false
	}
	value, last := p.values[place], len(p.keys)-1
	p.places[p.keys[last]], p.keys[place], p.values[place] = place, p.keys[last], p.values[last]
	p.keys, p.values = p.keys[:last], p.values[:last]
	delete(p.places, key)
	return value, true
}
