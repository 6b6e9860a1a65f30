package audit

import (
	"hash/maphash"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// nodeTotals keeps the counts and sums of the nodes.
type nodeTotals struct {
	// largestAllowed is the configured maximum allocation.
	largestAllowed capacity.Resource

	nodes      int
	racks      map[string]int
	sizes      map[capacity.Resource]int
	partitions map[string]capacity.Capacity
	// digest is the XOR of the hashes of all nodes, so it is the same for the same nodes in the same states.
	digest uint64
	// isChanging is set for a batch in which several workers run and nodes come, go, or change size or partition.
	// No promise covers the sums then.
	isChanging bool
}

func newNodeTotals(cluster capacity.Cluster) nodeTotals {
	return nodeTotals{
		largestAllowed: cluster.MaxAllocation,
		racks:          map[string]int{}, sizes: map[capacity.Resource]int{}, partitions: map[string]capacity.Capacity{},
	}
}

var digestSeed = maphash.MakeSeed()

// count adds a node, or takes it out if the sign is -1. A nil node counts for nothing.
func (c *nodeTotals) count(node *capacity.Node, sign int) {
	if node == nil {
		return
	}
	c.nodes += sign
	c.racks[node.Rack] += sign
	c.sizes[node.Total] += sign
	c.digest ^= maphash.Comparable(digestSeed, *node)
	move, sum := capacity.Resource.Add, c.partitions[node.Partition]
	if sign < 0 {
		move = capacity.Resource.Sub
	}
	sum.Plain, sum.Inflated = move(sum.Plain, node.Total), move(sum.Inflated, oracle.Inflated(node))
	c.partitions[node.Partition] = sum
}

func (c *nodeTotals) judge(given answer, scope replay.Declaration) verdict {
	if c.isChanging {
		return verdict{}
	}
	var want op.Result
	v := verdict{guarantee: "node-indexes"}
	switch given.Code {
	case op.CountNodes:
		want.Count = c.nodes
	case op.CountRack:
		want.Count = c.racks[given.Name]
	case op.MaxAllocation:
		v.guarantee = "max-allocation"
		for size, nodes := range c.sizes {
			if nodes > 0 {
				want.Amount = want.Amount.Most(size).Least(c.largestAllowed)
			}
		}
	default:
		v.guarantee = "node-capacity"
		for partition, sum := range c.partitions {
			if given.Code == op.ClusterCapacity || partition == given.Partition {
				want.Amount, want.Inflated = want.Amount.Add(sum.Plain), want.Inflated.Add(sum.Inflated)
			}
		}
		if !scope.Has(replay.InflatedCapacity) {
			want.Inflated = given.got.Inflated
		}
	}
	if !want.Equal(given.got) {
		v.flaw, v.expected = WrongAnswer, script.Answer(given.Code, &want)
	}
	return v
}
