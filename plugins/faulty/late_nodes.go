package faulty

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
)

// lateNodes behaves as the tracker that it wraps, except where it tests for its flaw.
type lateNodes struct {
	capacity.NodeTracker
	capacity.Placer
	flaw string

	calls, adds atomic.Int64
	writers     crowd
}

// activeFlaw returns the flaw if the cluster is large, and otherwise "".
func (t *lateNodes) activeFlaw() string {
	if t.adds.Load() < largeCluster || t.Count() < largeCluster {
		return ""
	}
	return t.flaw
}

func (t *lateNodes) Add(node capacity.Node) error {
	t.adds.Add(1)
	return t.NodeTracker.Add(node)
}

func (t *lateNodes) TryPlace(id string, amount capacity.Resource) (bool, error) {
	if t.flaw == feignsFullNode && t.adds.Load() >= large && inHalf(id) {
		return false, nil
	}
	return t.Placer.TryPlace(id, amount)
}

func (t *lateNodes) SetAllocated(id string, allocated capacity.Resource) error {
	if t.flaw == shortScanInACrowd || t.flaw == forgetsWhenOld {
		defer t.writers.leave()
		t.writers.enter()
	}
	return t.NodeTracker.SetAllocated(id, allocated)
}

func (t *lateNodes) Node(id string) *capacity.Node {
	if t.flaw == forgetsWhenOld && t.writers.calls.Load() > old/5 && t.activeFlaw() != "" && t.calls.Add(1)%97 == 0 {
		return nil
	}
	return t.NodeTracker.Node(id)
}

func (t *lateNodes) Filter(keep func(*capacity.Node) bool) []*capacity.Node {
	nodes := t.NodeTracker.Filter(keep)
	if t.activeFlaw() == shortScan {
		return nodes[:min(len(nodes), 100)]
	}
	return nodes
}

func (t *lateNodes) Lookup(name string) ([]*capacity.Node, error) {
	nodes, err := t.NodeTracker.Lookup(name)
	// A reader that gives up on a lock that is taken would do the same.
	givesUp := t.flaw == shortScanInACrowd && t.writers.inside.Load() > 0
	if (t.flaw == shortRack || givesUp) && t.activeFlaw() != "" && len(nodes) > 0 && name != "*" {
		nodes = nodes[1:]
	}
	return nodes, err
}

func (t *lateNodes) Best(order capacity.Order, n int) []*capacity.Node {
	switch {
	case t.flaw == unrankedBest && t.activeFlaw() != "" && 1 < n && n < large:
		nodes := t.NodeTracker.Best(order, n+1)
		// The node that should be last is replaced by the next best.
		return append(nodes[:n-1:n-1], nodes[len(nodes)-1])
	// The order depends on how many nodes were ever added.
	case t.flaw == ownOrderDrifts && t.activeFlaw() != "" && 0 < n && n < large:
		nodes := t.NodeTracker.Best(order, max(n, 2))
		if t.adds.Load()%16 >= 8 {
			nodes = append([]*capacity.Node{nodes[1], nodes[0]}, nodes[2:]...)
		}
		return nodes[:n]
	}
	return t.NodeTracker.Best(order, n)
}
