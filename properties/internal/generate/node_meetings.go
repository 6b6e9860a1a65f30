package generate

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// nodeActions draws what happens to a few nodes in one part of a meeting.
type nodeActions struct {
	*world
	racks []string
}

// newNodeActions opens a tracker with a few nodes.
func newNodeActions(w *world) nodeActions {
	w.drawNodes(1 + w.Intn(3)).open()
	m := nodeActions{w, racks[:pick(w, 1, 1, 2)]}
	for _, id := range w.nodes {
		if w.chance(0.65) {
			w.call(m.addition(id))
		}
	}
	w.call(w.tape(pick(w, 0, 0, 1, 2, 4), slices.Concat(m.writes(), m.reads())...)...)
	return m
}

func (m nodeActions) writes() []action {
	writes := []action{m.add, m.add, m.remove, m.comeOrGo, m.churn, m.churn, m.edit, m.edit, m.resize}
	if m.offer.Offers(op.TryPlace) {
		writes = append(writes, m.place, m.place)
	}
	return writes
}

func (m nodeActions) reads() []action {
	return []action{m.get, m.lookUp, m.lookUp, m.scan, m.scan, m.best, m.best, m.count}
}

// nodeMeetings has workers meet in a node tracker, at times among so many other
// nodes that one more makes an index grow.
func nodeMeetings(w *world) {
	m := newNodeActions(w)
	writes := m.writes()
	if w.chance(0.3) {
		m.addOthers(w.nearGrowth() - w.model.Nodes().Count())
		writes = append(writes, slices.Repeat([]action{m.grow}, len(writes))...)
	}
	if w.chance(0.3) {
		w.call(m.best()...)
	}
	if w.chance(0.25) {
		w.witness(writes, m.questions())
	} else {
		w.meet(writes, m.reads())
	}
	m.look()
	// Some damage shows only in what later writes do.
	if w.chance(0.4) {
		w.call(w.tape(1+w.Intn(3), writes...)...)
		m.look()
	}
}

// scannedChurn has one worker list the nodes while another removes and adds them, so that a new node may take an
// old one's slot.
func scannedChurn(w *world) {
	w.drawNodes(2 + w.Intn(3)).open()
	m := nodeActions{w, racks[:1]}
	for _, id := range w.nodes {
		w.call(m.addition(id))
	}
	w.call(w.tape(w.Intn(3), m.remove)...)
	w.together(script.Watch, 0, w.tape(2+w.Intn(3), m.comeOrGo, m.remove, m.add), w.tape(1, m.scan, m.scan, m.lookUp, m.best))
	m.look()
}

// largeNodeMeetings has workers meet in a tracker that has had many nodes, and may have lost most of them.
func largeNodeMeetings(w *world) {
	m := newNodeActions(w)
	count, extra := w.nearThreshold(), 0
	loses := w.chance(0.7)
	if loses {
		extra = 4
	}
	others := m.addOthers(count + extra - pick(w, 0, w.model.Nodes().Count()))
	if w.chance(0.5) {
		w.call(m.best()...)
	}
	for loses && len(others) > extra {
		w.call(op.Op{Code: op.RemoveNode, Name: others[0]})
		others = others[1:]
	}
	lose := func() []op.Op { return []op.Op{{Code: op.RemoveNode, Name: pick(w, others...)}} }
	w.meet([]action{lose, lose, lose, m.grow, m.grow, m.edit}, m.reads())
	m.look()
}

// agedNodeMeetings has workers meet after a node has been written thousands of times.
func agedNodeMeetings(w *world) {
	m := newNodeActions(w)
	roomy, passing := m.addition("old"), m.addition("passing")
	roomy.Node.Total = roomy.Node.Allocated.Add(m.container.Scale(4))
	w.call(roomy)
	w.nodes = append(w.nodes, "old")
	w.age(pick(w,
		[]op.Op{{Code: op.TryPlace, Name: "old", Amount: m.container}, {Code: op.Vacate, Name: "old", Amount: m.container}},
		[]op.Op{m.editNode("old"), m.editNode("old")},
		[]op.Op{passing, {Code: op.RemoveNode, Name: "passing"}})...)
	w.meet(m.writes(), m.reads())
	m.look()
}

// turnover has hundreds of nodes come and go, while others read.
func turnover(w *world) {
	m := newNodeActions(w)
	var workers [][]op.Op
	for leaving := range slices.Chunk(m.addOthers(300), 150) {
		var tape []op.Op
		for _, id := range leaving {
			tape = append(tape, op.Op{Code: op.RemoveNode, Name: id})
		}
		workers = append(workers, append(tape, w.tape(pick(w, 0, 50), m.grow)...))
	}
	w.together(script.Watch, 0, append(workers, w.tape(pick(w, 1, 3, 20), m.reads()...))...)
	m.look()
}

func (m nodeActions) addOthers(count int) (ids []string) {
	ids = numbered("other", max(count, 0))
	for _, id := range ids {
		m.call(m.addition(id))
	}
	return ids
}

// questions returns every way to learn something of a node.
func (m nodeActions) questions() []op.Op {
	questions := []op.Op{
		{Code: op.Iterate}, {Code: op.Sorted}, {Code: op.Best, Count: 100}, {Code: op.Best, Sort: op.LeastUtilized, Count: 2},
		{Code: op.Lookup, Name: m.racks[0]}, {Code: op.CountNodes}, {Code: op.ClusterCapacity},
	}
	for _, id := range append([]string{"new1", "new2"}, m.nodes...) {
		questions = append(questions, op.Op{Code: op.GetNode, Name: id}, op.Op{Code: op.Lookup, Name: "host-" + id},
			op.Op{Code: op.TryPlace, Name: id, Amount: m.container})
	}
	return questions
}

// some picks a node's id. It draws a second time if the first node's presence is not as asked, so the result is
// only likely to match.
func (m nodeActions) some(present bool) string {
	id := pick(m.world, m.nodes...)
	if (m.model.Nodes().Node(id) != nil) != present {
		return pick(m.world, m.nodes...)
	}
	return id
}

func (m nodeActions) addition(id string) op.Op {
	add := m.addNode(id)
	add.Node.Rack = pick(m.world, m.racks...)
	// The node often has room for only one or two more containers.
	if m.chance(0.4) {
		add.Node.Total = add.Node.Allocated.Add(m.container.Scale(pick(m.world, 1.0, 2)))
	}
	return add
}

func (m nodeActions) add() []op.Op {
	if m.chance(0.3) {
		return []op.Op{m.addition(pick(m.world, "new1", "new2"))}
	}
	return []op.Op{m.addition(m.some(false))}
}

func (m nodeActions) remove() []op.Op { return []op.Op{{Code: op.RemoveNode, Name: m.some(true)}} }

func (m nodeActions) comeOrGo() []op.Op {
	id := pick(m.world, m.nodes...)
	remove := op.Op{Code: op.RemoveNode, Name: id}
	if m.model.Nodes().Node(id) == nil {
		return []op.Op{m.addition(id), remove}[:1+m.Intn(2)]
	}
	return []op.Op{remove, m.addition(id)}[:1+m.Intn(2)]
}

// churn has several nodes come and go, so that they take each other's places.
func (m nodeActions) churn() []op.Op { return m.tape(2+m.Intn(2), m.comeOrGo, m.remove, m.add) }

func (m nodeActions) grow() []op.Op {
	m.lastApp++
	return []op.Op{m.addition(fmt.Sprint("x", m.lastApp))}
}

func (m nodeActions) edit() []op.Op { return []op.Op{m.editNode(m.some(true))} }

func (m nodeActions) resize() []op.Op {
	return []op.Op{{Code: op.Resize, Name: m.some(true), Amount: m.nodeSize()}}
}

func (m nodeActions) place() []op.Op {
	return []op.Op{{Code: pick(m.world, op.TryPlace, op.TryPlace, op.Vacate), Name: m.some(true), Amount: m.container}}
}

func (m nodeActions) get() []op.Op { return []op.Op{{Code: op.GetNode, Name: m.some(true)}} }

func (m nodeActions) lookUp() []op.Op {
	return []op.Op{
		{Code: op.Lookup, Name: pick(m.world, m.racks[0], pick(m.world, m.racks...), "shared", "host-"+m.some(true))},
	}
}

func (m nodeActions) scan() []op.Op {
	return []op.Op{
		pick(m.world, op.Op{Code: op.Iterate}, op.Op{Code: op.Lookup, Name: "*"},
			m.readNodes(pick(m.world, op.Filter, op.Sorted), "")),
	}
}

func (m nodeActions) best() []op.Op {
	return []op.Op{{Code: op.Best, Sort: op.Sort(m.Intn(2)), Count: pick(m.world, 1, 2, 100)}}
}

func (m nodeActions) count() []op.Op {
	return []op.Op{
		m.readNodes(pick(m.world, op.CountNodes, op.CountRack, op.ClusterCapacity, op.PartitionCapacity, op.MaxAllocation),
			""),
	}
}

// look reads each index and total that the meeting could have changed.
func (m nodeActions) look() {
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
