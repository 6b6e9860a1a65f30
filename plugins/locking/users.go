package locking

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/index"
	"github.com/headroom/headroom/plugins/internal/spin"
)

type manager struct {
	mu      spin.RWMutex // It guards all the other fields.
	rules   *account.Rules
	ledger  *account.Ledger
	noCache bool
	users   index.Index[user]
}

type user struct {
	account.Account
	_ [32]byte // With this padding, all that a charge touches lies in one cache line.
}

func newManager(queue capacity.Queue, options Options) (capacity.UsersManager, error) {
	m := &manager{noCache: options.NoCache}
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
	u, n := m.user(name), m.rules.Number(partition)
	base := m.base(n, capacity.ActiveUsers, mode)
	if decision := m.ledger.Decide(name, n, u.Used(partition), amount, base, mode); decision != capacity.Granted {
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
	before := u.Status()
	err := u.Apply(event, app)
	m.noteStatus(name, u, before)
	return err
}

func (m *manager) charge(
	name string, u *user, partition string, amount capacity.Resource, direction account.Direction,
) error {
	var change account.Change
	if err := u.Plan(direction, partition, amount, &change); err != nil {
		return err
	}
	stays := u.ExistsThroughout(&change)
	existed := stays || u.Exists()
	u.Commit(partition, &change)
	m.ledger.Charge(m.rules.Number(partition), &u.Account, &change)
	if !stays && u.Exists() != existed {
		m.noteStatus(name, u, account.Status{Exists: existed})
	}
	return nil
}

// user returns the named user. If there is none it returns a new one, which noteStatus adds once it exists.
func (m *manager) user(name string) *user {
	if u := m.users.Find(name); u != nil {
		return u
	}
	return new(user)
}

func (m *manager) noteStatus(name string, u *user, before account.Status) {
	after := u.Status()
	if after == before {
		return
	}
	m.ledger.ChangeStatus(name, &u.Account, before, after)
	if !after.Exists {
		m.users.Remove(name)
	} else if !before.Exists {
		m.users.Add(name, u)
	}
}

func (m *manager) ActiveUsers() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.ledger.ActiveUsers
}

func (m *manager) Users() []capacity.User { return account.Users(m.statements()) }

func (m *manager) statements() (*account.Rules, []account.Statement) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	statements := make([]account.Statement, 0, m.users.Len())
	for name, u := range m.users.All {
		statements = append(statements, u.Statement(name))
	}
	return m.rules, statements
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	rules, err := account.NewRules(queue)
	if err != nil {
		return err
	}
	ledger := account.NewLedger(rules)
	m.mu.Lock()
	defer m.mu.Unlock()
	if !ledger.Adopt(m.ledger) {
		for name, u := range m.users.All {
			ledger.Include(rules, name, &u.Account)
		}
	}
	m.rules, m.ledger = rules, ledger
	return nil
}

func (m *manager) Close() {}
