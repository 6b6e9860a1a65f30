package sharded

import (
	"hash/maphash"
	"iter"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/nodeset"
)

// tracker stripes nodes by id, and the host and rack indexes by name. A
// heartbeat locks one shard, and a scan locks nothing.
//
// A change holds its node's shard lock while it takes the others, one at a time.
type tracker struct {
	nodeset.Editor
	seed   maphash.Seed
	shards []nodeShard
	names  []nameShard

	_      [64]byte
	mu     spinLock // guards totals
	totals *nodeset.Totals
}

type nodeShard struct {
	mu spinLock
	nodeset.Store
	_ [16]byte // fills two cache lines
}

type nameShard struct {
	mu spinLock
	nodeset.Groups
	_ [40]byte // fills a cache line
}

func newTracker(cluster capacity.Cluster, clock capacity.Clock, shards int) *tracker {
	t := &tracker{
		seed: maphash.MakeSeed(), shards: make([]nodeShard, shards), names: make([]nameShard, shards),
		totals: nodeset.NewTotals(cluster, clock),
	}
	t.Editor = t.edit
	return t
}

func (t *tracker) stripe(name string) uint64 {
	return maphash.String(t.seed, name) >> 32 * uint64(len(t.shards)) >> 32
}

func (t *tracker) lockNode(id string) *nodeShard {
	s := &t.shards[t.stripe(id)]
	s.mu.Lock()
	return s
}

func (t *tracker) lockName(name string) *nameShard {
	s := &t.names[t.stripe(name)]
	s.mu.Lock()
	return s
}

func (t *tracker) recount(before, after *capacity.Node) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.totals.Replace(before, after)
}

func (t *tracker) Add(node capacity.Node) error {
	if err := node.Validate(); err != nil {
		return err
	}
	e := nodeset.NewEntry(node)
	s := t.lockNode(node.ID)
	defer s.mu.Unlock()
	if err := s.Add(e); err != nil {
		return err
	}
	for _, by := range nodeset.Names {
		names := t.lockName(by.Of(&node))
		names.Add(by, by.Of(&node), e)
		names.mu.Unlock()
	}
	t.recount(nil, &node)
	return nil
}

func (t *tracker) Remove(id string) error {
	s := t.lockNode(id)
	defer s.mu.Unlock()
	e, node := s.Remove(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	for _, by := range nodeset.Names {
		names := t.lockName(by.Of(node))
		names.Remove(by, by.Of(node), e)
		names.mu.Unlock()
	}
	t.recount(node, nil)
	return nil
}

func (t *tracker) edit(id string, edit nodeset.Edit) error {
	after := new(capacity.Node)
	s := t.lockNode(id)
	defer s.mu.Unlock()
	before := s.Edit(id, &edit, after)
	if before == nil {
		return capacity.ErrUnknownNode
	}
	if edit.ChangesCapacity() {
		t.recount(before, after)
	}
	return nil
}

func (t *tracker) Node(id string) *capacity.Node {
	s := t.lockNode(id)
	defer s.mu.Unlock()
	return s.Node(id)
}

func (t *tracker) Count() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.totals.Count()
}

func (t *tracker) RackCount(rack string) int {
	names := t.lockName(rack)
	defer names.mu.Unlock()
	return names.RackCount(rack)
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
		names := t.lockName(name)
		defer names.mu.Unlock()
		return names.Lookup(name)
	})
}

func (t *tracker) All() iter.Seq[*capacity.Node] {
	return func(yield func(*capacity.Node) bool) {
		for i := range t.shards {
			if !t.shards[i].Roster.Each(yield) {
				return
			}
		}
	}
}

func (t *tracker) Filter(keep func(*capacity.Node) bool) []*capacity.Node {
	return nodeset.Filter(t.All(), keep)
}

func (t *tracker) Sorted(compare func(a, b *capacity.Node) int) []*capacity.Node {
	return nodeset.Sorted(t, compare)
}

// Best sees each shard at one instant. A node lives in one shard, so it is
// listed at most once, and is never passed over for a worse one.
func (t *tracker) Best(order capacity.Order, n int) []*capacity.Node {
	return nodeset.Best(t, order, n, func(list *nodeset.Shortlist) {
		for i := range t.shards {
			s := &t.shards[i]
			s.mu.Lock()
			s.Rankings.Nominate(list)
			s.mu.Unlock()
		}
	})
}

func (t *tracker) Close() {}
