package faulty

import (
	"cmp"
	"slices"
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/locking"
)

const ownOrderByAge = "own-order-by-age"

// ownOrder ranks the largest nodes first. With the fault, it breaks ties by when the nodes were added.
type ownOrder struct {
	capacity.NodeTracker
	fault string

	mu    sync.Mutex // mu guards the fields below.
	added map[string]int
	adds  int
}

func plantedInOwnOrder(clock capacity.Clock, fault string) (capacity.Implementation, error) {
	inner := locking.Open(clock, locking.Options{})
	return capacity.Implementation{
		Lacks: []string{replay.StandardBestOrder},
		NewNodeTracker: func(cluster capacity.Cluster) capacity.NodeTracker {
			return &ownOrder{NodeTracker: inner.NewNodeTracker(cluster), fault: fault, added: map[string]int{}}
		},
	}, nil
}

func (t *ownOrder) Add(node capacity.Node) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.fault == ownOrderByAge {
		t.adds++
		t.added[node.ID] = t.adds
	}
	return t.NodeTracker.Add(node)
}

func (t *ownOrder) Remove(id string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.added, id)
	return t.NodeTracker.Remove(id)
}

func (t *ownOrder) Best(_ capacity.Order, n int) []*capacity.Node {
	t.mu.Lock()
	defer t.mu.Unlock()
	nodes := t.Sorted(func(a, b *capacity.Node) int {
		return cmp.Or(cmp.Compare(b.Total.MemoryMB, a.Total.MemoryMB), cmp.Compare(t.added[a.ID], t.added[b.ID]))
	})
	return slices.Clip(nodes[:min(max(n, 0), len(nodes))])
}
