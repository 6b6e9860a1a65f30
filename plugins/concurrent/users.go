package concurrent

import (
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/refresh"
)

type manager struct {
	users    *xsync.Map[string, *user]
	refresh  *refresh.Task
	faithful bool
	tally    *tally
	// rules are the latest settings. The limits may come from earlier ones.
	rules atomic.Pointer[account.Rules]
	// limits is immutable once published. A reader sees one whole table, up to
	// one refresh behind.
	limits atomic.Pointer[limits]

	_ [64]byte // This keeps writes to activeUsers off the cache line that every read needs.
	// activeUsers changes under the lock of the user that it counts, so it is
	// exact whenever no write is in flight.
	activeUsers atomic.Int64

	_     [64]byte
	usage queueUsage

	_       [64]byte
	journal journal
}

type user struct {
	mu sync.Mutex // It guards the other fields.
	// gone is set as the user is removed from the map. A writer that found the user before that must look it up
	// again, or its write would be lost.
	gone bool
	// included means that the user's holdings are counted in the manager's queueUsage.
	included bool
	// journaled means that a refresh is sure to see the user: the journal has its
	// name or has overflowed, or a refresh under way has yet to come to it.
	journaled bool
	account.Account
	_ [16]byte // This pads the user to two cache lines. A charge writes only the first.
}

func newManager(queue capacity.Queue, refresher *refresh.Refresher, faithful bool) (capacity.UsersManager, error) {
	rules, err := account.NewRules(queue)
	if err != nil {
		return nil, err
	}
	m := &manager{users: xsync.NewMap[string, *user](), faithful: faithful, tally: newTally(rules)}
	m.rules.Store(rules)
	m.recompute()
	m.refresh = refresher.NewTask(m.recompute)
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
	u := m.lock(name)
	before := u.Status()
	err := u.Apply(event, app)
	if change := u.Status().CountedSince(before); change != 0 {
		m.activeUsers.Add(int64(change))
	}
	m.unlock(name, u)
	return err
}

func (m *manager) charge(name, partition string, amount capacity.Resource, direction account.Direction) error {
	u := m.lock(name)
	var change account.Change
	err := u.Plan(direction, partition, amount, &change)
	if err == nil {
		m.usage.note(u, partition, &change)
		u.Commit(partition, &change)
	}
	m.unlock(name, u)
	return err
}

// lock returns the user, locked and in the map, though it may not exist yet.
func (m *manager) lock(name string) *user {
	for {
		u, found := m.users.Load(name)
		if !found {
			u, _ = m.users.LoadOrStore(name, new(user))
		}
		u.mu.Lock()
		if !u.gone {
			return u
		}
		u.mu.Unlock()
	}
}

// unlock ends a write, and makes sure that a refresh will follow.
func (m *manager) unlock(name string, u *user) {
	m.unlockWithoutRefresh(name, u)
	m.refresh.Arm()
}

// unlockWithoutRefresh lists a user in the journal, removes it if it no longer exists, and unlocks it.
func (m *manager) unlockWithoutRefresh(name string, u *user) {
	if !u.journaled {
		u.journaled = true
		m.journal.add(name)
	}
	if !u.Exists() {
		u.gone = true
		m.users.Delete(name)
	}
	u.mu.Unlock()
}

// each calls visit under each user's lock. It reaches at least the users that exist throughout the call.
func (m *manager) each(visit func(name string, a *account.Account)) {
	m.users.Range(func(name string, u *user) bool {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.Exists() {
			visit(name, &u.Account)
		}
		return true
	})
}

func (m *manager) used(name, partition string) capacity.Resource {
	u, found := m.users.Load(name)
	if !found {
		return capacity.Resource{}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.Used(partition)
}

func (m *manager) ActiveUsers() int { return int(m.activeUsers.Load()) }

func (m *manager) Users() []capacity.User {
	rules := m.rules.Load()
	statements := make([]account.Statement, 0, max(m.users.Size(), 0)) // Size can be negative during writes.
	m.each(func(name string, a *account.Account) { statements = append(statements, a.Statement(name)) })
	return account.Users(rules, statements)
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	rules, err := account.NewRules(queue)
	if err != nil {
		return err
	}
	m.rules.Store(rules)
	m.refresh.Arm()
	return nil
}

func (m *manager) Close() { m.refresh.Cancel() }
