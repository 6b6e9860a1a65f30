package generate

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// nodeMoves draws what happens to a few nodes in one part of a meeting.
type nodeMoves struct {
	*world
	racks []string
}

// nodeMeetings has workers meet in a node tracker, at times among so many other
// nodes that one more makes an index grow.
func nodeMeetings(w *world) {
	w.drawNodes(1 + w.Intn(3)).open()
	m := nodeMoves{w, racks[:pick(w, 1, 1, 2)]}
	writes := []move{m.add, m.add, m.remove, m.comeOrGo, m.churn, m.churn, m.edit, m.edit, m.resize}
	if w.offer.Offers(op.TryPlace) {
		writes = append(writes, m.place, m.place)
	}
	reads := []move{m.get, m.lookUp, m.lookUp, m.scan, m.scan, m.best, m.best, m.count}
	for _, id := range w.nodes {
		if w.chance(0.65) {
			w.call(m.addition(id))
		}
	}
	w.call(w.tape(pick(w, 0, 0, 1, 2, 4), slices.Concat(writes, reads)...)...)
	if w.chance(0.3) {
		for _, id := range numbered("other", max(w.nearGrowth()-w.model.Nodes().Count(), 0)) {
			w.call(m.addition(id))
		}
		writes = append(writes, slices.Repeat([]move{m.grow}, len(writes))...)
	}
	if w.chance(0.3) {
		w.call(m.best()...)
	}
	w.meet(writes, reads)
	m.look()
	if w.chance(0.4) { // some damage shows only in what later writes do
		w.call(w.tape(1+w.Intn(3), writes...)...)
		m.look()
	}
}

// some prefers a node that is there, or one that is not.
func (m nodeMoves) some(present bool) string {
	id := pick(m.world, m.nodes...)
	if (m.model.Nodes().Node(id) != nil) != present {
		return pick(m.world, m.nodes...)
	}
	return id
}

func (m nodeMoves) addition(id string) op.Op {
	add := m.addNode(id)
	add.Node.Rack = pick(m.world, m.racks...)
	if m.chance(0.4) { // with room for one more container, or two
		add.Node.Total = add.Node.Allocated.Add(m.container.Scale(pick(m.world, 1.0, 2)))
	}
	return add
}

func (m nodeMoves) add() []op.Op {
	if m.chance(0.3) {
		return []op.Op{m.addition(pick(m.world, "new1", "new2"))}
	}
	return []op.Op{m.addition(m.some(false))}
}

func (m nodeMoves) remove() []op.Op { return []op.Op{{Code: op.RemoveNode, Name: m.some(true)}} }

func (m nodeMoves) comeOrGo() []op.Op {
	id := pick(m.world, m.nodes...)
	remove := op.Op{Code: op.RemoveNode, Name: id}
	if m.model.Nodes().Node(id) == nil {
		return []op.Op{m.addition(id), remove}[:1+m.Intn(2)]
	}
	return []op.Op{remove, m.addition(id)}[:1+m.Intn(2)]
}

// churn has several nodes come and go, so that they take each other's places.
func (m nodeMoves) churn() []op.Op { return m.tape(2+m.Intn(2), m.comeOrGo, m.remove, m.add) }

func (m nodeMoves) grow() []op.Op {
	m.lastApp++
	return []op.Op{m.addition(fmt.Sprint("x", m.lastApp))}
}

func (m nodeMoves) edit() []op.Op { return []op.Op{m.editNode(m.some(true))} }

func (m nodeMoves) resize() []op.Op {
	return []op.Op{{Code: op.Resize, Name: m.some(true), Amount: m.nodeSize()}}
}

func (m nodeMoves) place() []op.Op {
	return []op.Op{{Code: pick(m.world, op.TryPlace, op.TryPlace, op.Vacate), Name: m.some(true), Amount: m.container}}
}

func (m nodeMoves) get() []op.Op { return []op.Op{{Code: op.GetNode, Name: m.some(true)}} }

func (m nodeMoves) lookUp() []op.Op {
	return []op.Op{
		{Code: op.Lookup, Name: pick(m.world, m.racks[0], pick(m.world, m.racks...), "shared", "host-"+m.some(true))},
	}
}

func (m nodeMoves) scan() []op.Op {
	return []op.Op{
		pick(m.world, op.Op{Code: op.Iterate}, op.Op{Code: op.Lookup, Name: "*"},
			m.readNodes(pick(m.world, op.Filter, op.Sorted), "")),
	}
}

func (m nodeMoves) best() []op.Op {
	return []op.Op{{Code: op.Best, Sort: op.Sort(m.Intn(2)), Count: pick(m.world, 1, 2, 100)}}
}

func (m nodeMoves) count() []op.Op {
	return []op.Op{
		m.readNodes(pick(m.world, op.CountNodes, op.CountRack, op.ClusterCapacity, op.PartitionCapacity, op.MaxAllocation),
			""),
	}
}

// look reads each index and total that the meeting could have changed.
func (m nodeMoves) look() {
	m.call(op.Op{Code: op.Iterate}, op.Op{Code: op.CountNodes}, op.Op{Code: op.ClusterCapacity},
		op.Op{Code: op.MaxAllocation})
	m.call(op.Op{Code: op.Best, Sort: op.LeastAllocated, Count: 4},
		op.Op{Code: op.Best, Sort: op.LeastUtilized, Count: 4})
	m.call(op.Op{Code: op.Lookup, Name: "shared"},
		op.Op{Code: op.PartitionCapacity, Partition: capacity.DefaultPartition})
	for _, rack := range m.racks {
		m.call(op.Op{Code: op.CountRack, Name: rack}, op.Op{Code: op.Lookup, Name: rack})
	}
	for _, id := range m.nodes {
		m.call(op.Op{Code: op.GetNode, Name: id}, op.Op{Code: op.Lookup, Name: "host-" + id})
	}
}
