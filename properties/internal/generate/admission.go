package generate

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

func try(at op.Op, amount capacity.Resource, mode capacity.Mode) op.Op {
	o := charge(op.TryAllocate, at, amount)
	o.Mode = mode
	return o
}

// room returns what a queue can still take of its maximum.
func (w *world) room(at op.Op, mode capacity.Mode) capacity.Resource {
	m := w.model.Users(at.Queue)
	usage, _ := m.Totals(at.Partition)
	quota := m.Queue().Partitions[at.Partition]
	if mode == capacity.IgnoreExclusivity {
		quota.Max = quota.Total
	}
	return quota.Max.Sub(usage.All).Most(capacity.Resource{})
}

// justPast returns the amount with one unit more of a random resource.
func (w *world) justPast(amount capacity.Resource) capacity.Resource {
	i := w.Intn(capacity.Dimensions)
	return amount.With(i, amount.At(i)+1)
}

// admissions has users try for containers among their other commands, often
// for just what the queue has left, or one unit more.
func admissions(w *world) {
	w.sequence(func(w *world) {
		w.drawScale()
		w.open(w.queues(w.queue)...)
	}, func(w *world) []op.Op {
		if w.chance(0.4) {
			return w.userCommand()
		}
		at, mode := w.somewhere(), capacity.Mode(w.Intn(2))
		room := w.room(at, mode)
		amount := pick(w, w.container, w.amount(), w.amount(), room, w.justPast(room), w.justPast(room.Scale(0.5)))
		if w.chance(0.05) {
			amount = pick(w, w.badAmount(), capacity.Resource{})
		}
		return append(w.settle(), try(at, amount, mode))
	})
	w.probeSettled()
}

// placements has containers put on nodes and taken off among their other
// commands, often for just what a node has left, or one unit more.
func placements(w *world) {
	w.sequence(func(w *world) {
		w.drawNodes(1 + w.Intn(4)).open()
	}, func(w *world) []op.Op {
		id := pick(w, w.nodes...)
		node := w.model.Nodes().Node(id)
		if w.chance(0.3) || node == nil && w.chance(0.8) {
			return w.nodeCommand()
		}
		if node == nil {
			node = new(capacity.Node)
		}
		code, whole := op.TryPlace, node.Total.Sub(node.Allocated).Most(capacity.Resource{})
		if w.chance(0.4) {
			code, whole = op.Vacate, node.Allocated
		}
		amount := pick(w, w.container, whole, whole.Scale(0.5), w.justPast(whole), w.justPast(whole), w.load())
		if w.chance(0.05) {
			amount = w.badAmount()
		}
		return []op.Op{{Code: code, Name: id, Amount: amount}, w.nodeRead(id)}
	})
	w.probeNodes()
}

// nearlyFull opens a queue whose active users are each near their limit, and
// that is itself a few containers from its maximum, or else far from it.
func (w *world) nearlyFull() {
	each := w.container.Scale(float64(pick(w, 4, 20)))
	held := each.Scale(float64(len(w.users)))
	maximum := held.Add(w.container.Scale(pick(w, 1.0, 3, 8, 1000)))
	w.open(capacity.Queue{
		Calculator: capacity.Calculator(w.Intn(2)), MinAllocation: w.container, Factor: capacity.NoFactor,
		MULP: pick[float32](w, 0, 0, 25, 100), Weights: map[string]float32{w.users[0]: pick[float32](w, 1, 1, 2)},
		Partitions: map[string]capacity.Partition{
			"": {Total: maximum.Add(each), Min: pick(w, maximum, each), Max: maximum},
		},
	})
	for _, user := range w.users {
		w.call(append(arrival(op.Op{Name: user}, 1), charge(op.Allocate, op.Op{Name: user}, each))...)
	}
	w.call(w.settle()...)
}

// sliver returns a container, or a fraction of one so small that it takes many to change a limit.
func (w *world) sliver() capacity.Resource {
	return pick(w, w.container, resource(max(w.container.MemoryMB/pick[int64](w, 2, 8), 1), 0))
}

// admissionRace has workers contend for the last room of a few users and of
// their queue, while they read limits and now and then move them.
func admissionRace(w *world) {
	w.drawScale()
	w.users = userNames(2 + w.Intn(3))
	w.nearlyFull()
	amount := w.sliver()
	someone := func() op.Op { return op.Op{Name: pick(w, w.users...)} }
	contend := func(int) []op.Op {
		at := someone()
		return []op.Op{pick(w, try(at, amount, 0), try(at, amount, 0), try(at, amount, capacity.Mode(w.Intn(2))),
			charge(op.Release, at, amount), charge(op.Release, at, amount),
			limit(op.MayAssign, at, 0), limit(op.ActiveLimit, at, 0))}
	}
	stir := func(worker int) []op.Op {
		if at := someone(); w.chance(0.1) {
			return []op.Op{event(pick(w, op.Satisfied, op.Ask), at, 1), w.userRead(at)}
		}
		return contend(worker)
	}
	w.together(script.Race, 0, w.tapes(2+w.Intn(2), raceLength, contend, stir)...)
	w.probeSettled()
}

// placementRace has workers contend for the last room of a node or two, which
// others resize, or remove and add again.
func placementRace(w *world) {
	w.drawNodes(1 + w.Intn(2)).open()
	small := func(id string) op.Op {
		add := w.addNode(id)
		add.Node.Total, add.Node.Allocated = w.container.Scale(pick(w, 1.0, 2, 4)), capacity.Resource{}
		return add
	}
	for _, id := range w.nodes {
		w.call(small(id))
	}
	contend := func(int) []op.Op {
		return []op.Op{{Code: pick(w, op.TryPlace, op.Vacate), Name: pick(w, w.nodes...), Amount: w.container}}
	}
	change := func(int) []op.Op {
		id := pick(w, w.nodes...)
		return pick(w, []op.Op{{Code: op.Resize, Name: id, Amount: small(id).Node.Total}},
			[]op.Op{{Code: op.RemoveNode, Name: id}, small(id)})
	}
	w.together(script.Race, 0, w.tapes(2+w.Intn(2), raceLength, contend, contend, w.scanNodes, change)...)
	w.probeNodes()
}

// rushes has a crowd fill a user, a queue or a node.
func rushes(w *world) {
	w.drawScale()
	size := w.container.Scale(float64(pick(w, 16, 100, 300)))
	at := op.Op{Name: "alice"}
	rush := try(at, w.container, 0)
	queue := capacity.Queue{
		Calculator: capacity.Calculator(w.Intn(2)), MinAllocation: w.container, MULP: 100, Factor: 10,
		Partitions: map[string]capacity.Partition{"": {Total: size.Scale(4), Min: size, Max: size}},
	}
	switch w.params.MaxSize % 3 {
	// The user's limit binds, since another user is asking too.
	case 0:
		queue.MULP = 25
		w.open(queue).call(slices.Concat(arrival(at, 1), arrival(op.Op{Name: "bob"}, 1), w.settle())...)
	case 1:
		w.open(queue).call(append(arrival(at, 1), w.settle()...)...)
	default:
		rush = op.Op{Code: op.TryPlace, Name: "n1", Amount: w.container}
		w.open().call(op.Op{Code: op.AddNode, Node: &capacity.Node{ID: "n1", Host: "host-n1", Rack: racks[0], Total: size}})
	}
	w.together(script.Rush, 8, []op.Op{rush})
}
