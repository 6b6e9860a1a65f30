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
	// users has every user that exists. It also has the user that the holder of the ledger's lock is writing,
	// which may not exist yet.
	users index.Index[user]

	// ledger is the ledger's lock. It guards the bank's ledger, and additions to and removals from users.
	ledger spin.HotMutex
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

// lockBoth locks the ledger and then a user, which need not exist. The caller passes in found what its own
// search for the user returned, so that the ledger's lock is seldom held during a search.
//
// A new user is added to the index before it is written. Otherwise a reader could see a limit that the user has
// changed, and yet not find the user.
func (m *manager) lockBoth(name string, found *user) (*bank, *user) {
	var fresh *user
	if found == nil {
		fresh = new(user) // Allocating can take microseconds, so it is done before locking.
	}
	b := m.lockLedger()
	if found != nil {
		found.mu.Lock()
		if found.Exists() { // A user that exists is still in the index.
			return b, found
		}
		found.mu.Unlock()
	}
	u := m.users.Find(name)
	if u == nil {
		u = fresh
		if u == nil {
			u = new(user)
		}
		m.users.Add(name, u)
	}
	u.mu.Lock()
	return b, u
}

// unlockBoth undoes lockBoth. It first removes the user from the index if it no longer exists.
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
	b, u := m.lockBoth(name, m.users.Find(name))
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

func (m *manager) Users() []capacity.User { return account.Users(m.statements()) }

func (m *manager) statements() (*account.Rules, []account.Statement) {
	b := m.lockLedger()
	defer m.ledger.Unlock()
	b.settleAll()
	statements := make([]account.Statement, 0, m.users.Len())
	for name, u := range m.users.All {
		statements = append(statements, u.Statement(name))
	}
	return b.rules, statements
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
	if !next.ledger.Adopt(b.ledger) {
		for name, u := range m.users.All {
			next.ledger.Include(rules, name, &u.Account)
		}
	}
	for name := range next.weighted {
		next.noteExistence(name, m.users.Find(name) != nil)
	}
	b.takeDownAll() // Otherwise a reader could judge a later holding by an old limit.
	m.bank.Store(next)
	return nil
}

func (m *manager) Close() {}
