package sharded

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/index"
	"github.com/headroom/headroom/plugins/internal/spin"
)

type manager struct {
	tills     int
	processor func() int
	// bank is replaced under the ledger's lock, once the old one has nothing lent or posted.
	bank atomic.Pointer[bank]
	// users has every user that exists, and the one that the holder of the ledger's lock is writing.
	users index.Index[user]

	ledger spin.HotMutex // guards the bank's ledger, and changes to users
	_      [48]byte
}

func newManager(queue capacity.Queue, tills int, processor func() int) (capacity.UsersManager, error) {
	rules, err := account.NewRules(queue)
	if err != nil {
		return nil, err
	}
	m := &manager{tills: tills, processor: processor}
	m.bank.Store(newBank(rules, tills))
	return m, nil
}

func (m *manager) lockLedger() *bank {
	m.ledger.Lock()
	return m.bank.Load()
}

// lockBoth locks the ledger and a user, which need not exist. A new one is entered before it is
// written, or a reader could see the limit that it has caused, and yet not find the user.
func (m *manager) lockBoth(name string) (*bank, *user) {
	b, u := m.lockLedger(), m.users.Find(name)
	if u == nil {
		u = new(user)
		m.users.Add(name, u)
	}
	u.mu.Lock()
	return b, u
}

// unlockBoth drops a user that is left with nothing.
func (m *manager) unlockBoth(name string, u *user) {
	if !u.Exists() {
		m.users.Remove(name)
	}
	u.mu.Unlock()
	m.ledger.Unlock()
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

func (m *manager) apply(name string, event account.Event, app capacity.AppID) error {
	b, u := m.lockBoth(name)
	defer m.unlockBoth(name, u)
	before := u.Status()
	err := u.Apply(event, app)
	b.noteStatus(name, &u.Account, before)
	return err
}

func (m *manager) ActiveUsers() int {
	b := m.lockLedger()
	defer m.ledger.Unlock()
	return b.ledger.ActiveUsers
}

func (m *manager) Users() []capacity.User {
	b := m.lockLedger()
	defer m.ledger.Unlock()
	b.settleAll()
	users := make([]capacity.User, 0, m.users.Len())
	for name, u := range m.users.All {
		users = append(users, u.Snapshot(name, b.rules))
	}
	return users
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	rules, err := account.NewRules(queue)
	if err != nil {
		return err
	}
	next := newBank(rules, m.tills)
	b := m.lockLedger()
	defer m.ledger.Unlock()
	b.settleAll()
	for name, u := range m.users.All {
		next.ledger.Include(rules, name, &u.Account)
		next.noteExistence(name, true)
	}
	b.takeDownAll() // or a reader could judge a later holding by an old limit
	m.bank.Store(next)
	return nil
}

func (m *manager) Close() {}
