package loadgen

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// action is something that a step can do. No action depends on what another changes, so a step is undone by undoing
// its actions in any order.
type action struct {
	onUsers, onNodes bool
	write            func(*writer)
}

func onUsers(write func(*writer)) *action { return &action{onUsers: true, write: write} }
func onNodes(write func(*writer)) *action { return &action{onNodes: true, write: write} }

var (
	allocateOrRelease = onUsers((*writer).allocateOrRelease)
	arriveOrLeave     = onUsers((*writer).arriveOrLeave)
	followCluster     = &action{true, true, (*writer).followCluster}
	place             = &action{true, true, func(t *writer) { t.place(op.Place) }}
	placeBest         = &action{true, true, func(t *writer) { t.place(op.PlaceBest) }}
)

// beyondPlacements are the actions that change what is allocated, or the bounds on it. A workload that places
// containers may not have them, since the harness could then tell neither the right final state nor whether a bound
// was passed.
var beyondPlacements = []string{
	"allocate-or-release", "arrive-or-leave", "set-allocated", "resize", "add-or-remove", "follow-cluster",
}

func places(a *action) bool { return a == place || a == placeBest }

// actions holds every action by its name in a workload file.
var actions = map[string]*action{
	"limit":        onUsers(func(t *writer) { t.read(t.userOp(op.ActiveLimit)) }),
	"all-limit":    onUsers(func(t *writer) { t.read(t.userOp(op.AllLimit)) }),
	"may-assign":   onUsers(func(t *writer) { t.read(t.userOp(op.MayAssign)) }),
	"active-users": onUsers(func(t *writer) { t.read(t.userOp(op.ActiveUsers)) }),
	"headroom": onUsers(func(t *writer) {
		o := t.userOp(op.Headroom)
		o.Amount, o.Free = t.leaves[o.Queue].Queue.Partitions[capacity.DefaultPartition].Max, t.cluster
		t.read(o)
	}),
	"allocate-or-release": allocateOrRelease,
	"toggle-ask":          onUsers((*writer).toggleAsk),
	"arrive-or-leave":     arriveOrLeave,

	"get":            onNodes(func(t *writer) { t.read(op.Op{Code: op.GetNode, Name: t.anyNode().ID}) }),
	"lookup-host":    onNodes(func(t *writer) { t.read(op.Op{Code: op.Lookup, Name: t.anyNode().Host}) }),
	"lookup-rack":    onNodes(func(t *writer) { t.read(op.Op{Code: op.Lookup, Name: t.anyNode().Rack}) }),
	"count-rack":     onNodes(func(t *writer) { t.read(op.Op{Code: op.CountRack, Name: t.anyNode().Rack}) }),
	"capacity":       onNodes(func(t *writer) { t.read(op.Op{Code: op.ClusterCapacity}) }),
	"max-allocation": onNodes(func(t *writer) { t.read(op.Op{Code: op.MaxAllocation}) }),
	"iterate":        onNodes(func(t *writer) { t.read(op.Op{Code: op.Iterate}) }),
	"filter":         onNodes(func(t *writer) { t.read(op.Op{Code: op.Filter, Amount: gib(128)}) }),
	"sorted":         onNodes(func(t *writer) { t.read(op.Op{Code: op.Sorted, Sort: t.anyOrder()}) }),
	"best":           onNodes(func(t *writer) { t.read(op.Op{Code: op.Best, Sort: t.anyOrder(), Count: 8}) }),
	"set-allocated": onNodes(func(t *writer) {
		t.set(op.SetAllocated, &t.node.Allocated, randomAllocation(t.random, t.node.Total))
	}),
	"set-utilized": onNodes(func(t *writer) {
		t.set(op.SetUtilized, &t.node.Utilized, randomUtilization(t.random, t.node.Total))
	}),
	"resize":        onNodes(func(t *writer) { t.set(op.Resize, &t.node.Total, randomNodeSize(t.random)) }),
	"relabel":       onNodes((*writer).relabel),
	"add-or-remove": onNodes((*writer).addOrRemove),

	"follow-cluster": followCluster,
	"place":          place,
	"place-best":     placeBest,
}

// maxTemporary is the most temporary users that a worker has at once, and the most temporary nodes of each kind.
const maxTemporary = 8

func (t *writer) userOp(code op.Code) op.Op {
	return op.Op{Code: code, Queue: t.user.queue, Name: t.user.name}
}

func (t *writer) charge(code op.Code, amount capacity.Resource) op.Op {
	o := t.userOp(code)
	o.Amount = amount
	return o
}

func (t *writer) container() capacity.Resource {
	size := gib(1 + t.random.Int64N(int64(t.largest)))
	if t.mixedShapes {
		size.VCores = 1 + t.random.Int64N(int64(t.largest))
	}
	return size
}

// place adds a placement to both halves of the tape. It needs no undoing, since the worker itself releases what it was
// granted.
func (t *writer) place(code op.Code) {
	o := t.charge(code, t.container())
	o.On = t.anyNode().ID
	t.change([]op.Op{o}, []op.Op{o})
}

func (t *writer) allocateOrRelease() {
	amount, held := t.held.flip(t.user, t.container())
	t.toggle(held, []op.Op{t.charge(op.Allocate, amount)}, []op.Op{t.charge(op.Release, amount)})
}

func (t *writer) toggleAsk() {
	k := t.own(len(t.apps))
	t.toggle(t.apps[k].asking, []op.Op{t.appOp(op.Ask, k)}, []op.Op{t.appOp(op.Satisfied, k)})
	t.apps[k].asking = !t.apps[k].asking
}

// someoneLeaves draws whether one of the temporary users or nodes that are present leaves, or a new one arrives. The
// more there are, the likelier one leaves: with 2 present the chance is 2 in 8, and with 8 it is certain.
func (t *writer) someoneLeaves(present int) bool { return t.random.IntN(maxTemporary) < present }

func (t *writer) temporaryName(kind string) string {
	t.arrivals++
	return fmt.Sprintf("%s-%d-%d", kind, t.worker, t.arrivals)
}

// temporaryUser returns the user of an arrive-or-leave, who is either present and about to leave, or new.
func (t *writer) temporaryUser() user {
	if t.someoneLeaves(t.temporaryUsers.len()) {
		return t.temporaryUsers.draw(t.random)
	}
	return user{t.temporaryName("visitor"), t.drawUser().queue}
}

func (t *writer) arriveOrLeave() {
	amount, present := t.temporaryUsers.flip(t.user, t.container())
	arrive, leave := []op.Op{t.charge(op.Allocate, amount)}, []op.Op{t.charge(op.Release, amount)}
	if !t.accountsOnly {
		arrive = append([]op.Op{t.userOp(op.Submit), t.userOp(op.Start), t.userOp(op.Ask)}, arrive...)
		leave = append(leave, t.userOp(op.Finish))
	}
	t.toggle(present, arrive, leave)
}

func (t *writer) anyNode() *capacity.Node { return &t.nodes[t.random.IntN(len(t.nodes))] }

func (t *writer) anyOrder() op.Sort { return op.Sort(t.random.IntN(2)) }

func (t *writer) set(code op.Code, field *capacity.Resource, amount capacity.Resource) {
	t.change([]op.Op{{Code: code, Name: t.node.ID, Amount: amount}},
		[]op.Op{{Code: code, Name: t.node.ID, Amount: *field}})
	*field = amount
}

func (t *writer) relabel() {
	const label = "reserved"
	labelled := t.node.Partition == label
	t.toggle(labelled, []op.Op{{Code: op.Relabel, Name: t.node.ID, Partition: label}},
		[]op.Op{{Code: op.Relabel, Name: t.node.ID}})
	t.node.Partition = label
	if labelled {
		t.node.Partition = capacity.DefaultPartition
	}
}

func (t *writer) temporaryNode(total capacity.Resource) *capacity.Node {
	return new(newNode(t.temporaryName("spare"), t.random.IntN(len(t.nodes))/nodesPerRack, total))
}

func (t *writer) toggleNode(node *capacity.Node, present bool) {
	t.toggle(present, []op.Op{{Code: op.AddNode, Node: node}}, []op.Op{{Code: op.RemoveNode, Name: node.ID}})
}

// addOrRemove adds a temporary node, or removes one. One new node in eight is larger than all the permanent ones, so
// that the largest node is often the one to go.
func (t *writer) addOrRemove() {
	if t.someoneLeaves(t.temporaryNodes.len()) {
		t.toggleNode(t.temporaryNodes.flip(t.temporaryNodes.draw(t.random), nil))
		return
	}
	total := randomNodeSize(t.random)
	if t.random.IntN(8) == 0 {
		total = gib(257 + t.random.Int64N(768))
	}
	node := t.temporaryNode(total)
	t.toggleNode(t.temporaryNodes.flip(node.ID, node))
}

// followCluster adds or removes a node of 1% of the cluster, and gives every
// queue the quotas that follow. The pass over the tree is the same for every
// plugin, so it is made here, and only its results are on the tape.
func (t *writer) followCluster() {
	total, before := t.cluster.Scale(0.01), len(t.extra)
	if t.someoneLeaves(before) {
		t.toggleNode(t.extra[before-1], true)
		t.extra = t.extra[:before-1]
	} else {
		t.extra = append(t.extra, t.temporaryNode(total))
		t.toggleNode(t.extra[before], false)
	}
	for len(t.quotas) <= max(before, len(t.extra)) {
		t.quotas = append(t.quotas, t.leavesIn(t.cluster.Add(total.Scale(float64(len(t.quotas))))))
	}
	t.read(op.Op{Code: op.PartitionCapacity})
	for i := range t.leaves {
		t.change(
			[]op.Op{{Code: op.Reconfigure, Queue: i, Settings: &t.quotas[len(t.extra)][i].Queue}},
			[]op.Op{{Code: op.Reconfigure, Queue: i, Settings: &t.quotas[before][i].Queue}})
	}
}
