package sharded

import (
	"hash/maphash"
	"iter"
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/index"
	"github.com/headroom/headroom/plugins/internal/nodeset"
	"github.com/headroom/headroom/plugins/internal/spin"
)

// tracker gives each node a lock, and a heartbeat or a placement takes no other. Additions and removals are
// sharded by node id, and the host and rack indexes by name.
//
// Locks are taken in this order: a nodeShard, then a nameShard or rankingMu, then a node, then mu.
type tracker struct {
	nodeset.Editor
	seed   maphash.Seed
	shards []nodeShard
	names  []nameShard

	totals *nodeset.Totals

	byID index.Index[nodeset.Entry]
	mu   spin.Mutex // It guards totals, and changes to byID.

	_         [64]byte
	rankingMu sync.Mutex
	ranking   nodeset.Ranking
}

type nodeShard struct {
	mu     spin.Mutex // It is held throughout an addition or a removal.
	roster nodeset.Roster
	_      [8]byte // This pads the shard to a cache line.
}

type nameShard struct {
	mu spin.Mutex
	nodeset.Groups
	_ [40]byte // This pads the shard to a cache line.
}

func newTracker(cluster capacity.Cluster, clock capacity.Clock, shards int) *tracker {
	t := &tracker{
		seed: maphash.MakeSeed(), shards: make([]nodeShard, shards), names: make([]nameShard, shards),
		totals: nodeset.NewTotals(cluster, clock),
	}
	t.Editor = nodeset.Editor{Edit: t.edit, Reshape: t.reshape}
	return t
}

// shardOf scales the top 32 bits of a name's hash to the number of shards, which avoids a division.
func (t *tracker) shardOf(name string) uint64 {
	return maphash.String(t.seed, name) >> 32 * uint64(len(t.shards)) >> 32
}

func (t *tracker) lockShard(id string) *nodeShard {
	s := &t.shards[t.shardOf(id)]
	s.mu.Lock()
	return s
}

func (t *tracker) lockName(name string) *nameShard {
	s := &t.names[t.shardOf(name)]
	s.mu.Lock()
	return s
}

func (t *tracker) Add(node capacity.Node) error {
	if err := node.Validate(); err != nil {
		return err
	}
	e := nodeset.NewEntry(&node)
	s := t.lockShard(node.ID)
	defer s.mu.Unlock()
	if t.byID.Find(node.ID) != nil {
		return capacity.ErrDuplicateNode
	}
	s.roster.Add(e)
	for _, by := range nodeset.Names {
		names := t.lockName(by.Of(&node))
		names.Add(by, by.Of(&node), e)
		names.mu.Unlock()
	}
	t.mu.Lock()
	t.totals.Replace(nil, &node)
	t.byID.Add(node.ID, e)
	t.mu.Unlock()
	e.Lock()
	t.ranking.Note(e)
	e.Admit()
	e.Unlock()
	return nil
}

func (t *tracker) Remove(id string) error {
	err := t.remove(id)
	if t.ranking.Overdue() && t.rankingMu.TryLock() {
		defer t.rankingMu.Unlock()
		t.ranking.Repair()
	}
	return err
}

func (t *tracker) remove(id string) error {
	s := t.lockShard(id)
	defer s.mu.Unlock()
	e := t.byID.Find(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	e.Lock()
	node := e.Retire()
	t.ranking.Note(e)
	e.Unlock()
	s.roster.Remove(e)
	for _, by := range nodeset.Names {
		names := t.lockName(by.Of(node))
		names.Remove(by, by.Of(node), e)
		names.mu.Unlock()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.totals.Replace(node, nil)
	t.byID.Remove(id)
	return nil
}

func (t *tracker) edit(id string, edit nodeset.Edit, amount capacity.Resource) error {
	e := t.byID.Find(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	e.Lock()
	err := e.Apply(edit, amount)
	if err == nil {
		t.ranking.Note(e)
	}
	e.Unlock()
	return err
}

func (t *tracker) reshape(id string, change func(*capacity.Node)) error {
	e := t.byID.Find(id)
	if e == nil {
		return capacity.ErrUnknownNode
	}
	e.Lock()
	defer e.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.totals.Reshape(e, change)
	if err == nil {
		t.ranking.Note(e)
	}
	return err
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
			if !t.shards[i].roster.Each(yield) {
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

func (t *tracker) Best(order capacity.Order, n int) []*capacity.Node {
	return nodeset.Best(t, order, n, func(list *nodeset.Shortlist) {
		t.rankingMu.Lock()
		defer t.rankingMu.Unlock()
		t.ranking.Repair()
		t.ranking.Nominate(list)
	})
}

func (t *tracker) Close() {}
