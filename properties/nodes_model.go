package properties

import (
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// These four hold a tracker to the model whenever no write is in flight, after
// concurrent load too.
var (
	nodeIndexes = &guarantee{
		name:      "node-indexes",
		statement: "the indexes by id, host and rack agree on which nodes there are, and a refused change changes nothing",
		lacking:   needs(replay.NodeTracker),
	}
	nodeCapacity = &guarantee{
		name:      "node-capacity",
		statement: "the capacity of the cluster and of each partition is the sum of its nodes",
		lacking:   needsOneOf(op.ClusterCapacity, op.PartitionCapacity),
	}
	maxAllocation = &guarantee{
		name:      "max-allocation",
		statement: "once the registration wait has passed, the maximum allocation is no more than the largest node in each resource",
		lacking:   needsOneOf(op.MaxAllocation),
	}
	nodeViews = &guarantee{
		name:      "node-views",
		statement: "iterations, filters and sorted views list the right nodes in their present state, with ties in order of id",
		lacking:   needsOneOf(op.Iterate, op.Filter, op.Sorted, op.Best),
	}
)

func nodeGuarantee(code op.Code) *guarantee {
	switch code {
	case op.ClusterCapacity, op.PartitionCapacity:
		return nodeCapacity
	case op.MaxAllocation:
		return maxAllocation
	case op.Iterate, op.Filter, op.Sorted, op.Best:
		return nodeViews
	}
	return nodeIndexes
}
