package faulty

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/locking"
)

// These are the faults of a node tracker.
const (
	doubleCount       = "double-count"
	missedResize      = "missed-resize"
	narrowTotal       = "narrow-total"
	staleLargest      = "stale-largest"
	staleRank         = "stale-rank"
	intransitiveOrder = "intransitive-order"
	collapsedTies     = "collapsed-ties"
	erasedHost        = "erased-host"
	liveSort          = "live-sort"
	shiftingScan      = "shifting-scan"
)

func plantedInTracker(clock capacity.Clock, fault string) (capacity.Implementation, error) {
	inner := locking.Open(clock, locking.Options{}).NewNodeTracker
	return capacity.Implementation{NewNodeTracker: func(cluster capacity.Cluster) capacity.NodeTracker {
		return &tracker{NodeTracker: inner(cluster), shadow: inner(cluster), fault: fault}
	}}, nil
}

// tracker behaves as the locking design does, except where it tests for its fault.
type tracker struct {
	capacity.NodeTracker
	fault string

	mu sync.Mutex // mu makes a write to both trackers atomic, and guards the fields below.
	// shadow stands for a cache or a second index, which may miss a change.
	shadow  capacity.NodeTracker
	surplus capacity.Resource
}

func (t *tracker) both(skip bool, write func(capacity.NodeTracker) error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !skip {
		_ = write(t.shadow) // Only the main tracker's error is returned.
	}
	return write(t.NodeTracker)
}

func (t *tracker) Add(node capacity.Node) error {
	return t.both(false, func(to capacity.NodeTracker) error {
		if t.fault == doubleCount && to == t.NodeTracker && to.Node(node.ID) != nil && node.Validate() == nil {
			t.surplus = t.surplus.Add(node.Total)
		}
		return to.Add(node)
	})
}

func (t *tracker) Remove(id string) error {
	return t.both(false, func(from capacity.NodeTracker) error {
		if gone := from.Node(id); t.fault == erasedHost && from == t.shadow && gone != nil {
			for _, node := range from.Filter(func(n *capacity.Node) bool { return n.Host == gone.Host }) {
				_ = from.Remove(node.ID) // This cannot fail, since the node was just listed.
			}
		}
		return from.Remove(id)
	})
}

func (t *tracker) Resize(id string, total capacity.Resource) error {
	return t.both(t.fault == missedResize || t.fault == staleLargest, func(in capacity.NodeTracker) error {
		return in.Resize(id, total)
	})
}

func (t *tracker) SetAllocated(id string, allocated capacity.Resource) error {
	node := t.Node(id)
	release := node != nil && allocated.MemoryMB < node.Allocated.MemoryMB
	return t.both(release, func(in capacity.NodeTracker) error { return in.SetAllocated(id, allocated) })
}

func (t *tracker) Capacity() capacity.Capacity {
	t.mu.Lock()
	defer t.mu.Unlock()
	total := t.NodeTracker.Capacity()
	switch t.fault {
	case missedResize:
		return t.shadow.Capacity()
	case narrowTotal:
		total.Plain.MemoryMB = int64(int32(total.Plain.MemoryMB))
	}
	total.Plain = total.Plain.Add(t.surplus)
	return total
}

func (t *tracker) MaxAllocation() capacity.Resource {
	if t.fault == staleLargest {
		return t.shadow.MaxAllocation()
	}
	return t.NodeTracker.MaxAllocation()
}

func (t *tracker) Lookup(name string) ([]*capacity.Node, error) {
	nodes, err := t.NodeTracker.Lookup(name)
	if t.fault == erasedHost {
		nodes = slices.DeleteFunc(nodes, func(n *capacity.Node) bool {
			return n.Host == name && t.shadow.Node(n.ID) == nil
		})
	}
	return nodes, err
}

// With the fault, All walks a list by index. A removal shifts the later nodes down, so the scan skips one.
func (t *tracker) All() iter.Seq[*capacity.Node] {
	if t.fault != shiftingScan {
		return t.NodeTracker.All()
	}
	return func(yield func(*capacity.Node) bool) {
		for i := 0; ; i++ {
			nodes := t.NodeTracker.Sorted(func(_, _ *capacity.Node) int { return 0 })
			if i >= len(nodes) || !yield(nodes[i]) {
				return
			}
		}
	}
}

func (t *tracker) Sorted(compare func(a, b *capacity.Node) int) []*capacity.Node {
	switch t.fault {
	case collapsedTies:
		return slices.CompactFunc(t.NodeTracker.Sorted(compare), func(a, b *capacity.Node) bool {
			return compare(a, b) == 0
		})
	case liveSort:
		return t.NodeTracker.Sorted(func(a, b *capacity.Node) int {
			return compare(cmp.Or(t.Node(a.ID), a), cmp.Or(t.Node(b.ID), b))
		})
	case intransitiveOrder:
		return t.NodeTracker.Sorted(func(a, b *capacity.Node) int {
			if a.Allocated.IsZero() || b.Allocated.IsZero() {
				return 0 // An idle node ties with two nodes that do not tie with each other.
			}
			return compare(a, b)
		})
	}
	return t.NodeTracker.Sorted(compare)
}

func (t *tracker) Best(order capacity.Order, n int) []*capacity.Node {
	if t.fault != staleRank || order != capacity.LeastAllocated {
		return t.NodeTracker.Best(order, n)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	nodes := t.shadow.Best(order, n) // The shadow has seen allocations, but no releases.
	for i, node := range nodes {
		nodes[i] = t.Node(node.ID)
	}
	return nodes
}
