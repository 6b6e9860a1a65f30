package audit

import (
	"cmp"
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/possible"
	"github.com/headroom/headroom/properties/internal/script"
)

// nodes keeps indexes beside the model of the tracker, because the model would visit every node for every answer.
// The nodes in these indexes have only the fields that the subject keeps.
type nodes struct {
	model      *model.NodeTracker
	scope      replay.Declaration
	keep       func(capacity.Node) capacity.Node
	nodeTotals nodeTotals
	// states holds each node's present state, preceded by any others that it had while several workers ran in this
	// batch.
	states possible.Nodes
	// groups holds the ids of all the nodes that each host and each rack has ever had.
	groups map[string][]string

	// written holds the nodes that were written to while several workers ran in this batch.
	written map[string]bool
	// shared holds the range of the allocation of each node that those workers placed on or vacated.
	shared map[string]*possible.Amounts

	// rankings has the longest list of best nodes that an order of the subject's own gave in each state.
	rankings map[ranking][]*capacity.Node
}

type ranking struct {
	state uint64
	sort  op.Sort
}

func newNodes(tracker *model.NodeTracker, cluster capacity.Cluster, scope replay.Declaration) *nodes {
	n := &nodes{
		model: tracker, scope: scope, keep: keeper(scope), nodeTotals: newNodeTotals(cluster), states: possible.Nodes{},
		groups: map[string][]string{}, rankings: map[ranking][]*capacity.Node{},
	}
	n.openBatch()
	for node := range tracker.All() {
		n.note(node.ID, nil, new(n.keep(*node)))
	}
	return n
}

// keeper returns a function that clears the fields of a node that the subject does not keep. If the subject keeps
// them all, the function does nothing, which saves calling [replay.Declaration.Keeps] for every node.
func keeper(scope replay.Declaration) func(capacity.Node) capacity.Node {
	one := capacity.Resource{MemoryMB: 1}
	if full := (capacity.Node{Partition: "any", Allocated: one, Utilized: one, Overcommit: 1}); scope.Keeps(full) != full {
		return scope.Keeps
	}
	return func(node capacity.Node) capacity.Node { return node }
}

func (n *nodes) present(id string) *capacity.Node {
	if node := n.model.Node(id); node != nil {
		return new(n.keep(*node))
	}
	return nil
}

// note records that a node has changed from before to after. Either is nil if the node is absent.
func (n *nodes) note(id string, before, after *capacity.Node) {
	if _, known := n.states[id]; !known {
		n.groups[after.Host] = append(n.groups[after.Host], id)
		n.groups[after.Rack] = append(n.groups[after.Rack], id)
	}
	n.nodeTotals.count(before, -1)
	n.nodeTotals.count(after, +1)
	n.states[id] = []*capacity.Node{after}
}

// follow makes a write on the model. For a try-place, it places the container if the subject did.
func (n *nodes) follow(m *script.Model, given answer) {
	o, id := *given.Op, given.Name
	if o.Node != nil {
		id = o.Node.ID
	}
	before := n.present(id)
	if o.Code == op.TryPlace {
		if !given.got.Granted {
			return
		}
		o.Code, o.Amount = op.SetAllocated, before.Allocated.Add(o.Amount)
	}
	earlier := n.states[id]
	m.Play(&o)
	n.note(id, before, n.present(id))
	if !given.inFlight {
		return
	}
	n.written[id] = true
	if earlier == nil {
		earlier = []*capacity.Node{nil}
	}
	n.states[id] = append(earlier, n.states[id]...)
	switch given.Code {
	case op.AddNode, op.RemoveNode, op.Resize, op.Relabel:
		n.nodeTotals.isChanging = true
	case op.TryPlace:
		allocated := n.share(before)
		allocated.Most = allocated.Most.Add(given.Amount)
	case op.Vacate:
		allocated := n.share(before)
		allocated.Least = allocated.Least.Sub(given.Amount)
	}
}

func (n *nodes) share(node *capacity.Node) *possible.Amounts {
	if n.shared[node.ID] == nil {
		n.shared[node.ID] = new(possible.Just(node.Allocated))
	}
	return n.shared[node.ID]
}

// closeBatch adds the least and the most allocation of each shared node to its possible states. It does nothing if
// n is nil, as it is in an audit that is not thorough.
func (n *nodes) closeBatch() {
	if n == nil {
		return
	}
	for id, allocated := range n.shared {
		for _, state := range n.states[id] {
			n.states[id] = append(n.states[id], withAllocated(state, allocated.Least), withAllocated(state, allocated.Most))
		}
	}
}

func withAllocated(node *capacity.Node, allocated capacity.Resource) *capacity.Node {
	node = new(*node)
	node.Allocated = allocated
	return node
}

func (n *nodes) openBatch() {
	if n == nil {
		return
	}
	for id := range n.written {
		n.states[id] = []*capacity.Node{n.present(id)}
	}
	n.written, n.shared, n.nodeTotals.isChanging = map[string]bool{}, map[string]*possible.Amounts{}, false
}

func (n *nodes) judge(given answer) verdict {
	switch given.Code.Spec().Answer {
	case op.GivesYesOrNo:
		return n.judgePlacement(given)
	case op.GivesCount, op.GivesAmount:
		return n.nodeTotals.judge(given, n.scope)
	}
	v := n.judgeList(given)
	if v.expected != "" {
		v.flaw = WrongAnswer
		if given.inFlight {
			v.flaw = WrongScan
		}
	}
	return v
}

func (n *nodes) judgePlacement(given answer) verdict {
	node := n.present(given.Name)
	allocated := cmp.Or(n.shared[node.ID], new(possible.Just(node.Allocated)))
	couldPlace := oracle.Fits(allocated.Least.Add(given.Amount), node.Total)
	couldRefuse := !oracle.Fits(allocated.Most.Add(given.Amount), node.Total)
	v := verdict{guarantee: "node-size"}
	if given.got.Granted && !couldPlace || !given.got.Granted && !couldRefuse {
		v.flaw, v.expected = WrongAnswer, fmt.Sprintf("the opposite, as the node held %v of its %v", allocated, node.Total)
	}
	return v
}

// judgeList judges a list of nodes. If the list is wrong it sets expected and actual, and the caller sets the flaw.
func (n *nodes) judgeList(given answer) (v verdict) {
	o, got := given.Op, given.got
	for _, node := range got.Nodes {
		*node = n.keep(*node)
		n.allowIfBetween(node)
	}
	ownOrder := o.Code == op.Best && !n.scope.Has(replay.StandardBestOrder)
	states := n.states
	switch v.guarantee = "node-views"; {
	case o.Code == op.GetNode:
		states, v.guarantee = n.only(o.Name), "node-indexes"
	case o.Code == op.Lookup && o.Name != "*":
		states, v.guarantee = n.only(n.groups[o.Name]...), "node-indexes"
	case ownOrder:
		v.guarantee = "own-order"
	}
	if given.inFlight {
		v.guarantee = "iteration"
	}
	v.expected, v.actual = states.ScanFlaw(o, got, !ownOrder)
	switch {
	case v.expected != "":
	case ownOrder && len(got.Nodes) > o.Count:
		v.expected, v.actual = fmt.Sprint("at most ", o.Count), script.IDs(got.Nodes)
	case ownOrder && !given.inFlight:
		v.expected, v.actual = n.rankingFlaw(o, got.Nodes)
	case !ownOrder && o.Code.Spec().Answer == op.GivesSortedNodes:
		v.expected, v.actual = possible.OrderFlaw(o, got.Nodes)
		if given.inFlight {
			v.guarantee = "sorted-order"
		}
	}
	return v
}

// allowIfBetween adds a listed node to the possible states if its allocation is within the node's range, and its
// other fields match a state that it had.
func (n *nodes) allowIfBetween(node *capacity.Node) {
	allocated := n.shared[node.ID]
	if allocated != nil && allocated.Have(node.Allocated) && !n.states.Has(node) &&
		n.states.Has(withAllocated(node, allocated.Least)) {
		n.states[node.ID] = append(n.states[node.ID], node)
	}
}

func (n *nodes) only(ids ...string) possible.Nodes {
	some := make(possible.Nodes, len(ids))
	for _, id := range ids {
		if states, known := n.states[id]; known {
			some[id] = states
		}
	}
	return some
}

// rankingFlaw requires an order of the subject's own to be the same in the same state, however that came about.
func (n *nodes) rankingFlaw(o *op.Op, listed []*capacity.Node) (expected, actual string) {
	key := ranking{n.nodeTotals.digest, o.Sort}
	earlier := n.rankings[key]
	if !possible.BeginAlike(earlier, listed) {
		return script.IDs(earlier) + " first, as earlier in the same state", script.IDs(listed)
	}
	if len(listed) > len(earlier) {
		n.rankings[key] = listed
	}
	return "", ""
}
