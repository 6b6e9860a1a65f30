package sharded

import (
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/refresh"
)

// Locks are taken in this order: shards by number, then the ledger's.
type manager struct {
	options Options
	users   *xsync.Map[string, user] // an entry changes under its user's shard lock
	shards  []*shard
	refresh *refresh.Task
	// ledger is replaced with every shard locked, so it is fixed for a writer.
	// A reader with no lock may finish on the one from before a Reconfigure.
	ledger atomic.Pointer[ledger]
}

// user names its shard beside its account and not in it, so that finding the
// lock reads nothing that writers change. An account leaves the map for good
// when it ceases to exist.
type user struct {
	*account.Account
	shard *shard
}

func newManager(queue capacity.Queue, options Options, refresher *refresh.Refresher) (capacity.UsersManager, error) {
	m := &manager{options: options, users: xsync.NewMap[string, user]()}
	for number := range options.Shards {
		m.shards = append(m.shards, &shard{number: number})
	}
	if err := m.Reconfigure(queue); err != nil {
		return nil, err
	}
	m.refresh = refresher.NewTask(func() {
		l := m.ledger.Load()
		l.forget()
		m.gather(l)
	})
	return m, nil
}

func (m *manager) Submit(user string, app capacity.AppID) error {
	return m.apply(user, account.Submit, app)
}
func (m *manager) Start(user string, app capacity.AppID) error {
	return m.apply(user, account.Start, app)
}
func (m *manager) Ask(user string, app capacity.AppID) error { return m.apply(user, account.Ask, app) }
func (m *manager) Satisfied(user string, app capacity.AppID) error {
	return m.apply(user, account.Satisfied, app)
}
func (m *manager) Finish(user string, app capacity.AppID) error {
	return m.apply(user, account.Finish, app)
}

func (m *manager) Allocate(user, partition string, amount capacity.Resource) error {
	return m.charge(user, partition, amount, account.Allocate)
}

func (m *manager) Release(user, partition string, amount capacity.Resource) error {
	return m.charge(user, partition, amount, account.Release)
}

func (m *manager) apply(name string, event account.Event, app capacity.AppID) error {
	u, _ := m.lock(name)
	defer u.shard.mu.Unlock()
	before := u.Standing()
	err := u.Apply(event, app)
	after := u.Standing()
	u.shard.activeUsers += int32(after.CountedSince(before))
	if after.Exists != before.Exists || after.Active != before.Active {
		m.restate(name, u, before, account.Unknown, nil)
	}
	return err
}

func (m *manager) charge(name, partition string, amount capacity.Resource, direction account.Direction) error {
	u, existed := m.lock(name)
	s := u.shard
	defer s.mu.Unlock()
	var change account.Change
	if err := u.Charge(direction, partition, amount, &change); err != nil {
		return err
	}
	l := m.ledger.Load()
	switch n := l.rules.Number(partition); {
	case u.Exists() != existed:
		m.restate(name, u, account.Standing{Exists: existed}, n, &change)
	case n == account.Unknown:
	case !s.holding || !s.drift(n).take(l.rules.Of[n], &change, u.Active(), &l.partitions[n].allowance):
		l.charge(s, n, u.Account, &change)
		m.refresh.Arm()
	}
	return nil
}

// lock locks a user's shard. It returns the user, or a new one that restate
// will keep.
func (m *manager) lock(name string) (u user, exists bool) {
	if u, exists = m.users.Load(name); !exists {
		u.shard = m.shards[stripe(name, len(m.shards))]
	}
	u.shard.mu.Lock()
	if exists && u.Exists() {
		return u, true
	}
	// It may have come, or gone and come again, before the lock was ours.
	if now, exists := m.users.Load(name); exists {
		return now, true
	}
	return user{new(account.Account), u.shard}, false
}

func (m *manager) restate(name string, u user, before account.Standing, partition int, change *account.Change) {
	if !u.Exists() {
		m.users.Delete(name)
	} else if !before.Exists {
		m.users.Store(name, u)
	}
	m.ledger.Load().restate(u.shard, name, u.Account, before, partition, change)
}

// gather makes the ledger exact, but for writes in flight. It visits only the
// shards that are holding.
func (m *manager) gather(l *ledger) {
	for number := range l.eachHolder {
		s := m.shards[number]
		s.mu.Lock()
		if s.holding && l == m.ledger.Load() {
			l.recall(s)
		}
		s.mu.Unlock()
	}
}

// ActiveUsers sums the shards, which spares the ledger a write that no limit needs.
func (m *manager) ActiveUsers() (n int) {
	for _, s := range m.shards {
		s.mu.Lock()
		n += int(s.activeUsers)
		s.mu.Unlock()
	}
	return n
}

func (m *manager) Users() []capacity.User {
	rules, users := m.ledger.Load().rules, make([]capacity.User, 0, max(m.users.Size(), 0)) // Size can be negative among writers
	m.users.Range(func(name string, u user) bool {
		u.shard.mu.Lock()
		defer u.shard.mu.Unlock()
		if u.Exists() {
			users = append(users, u.Snapshot(name, rules))
		}
		return true
	})
	return users
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	rules, err := account.NewRules(queue)
	if err != nil {
		return err
	}
	next := newLedger(rules, m.options)
	for _, s := range m.shards {
		s.mu.Lock()
		defer s.mu.Unlock()
	}
	for _, s := range m.shards {
		if s.holding {
			// A reader still on the old ledger must find it exact, as gather leaves it alone.
			m.ledger.Load().recall(s)
		}
		s.others = make([]drift, max(len(rules.Of)-2, 0))
	}
	m.users.Range(func(name string, u user) bool {
		next.totals.Include(rules, name, u.Account)
		return true
	})
	m.ledger.Store(next)
	return nil
}

func (m *manager) Close() { m.refresh.Cancel() }
