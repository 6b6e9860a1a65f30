package generate

import (
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

var racks = []string{"/rack1", "/rack2", "/rack3"}

var nodeReads = op.Codes(func(spec *op.Spec) bool { return spec.Component == op.OnNodes && !spec.Writes })

// drawNodes names that many nodes, and chooses how large they are.
func (w *world) drawNodes(nodes int) *world {
	w.drawScale()
	w.nodes, w.size = numbered("n", nodes), pick[int64](w, 8, 8, 64, 100_000)
	if w.checksArguments() && w.chance(0.25) {
		w.size = 1 << 36 / w.container.MemoryMB
	}
	w.script.Setup.Cluster.MaxAllocation = w.shaped(w.size * pick[int64](w, 1, 4))
	return w
}

// nodeCommands makes a sequence of every operation of a node tracker.
func nodeCommands(w *world) {
	w.sequence(func(w *world) {
		w.drawNodes(2 + w.Intn(2+w.params.MaxSize/5))
		if w.chance(0.25) {
			w.script.Setup.Cluster.RegistrationWait = time.Hour
		}
		w.open()
	}, (*world).nodeCommand)
	w.probeNodes()
}

func (w *world) nodeCommand() []op.Op {
	id := pick(w, w.nodes...)
	var write op.Op
	switch n := w.Intn(100); {
	case n < 8:
		write = w.nodeMistake(id)
	case n < 14:
		write = advance(pick(w, time.Hour, time.Hour, time.Hour/2, time.Microsecond))
	case w.model.Nodes().Node(id) == nil:
		write = w.addNode(id)
		// The host gets the name of a rack, which it must then hide from a lookup.
		if w.chance(0.1) {
			write.Node.Host = racks[0]
		}
	case n < 35:
		write = op.Op{Code: op.RemoveNode, Name: id}
	default:
		write = w.editNode(id)
	}
	ops := []op.Op{write}
	for range w.Intn(4) {
		ops = append(ops, w.nodeRead(id))
	}
	return ops
}

// load draws what is allocated or utilized on a node. It has so few values that nodes often tie.
func (w *world) load() capacity.Resource {
	return resource(w.container.MemoryMB*w.Int63n(4)*w.size/8, w.Int63n(3)).With(2,
		pick[int64](w, 0, 0, w.shaped(1).At(2)))
}

func (w *world) nodeSize() capacity.Resource {
	return w.shaped(pick(w, w.size, w.size/2, w.size/4, w.Int63n(w.size)))
}

func (w *world) addNode(id string) op.Op {
	node := &capacity.Node{
		ID: id, Host: pick(w, "host-"+id, "host-"+id, "shared"), Rack: pick(w, racks...),
		Partition: pick(w, "", pick(w, partitions...)), Total: w.nodeSize(),
	}
	if w.chance(0.6) {
		node.Allocated, node.Utilized = w.load(), w.load()
	}
	if w.offer.Has(replay.InflatedCapacity) {
		node.Overcommit = pick[float32](w, 0, 0, 1, 1.5, 1.1, 0.7)
	}
	return op.Op{Code: op.AddNode, Node: node}
}

func (w *world) editNode(id string) op.Op {
	switch code := pick(w, script.NodeEdits...); code {
	case op.Resize:
		return op.Op{Code: code, Name: id, Amount: w.nodeSize()}
	case op.Relabel:
		return op.Op{Code: code, Name: id, Partition: pick(w, partitions...)}
	default:
		return op.Op{Code: code, Name: id, Amount: w.load()}
	}
}

// nodeMistake returns an operation that will probably be refused.
func (w *world) nodeMistake(id string) op.Op {
	add := w.addNode(id)
	switch w.Intn(10) {
	case 0:
		add.Node.ID = ""
	case 1:
		*pick(w, &add.Node.Total, &add.Node.Allocated, &add.Node.Utilized) = w.badAmount()
	case 2:
		add.Node.Overcommit = pick[float32](w, -1, 101)
	case 3:
		return op.Op{Code: op.Lookup}
	case 4:
		return pick(w, w.editNode(stranger), op.Op{Code: op.RemoveNode, Name: stranger})
	case 5:
		return op.Op{Code: pick(w, op.Resize, op.SetAllocated, op.SetUtilized), Name: id, Amount: w.badAmount()}
	}
	return add
}

func (w *world) nodeRead(id string) op.Op {
	return w.readNodes(pick(w, nodeReads...), id)
}

func (w *world) readNodes(code op.Code, id string) op.Op {
	read := op.Op{Code: code}
	switch code {
	case op.GetNode:
		read.Name = id
	case op.CountRack:
		read.Name = pick(w, pick(w, racks...), pick(w, racks...), "shared")
	case op.PartitionCapacity:
		read.Partition = pick(w, "", "gpu", "ssd", nowhere)
	case op.Lookup:
		read.Name = pick(w, "*", "shared", "shared", "host-"+id, id, pick(w, racks...), pick(w, racks...))
	case op.Filter:
		read.Partition, read.Amount = pick(w, "", pick(w, partitions...)), w.load()
	case op.Sorted:
		read.Sort = op.Sort(w.Intn(int(op.ByRack) + 1))
	case op.Best:
		read.Sort, read.Count = op.Sort(w.Intn(2)), pick(w, 0, 1, 1, 2, 3, 1+w.Intn(len(w.nodes)), len(w.nodes)+1)
	}
	return read
}

// probeNodes reads all that a tracker shows.
func (w *world) probeNodes() {
	for _, code := range nodeReads {
		w.call(w.readNodes(code, pick(w, w.nodes...)))
	}
	for i, rack := range racks {
		w.call(op.Op{Code: op.CountRack, Name: rack}, op.Op{Code: op.Lookup, Name: rack})
		w.call(op.Op{Code: op.PartitionCapacity, Partition: partitions[i]}, w.readNodes(op.Best, ""))
	}
}

// manyNodes makes a large cluster, changes it, and removes most of it.
func manyNodes(w *world) {
	w.drawNodes(300 + w.Intn(1200))
	w.size = min(w.size, 100_000)
	w.open()
	var add, edit, remove []op.Op
	for _, i := range w.Perm(len(w.nodes)) {
		add, edit = append(add, w.addNode(w.nodes[i])), append(edit, w.editNode(pick(w, w.nodes...)),
			w.editNode(w.nodes[i]))
		if w.chance(0.8) {
			remove = append(remove, op.Op{Code: op.RemoveNode, Name: w.nodes[i]})
		}
	}
	w.together(script.Burst, 0, append(add, edit...))
	w.probeNodes()
	w.together(script.Burst, 0, append(remove, add[:len(add)/4]...))
	w.probeNodes()
}

// rankings lists the best nodes after some edits, and again once the same nodes
// have been added afresh in another order.
func rankings(w *world) {
	w.drawNodes(2 + w.Intn(2+w.params.MaxSize/10)).open()
	list := func() {
		for sort := range op.Sort(2) {
			w.call(op.Op{Code: op.Best, Sort: sort, Count: 1 + w.Intn(len(w.nodes))},
				op.Op{Code: op.Best, Sort: sort, Count: len(w.nodes)})
		}
	}
	for _, id := range w.nodes {
		w.call(w.addNode(id))
	}
	for range 1 + w.params.MaxSize/10 {
		list()
		if edit := w.editNode(pick(w, w.nodes...)); w.offer.Offers(edit.Code) {
			w.call(edit)
		}
	}
	list()
	for _, i := range w.Perm(len(w.nodes)) {
		node := w.model.Nodes().Node(w.nodes[i])
		w.call(op.Op{Code: op.RemoveNode, Name: node.ID}, op.Op{Code: op.AddNode, Node: node})
	}
	list()
}
