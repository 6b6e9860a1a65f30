package locking

import (
	"iter"
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/nodeset"
)

type tracker struct {
	nodeset.Editor

	mu     sync.RWMutex // guards the rest
	store  nodeset.Store
	groups nodeset.Groups
	totals *nodeset.Totals
}

func newTracker(cluster capacity.Cluster, clock capacity.Clock) *tracker {
	t := &tracker{totals: nodeset.NewTotals(cluster, clock)}
	t.Editor = t.edit
	return t
}

func (t *tracker) Add(node capacity.Node) error {
	if err := node.Validate(); err != nil {
		return err
	}
	e := nodeset.NewEntry(node)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.store.Add(e); err != nil {
		return err
	}
	for _, by := range nodeset.Names {
		t.groups.Add(by, by.Of(&node), e)
	}
	t.totals.Replace(nil, &node)
	return nil
}

func (t *tracker) Remove(id string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e, node := t.store.Remove(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	for _, by := range nodeset.Names {
		t.groups.Remove(by, by.Of(node), e)
	}
	t.totals.Replace(node, nil)
	return nil
}

func (t *tracker) edit(id string, edit nodeset.Edit) error {
	after := new(capacity.Node)
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.store.Edit(id, &edit, after)
	if before == nil {
		return capacity.ErrUnknownNode
	}
	if edit.ChangesCapacity() {
		t.totals.Replace(before, after)
	}
	return nil
}

func (t *tracker) Node(id string) *capacity.Node {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.store.Node(id)
}

func (t *tracker) Count() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.totals.Count()
}

func (t *tracker) RackCount(rack string) int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.groups.RackCount(rack)
}

func (t *tracker) Capacity() capacity.Capacity {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.totals.Capacity()
}

func (t *tracker) PartitionCapacity(partition string) capacity.Capacity {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.totals.PartitionCapacity(partition)
}

func (t *tracker) MaxAllocation() capacity.Resource {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.totals.MaxAllocation()
}

func (t *tracker) Lookup(name string) ([]*capacity.Node, error) {
	return nodeset.Lookup(t, name, func(name string) []*capacity.Node {
		t.mu.RLock()
		defer t.mu.RUnlock()
		return t.groups.Lookup(name)
	})
}

// All holds the read lock throughout, so it yields one instant's nodes.
func (t *tracker) All() iter.Seq[*capacity.Node] {
	return func(yield func(*capacity.Node) bool) {
		t.mu.RLock()
		defer t.mu.RUnlock()
		t.store.Roster.Each(yield)
	}
}

func (t *tracker) Filter(keep func(*capacity.Node) bool) []*capacity.Node {
	return nodeset.Filter(t.All(), keep)
}

// Sorted holds the lock to take its snapshot, and not to sort it.
func (t *tracker) Sorted(compare func(a, b *capacity.Node) int) []*capacity.Node {
	return nodeset.Sorted(t, compare)
}

func (t *tracker) Best(order capacity.Order, n int) []*capacity.Node {
	return nodeset.Best(t, order, n, func(list *nodeset.Shortlist) {
		t.mu.RLock()
		defer t.mu.RUnlock()
		t.store.Rankings.Nominate(list)
	})
}

func (t *tracker) Close() {}
