package faulty

import (
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// These are the faults in a users manager's accounts.
const (
	lostUpdate      = "lost-update"
	unlockedDelete  = "unlocked-delete"
	lostUser        = "lost-user"
	resurrectedUser = "resurrected-user"
	pendingIsActive = "pending-is-active"
	leakingCount    = "leaking-count"
	clampedRelease  = "clamped-release"
)

// manager is a correct users manager under any of the three promises, except where it tests for its fault. It has
// one lock, and each planted race is a place where it releases that lock too early.
type manager struct {
	fault     string
	guarantee capacity.Guarantee
	refresher *refresher

	mu          sync.Mutex // mu guards the fields below.
	rules       *account.Rules
	users       map[string]*account.Account
	activeUsers int
	view
}

func (m *manager) unlockBriefly() {
	m.mu.Unlock()
	maybeYield()
	m.mu.Lock()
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

// accountOf returns a user's account, which it creates if there is none. finishWrite drops the account if it stays
// empty.
func (m *manager) accountOf(user string) *account.Account {
	if m.users[user] == nil {
		m.users[user] = new(account.Account)
	}
	return m.users[user]
}

func (m *manager) used(user, partition string) capacity.Resource {
	if a := m.users[user]; a != nil {
		return a.Used(partition)
	}
	return capacity.Resource{}
}

func (m *manager) apply(user string, event account.Event, app capacity.AppID) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.accountOf(user)
	if m.fault == lostUser && event == account.Submit {
		m.unlockBriefly() // The user may be deleted from the map now, and the application is then lost.
	}
	before := m.status(a)
	err := a.Apply(event, app)
	switch {
	case m.fault == resurrectedUser && event == account.Satisfied && !a.Exists():
		return err // The empty account that the look-up created is never dropped.
	case m.fault == leakingCount && event == account.Finish && before.Active && !a.Exists():
		m.activeUsers++ // This undoes the decrement, as if only Satisfied took a user off the count.
	}
	m.finishWrite(user, a, before)
	return err
}

func (m *manager) status(a *account.Account) account.Status {
	status := a.Status()
	if m.fault == pendingIsActive {
		status.Active = status.Counted
	}
	return status
}

func (m *manager) charge(user, partition string, amount capacity.Resource, direction account.Direction) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	held := m.used(user, partition)
	switch {
	case m.fault == clampedRelease && direction == account.Release:
		amount = amount.Least(held)
	case m.fault == lostUpdate && direction == account.Allocate && amount.InRange():
		m.unlockBriefly() // The new total rests on a usage that was read before this gap.
		amount = held.Add(amount).Sub(m.used(user, partition))
		if !amount.InRange() {
			amount = capacity.Resource{}
		}
	}
	a := m.accountOf(user)
	before := m.status(a)
	var change account.Change
	err := a.Charge(direction, partition, amount, &change)
	if err == nil {
		m.noteCharge(a, partition, &change)
	}
	m.finishWrite(user, a, before)
	return err
}

// finishWrite updates the count of active users and the totals after a write to an account, and drops the account
// if it is empty.
func (m *manager) finishWrite(user string, a *account.Account, before account.Status) {
	after := m.status(a)
	m.activeUsers += after.CountedSince(before)
	if !after.Exists && m.fault != unlockedDelete {
		delete(m.users, user)
	}
	m.noteStatus(user, a, before, after)
	if !after.Exists && m.fault == unlockedDelete {
		m.mu.Unlock()
		maybeYield()
		delete(m.users, user)
		m.mu.Lock()
	}
}

func (m *manager) ActiveUsers() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.activeUsers
}

func (m *manager) Users() []capacity.User {
	m.mu.Lock()
	defer m.mu.Unlock()
	var statements []account.Statement
	for name, a := range m.users {
		if a.Exists() {
			statements = append(statements, a.Statement(name))
		}
	}
	return account.Users(m.rules, statements)
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	rules, err := account.NewRules(queue)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rules = rules
	switch {
	case m.guarantee != capacity.Eventual || m.shown == nil:
		m.rebuild()
	case m.fault != unarmedReconfigure:
		m.arm()
	}
	return nil
}

func (m *manager) Close() {}
