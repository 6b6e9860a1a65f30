package locking

import (
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

type manager struct {
	// mu guards everything. Under contention an RWMutex beats a Mutex here even
	// when most steps write, because its waiters sleep and leave one core to run.
	mu      sync.RWMutex
	version uint64 // of totals
	totals  account.Totals
	rules   *account.Rules
	users   map[string]*account.Account
	cache   []account.PerLimit[cached] // by partition number
	noCache bool
}

type cached struct {
	version uint64
	base    capacity.Resource
}

func newManager(queue capacity.Queue, options Options) (capacity.UsersManager, error) {
	m := &manager{users: map[string]*account.Account{}, noCache: options.NoCache}
	if err := m.Reconfigure(queue); err != nil {
		return nil, err
	}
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

func (m *manager) apply(user string, event account.Event, app capacity.AppID) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.account(user)
	before := a.Standing()
	err := a.Apply(event, app)
	m.restate(user, a, before)
	return err
}

func (m *manager) charge(user, partition string, amount capacity.Resource, direction account.Direction) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.account(user)
	before := a.Standing()
	var change account.Change
	if err := a.Charge(direction, partition, amount, &change); err != nil {
		return err
	}
	m.totals.Charge(m.rules, m.rules.Number(partition), a, &change)
	m.version++
	if a.Exists() != before.Exists {
		m.restate(user, a, before)
	}
	return nil
}

// account returns a user's account, or a new one that restate will keep.
func (m *manager) account(user string) *account.Account {
	if a := m.users[user]; a != nil {
		return a
	}
	return new(account.Account)
}

func (m *manager) restate(user string, a *account.Account, before account.Standing) {
	after := a.Standing()
	if after == before {
		return
	}
	m.totals.Restate(m.rules, user, a, before, after)
	m.version++
	if !after.Exists {
		delete(m.users, user)
	} else if !before.Exists {
		m.users[user] = a
	}
}

// lockBase returns a fresh base with the lock held: for reading if the cache
// had it, and otherwise for writing.
func (m *manager) lockBase(partition string, scope capacity.Scope, mode capacity.Mode) (n int, base capacity.Resource, writing bool) {
	if !m.noCache {
		m.mu.RLock()
		n = m.rules.Number(partition)
		if c := &m.cache[n][scope][mode]; c.version == m.version {
			return n, c.base, false
		}
		m.mu.RUnlock()
	}
	m.mu.Lock()
	n = m.rules.Number(partition)
	c := &m.cache[n][scope][mode]
	if c.version != m.version || m.noCache {
		c.version, c.base = m.version, m.totals.Base(m.rules, n, scope, mode)
	}
	return n, c.base, true
}

func (m *manager) unlock(writing bool) {
	if writing {
		m.mu.Unlock()
	} else {
		m.mu.RUnlock()
	}
}

func (m *manager) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	n, base, writing := m.lockBase(partition, scope, mode)
	defer m.unlock(writing)
	weight := m.rules.Weight(user)
	if weight != 1 && m.users[user] == nil {
		weight = 1
	}
	return m.rules.Of[n].Limit(base, weight)
}

// standing returns what a user holds, and the weight in its limit.
func (m *manager) standing(user, partition string) (used capacity.Resource, weight float32) {
	if a := m.users[user]; a != nil {
		return a.Used(partition), m.rules.Weight(user)
	}
	return used, 1
}

func (m *manager) MayAssign(user, partition string, mode capacity.Mode) bool {
	n, base, writing := m.lockBase(partition, capacity.ActiveUsers, mode)
	defer m.unlock(writing)
	used, weight := m.standing(user, partition)
	return m.rules.Of[n].Admits(used, m.rules.Of[n].Limit(base, weight))
}

func (m *manager) Headroom(user, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	n, base, writing := m.lockBase(partition, capacity.ActiveUsers, capacity.RespectExclusivity)
	defer m.unlock(writing)
	used, weight := m.standing(user, partition)
	return m.rules.Of[n].Headroom(m.rules.Of[n].Limit(base, weight), used, queueLimit, m.totals.Usage[n].All, free)
}

func (m *manager) ActiveUsers() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.totals.ActiveUsers
}

func (m *manager) Users() []capacity.User {
	m.mu.RLock()
	defer m.mu.RUnlock()
	users := make([]capacity.User, 0, len(m.users))
	for name, a := range m.users {
		users = append(users, a.Snapshot(name, m.rules))
	}
	return users
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	rules, err := account.NewRules(queue)
	if err != nil {
		return err
	}
	totals, cache := account.NewTotals(rules), make([]account.PerLimit[cached], len(rules.Of))
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, a := range m.users {
		totals.Include(rules, name, a)
	}
	m.rules, m.totals, m.cache = rules, totals, cache
	m.version++
	return nil
}

func (m *manager) Close() {}
