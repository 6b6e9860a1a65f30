package properties_test

import (
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/plugins/sharded"
	"github.com/headroom/headroom/properties"
)

func TestLocking(t *testing.T) {
	properties.Test(t, func(clock capacity.Clock) (capacity.Implementation, error) {
		return locking.Open(clock, locking.Options{}), nil
	})
}

func TestConcurrent(t *testing.T) {
	properties.Test(t, func(clock capacity.Clock) (capacity.Implementation, error) {
		return concurrent.Open(clock, concurrent.DefaultOptions())
	})
}

func TestSharded(t *testing.T) {
	properties.Test(t, func(clock capacity.Clock) (capacity.Implementation, error) {
		return sharded.Open(clock, sharded.Options{})
	})
}

// The sharded design's lists of nodes are not of one instant, but every call of its users manager is linearizable.
func TestShardedUsersAreLinearizableInEveryCall(t *testing.T) {
	properties.Test(t, func(clock capacity.Clock) (capacity.Implementation, error) {
		design, err := sharded.Open(clock, sharded.Options{Shards: 16})
		design.Promise, design.NewNodeTracker = capacity.Promise{Guarantee: capacity.Exact}, nil
		return design, err
	})
}
