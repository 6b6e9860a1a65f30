// Package sharded is the design that scales and stays exact. Every call of its
// users manager is linearizable, and most writes touch nothing that the whole
// queue shares.
//
// # How it works
//
// A limit is rounded to whole containers, so it is a step function of the
// queue's totals. The ledger publishes the exact limit, and works out a box of
// totals in which the limit cannot change and the queue cannot pass its
// maximum. It deals that box out as credit, to one stripe for each processor.
//
// A write locks its user, and then the stripe of its processor, which no other
// wants. If the stripe has the credit, the write is done. If not, it locks the
// ledger, recalls the stripes, decides by the exact totals, and deals again.
// Where credit does not last, as in a full queue, the ledger stops dealing for a
// while, and a write costs one shared lock.
//
// The weights are not dealt out, so an application's event locks the ledger. If
// its user holds nothing and the box has room for the new weights, the credit
// stays where it is.
//
// # The invariant
//
// In each partition, the true totals are the ledger's plus the drift of every
// stripe. Each drift is within the credit, and zero while none is dealt. So:
//
//   - A published limit is the exact limit, at every instant while it is
//     published. It is withdrawn before any change that could move it is seen.
//   - An amount that fits a stripe's credit fits the queue's maximum. Spent
//     credit is never a refusal: only the ledger refuses for the maximum.
//
// An account changes only under its user's lock together with the ledger's, or
// with that of a stripe that has credit. So either the user's lock, or the
// ledger's after a recall, is enough to read it. Locks are taken in the order
// user, ledger, stripe.
//
// # Nodes
//
// Each node has a lock of its own. Every write, and a read of one node, is
// linearizable. A list of nodes shows each in a state that it had during the
// call, but not all at one instant. The counts and capacities are exact
// whenever no node is being added, removed, resized or relabelled.
package sharded

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/headroom/headroom/capacity"
)

const maxShards = 1024

// Options tune the design. The zero value is the default.
type Options struct {
	// Shards, up to 1,024, is the number of stripes of the node tracker's indexes. A users
	// manager has as many, but no more than there are processors. Zero means 16.
	Shards int
}

// DefaultOptions returns what the zero Options stand for.
func DefaultOptions() Options { return Options{Shards: 16} }

// Open returns the implementation. Its users managers are [capacity.Admitter]s,
// and its node trackers [capacity.Placer]s.
func Open(clock capacity.Clock, options Options) (capacity.Implementation, error) {
	options.Shards = cmp.Or(options.Shards, DefaultOptions().Shards)
	if options.Shards < 1 || options.Shards > maxShards {
		return capacity.Implementation{}, fmt.Errorf("shards is %d, and must be from 1 to %d", options.Shards, maxShards)
	}
	stripes := min(options.Shards, runtime.GOMAXPROCS(0))
	return capacity.Implementation{
		Promise: capacity.Promise{
			Guarantee:       capacity.Exact,
			Nodes:           capacity.NodeByNode,
			ExactDecisions:  true,
			AtomicDecisions: true,
			WholeLimits:     true,
		},
		NewUsersManager: func(q capacity.Queue) (capacity.UsersManager, error) { return newManager(q, stripes) },
		NewNodeTracker:  func(c capacity.Cluster) capacity.NodeTracker { return newTracker(c, clock, options.Shards) },
		Close:           func() {},
	}, nil
}
