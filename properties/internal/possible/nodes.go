package possible

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
	"github.com/headroom/headroom/properties/internal/script"
)

// Nodes holds, for each id, the states that the node may have had during a call. A nil state means that the node
// was absent.
type Nodes map[string][]*capacity.Node

// ScanFlaw describes the first thing wrong with a list of nodes, apart from its order. It returns empty strings if
// the list is right.
func (possible Nodes) ScanFlaw(o *op.Op, got *op.Result, standardOrder bool) (expected, actual string) {
	if got.Err != "" {
		return "no error", script.Answer(o.Code, got)
	}
	may, must := possible.wanted(o, got.Nodes, standardOrder)
	listed := make(map[string]bool, len(got.Nodes))
	for _, node := range got.Nodes {
		switch {
		case listed[node.ID]:
			return "each node at most once", script.Name(node.ID) + " twice"
		case !possible.Has(node):
			return "each node in a state that it had during the scan", script.TellNode(node)
		case !may(node):
			return "only the nodes that were asked for", script.TellNode(node)
		}
		listed[node.ID] = true
	}
	var missing []string
	isOptional := func(n *capacity.Node) bool { return n == nil || !must(n) }
	for id, states := range possible {
		if !slices.ContainsFunc(states, isOptional) && !listed[id] {
			missing = append(missing, id)
		}
	}
	if missing != nil {
		first := script.Name(slices.Min(missing))
		return first + ", which belonged there throughout", "a list without it: " + script.IDs(got.Nodes)
	}
	return "", ""
}

// Has reports whether a node may have been in that state.
func (possible Nodes) Has(node *capacity.Node) bool {
	return slices.ContainsFunc(possible[node.ID], func(n *capacity.Node) bool { return n != nil && *n == *node })
}

// Shows reports whether a list is consistent with one node being in the given state. A list that has the node must
// show that state, and a list that omits it must be allowed to.
func (possible Nodes) Shows(o *op.Op, listed []*capacity.Node, id string, state *capacity.Node, standardOrder bool) bool {
	if i := slices.IndexFunc(listed, func(n *capacity.Node) bool { return n.ID == id }); i >= 0 {
		return state != nil && *state == *listed[i]
	}
	_, must := possible.wanted(o, listed, standardOrder)
	return state == nil || !must(state)
}

// wanted returns which nodes a scan may list, and which it must.
func (possible Nodes) wanted(o *op.Op, listed []*capacity.Node, standardOrder bool) (may, must func(*capacity.Node) bool) {
	may = func(*capacity.Node) bool { return true }
	switch {
	case o.Code == op.GetNode:
		may = func(n *capacity.Node) bool { return n.ID == o.Name }
	case o.Code == op.Filter:
		may = func(n *capacity.Node) bool { return op.HasRoom(n, o.Partition, o.Amount) }
	case o.Code == op.Best && len(listed) >= o.Count && !standardOrder:
		return may, func(*capacity.Node) bool { return false }
	case o.Code == op.Best && len(listed) >= o.Count:
		compare := rightOrder(o)
		return may, func(n *capacity.Node) bool { return len(listed) > 0 && compare(n, listed[len(listed)-1]) < 0 }
	case o.Code == op.Lookup && o.Name != "*":
		onHost := func(n *capacity.Node) bool { return n != nil && n.Host == o.Name }
		may = func(n *capacity.Node) bool { return onHost(n) || n.Rack == o.Name }
		for _, states := range possible {
			// If a host and a rack have the same name, a lookup finds the host.
			if slices.ContainsFunc(states, onHost) {
				return may, onHost
			}
		}
	}
	return may, may
}

// OrderFlaw describes what is wrong with the length or the order of a sorted list. It returns empty strings if both
// are right.
func OrderFlaw(o *op.Op, nodes []*capacity.Node) (expected, actual string) {
	if o.Code == op.Best && len(nodes) > o.Count {
		return fmt.Sprint("at most ", o.Count), script.IDs(nodes)
	}
	compare := rightOrder(o)
	for at := 1; at < len(nodes); at++ {
		if earlier, later := nodes[at-1], nodes[at]; cmp.Or(compare(earlier, later), cmp.Compare(earlier.ID, later.ID)) > 0 {
			return script.TellNode(later) + " before " + script.TellNode(earlier), script.IDs(nodes)
		}
	}
	return "", ""
}

// rightOrder returns the comparator by which a list must be sorted. For the operation sorted, that is the one that
// the tracker was given. For best, a tracker ranks nodes by its own means, so it is the oracle's.
func rightOrder(o *op.Op) func(a, b *capacity.Node) int {
	if o.Code == op.Best {
		return oracle.Ranking(capacity.Order(o.Sort))
	}
	return o.Sort.Comparator()
}

// BeginAlike reports whether two lists could both be the first nodes of one order.
func BeginAlike(a, b []*capacity.Node) bool {
	both := min(len(a), len(b))
	return slices.EqualFunc(a[:both], b[:both], func(x, y *capacity.Node) bool { return x.ID == y.ID })
}
