package generate

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

func (w *world) nodeRoutines() []routine { return []routine{w.editOwnNode, w.passingNode, w.scanNodes} }

// ownNode picks one of the nodes that belong to a worker. With up to eight workers, worker 1 owns those at 1, 9, 17
// and so on.
func (w *world) ownNode(worker int) string { return w.nodes[worker+8*w.Intn(len(w.nodes)/8)] }

func (w *world) editOwnNode(worker int) []op.Op {
	edit := w.editNode(w.ownNode(worker))
	node, undo := w.model.Nodes().Node(edit.Name), edit
	switch edit.Code {
	case op.Resize:
		undo.Amount = node.Total
	case op.Relabel:
		undo.Partition = node.Partition
	case op.SetAllocated:
		undo.Amount = node.Allocated
	default:
		undo.Amount = node.Utilized
	}
	return []op.Op{edit, undo}
}

// passingNode adds a node and removes it, or removes one and puts it back.
func (w *world) passingNode(worker int) []op.Op {
	if node := w.model.Nodes().Node(w.ownNode(worker)); w.chance(0.5) {
		return []op.Op{{Code: op.RemoveNode, Name: node.ID}, {Code: op.AddNode, Node: node}}
	}
	w.lastApp++
	id := fmt.Sprint("x", w.lastApp)
	return []op.Op{w.addNode(id), w.editNode(id), {Code: op.RemoveNode, Name: id}}
}

func (w *world) scanNodes(int) []op.Op { return []op.Op{w.nodeRead(pick(w, w.nodes...))} }

func (w *world) populateCluster() {
	w.drawNodes(8 * (1 + w.Intn(3))).open()
	for _, id := range w.nodes {
		w.call(w.addNode(id))
	}
}

// nodeBursts has workers change and read the nodes at full speed.
func nodeBursts(w *world) {
	w.populateCluster()
	workers := pick(w, 2, 4, 8)
	w.together(script.Burst, burstLength/5/40/workers, w.tapes(workers, 40, w.nodeRoutines()...)...)
	w.probeNodes()
	w.together(script.Burst, 0, w.cutShort(w.tapes(workers, 40, w.nodeRoutines()...))...)
	w.probeNodes()
}

// sharedNode has each worker keep changing its own field of one node, as
// heartbeats do while an operator resizes it.
func sharedNode(w *world) {
	w.drawNodes(1).open()
	w.call(w.addNode(w.nodes[0]))
	tapes := make([][]op.Op, len(script.NodeEdits))
	for range 40 {
		edit := w.editNode(w.nodes[0])
		worker := slices.Index(script.NodeEdits, edit.Code)
		tapes[worker] = append(tapes[worker], edit)
	}
	w.together(script.Burst, burstLength/2/40, tapes...)
	w.probeNodes()
}

// scans has some workers list the nodes while others change them.
func scans(w *world) {
	w.populateCluster()
	tapes := w.tapes(2, 150, w.editOwnNode, w.passingNode)
	for range 2 {
		var reads []op.Op
		for range 10 {
			code := pick(w, op.Iterate, op.Iterate, op.Filter, op.Sorted, op.Best, op.Lookup, op.GetNode)
			reads = append(reads, w.readNodes(code, w.ownNode(w.Intn(2))))
		}
		tapes = append(tapes, reads)
	}
	w.together(script.Watch, 0, tapes...)
	w.probeNodes()
}
