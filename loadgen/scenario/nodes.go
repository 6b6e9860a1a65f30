package scenario

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/loadgen/trace"
)

// allocationsPerNode is the size of the nodes that a cluster is cut into. SLS has the same size.
const allocationsPerNode = 10

func (b *builder) makeNodes() error {
	nodes, err := b.chooseNodes()
	if err != nil {
		return err
	}
	b.scenario.Nodes = nodes
	seen := map[capacity.Resource]int{}
	for _, node := range nodes {
		b.total = b.total.Add(node.Total)
		intern(seen, &b.nodeSizes, node.Total)
	}
	if !b.total.InRange() || !b.fits(b.tree.MinAllocation, b.total) {
		return fmt.Errorf("the cluster is %s, and must hold the minimum allocation of %s, "+
			"and less than 2^40 of each resource",
			b.types.Format(b.total), b.types.Format(b.tree.MinAllocation))
	}
	return nil
}

func (b *builder) chooseNodes() ([]capacity.Node, error) {
	derived := func(how string) {
		b.notes = append(b.notes, "no --cluster is given, so the cluster is derived from the trace: "+how)
	}
	if b.NodesFile == "" && b.Cluster == "" && b.folderHolds(dump.NodesAnswer) {
		b.NodesFile = b.Trace
	}
	switch t := b.trace; {
	case b.NodesFile != "":
		err := t.ReadNodes(&b.types, b.NodesFile)
		return t.Nodes, err
	case b.Cluster != "":
		total, err := b.types.Parse(b.Cluster)
		if err != nil {
			return nil, fmt.Errorf("--cluster: %w", err)
		}
		return b.cut(total), nil
	case t.IsServed() && b.fits(b.tree.MinAllocation, b.served):
		b.notes = append(b.notes, "no --cluster is given, so the cluster has the size that /scheduler shows")
		return b.cut(b.served), nil
	case len(t.Nodes) > 0:
		derived("the nodes that it names, at SLS's default size")
		return t.Nodes, nil
	case !t.Peak.IsZero():
		derived("the most that its jobs held at once")
		return b.cutToHold(t.Peak), nil
	case t.Processors > 0:
		derived(fmt.Sprintf("a container for each of its %d processors", t.Processors))
		return b.cut(b.normal(trace.Processor).Scale(float64(t.Processors))), nil
	}
	derived("just enough to hold any one job whole")
	var total capacity.Resource
	for _, job := range b.trace.Jobs {
		var whole capacity.Resource
		if !job.Master.IsZero() {
			whole = b.normal(job.Master)
		}
		for _, task := range job.Tasks {
			whole = whole.Add(b.normal(task.Size).Scale(float64(task.Count)))
		}
		total = total.Most(whole)
	}
	return b.cut(total), nil
}

// cutToHold returns nodes that hold a peak however its containers fall on them. A node can be left with a gap that is
// just below the largest container, so each has room for ten of those, and is counted on for little more than nine.
func (b *builder) cutToHold(peak capacity.Resource) []capacity.Node {
	step, largest := b.tree.MinAllocation, b.tree.MinAllocation
	for _, job := range b.trace.Jobs {
		for _, task := range job.Tasks {
			largest = largest.Most(b.normal(task.Size))
		}
	}
	if b.fits(largest, step) {
		return b.cut(peak)
	}
	size := largest.Scale(allocationsPerNode)
	sure := size.Sub(largest).Add(step)
	count := 1
	for count < trace.MaxNodes && !b.fits(peak, sure.Scale(float64(count))) {
		count++
	}
	nodes := make([]capacity.Node, count)
	for n := range nodes {
		nodes[n] = numberedNode(n, size)
	}
	return nodes
}

func numberedNode(n int, size capacity.Resource) capacity.Node {
	name := fmt.Sprintf("node%d", n)
	return capacity.Node{ID: name, Host: name, Rack: "/default-rack", Total: size}
}

// cut divides a cluster into nodes that are as alike as whole allocations allow.
// Each holds ten of those, or the largest container beside its master if that is more.
func (b *builder) cut(total capacity.Resource) []capacity.Node {
	step := b.tree.MinAllocation
	least := step.Scale(allocationsPerNode)
	for _, job := range b.trace.Jobs {
		for _, task := range job.Tasks {
			if size := b.normal(task.Size); b.fits(size, total) {
				least = least.Most(size.Add(job.Master).RoundUp(step))
			}
		}
	}
	count := int64(trace.MaxNodes)
	for i := range capacity.Dimensions {
		if counted := i == 0 || b.tree.Calculator == capacity.DominantCalculator; counted && least.At(i) > 0 {
			count = max(1, min(count, total.At(i)/least.At(i)))
		}
	}
	nodes := make([]capacity.Node, count)
	for n := range nodes {
		var size capacity.Resource
		for i := range capacity.Dimensions {
			size = size.With(i, total.At(i)/(count-int64(n)))
		}
		if n < len(nodes)-1 {
			size = size.RoundDown(step)
		}
		nodes[n], total = numberedNode(n, size), total.Sub(size)
	}
	return nodes
}
