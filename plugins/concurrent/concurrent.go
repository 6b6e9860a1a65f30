// Package concurrent is a design with the eventual promise, modelled on YARN-11412. A write touches only one
// user's state, a read of a limit takes no lock, and a background refresh recomputes the limits from the users.
//
// Its admission judges a user by the stale limit, but never lets the queue pass its maximum or a node its size.
package concurrent

import (
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/refresh"
)

// Options tune the design. Start from DefaultOptions.
type Options struct {
	// Refresh is how long a write waits to reach the limits.
	Refresh time.Duration
	// Faithful uses YARN-11412's own formula, whose limits are not Hadoop's under
	// the dominant calculator. Like that proposal, it then has no node tracker,
	// and every refresh visits every user. The proposal's Refresh is a second.
	Faithful bool
}

// DefaultOptions returns the options that the plugin has unless told otherwise.
func DefaultOptions() Options { return Options{Refresh: 100 * time.Millisecond} }

// deadlinePerUser allows for two refreshes that each spend up to 2 µs on every user. The first may have passed
// the user just before the write, so only the second is sure to see it.
const deadlinePerUser = 4 * time.Microsecond

// Open returns the implementation. One refresher serves all its queues.
func Open(clock capacity.Clock, options Options) (capacity.Implementation, error) {
	refresher, err := refresh.New(clock, options.Refresh)
	if err != nil {
		return capacity.Implementation{}, err
	}
	implementation := capacity.Implementation{
		Promise: capacity.Promise{
			Guarantee:       capacity.Eventual,
			Deadline:        refresher.Deadline(),
			DeadlinePerUser: deadlinePerUser,
			WholeLimits:     !options.Faithful,
		},
		NewUsersManager: func(q capacity.Queue) (capacity.UsersManager, error) {
			return newManager(q, refresher, options.Faithful)
		},
		Close: refresher.Stop,
	}
	if !options.Faithful {
		implementation.NewNodeTracker = func(c capacity.Cluster) capacity.NodeTracker { return newTracker(c, clock) }
	}
	return implementation, nil
}
