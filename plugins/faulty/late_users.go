package faulty

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/capacity"
)

// lateUsers behaves as the users manager that it wraps, except where it tests for its flaw.
type lateUsers struct {
	capacity.UsersManager
	admitter capacity.Admitter
	flaw     string

	applications, tries, reads atomic.Int64
	crowd                      crowd
	hasVictim                  atomic.Bool
	firstLimits                sync.Map // firstLimits holds the limit at which each user is frozen.

	mu      sync.Mutex // mu guards history.
	history []int64
}

func (m *lateUsers) Submit(user string, app capacity.AppID) error {
	err := m.UsersManager.Submit(user, app)
	if err == nil {
		m.applications.Add(1)
	}
	return err
}

func (m *lateUsers) Finish(user string, app capacity.AppID) error {
	err := m.UsersManager.Finish(user, app)
	if err == nil {
		m.applications.Add(-1)
	}
	return err
}

// activeFlaw returns the flaw if the queue is large, and otherwise "".
func (m *lateUsers) activeFlaw() string {
	if m.applications.Load() < large {
		return ""
	}
	return m.flaw
}

func (m *lateUsers) TryAllocate(
	user, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	switch m.activeFlaw() {
	case refusesHalf:
		if inHalf(user) {
			return capacity.OverUserLimit, nil
		}
	case staleRefusesHalf: // The refusals begin after the first write, when the promise allows stale limits.
		if m.tries.Add(1) > 1 && inHalf(user) {
			return capacity.OverUserLimit, nil
		}
	case grantsAll:
		return capacity.Granted, m.Allocate(user, partition, amount)
	case feignsFullQueue:
		if m.tries.Add(1)%100 == 0 && m.MayAssign(user, partition, mode) {
			return capacity.OverQueueMaximum, nil
		}
	case refusesWhenOld:
		if tries := m.tries.Add(1); tries > old && tries%499 == 0 {
			return capacity.OverUserLimit, nil
		}
	case refusesInACrowd:
		defer m.crowd.leave()
		if m.crowd.enter() {
			return capacity.OverUserLimit, nil
		}
	case leaksMemory:
		m.mu.Lock()
		m.history = append(m.history, amount.MemoryMB)
		m.mu.Unlock()
	case leaksGoroutines:
		if m.tries.Add(1)%2000 == 0 {
			go func() { select {} }()
		}
	case starves:
		defer m.crowd.leave()
		if m.crowd.enter() && m.hasVictim.CompareAndSwap(false, true) {
			m.awaitQuiet()
		}
	case slowAdmission:
		for began := time.Now(); time.Since(began) < 10*time.Microsecond; {
			runtime.KeepAlive(began)
		}
	}
	return m.admitter.TryAllocate(user, partition, amount, mode)
}

// awaitQuiet waits until no call has come for about 5ms. It imitates an unfair lock, which lets every newcomer in
// before the thread that waits.
func (m *lateUsers) awaitQuiet() {
	for quiet, seen := 0, int64(0); quiet < 5; quiet++ {
		time.Sleep(time.Millisecond)
		if calls := m.crowd.calls.Load(); calls != seen {
			quiet, seen = 0, calls
		}
	}
	m.hasVictim.Store(false)
}

func (m *lateUsers) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	limit := m.UsersManager.Limit(user, partition, scope, mode)
	if m.flaw == frozenLimit || m.flaw == noHeadroom {
		m.reads.Add(1)
	}
	isFrozen := m.activeFlaw() == frozenLimit && m.reads.Load() > old/5
	if isFrozen && scope == capacity.ActiveUsers && mode == capacity.RespectExclusivity {
		first, _ := m.firstLimits.LoadOrStore(user, limit)
		return first.(capacity.Resource)
	}
	return limit
}

func (m *lateUsers) Headroom(user, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	if m.activeFlaw() == noHeadroom && m.reads.Load() > old/5 {
		return capacity.Resource{}
	}
	return m.UsersManager.Headroom(user, partition, queueLimit, free)
}
