// Package locking is the exact design and the baseline: each users manager and
// each node tracker has one lock, and every operation is linearizable.
//
// A users manager holds each user's account and a ledger of running totals. The
// invariant, whenever its lock is free, is that the totals are the sums of the
// accounts. So no call visits every user, except to list them, or to change
// how their shares are summed. The ledger also remembers the limits, until a
// write could have moved them.
//
// The other designs use the same accounts and the same index, so a gain in
// those reaches the baseline too.
package locking

import "github.com/headroom/headroom/capacity"

// Options tune the design. The zero value is the default.
type Options struct {
	// NoCache recomputes the limit under the lock on every read.
	NoCache bool
}

// Open returns the implementation. Its users managers are [capacity.Admitter]s,
// and its node trackers [capacity.Placer]s.
func Open(clock capacity.Clock, options Options) capacity.Implementation {
	return capacity.Implementation{
		Promise: capacity.Promise{
			Guarantee:       capacity.Exact,
			ExactDecisions:  true,
			AtomicDecisions: true,
			WholeLimits:     true,
		},
		NewUsersManager: func(q capacity.Queue) (capacity.UsersManager, error) { return newManager(q, options) },
		NewNodeTracker:  func(c capacity.Cluster) capacity.NodeTracker { return newTracker(c, clock) },
		Close:           func() {},
	}
}
