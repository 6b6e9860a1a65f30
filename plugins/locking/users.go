package locking

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/spin"
)

type manager struct {
	mu      spin.RWMutex // guards everything
	rules   *account.Rules
	ledger  *account.Ledger
	users   map[string]*user
	noCache bool
}

type user struct {
	account.Account
	_ [32]byte // so that the allocator puts all that a charge touches in one cache line
}

func newManager(queue capacity.Queue, options Options) (capacity.UsersManager, error) {
	m := &manager{users: map[string]*user{}, noCache: options.NoCache}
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

func (m *manager) Ask(user string, app capacity.AppID) error {
	return m.apply(user, account.Ask, app)
}

func (m *manager) Satisfied(user string, app capacity.AppID) error {
	return m.apply(user, account.Satisfied, app)
}

func (m *manager) Finish(user string, app capacity.AppID) error {
	return m.apply(user, account.Finish, app)
}

func (m *manager) Allocate(user, partition string, amount capacity.Resource) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.charge(user, m.user(user), partition, amount, account.Allocate)
}

func (m *manager) Release(user, partition string, amount capacity.Resource) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.charge(user, m.user(user), partition, amount, account.Release)
}

func (m *manager) TryAllocate(
	name, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	if !amount.InRange() {
		return capacity.Undecided, capacity.ErrBadAmount
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	u, base := m.user(name), m.base(m.rules.Number(partition), capacity.ActiveUsers, mode)
	if decision := m.ledger.Decide(name, &u.Account, partition, amount, base, mode); decision != capacity.Granted {
		return decision, nil
	}
	if err := m.charge(name, u, partition, amount, account.Allocate); err != nil {
		return capacity.Undecided, err
	}
	return capacity.Granted, nil
}

func (m *manager) apply(name string, event account.Event, app capacity.AppID) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	u := m.user(name)
	before := u.Standing()
	err := u.Apply(event, app)
	m.restate(name, u, before)
	return err
}

func (m *manager) charge(
	name string, u *user, partition string, amount capacity.Resource, direction account.Direction,
) error {
	existed := u.Exists()
	var change account.Change
	if err := u.Charge(direction, partition, amount, &change); err != nil {
		return err
	}
	m.ledger.Charge(m.rules.Number(partition), &u.Account, &change)
	if u.Exists() != existed {
		m.restate(name, u, account.Standing{Exists: existed})
	}
	return nil
}

// user returns a user, or a new one that restate will keep.
func (m *manager) user(name string) *user {
	if u := m.users[name]; u != nil {
		return u
	}
	return new(user)
}

func (m *manager) restate(name string, u *user, before account.Standing) {
	after := u.Standing()
	if after == before {
		return
	}
	m.ledger.Restate(name, &u.Account, before, after)
	if !after.Exists {
		delete(m.users, name)
	} else if !before.Exists {
		m.users[name] = u
	}
}

func (m *manager) ActiveUsers() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.ledger.ActiveUsers
}

func (m *manager) Users() []capacity.User {
	m.mu.RLock()
	defer m.mu.RUnlock()
	users := make([]capacity.User, 0, len(m.users))
	for name, u := range m.users {
		users = append(users, u.Snapshot(name, m.rules))
	}
	return users
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	rules, err := account.NewRules(queue)
	if err != nil {
		return err
	}
	ledger := account.NewLedger(rules)
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, u := range m.users {
		ledger.Include(rules, name, &u.Account)
	}
	m.rules, m.ledger = rules, ledger
	return nil
}

func (m *manager) Close() {}
