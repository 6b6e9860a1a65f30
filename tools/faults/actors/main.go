// Command actors is a correct plugin that is made of goroutines, channels, a context and a
// ticker. The stock designs have none of those, so races of that kind are planted here.
package main

import (
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/plugins/sdk"
)

const publishEvery = 50 * time.Millisecond

func main() {
	sdk.Serve("actors", func(clock capacity.Clock) (capacity.Implementation, error) {
		inner := locking.Open(clock, locking.Options{})
		return capacity.Implementation{
			Promise: capacity.Promise{Guarantee: capacity.Eventual, Deadline: 3 * publishEvery, Nodes: capacity.ExactNodes},
			NewUsersManager: func(queue capacity.Queue) (capacity.UsersManager, error) {
				return newManager(inner, queue)
			},
			NewNodeTracker: func(cluster capacity.Cluster) capacity.NodeTracker {
				return &tracker{NodeTracker: inner.NewNodeTracker(cluster), token: make(chan struct{}, 1)}
			},
		}, nil
	})
}
