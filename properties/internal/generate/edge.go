package generate

import (
	"sort"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// drawLargeScale chooses a partition so large that even a small slack amounts to many containers.
func (w *world) drawLargeScale() {
	w.drawScale()
	w.size = pick[int64](w, 20_000, 100_000, 1_000_000)
}

// edge helps to take a queue to the point at which an answer changes. It does so by allocating multiples of unit to
// one user, whose name and partition are in mover.
type edge struct {
	*world
	mover op.Op
	unit  capacity.Resource
	mode  capacity.Mode
}

// nearADecision brings a queue to where one container decides whether a user
// may be assigned.
func nearADecision(w *world) {
	w.drawLargeScale()
	w.users = userNames(1 + w.Intn(1+w.params.MaxSize/34))
	queue := w.sensitiveQueue()
	queue.MULP, queue.Factor = pick(w, w.mulp(), 25), pick(w, w.factor(), capacity.NoFactor)
	w.open(queue)
	e := edge{
		w, op.Op{Name: pick(w, w.users...), Partition: pick(w, "", "", "", "gpu")}, w.shaped(1), capacity.Mode(w.Intn(2)),
	}
	for _, user := range w.users {
		if w.chance(0.5) {
			w.call(arrival(e.at(user), 1)...)
		}
		if w.chance(0.6) {
			w.call(charge(op.Allocate, e.at(user), w.shaped(1+w.Int63n(w.size/pick[int64](w, 4, 20, 100)))))
		}
	}
	ask := limit(op.MayAssign, e.at(pick(w, w.users...)), e.mode)
	e.straddle(func(m *script.Model) outcome { return outcome{m.Do(&ask).Granted} })
}

// nearASwitch brings a queue to where one container changes which term of the
// formula wins. The dominant calculator then swaps whole vectors, so a limit
// jumps, and as a share of the cluster it can fall while usage rises. A second
// user holds an amount that the limit jumps across.
func nearASwitch(w *world) {
	w.drawLargeScale()
	w.users = userNames(2)
	queue, rich := w.sensitiveQueue(), w.Intn(2)
	queue.Calculator, queue.MULP = capacity.DominantCalculator, pick[float32](w, 10, 25)
	queue.Factor = pick[float32](w, capacity.NoFactor, 0.5, 2)
	queue.Partitions["ssd"] = capacity.Partition{Total: capacity.Resource{}.With(rich, 50*w.container.At(rich)*w.size)}
	w.open(queue)
	e := edge{w, op.Op{Name: w.users[0]}, w.container, capacity.Mode(w.Intn(2))}
	if i := pick(w, rich, rich, 1-rich); w.chance(0.9) {
		e.unit = e.unit.With(i, 8*e.unit.At(i))
	}
	if w.chance(0.7) {
		w.call(arrival(e.mover, 1)...)
	}
	distance, witness := e.distanceTo(e.winningTerms), limit(op.ActiveLimit, e.at(w.users[1]), e.mode)
	before, after := e.moved(max(distance-1, 0)).Do(&witness).Amount, e.moved(distance).Do(&witness).Amount
	w.call(charge(op.Allocate, witness, before.Add(after).Scale(0.5)))
	e.straddle(e.winningTerms)
}

func (e edge) at(user string) op.Op { return op.Op{Name: user, Partition: e.mover.Partition} }

// straddle goes to where an outcome changes, and then allocates and releases back and forth across that point. The
// amounts are small enough that a plugin may hold them back from its totals.
func (e edge) straddle(of func(*script.Model) outcome) {
	w := e.world
	w.call(charge(op.Allocate, e.mover, e.unit.Scale(float64(max(e.distanceTo(of)+w.Intn(7)-4, 0)))))
	var asks []op.Op
	for _, user := range w.users {
		asks = append(asks, limit(op.ActiveLimit, e.at(user), e.mode), limit(op.MayAssign, e.at(user), e.mode))
	}
	for range 6 {
		if w.chance(0.1) {
			w.call(w.settle()...)
		}
		stride := e.unit.Scale(float64(pick(w, 1, 2, 3, 5, 1+w.Intn(int(w.size)/2000))))
		w.call(charge(pick(w, op.Allocate, op.Release), e.mover, stride))
		// Workers that only read put no write in flight, so their answers are judged as a single caller's are.
		if w.chance(0.03) {
			w.together(script.Watch, 0, asks, asks, asks)
		} else {
			w.call(asks...)
		}
	}
}

type outcome [3]bool

func (e edge) winningTerms(m *script.Model) outcome {
	queue, partition, mode := m.Users(0).Queue(), e.mover.Partition, e.mode
	rule, total, c := queue.Rule(partition), queue.Partitions[partition].Total, queue.Calculator
	usage, weights := m.Users(0).Totals(partition)
	now := rule.Terms(&usage, &weights, capacity.ActiveUsers, mode)
	return outcome{
		now.Floor == rule.Terms(new(capacity.Usage), &weights, capacity.ActiveUsers, mode).Floor,
		c.Compare(total, now.EvenShare, now.Floor) < 0,
		c.Compare(total, c.Max(total, now.EvenShare, now.Floor), now.Cap) < 0,
	}
}

// moved returns the model as it would be if the mover took more units.
func (e edge) moved(units int) *script.Model {
	m := e.model.Clone()
	m.Do(new(charge(op.Allocate, e.mover, e.unit.Scale(float64(units)))))
	return m
}

// distanceTo finds by bisection a number of units n such that allocating n changes an outcome, and n-1 does not. If
// it finds none, it returns twice the size of the partition.
func (e edge) distanceTo(of func(*script.Model) outcome) int {
	before := of(e.model)
	return sort.Search(2*int(e.size), func(units int) bool { return of(e.moved(units)) != before })
}

// drift has users push the usage one way, each by a part of the slack, with
// the clock stopped: whatever a plugin holds back adds up.
func drift(w *world) {
	w.drawLargeScale()
	w.users = userNames(1 + w.Intn(1+w.params.MaxSize*w.params.MaxSize/250))
	queue := w.sensitiveQueue()
	w.open(queue)
	partition, direction := pick(w, "", "", "gpu"), pick(w, op.Allocate, op.Release)
	quota := queue.Partitions[partition].Min
	for _, user := range w.users {
		at := op.Op{Name: user, Partition: partition}
		w.call(charge(op.Allocate, at, quota.Scale(pick(w, 0.5, 1.5)/float64(len(w.users)))))
		if w.chance(0.4) {
			w.call(arrival(at, 1)...)
		}
	}
	part := max(w.offer.Promise.Slack, 0.001) / pick(w, 0.5, 1, 1, float64(len(w.users)), 16)
	// One time in four, only a single resource drifts.
	only := w.Intn(4 * capacity.Dimensions)
	for range 4 + 2*len(w.users) {
		at, amount := op.Op{Name: pick(w, w.users...), Partition: partition}, quota.Scale(part*(0.3+0.7*w.Float64()))
		if only < capacity.Dimensions {
			amount = capacity.Resource{}.With(only, amount.At(only))
		}
		w.call(charge(direction, at, amount))
		w.call(limit(pick(w, op.ActiveLimit, op.AllLimit), at, capacity.IgnoreExclusivity), w.headroom(at))
	}
	w.call(w.userWrites(op.Op{Name: w.users[0], Partition: partition})...)
	w.probe()
	w.probeSettled()
}
