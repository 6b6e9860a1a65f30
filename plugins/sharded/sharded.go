// Package sharded is the design that scales and stays exact. Every call of its
// users manager is linearizable, and most writes touch nothing that the whole
// queue shares.
//
// # An example
//
// Ten users ask, and hold 103 containers between them. Each may have
// (103 + 1) / 10, which is rounded up to 11. That stays so while they hold from
// 100 to 109, so the limit has a margin of 3 containers down and 6 up.
//
// The ledger posts the limit of 11, and lends the margin to two tills, one for
// each processor. Each gets a credit of 1 down and 3 up. Processor A now grants
// three containers and B two, each from its own till, and neither touches the
// other's memory. A's fourth grant finds its own credit spent, and takes the last of B's.
// For a fifth, A locks the ledger and settles both tills, which gives the true
// total of 109. It decides by that, and records 110. So it posts a limit of 12,
// which holds from 110 to 119, and lends each till none down and 4 up.
//
// The example uses the widest margin possible. The margin that the ledger finds stays just
// inside both ends, to allow for float32 rounding, so a real till may get one container less.
//
// # The words
//
//   - An account has one user's applications and holdings.
//   - The ledger has the queue's totals, under one lock.
//   - A margin is how far those can move before a limit would change, or the queue could pass its maximum.
//   - To post a limit is to show it to readers, who need no lock.
//   - A till gathers the writes of one processor, and its credit is its part of the margin.
//   - To lend is to give the tills credit. To settle is to take it back, and add what they spent to the ledger.
//   - The bank is the ledger with its tills and its posted limits.
//
// Where credit does not last, as in a full queue, the bank stops lending for a
// while, and every write locks the ledger. A margin that is too narrow for all
// processors goes to fewer tills, which they share. Weights are not lent, so an
// application's event always locks the ledger. If its user holds nothing, and the
// margin covers the new weights, the tills keep their credit.
//
// # The invariant
//
// In each partition, the true totals are the ledger's totals plus what every till has spent. What a till has
// spent is within its credit, and is zero while nothing is lent. Two things follow:
//
//   - A posted limit is the exact limit, at every instant while it is
//     posted. It is taken down before any change that could move it is seen.
//   - An amount within a till's credit fits the queue's maximum. Spent
//     credit is never a refusal: only the ledger refuses for the maximum.
//
// An account changes only while two locks are held: its user's, and either the ledger's or that of a till that
// has credit. So to read an account it is enough to hold the user's lock, or to hold the ledger's lock and have
// settled. Locks are taken in the order ledger, user, till.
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
	// Shards is the number of shards in each of the node tracker's indexes, up to 1,024. A users manager has as
	// many tills, but no more than there are processors. Zero means 16.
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
	tills := min(options.Shards, runtime.GOMAXPROCS(0))
	return capacity.Implementation{
		Promise: capacity.Promise{
			Guarantee:       capacity.Exact,
			Nodes:           capacity.NodeByNode,
			ExactDecisions:  true,
			AtomicDecisions: true,
			WholeLimits:     true,
		},
		NewUsersManager: func(q capacity.Queue) (capacity.UsersManager, error) { return newManager(q, tills, processor) },
		NewNodeTracker:  func(c capacity.Cluster) capacity.NodeTracker { return newTracker(c, clock, options.Shards) },
		Close:           func() {},
	}, nil
}
