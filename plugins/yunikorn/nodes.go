package main

import (
	"hash/maphash"
	"iter"
	"sync"

	"github.com/apache/yunikorn-core/pkg/scheduler/objects"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/common"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"github.com/headroom/headroom/capacity"
)

// nodes adapts a node collection with the default policy, which puts the least used node first.
type nodes struct {
	capacity.NodeTracker // It is nil, and only supplies the methods that the plugin lacks.

	collection objects.NodeCollection
	// snapshots has a *capacity.Node for each *objects.Node, read from it after its last change. Copying every
	// node in every scan would cost many times what YuniKorn's own scan does.
	snapshots sync.Map
	// YuniKorn changes an allocation by a difference, and gives out a node's fields one at a time. These locks
	// make a change and its snapshot atomic. Without them the adapter would have races of its own.
	locks [1024]sync.Mutex
	seed  maphash.Seed
}

func newNodes(capacity.Cluster) capacity.NodeTracker {
	return &nodes{collection: objects.NewNodeCollection("default"), seed: maphash.MakeSeed()}
}

func (n *nodes) lockOf(id string) *sync.Mutex {
	return &n.locks[maphash.String(n.seed, id)%uint64(len(n.locks))]
}

func (n *nodes) Add(node capacity.Node) error {
	added := objects.NewNode(&si.NodeInfo{
		NodeID:              node.ID,
		Attributes:          map[string]string{common.HostName: node.Host, common.RackName: node.Rack},
		SchedulableResource: toYuniKorn(node.Total).ToProto(),
	})
	added.UpdateAllocatedResource(toYuniKorn(node.Allocated))
	n.takeSnapshot(added)
	if n.collection.AddNode(added) != nil {
		n.snapshots.Delete(added)
		return capacity.ErrDuplicateNode
	}
	return nil
}

func (n *nodes) Remove(id string) error {
	return n.change(id, func(node *objects.Node) {
		n.collection.RemoveNode(id)
		n.snapshots.Delete(node)
	})
}

func (n *nodes) Resize(id string, total capacity.Resource) error {
	return n.change(id, func(node *objects.Node) {
		node.SetCapacity(toYuniKorn(total))
		n.takeSnapshot(node)
	})
}

// SetAllocated does what YuniKorn does to a node when a running pod is resized.
func (n *nodes) SetAllocated(id string, allocated capacity.Resource) error {
	return n.change(id, func(node *objects.Node) {
		node.UpdateAllocatedResource(toYuniKorn(allocated.Sub(n.snapshot(node).Allocated)))
		n.takeSnapshot(node)
	})
}

func (n *nodes) change(id string, edit func(*objects.Node)) error {
	lock := n.lockOf(id)
	lock.Lock()
	defer lock.Unlock()
	node := n.collection.GetNode(id)
	if node == nil {
		return capacity.ErrUnknownNode
	}
	edit(node)
	return nil
}

func (n *nodes) takeSnapshot(node *objects.Node) {
	n.snapshots.Store(node, &capacity.Node{
		ID: node.NodeID, Host: node.Hostname, Rack: node.Rackname,
		Total:     fromYuniKorn(node.GetCapacity().Resources),
		Allocated: fromYuniKorn(node.GetAllocatedResource().Resources),
	})
}

// snapshot returns nil if node is nil or has just been removed.
func (n *nodes) snapshot(node *objects.Node) *capacity.Node {
	stored, _ := n.snapshots.Load(node)
	snapshot, _ := stored.(*capacity.Node)
	return snapshot
}

func (n *nodes) Node(id string) *capacity.Node { return n.snapshot(n.collection.GetNode(id)) }

func (n *nodes) Count() int { return n.collection.GetNodeCount() }

// All yields the nodes in the order in which the scheduler tries them.
func (n *nodes) All() iter.Seq[*capacity.Node] {
	return func(yield func(*capacity.Node) bool) {
		n.collection.GetFullNodeIterator().ForEachNode(func(node *objects.Node) bool {
			snapshot := n.snapshot(node)
			return snapshot == nil || yield(snapshot)
		})
	}
}

func (n *nodes) Filter(keep func(*capacity.Node) bool) (kept []*capacity.Node) {
	for node := range n.All() {
		if keep(node) {
			kept = append(kept, node)
		}
	}
	return kept
}

func (n *nodes) Best(_ capacity.Order, count int) (best []*capacity.Node) {
	for node := range n.All() {
		if len(best) >= count {
			break
		}
		best = append(best, node)
	}
	return best
}

func (*nodes) Close() {}
