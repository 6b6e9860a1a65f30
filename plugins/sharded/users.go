package sharded

import (
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/refresh"
)

// Locks are taken in this order: shards by number, then the ledger's.
type manager struct {
	options Options
	users   *xsync.Map[string, *user] // an entry changes under its user's shard lock
	shards  []shard
	refresh *refresh.Task
	// ledger is replaced with every shard locked, so it is fixed for a writer.
	// A reader with no lock may finish on the one from before a Reconfigure.
	ledger atomic.Pointer[ledger]
}

type shard struct {
	mu      sync.Mutex // guards the rest, and the accounts of its users
	number  int
	holding bool           // whether the ledger has this shard marked
	pending account.Totals // changes that the ledger has yet to hear of
	_       [40]byte       // fills two cache lines
}

type user struct {
	shard *shard
	// gone is set as the user leaves the map. Whoever found it there before
	// must look again, or its write would be lost.
	gone bool
	account.Account
}

func newManager(queue capacity.Queue, options Options, refresher *refresh.Refresher) (capacity.UsersManager, error) {
	m := &manager{options: options, users: xsync.NewMap[string, *user](), shards: make([]shard, options.Shards)}
	for i := range m.shards {
		m.shards[i].number = i
	}
	if err := m.Reconfigure(queue); err != nil {
		return nil, err
	}
	m.refresh = refresher.NewTask(func() { m.gather(m.ledger.Load()) })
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
	defer u.shard.mu.Unlock()
	before := u.Standing()
	err := u.Apply(event, app)
	m.restate(name, u, before)
	return err
}

func (m *manager) charge(name, partition string, amount capacity.Resource, direction account.Direction) error {
	u := m.lock(name)
	s := u.shard
	defer s.mu.Unlock()
	before := u.Standing()
	var change account.Change
	if err := u.Charge(direction, partition, amount, &change); err != nil {
		return err
	}
	l := m.ledger.Load()
	n := l.rules.Number(partition)
	s.pending.Charge(l.rules, n, &u.Account, &change)
	switch {
	case u.Exists() != before.Exists:
		m.restate(name, u, before)
	case !l.rules.Of[n].Covers(&l.partitions[n].shardSlack, &s.pending.Usage[n]):
		l.publish(s)
	case !s.holding:
		l.mark(s)
		m.refresh.Arm()
	}
	return nil
}

// lock locks a user's shard. It returns the user, or a new one that restate
// will keep.
func (m *manager) lock(name string) *user {
	u, found := m.users.Load(name)
	var s *shard
	if found {
		s = u.shard
	} else {
		s = &m.shards[stripe(name, len(m.shards))]
	}
	s.mu.Lock()
	if !found || u.gone {
		if u, found = m.users.Load(name); !found {
			u = &user{shard: s}
		}
	}
	return u
}

// restate publishes a change of standing at once: weights have no slack.
func (m *manager) restate(name string, u *user, before account.Standing) {
	after := u.Standing()
	if after == before {
		return
	}
	if !after.Exists {
		u.gone = true
		m.users.Delete(name)
	} else if !before.Exists {
		m.users.Store(name, u)
	}
	l := m.ledger.Load()
	u.shard.pending.Restate(l.rules, name, &u.Account, before, after)
	l.publish(u.shard)
}

// gather has every shard publish what it holds back. It visits only the marked
// ones, so its cost is at most that of the writes since the last call.
func (m *manager) gather(l *ledger) {
	for number := range l.marked {
		s := &m.shards[number]
		s.mu.Lock()
		if s.holding && l == m.ledger.Load() {
			l.publish(s)
		}
		s.mu.Unlock()
	}
}

func (m *manager) ActiveUsers() int { return m.ledger.Load().activeUsers() }

func (m *manager) Users() []capacity.User {
	rules, users := m.ledger.Load().rules, make([]capacity.User, 0, m.users.Size())
	m.users.Range(func(name string, u *user) bool {
		u.shard.mu.Lock()
		defer u.shard.mu.Unlock()
		if !u.gone {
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
	for i := range m.shards {
		m.shards[i].mu.Lock()
		defer m.shards[i].mu.Unlock()
	}
	// A reader still on the old ledger must find it exact, as gather leaves it alone.
	old := m.ledger.Load()
	for i := range m.shards {
		s := &m.shards[i]
		if s.holding {
			old.publish(s)
		}
		s.pending = account.NewTotals(rules)
	}
	m.users.Range(func(name string, u *user) bool {
		next.totals.Include(rules, name, &u.Account)
		return true
	})
	m.ledger.Store(next)
	return nil
}

func (m *manager) Close() { m.refresh.Cancel() }
