package generate

import (
	"github.com/leanovate/gopter/gen"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// cluster is what happens to a few nodes. Its script ends by reading every index and total.
type cluster struct{ Events []nodeEvent }

// nodeEvent is one write to a node, which is first added if it is not there.
type nodeEvent struct {
	Kind, Node int
	// Memory is in GiB. Depending on Kind, the two give a node's size, its load or a container.
	Memory, VCores int
	// Group selects the rack, the host and the partition.
	Group int
}

var nodeEvents = []op.Code{
	op.AddNode, op.RemoveNode, op.Resize, op.Relabel, op.SetAllocated, op.SetUtilized, op.TryPlace, op.Vacate,
}

const nodesInACase = 5

// Clusters generates and shrinks a cluster.
var Clusters = structOf[cluster](fields{
	"Events": gen.SliceOf(structOf[nodeEvent](fields{
		"Kind": upTo(len(nodeEvents) - 1), "Node": upTo(nodesInACase - 1), "Memory": upTo(8), "VCores": upTo(8),
		"Group": upTo(2),
	})),
})

func (c cluster) Script(offer replay.Declaration) *script.Script {
	w := plainWorld(offer)
	w.nodes, w.size = numbered("n", nodesInACase), 8
	w.script.Setup.Cluster.MaxAllocation = w.container.Scale(100)
	w.open()
	for _, e := range c.Events {
		id, amount := w.nodes[e.Node], resource(int64(e.Memory)*1024, int64(e.VCores))
		code := nodeEvents[e.Kind]
		if code == op.AddNode || w.model.Nodes().Node(id) == nil {
			host := []string{"host-" + id, "shared", "shared"}[e.Group]
			w.call(op.Op{
				Code: op.AddNode,
				Node: &capacity.Node{ID: id, Host: host, Rack: racks[e.Group], Total: amount.Add(w.container)},
			})
		}
		switch code {
		case op.AddNode:
		case op.RemoveNode:
			w.call(op.Op{Code: code, Name: id})
		case op.Relabel:
			w.call(op.Op{Code: code, Name: id, Partition: partitions[e.Group]})
		default:
			w.call(op.Op{Code: code, Name: id, Amount: amount})
		}
	}
	nodeActions{w, racks}.look()
	w.call(op.Op{Code: op.Sorted, Sort: op.ByRack}, op.Op{Code: op.PartitionCapacity, Partition: partitions[1]})
	return w.script
}
