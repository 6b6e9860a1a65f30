package locking

import (
	"iter"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/index"
	"github.com/headroom/headroom/plugins/internal/nodeset"
	"github.com/headroom/headroom/plugins/internal/spin"
)

type tracker struct {
	nodeset.Editor

	mu      spin.RWMutex // It guards the fields below.
	byID    index.Index[nodeset.Entry]
	roster  nodeset.Roster
	groups  nodeset.Groups
	totals  *nodeset.Totals
	ranking nodeset.Ranking
}

func newTracker(cluster capacity.Cluster, clock capacity.Clock) *tracker {
	t := &tracker{totals: nodeset.NewTotals(cluster, clock)}
	t.Editor = nodeset.Editor{Edit: t.edit, Reshape: t.reshape}
	return t
}

func (t *tracker) Add(node capacity.Node) error {
	if err := node.Validate(); err != nil {
		return err
	}
	e := nodeset.NewEntry(&node)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byID.Find(node.ID) != nil {
		return capacity.ErrDuplicateNode
	}
	t.byID.Add(node.ID, e)
	t.roster.Add(e)
	t.ranking.Note(e)
	for _, by := range nodeset.Names {
		t.groups.Add(by, by.Of(&node), e)
	}
	t.totals.Replace(nil, &node)
	e.Admit()
	return nil
}

func (t *tracker) Remove(id string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.byID.Find(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	node := e.Retire()
	t.byID.Remove(id)
	t.roster.Remove(e)
	t.ranking.Note(e)
	if t.ranking.Overdue() {
		t.ranking.Repair()
	}
	for _, by := range nodeset.Names {
		t.groups.Remove(by, by.Of(node), e)
	}
	t.totals.Replace(node, nil)
	return nil
}

func (t *tracker) edit(id string, edit nodeset.Edit, amount capacity.Resource) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.byID.Find(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	err := e.Apply(edit, amount)
	if err == nil {
		t.ranking.Note(e)
	}
	return err
}

func (t *tracker) reshape(id string, change func(*capacity.Node)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.byID.Find(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	t.ranking.Note(e)
	return t.totals.Reshape(e, change)
}

func (t *tracker) Node(id string) *capacity.Node {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if e := t.byID.Find(id); e != nil {
		return e.Node()
	}
	return nil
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
		t.roster.Each(yield)
	}
}

// Filter holds the lock to take its snapshot, and not to call keep, which may call the tracker.
func (t *tracker) Filter(keep func(*capacity.Node) bool) []*capacity.Node {
	return nodeset.Filter(slices.Values(nodeset.Snapshot(t)), keep)
}

// Sorted holds the lock to take its snapshot, and not to sort it.
func (t *tracker) Sorted(compare func(a, b *capacity.Node) int) []*capacity.Node {
	return nodeset.Sorted(t, compare)
}

func (t *tracker) Best(order capacity.Order, n int) []*capacity.Node {
	return nodeset.Best(t, order, n, func(list *nodeset.Shortlist) {
		if t.nominateIfRepaired(list) {
			return
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.ranking.Repair()
		t.ranking.Nominate(list)
	})
}

func (t *tracker) nominateIfRepaired(list *nodeset.Shortlist) bool {
	if t.ranking.Stale() { // Checking first saves the read lock while writers are busy.
		return false
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.ranking.Stale() {
		return false
	}
	t.ranking.Nominate(list)
	return true
}

func (t *tracker) Close() {}
