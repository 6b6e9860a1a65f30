// Command planted is package sharded with a known flaw, for profile, compare,
// verdict and gate to find. Its users manager offers no admission.
package main

import (
	"flag"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk"
	"github.com/headroom/headroom/plugins/sharded"
)

var (
	spin      = flag.Int("spin", 0, "rounds of useless arithmetic before each limit")
	hotLock   = flag.Bool("hot-lock", false, "read every limit under one lock")
	locked    = flag.Float64("locked", 0, "the share of limits that are read under one lock")
	allocates = flag.Bool("allocates", false, "allocate for each limit")
	sleep     = flag.Duration("sleep", 0, "how long to sleep before each release")
	yes       = flag.Bool("yes", false, "let may-assign always say yes")
	profiles  = flag.Bool("profiles", true, "offer profiles")
	tracker   = flag.Bool("tracker", true, "offer a node tracker")
)

type manager struct {
	capacity.UsersManager
	_       [64]byte // This padding keeps the lock's traffic from slowing the calls that do not take it.
	hot     sync.Mutex
	garbage atomic.Pointer[[32]byte]
}

func (m *manager) MayAssign(user, partition string, mode capacity.Mode) bool {
	return *yes || m.UsersManager.MayAssign(user, partition, mode)
}

func (m *manager) Release(user, partition string, amount capacity.Resource) error {
	if *sleep > 0 {
		time.Sleep(*sleep)
	}
	return m.UsersManager.Release(user, partition, amount)
}

func (m *manager) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	if *allocates {
		m.garbage.Store(new([32]byte))
	}
	// Every call draws, so that a share of zero costs a lone worker the same.
	if rand.Float64() < *locked || *hotLock {
		return m.limitUnderHotLock(user, partition, scope, mode)
	}
	waste(*spin)
	return m.UsersManager.Limit(user, partition, scope, mode)
}

func (m *manager) limitUnderHotLock(
	user, partition string, scope capacity.Scope, mode capacity.Mode,
) capacity.Resource {
	m.hot.Lock()
	waste(*spin)
	limit := m.UsersManager.Limit(user, partition, scope, mode)
	m.hot.Unlock() // This is the planted site.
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
		if !*tracker {
			implementation.NewNodeTracker = nil
		}
		if !*profiles {
			implementation.Lacks = append(implementation.Lacks, replay.Profiles)
		}
		return implementation, err
	})
}
