package concurrent

import (
	"iter"
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/index"
	"github.com/headroom/headroom/plugins/internal/nodeset"
)

// tracker locks only the one node for a heartbeat, a placement or a read of that node. An iteration may
// therefore see each node as it was at a different instant.
type tracker struct {
	nodeset.Editor
	byID index.Index[nodeset.Entry] // It is changed only under mu.

	// mu guards the set of nodes and their capacity, which is all the fields below. It is taken before a node's
	// lock.
	mu     sync.Mutex
	roster nodeset.Roster
	groups nodeset.Groups
	totals *nodeset.Totals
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
	for _, by := range nodeset.Names {
		t.groups.Add(by, by.Of(&node), e)
	}
	t.totals.Replace(nil, &node)
	e.Lock()
	e.Admit()
	e.Unlock()
	return nil
}

func (t *tracker) Remove(id string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.byID.Find(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	e.Lock()
	node := e.Retire()
	e.Unlock()
	t.byID.Remove(id)
	t.roster.Remove(e)
	for _, by := range nodeset.Names {
		t.groups.Remove(by, by.Of(node), e)
	}
	t.totals.Replace(node, nil)
	return nil
}

func (t *tracker) edit(id string, edit nodeset.Edit, amount capacity.Resource) error {
	e := t.byID.Find(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	e.Lock()
	defer e.Unlock()
	return e.Apply(edit, amount)
}

func (t *tracker) reshape(id string, change func(*capacity.Node)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.byID.Find(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	e.Lock()
	defer e.Unlock()
	return t.totals.Reshape(e, change)
}

func (t *tracker) Node(id string) *capacity.Node {
	if e := t.byID.Find(id); e != nil {
		return e.Node()
	}
	return nil
}

func (t *tracker) Count() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.totals.Count()
}

func (t *tracker) RackCount(rack string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.groups.RackCount(rack)
}

func (t *tracker) Capacity() capacity.Capacity {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.totals.Capacity()
}

func (t *tracker) PartitionCapacity(partition string) capacity.Capacity {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.totals.PartitionCapacity(partition)
}

func (t *tracker) MaxAllocation() capacity.Resource {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.totals.MaxAllocation()
}

func (t *tracker) Lookup(name string) ([]*capacity.Node, error) {
	return nodeset.Lookup(t, name, func(name string) []*capacity.Node {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.groups.Lookup(name)
	})
}

func (t *tracker) All() iter.Seq[*capacity.Node] {
	return func(yield func(*capacity.Node) bool) { t.roster.Each(yield) }
}

func (t *tracker) Filter(keep func(*capacity.Node) bool) []*capacity.Node {
	return nodeset.Filter(t.All(), keep)
}

func (t *tracker) Sorted(compare func(a, b *capacity.Node) int) []*capacity.Node {
	return nodeset.Sorted(t, compare)
}

// Best scans every node. Keeping a ranking would make all heartbeats write to shared memory.
func (t *tracker) Best(order capacity.Order, n int) []*capacity.Node {
	return nodeset.Best(t, order, n, func(list *nodeset.Shortlist) {
		for node := range t.All() {
			list.Offer(node)
		}
	})
}

func (t *tracker) Close() {}
