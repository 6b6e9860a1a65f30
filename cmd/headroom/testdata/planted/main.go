// Command planted is package sharded with a known flaw, for profile and compare
// to find.
package main

import (
	"flag"
	"runtime"
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk"
	"github.com/headroom/headroom/plugins/sharded"
)

var (
	spin     = flag.Int("spin", 0, "rounds of useless arithmetic before each limit")
	hotLock  = flag.Bool("hot-lock", false, "read every limit under one lock")
	profiles = flag.Bool("profiles", true, "offer profiles")
)

type manager struct {
	capacity.UsersManager
	hot sync.Mutex
}

func (m *manager) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	if *hotLock {
		return m.limitUnderHotLock(user, partition, scope, mode)
	}
	waste(*spin)
	return m.UsersManager.Limit(user, partition, scope, mode)
}

func (m *manager) limitUnderHotLock(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	m.hot.Lock()
	waste(*spin)
	limit := m.UsersManager.Limit(user, partition, scope, mode)
	m.hot.Unlock() // the planted site
	return limit
}

//go:noinline
func waste(rounds int) {
	var x uint64
	for range rounds {
		x = x*x + 1
	}
	runtime.KeepAlive(x)
}

func main() {
	sdk.Serve("planted", func(clock capacity.Clock) (capacity.Implementation, error) {
		implementation, err := sharded.Open(clock, sharded.DefaultOptions())
		newManager := implementation.NewUsersManager
		implementation.NewUsersManager = func(queue capacity.Queue) (capacity.UsersManager, error) {
			inner, err := newManager(queue)
			return &manager{UsersManager: inner}, err
		}
		if !*profiles {
			implementation.Lacks = append(implementation.Lacks, replay.Profiles)
		}
		return implementation, err
	})
}
