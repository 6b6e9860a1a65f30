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

// nodes keeps indexes beside the model of the tracker, which would visit every
// node for every answer. Its nodes have only the fields that the subject keeps.
type nodes struct {
	model  *model.NodeTracker
	scope  replay.Declaration
	keep   func(capacity.Node) capacity.Node
	census census
	// states has each node's present state, after the others that it had in flight in this batch.
	states possible.Nodes
	groups map[string][]string // the ids that each host and rack has ever had

	written map[string]bool              // in flight, in this batch
	shared  map[string]*possible.Amounts // what was allocated on those that were placed on or vacated

	// rankings has the longest list of best nodes that an order of the subject's own gave in each state.
	rankings map[ranking][]*capacity.Node
}

type ranking struct {
	state uint64
	sort  op.Sort
}

func newNodes(tracker *model.NodeTracker, cluster capacity.Cluster, scope replay.Declaration) *nodes {
	n := &nodes{
		model: tracker, scope: scope, keep: keeper(scope), census: newCensus(cluster), states: possible.Nodes{},
		groups: map[string][]string{}, rankings: map[ranking][]*capacity.Node{},
	}
	n.openBatch()
	for node := range tracker.All() {
		n.note(node.ID, nil, new(n.keep(*node)))
	}
	return n
}

// keeper spares a subject that keeps everything the questions that [replay.Declaration.Keeps] asks of each node.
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

// note enters a node's new state. Either state is nil for a node that is absent.
func (n *nodes) note(id string, before, after *capacity.Node) {
	if _, known := n.states[id]; !known {
		n.groups[after.Host] = append(n.groups[after.Host], id)
		n.groups[after.Rack] = append(n.groups[after.Rack], id)
	}
	n.census.count(before, -1)
	n.census.count(after, +1)
	n.states[id] = []*capacity.Node{after}
}

// follow makes a write on the model. It takes the subject's word on what was placed.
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
		n.census.isInDoubt = true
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

// closeBatch adds the two ends of each shared node's allocation to its states. The
// nodes of an audit that is not thorough are nil, and have no batches.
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
	n.written, n.shared, n.census.isInDoubt = map[string]bool{}, map[string]*possible.Amounts{}, false
}

func (n *nodes) judge(given answer) verdict {
	switch given.Code.Spec().Answer {
	case op.GivesYesOrNo:
		return n.judgePlacement(given)
	case op.GivesCount, op.GivesAmount:
		return n.census.judge(given, n.scope)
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

// judgeList leaves it to the caller to set the flaw.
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

// allowIfBetween takes a shared node with any allocation between the two ends to be in a state that it had.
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
	key := ranking{n.census.digest, o.Sort}
	earlier := n.rankings[key]
	if !possible.BeginAlike(earlier, listed) {
		return script.IDs(earlier) + " first, as earlier in the same state", script.IDs(listed)
	}
	if len(listed) > len(earlier) {
		n.rankings[key] = listed
	}
	return "", ""
}
