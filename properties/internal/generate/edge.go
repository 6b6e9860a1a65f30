package generate

import (
	"sort"

	"github.com/leanovate/gopter"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/scenario"
)

// largeWorld has so large a queue that even a small slack is many containers.
func largeWorld(params *gopter.GenParameters, offer replay.Declaration) *world {
	w := newWorld(params, offer)
	w.size = pick[int64](w, 20_000, 100_000, 1_000_000)
	return w
}

// NearTheEdge brings a queue to where one container changes a decision, or
// which term of the formula wins, and walks back and forth across that point
// in steps small enough for a plugin to hold back.
func NearTheEdge(params *gopter.GenParameters, offer replay.Declaration) *scenario.Scenario {
	w := largeWorld(params, offer)
	w.users = userNames(1 + w.Intn(1+params.MaxSize/34))
	queue := w.revealing()
	queue.Calculator = pick(w, capacity.DefaultCalculator, capacity.DominantCalculator, capacity.DominantCalculator)
	queue.MULP, queue.Factor = pick(w, w.mulp(), 25), pick(w, w.factor(), capacity.NoFactor)
	if w.chance(0.5) { // a decision compares shares of the cluster, whose shape may not be the partition's
		i := w.Intn(2)
		queue.Partitions["ssd"] = capacity.Partition{Total: capacity.Resource{}.With(i, 15*w.container.At(i)*w.size)}
	}
	w.open(queue)
	partition, mode := pick(w, "", "", "", "gpu"), capacity.Mode(w.Intn(2))
	for _, user := range w.users {
		at := op.Op{Name: user, Partition: partition}
		if w.chance(0.5) {
			w.call(arrival(at, 1)...)
		}
		if w.chance(0.6) {
			w.call(charge(op.Allocate, at, w.shaped(1+w.Int63n(w.size/pick[int64](w, 4, 20, 100)))))
		}
	}

	mover, unit := op.Op{Name: pick(w, w.users...), Partition: partition}, w.shaped(1)
	asker := limit(op.MayAssign, op.Op{Name: pick(w, w.users...), Partition: partition}, mode)
	decision := func(m *scenario.Model) outcome { return outcome{m.Do(&asker).Granted} }
	terms := func(m *scenario.Model) outcome { return winningTerms(m, partition, mode) }
	distance := w.distanceTo(pick(w, decision, terms), mover, unit)
	w.call(charge(op.Allocate, mover, unit.Scale(float64(max(distance+w.Intn(7)-4, 0)))))

	for range 6 {
		if w.chance(0.1) {
			w.call(w.settle()...)
		}
		stride := unit.Scale(float64(pick(w, 1, 2, 3, 5, 1+w.Intn(int(w.size)/2000))))
		w.call(charge(pick(w, op.Allocate, op.Release), mover, stride))
		var asks []op.Op
		for _, user := range w.users {
			at := op.Op{Name: user, Partition: partition}
			asks = append(asks, limit(op.ActiveLimit, at, mode), limit(op.MayAssign, at, mode))
		}
		if w.chance(0.03) { // readers alone are no write in flight
			w.together(scenario.Watch, 0, asks, asks, asks)
		} else {
			w.call(asks...)
		}
	}
	return w.scenario
}

type outcome [3]bool

func winningTerms(m *scenario.Model, partition string, mode capacity.Mode) outcome {
	queue := m.Users(0).Queue()
	rule, total, c := queue.Rule(partition), queue.Partitions[partition].Total, queue.Calculator
	usage, weights := m.Users(0).Totals(partition)
	now := rule.Terms(&usage, &weights, capacity.ActiveUsers, mode)
	return outcome{
		now.Floor == rule.Terms(new(capacity.Usage), &weights, capacity.ActiveUsers, mode).Floor,
		c.Compare(total, now.EvenShare, now.Floor) < 0,
		c.Compare(total, c.Max(total, now.EvenShare, now.Floor), now.Cap) < 0,
	}
}

// distanceTo returns a number of units at which, allocated, they change an outcome.
func (w *world) distanceTo(of func(*scenario.Model) outcome, mover op.Op, unit capacity.Resource) int {
	before := of(w.model)
	return sort.Search(2*int(w.size), func(n int) bool {
		m := w.model.Clone()
		m.Do(new(charge(op.Allocate, mover, unit.Scale(float64(n)))))
		return of(m) != before
	})
}

// Drift has users push the usage one way, each by a part of the slack, with
// the clock stopped: whatever a plugin holds back adds up.
func Drift(params *gopter.GenParameters, offer replay.Declaration) *scenario.Scenario {
	w := largeWorld(params, offer)
	w.users = userNames(1 + w.Intn(1+params.MaxSize*params.MaxSize/250))
	queue := w.revealing()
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
	part := max(offer.Promise.Slack, 0.001) / pick(w, 1, 1, float64(len(w.users)), 16)
	only := w.Intn(4 * capacity.Dimensions) // at times one resource drifts alone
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
	return w.scenario
}
