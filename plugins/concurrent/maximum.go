package concurrent

import (
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/spin"
)

// queueUsage is the queue's true total usage, which TryAllocate needs to keep the queue within its maximum.
// Keeping it makes every allocation and release take one shared lock, which YARN-11412's design does not have.
// So it is kept only from the first TryAllocate on.
type queueUsage struct {
	begin sync.Once
	kept  atomic.Bool

	_         [64]byte
	mu        spin.Mutex // It guards the fields below, and is taken after a user's lock.
	inDefault capacity.Resource
	inOthers  map[string]capacity.Resource // It has no zero amounts.
}

func (q *queueUsage) in(partition string) capacity.Resource {
	if partition == capacity.DefaultPartition {
		return q.inDefault
	}
	return q.inOthers[partition]
}

func (q *queueUsage) add(partition string, amount capacity.Resource) {
	switch sum := q.in(partition).Add(amount); {
	case partition == capacity.DefaultPartition:
		q.inDefault = sum
	case sum.IsZero():
		delete(q.inOthers, partition)
	default:
		q.inOthers[partition] = sum
	}
}

// include adds a locked user's holdings, unless they are in the total already.
func (q *queueUsage) include(u *user) {
	if !u.included {
		u.included = true
		for partition, used := range u.Holdings {
			q.add(partition, used)
		}
	}
}

// note records a change that a locked user is about to make.
func (q *queueUsage) note(u *user, partition string, change *account.Change) {
	if q.kept.Load() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.include(u)
		q.add(partition, change.After.Sub(change.Before))
	}
}

// beginUsage starts to keep the total, and adds every user to it. A user that the loop misses was added later,
// so its writer sees that kept is set and includes the user itself.
func (m *manager) beginUsage() {
	m.usage.inOthers = map[string]capacity.Resource{}
	m.usage.kept.Store(true)
	m.users.Range(func(_ string, u *user) bool {
		u.mu.Lock()
		defer u.mu.Unlock()
		m.usage.mu.Lock()
		defer m.usage.mu.Unlock()
		m.usage.include(u)
		return true
	})
}

// TryAllocate judges the user by the stale limit, and the queue by its true usage.
func (m *manager) TryAllocate(
	name, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	if !amount.InRange() {
		return capacity.Undecided, capacity.ErrBadAmount
	}
	m.usage.begin.Do(m.beginUsage)
	u := m.lock(name)
	decision, err := m.tryLocked(name, u, partition, amount, mode)
	m.unlockWithoutRefresh(name, u)
	if decision == capacity.Granted {
		m.refresh.Arm()
	}
	return decision, err
}

func (m *manager) tryLocked(
	name string, u *user, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	var change account.Change
	tooMuch := u.Plan(account.Allocate, partition, amount, &change)
	l := m.limits.Load()
	n := l.rules.Number(partition)
	weight := l.weightOf(name)
	// A user that arrived after the last refresh has weight 1 in its limits. If its real weight is lower, it
	// could pass its cap.
	if u.Exists() {
		weight = min(weight, l.rules.Weight(name))
	}
	rule := l.rules.Of[n]
	if !rule.Admits(change.Before, rule.Limit(l.bases[n][capacity.ActiveUsers][mode], weight)) {
		return capacity.OverUserLimit, nil
	}

	m.usage.mu.Lock()
	defer m.usage.mu.Unlock()
	m.usage.include(u)
	rules, used := m.rules.Load(), m.usage.in(partition)
	n = rules.Number(partition)
	if n == account.Unknown {
		used = capacity.Resource{}
	}
	switch {
	case !used.Add(amount).Fits(rules.Maxima[n][mode]):
		return capacity.OverQueueMaximum, nil
	case tooMuch != nil:
		return capacity.Undecided, tooMuch
	}
	m.usage.add(partition, amount)
	u.Commit(partition, &change)
	return capacity.Granted, nil
}
