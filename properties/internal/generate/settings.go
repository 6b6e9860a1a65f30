package generate

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
)

var partitions = []string{capacity.DefaultPartition, "gpu", "ssd"}

// shaped returns about n containers, often richer in one resource than another.
func (w *world) shaped(n int64) capacity.Resource {
	r := w.container.Scale(float64(n))
	if w.hasFurtherTypes {
		r = r.With(2, n/pick[int64](w, 1, 4)).With(3, n*pick[int64](w, 0, 0, 1))
	}
	if i := w.Intn(capacity.Dimensions); w.chance(0.6) {
		r = r.With(i, r.At(i)*pick[int64](w, 2, 4))
	}
	return r
}

func (w *world) partition() capacity.Partition {
	total := w.shaped(w.size / pick[int64](w, 1, 1, 2))
	if w.chance(0.2) {
		total.MemoryMB += w.Int63n(1000)
	}
	least := total.Scale(pick(w, 1, 1, 0.5, 0.3, 0.1, 0.1))
	if i := w.Intn(2); w.chance(0.25) {
		least = least.With(i, least.At(i)/4)
	}
	return capacity.Partition{Total: total, Min: least, Max: least.Most(total.Scale(pick(w, 1, 1, 0.6)))}
}

// oddPartition returns a partition that at times is empty, or gives the queue no guarantee.
func (w *world) oddPartition() capacity.Partition {
	switch p := w.partition(); w.Intn(16) {
	case 0:
		return capacity.Partition{}
	case 1:
		return capacity.Partition{Total: p.Total, Max: p.Max}
	default:
		return p
	}
}

func (w *world) mulp() float32 { return pick[float32](w, 100, 50, 33.3, 25, 25, 10, 10, 1, 0) }

func (w *world) factor() float32 {
	return pick[float32](w, 1, 1, 1, 2, 0.5, 1.3, 10, 0, capacity.NoFactor, capacity.NoFactor)
}

func (w *world) weights() map[string]float32 {
	weights := map[string]float32{}
	for _, user := range w.users {
		if w.chance(0.35) {
			weights[user] = pick[float32](w, 2, 3, 0.5, 1.5, 0.1, 0.33, 0)
		}
	}
	return weights
}

func (w *world) queue() capacity.Queue {
	q := capacity.Queue{
		Calculator: capacity.Calculator(w.Intn(2)), MinAllocation: w.container,
		MULP: w.mulp(), Factor: w.factor(), Weights: w.weights(), Partitions: map[string]capacity.Partition{},
	}
	if w.offer.Has(replay.Branch2) && w.chance(0.2) {
		q.Formula = capacity.Branch2
	}
	for _, name := range partitions[:1+w.Intn(len(partitions))] {
		q.Partitions[name] = w.oddPartition()
	}
	return q
}

// sensitiveQueue returns a queue whose limits follow its usage, so that neither the floor nor the cap hides a wrong
// total.
func (w *world) sensitiveQueue() capacity.Queue {
	q := w.queue()
	q.MULP, q.Factor = pick[float32](w, 0, 1, 10), capacity.NoFactor
	for _, name := range slices.Sorted(maps.Keys(q.Partitions)) {
		q.Partitions[name] = w.partition()
	}
	return q
}

func (w *world) queues(one func() capacity.Queue) (queues []capacity.Queue) {
	for range pick(w, 1, 1, 2, 3) {
		queues = append(queues, one())
	}
	return queues
}

// changed returns a queue's settings with one of them drawn again, or all.
func (w *world) changed(queue int) *capacity.Queue {
	q, other := w.model.Users(queue).Queue(), w.queue()
	q.Partitions = maps.Clone(q.Partitions)
	name := pick(w, capacity.DefaultPartition, pick(w, partitions...))
	switch p := q.Partitions[name]; w.Intn(8) {
	case 0:
		q.MULP = other.MULP
	case 1:
		q.Factor = other.Factor
	case 2, 3:
		q.Weights = other.Weights
	case 4:
		q.Partitions[name] = capacity.Partition{Total: p.Total, Min: p.Min.Scale(0.5), Max: p.Max.Scale(pick(w, 1, 0.5))}
	case 5:
		q.Partitions[name] = capacity.Partition{Total: p.Total.Add(w.shaped(w.size)), Min: p.Min, Max: p.Max}
	case 6:
		q.Partitions = other.Partitions
	case 7:
		if w.checksArguments() {
			q = other
			q.MinAllocation = w.container.Scale(pick(w, 1.0, 2, 0))
		}
	}
	return &q
}

// invalidQueue returns settings that must be refused.
func (w *world) invalidQueue() *capacity.Queue {
	q := w.queue()
	switch w.Intn(4) {
	case 0:
		q.MULP = -1
	case 1:
		q.Factor = -2
	case 2:
		q.Weights[w.users[0]] = -1
	case 3:
		q.Partitions["gpu"] = capacity.Partition{Total: resource(-1, 0)}
	}
	return &q
}

// amount returns a few containers, or a good part of the partition.
func (w *world) amount() capacity.Resource {
	switch w.Intn(12) {
	case 0:
		return w.shaped(1).Add(resource(w.Int63n(1000), 0))
	case 1: // The amount has only one resource, or is zero.
		if i := w.Intn(capacity.Dimensions); w.checksArguments() {
			return capacity.Resource{}.With(i, w.shaped(1+w.size/10).At(i))
		}
	case 2, 3, 4, 5:
		return w.shaped(1 + w.Int63n(3))
	}
	return w.shaped(1 + w.Int63n(1+w.size/pick[int64](w, 2, 5, 10)))
}

func (w *world) badAmount() capacity.Resource {
	return w.amount().With(w.Intn(capacity.Dimensions), pick[int64](w, -1, capacity.MaxAmount, 1<<62))
}
