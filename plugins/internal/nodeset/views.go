package nodeset

import (
	"iter"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// Filter implements [capacity.NodeTracker.Filter].
func Filter(all iter.Seq[*capacity.Node], keep func(*capacity.Node) bool) (nodes []*capacity.Node) {
	for node := range all {
		if keep(node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// Snapshot collects all of t's nodes. They are immutable, so no key can change
// while they are sorted.
func Snapshot(t capacity.NodeTracker) []*capacity.Node {
	return slices.AppendSeq(make([]*capacity.Node, 0, t.Count()), t.All())
}

// Sorted implements [capacity.NodeTracker.Sorted].
func Sorted(t capacity.NodeTracker, compare func(a, b *capacity.Node) int) []*capacity.Node {
	nodes := Snapshot(t)
	slices.SortFunc(nodes, func(a, b *capacity.Node) int {
		if order := compare(a, b); order != 0 {
			return order
		}
		return strings.Compare(a.ID, b.ID)
	})
	return nodes
}

// Lookup implements [capacity.NodeTracker.Lookup]. The function group must look a name up as a host and as a
// rack.
func Lookup(t capacity.NodeTracker, name string, group func(name string) []*capacity.Node) ([]*capacity.Node, error) {
	switch name {
	case "":
		return nil, capacity.ErrEmptyName
	case "*":
		return Snapshot(t), nil
	}
	return group(name), nil
}

// maxShortlist is the length above which sorting all nodes is faster than inserting them into a Shortlist.
const maxShortlist = 256

// Best implements [capacity.NodeTracker.Best]. The function nominate must offer the list every node that could
// be on it.
func Best(t capacity.NodeTracker, order capacity.Order, n int, nominate func(*Shortlist)) []*capacity.Node {
	switch {
	case n <= 0:
		return nil
	case n > maxShortlist:
		nodes := t.Sorted(order.Compare)
		return nodes[:min(n, len(nodes))]
	}
	list := Shortlist{order, make([]*capacity.Node, 0, n)}
	nominate(&list)
	return list.nodes
}

// Shortlist keeps the best few of the nodes that it is offered.
type Shortlist struct {
	order capacity.Order
	nodes []*capacity.Node // It is sorted, and its capacity is the number of nodes wanted.
}

// Offer inserts node if it is among the best so far, and reports whether it did.
func (s *Shortlist) Offer(node *capacity.Node) bool {
	at := len(s.nodes)
	if at < cap(s.nodes) {
		s.nodes = s.nodes[:at+1]
	} else if at--; s.order.Compare(node, s.nodes[at]) >= 0 {
		return false
	}
	for ; at > 0 && s.order.Compare(node, s.nodes[at-1]) < 0; at-- {
		s.nodes[at] = s.nodes[at-1]
	}
	s.nodes[at] = node
	return true
}

// outranks reports whether the list is full of nodes with less memory in their key.
func (s *Shortlist) outranks(memory int64) bool {
	return len(s.nodes) == cap(s.nodes) && s.order.Key(s.nodes[len(s.nodes)-1]).MemoryMB < memory
}
