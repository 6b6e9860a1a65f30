// Package sharded is the bounded design, with exact decisions. Users and nodes
// are striped over shards. A shard holds back its changes to the queue's usage
// until they outgrow its part of the slack, so a limit is wrong by a bounded
// amount of resources. MayAssign allows for that slack, and gathers the shards
// only for a user near the edge.
package sharded

import (
	"fmt"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/refresh"
)

const maxShards = 1024

// Options tune the design. Start from DefaultOptions.
type Options struct {
	// Shards is the number of stripes, from 1 to 1,024.
	Shards int
	// Slack is the usage that all shards together may hold back, as a fraction
	// of the queue's guaranteed capacity, from 0 to 1.
	Slack float64
	// Refresh is how long a shard may hold back anything.
	Refresh time.Duration
}

// DefaultOptions returns the options that the plugin has unless told otherwise.
func DefaultOptions() Options {
	return Options{Shards: 16, Slack: 0.01, Refresh: 100 * time.Millisecond}
}

// Open returns the implementation. One refresher serves all its queues.
func Open(clock capacity.Clock, options Options) (capacity.Implementation, error) {
	refresher, err := refresh.New(clock, options.Refresh)
	switch {
	case err != nil:
		return capacity.Implementation{}, err
	case options.Shards < 1 || options.Shards > maxShards:
		return capacity.Implementation{}, fmt.Errorf("shards is %d, and must be from 1 to %d", options.Shards, maxShards)
	case !(options.Slack >= 0 && options.Slack <= 1):
		return capacity.Implementation{}, fmt.Errorf("slack is %v, and must be from 0 to 1", options.Slack)
	}
	return capacity.Implementation{
		Promise: capacity.Promise{
			Guarantee: capacity.Bounded, Deadline: refresher.Deadline(), Slack: options.Slack, ExactDecisions: true,
		},
		NewUsersManager: func(q capacity.Queue) (capacity.UsersManager, error) { return newManager(q, options, refresher) },
		NewNodeTracker:  func(c capacity.Cluster) capacity.NodeTracker { return newTracker(c, clock, options.Shards) },
		Close:           refresher.Stop,
	}, nil
}

// stripe spreads names over n shards. It is FNV-1a and has no random seed, so
// that a replay or a simulation sees the same stale limits every time.
func stripe(name string, n int) int {
	hash := uint32(2166136261)
	for i := range len(name) {
		hash = (hash ^ uint32(name[i])) * 16777619
	}
	return int(hash % uint32(n))
}
