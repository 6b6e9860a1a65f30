package audit

import (
	"hash/maphash"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// census keeps the counts and sums of the nodes.
type census struct {
	largestAllowed capacity.Resource // as configured

	nodes      int
	racks      map[string]int
	sizes      map[capacity.Resource]int
	partitions map[string]capacity.Capacity
	digest     uint64 // is the same for the same nodes in the same states
	// isInDoubt is set while nodes come, go or change size in flight, when no promise covers the sums.
	isInDoubt bool
}

func newCensus(cluster capacity.Cluster) census {
	return census{
		largestAllowed: cluster.MaxAllocation,
		racks:          map[string]int{}, sizes: map[capacity.Resource]int{}, partitions: map[string]capacity.Capacity{},
	}
}

var digestSeed = maphash.MakeSeed()

// count adds a node, or takes it out if the sign is -1. A nil node counts for nothing.
func (c *census) count(node *capacity.Node, sign int) {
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

func (c *census) judge(given answer, scope replay.Declaration) verdict {
	if c.isInDoubt {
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
