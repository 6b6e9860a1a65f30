package faulty

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/internal/account"
)

// These are the faults of a refresher.
const (
	missedLastWrite    = "missed-last-write"
	unarmedReconfigure = "unarmed-reconfigure"
	firstQueueOnly     = "first-queue-only"
	debouncedRefresh   = "debounced-refresh"
	// The managers here apply a user's present weight to a stale table, which is a fault only if they
	// promise whole limits.
	liveWeight = "live-weight"
)

const interval = 50 * time.Millisecond

// planted opens managers that share a refresher.
func planted(guarantee capacity.Guarantee) opener {
	return func(clock capacity.Clock, fault string) (capacity.Implementation, error) {
		promise := capacity.Promise{Guarantee: guarantee, WholeLimits: fault == liveWeight}
		if guarantee != capacity.Exact {
			promise.Deadline = 2 * interval
		}
		if guarantee == capacity.Bounded {
			promise.Slack, promise.ExactDecisions = slack, true
		}
		r := &refresher{clock: clock, fault: fault}
		return capacity.Implementation{
			Promise: promise,
			NewUsersManager: func(queue capacity.Queue) (capacity.UsersManager, error) {
				m := &manager{fault: fault, guarantee: guarantee, refresher: r, users: map[string]*account.Account{}}
				return m, m.Reconfigure(queue)
			},
		}, nil
	}
}

type refresher struct {
	clock capacity.Clock
	fault string

	mu   sync.Mutex // mu guards the fields below.
	due  []*manager
	stop func() bool
}

func (m *manager) arm() {
	r := m.refresher
	r.mu.Lock()
	defer r.mu.Unlock()
	idle := len(r.due) == 0
	if !m.armed {
		m.armed, r.due = true, append(r.due, m)
	}
	if len(r.due) > 0 && (idle || r.fault == debouncedRefresh && r.stop()) {
		r.stop = r.clock.AfterFunc(interval, r.run)
	}
}

func (r *refresher) run() {
	r.mu.Lock()
	due := r.due
	r.due = nil
	r.mu.Unlock()
	for i, m := range due {
		m.mu.Lock()
		if i == 0 || r.fault != firstQueueOnly {
			m.refresh()
		}
		if r.fault == missedLastWrite {
			m.unlockBriefly() // A write that comes now has missed this refresh, and does not arm another.
		}
		m.armed = false
		m.mu.Unlock()
	}
}

func (m *manager) refresh() {
	if m.guarantee == capacity.Eventual {
		m.rebuild()
	} else {
		m.publish()
	}
}

// usersOf leaves out the tracker of a real design.
func usersOf(implementation capacity.Implementation, err error) (capacity.Implementation, error) {
	implementation.NewNodeTracker = nil
	return implementation, err
}

// mortalClock runs two timers, and drops all later ones.
type mortalClock struct {
	capacity.Clock
	timers atomic.Int64
}

func (c *mortalClock) AfterFunc(d time.Duration, f func()) func() bool {
	if c.timers.Add(1) > 2 {
		f = func() {}
	}
	return c.Clock.AfterFunc(d, f)
}

func deadRefresher(clock capacity.Clock, _ string) (capacity.Implementation, error) {
	return usersOf(concurrent.Open(&mortalClock{Clock: clock}, concurrent.DefaultOptions()))
}

func lateRefresher(clock capacity.Clock, _ string) (capacity.Implementation, error) {
	implementation, err := concurrent.Open(clock, concurrent.Options{Refresh: interval})
	implementation.Promise.Deadline = interval - time.Millisecond
	return usersOf(implementation, err)
}

// virtualRefresher is right in virtual time, and never refreshes in real time.
func virtualRefresher(clock capacity.Clock, _ string) (capacity.Implementation, error) {
	if _, isReal := clock.(capacity.RealClock); isReal {
		dead := &mortalClock{Clock: clock}
		dead.timers.Store(2)
		clock = dead
	}
	return usersOf(concurrent.Open(clock, concurrent.Options{Refresh: interval}))
}

func leakedGoroutine(clock capacity.Clock, _ string) (capacity.Implementation, error) {
	go func() { <-make(chan struct{}) }()
	return usersOf(concurrent.Open(clock, concurrent.DefaultOptions()))
}

// liar answers that the limit is zero while an allocation or a release is in flight.
type liar struct {
	capacity.UsersManager
	inFlight atomic.Int64
}

func liesInFlight(clock capacity.Clock, _ string) (capacity.Implementation, error) {
	implementation, err := concurrent.Open(clock, concurrent.DefaultOptions())
	inner := implementation.NewUsersManager
	implementation.NewUsersManager = func(queue capacity.Queue) (capacity.UsersManager, error) {
		m, err := inner(queue)
		return &liar{UsersManager: m}, err
	}
	return usersOf(implementation, err)
}

func (m *liar) write(do func() error) error {
	m.inFlight.Add(1)
	defer m.inFlight.Add(-1)
	maybeYield()
	return do()
}

func (m *liar) Allocate(user, partition string, amount capacity.Resource) error {
	return m.write(func() error { return m.UsersManager.Allocate(user, partition, amount) })
}

func (m *liar) Release(user, partition string, amount capacity.Resource) error {
	return m.write(func() error { return m.UsersManager.Release(user, partition, amount) })
}

func (m *liar) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	if m.inFlight.Load() > 0 {
		return capacity.Resource{}
	}
	return m.UsersManager.Limit(user, partition, scope, mode)
}
