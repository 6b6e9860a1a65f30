package nodeset

import (
	"time"

	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

// Totals keeps the count, the capacity and the largest size of a set of nodes.
type Totals struct {
	cluster capacity.Cluster
	clock   capacity.Clock
	started time.Time

	all        tally
	partitions map[string]*tally
	// sizes counts the nodes of each size, per component, so that losing the
	// largest node needs no scan.
	sizes [capacity.Dimensions]btree.Map[int64, *int]
}

type tally struct {
	capacity.Capacity
	nodes int
}

func (t *tally) add(c capacity.Capacity, nodes int) {
	t.nodes += nodes
	if nodes > 0 {
		t.Plain, t.Inflated = t.Plain.Add(c.Plain), t.Inflated.Add(c.Inflated)
	} else {
		t.Plain, t.Inflated = t.Plain.Sub(c.Plain), t.Inflated.Sub(c.Inflated)
	}
}

// NewTotals returns totals that include no nodes, and starts the registration wait.
func NewTotals(cluster capacity.Cluster, clock capacity.Clock) *Totals {
	return &Totals{cluster: cluster, clock: clock, started: clock.Now(), partitions: map[string]*tally{}}
}

// Replace counts after in place of before. Either may be nil.
func (t *Totals) Replace(before, after *capacity.Node) {
	if after != nil {
		t.count(after, +1)
	}
	if before != nil {
		t.count(before, -1)
	}
}

// Reshape changes the size or the partition of a node, and updates the totals. As with [Entry.Apply], the
// caller must exclude other writers of that node.
func (t *Totals) Reshape(e *Entry, change func(*capacity.Node)) error {
	if e.stage != present {
		return capacity.ErrUnknownNode
	}
	before, after := e.template, new(*e.template)
	change(after)
	e.template, e.total = after, after.Total
	e.changed()
	t.Replace(before, after)
	return nil
}

func (t *Totals) count(node *capacity.Node, sign int) {
	partition := t.partitions[node.Partition]
	if partition == nil {
		partition = new(tally)
		t.partitions[node.Partition] = partition
	}
	offered := node.Capacity()
	t.all.add(offered, sign)
	if partition.add(offered, sign); partition.nodes == 0 {
		delete(t.partitions, node.Partition)
	}
	for i := range t.sizes {
		size := node.Total.At(i)
		if size == 0 {
			continue
		}
		nodes, known := t.sizes[i].Get(size)
		if !known {
			nodes = new(int)
			t.sizes[i].Set(size, nodes)
		}
		*nodes += sign
		if *nodes == 0 {
			t.sizes[i].Delete(size)
		}
	}
}

// Count returns the number of nodes.
func (t *Totals) Count() int { return t.all.nodes }

// Capacity returns the sum of all nodes.
func (t *Totals) Capacity() capacity.Capacity { return t.all.Capacity }

// PartitionCapacity returns the sum of a partition's nodes.
func (t *Totals) PartitionCapacity(partition string) capacity.Capacity {
	if known := t.partitions[partition]; known != nil {
		return known.Capacity
	}
	return capacity.Capacity{}
}

// MaxAllocation implements [capacity.NodeTracker.MaxAllocation].
func (t *Totals) MaxAllocation() capacity.Resource {
	wait := t.cluster.RegistrationWait
	if t.all.nodes == 0 || wait > 0 && t.clock.Now().Sub(t.started) <= wait {
		return t.cluster.MaxAllocation
	}
	var largest capacity.Resource
	for i := range t.sizes {
		size, _, _ := t.sizes[i].Max()
		largest = largest.With(i, size)
	}
	return largest.Least(t.cluster.MaxAllocation)
}
