// Package model is the reference that implementations are compared with. It
// keeps plain records and derives every total afresh, and it shares nothing
// with them but the formula of the limit. It is not safe for concurrent use.
package model

import (
	"maps"
	"reflect"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/oracle"
)

// Open returns the model as an exact implementation.
func Open(clock capacity.Clock) capacity.Implementation {
	return capacity.Implementation{
		NewUsersManager: func(q capacity.Queue) (capacity.UsersManager, error) { return NewUsersManager(q), q.Validate() },
		NewNodeTracker:  func(c capacity.Cluster) capacity.NodeTracker { return NewNodeTracker(c, clock) },
	}
}

type state uint8

const (
	pending state = iota
	running
	asking
)

type user struct {
	apps map[capacity.AppID]state
	used map[string]capacity.Resource // It has no zero amounts.
}

func (u user) count(s state) (n int) {
	for _, each := range u.apps {
		if each == s {
			n++
		}
	}
	return n
}

// UsersManager is the reference [capacity.UsersManager].
type UsersManager struct {
	queue capacity.Queue
	users map[string]user
}

// NewUsersManager returns a manager with no users.
func NewUsersManager(queue capacity.Queue) *UsersManager {
	return &UsersManager{queue, map[string]user{}}
}

// Clone returns an independent copy.
func (m *UsersManager) Clone() *UsersManager {
	clone := NewUsersManager(m.queue)
	for name, u := range m.users {
		clone.users[name] = user{maps.Clone(u.apps), maps.Clone(u.used)}
	}
	return clone
}

// Equal reports whether two managers are in the same state.
func (m *UsersManager) Equal(o *UsersManager) bool {
	same := func(a, b user) bool { return maps.Equal(a.apps, b.apps) && maps.Equal(a.used, b.used) }
	return maps.EqualFunc(m.users, o.users, same) &&
		reflect.DeepEqual(&m.queue, &o.queue)
}

// Apps returns the ids of a user's applications, in order.
func (m *UsersManager) Apps(name string) []capacity.AppID {
	return slices.Sorted(maps.Keys(m.users[name].apps))
}

// Queue returns the present settings.
func (m *UsersManager) Queue() capacity.Queue { return m.queue }

// edit changes a user, which exists afterwards only if it has anything.
func (m *UsersManager) edit(name string, change func(user) error) error {
	u, exists := m.users[name]
	if !exists {
		u = user{map[capacity.AppID]state{}, map[string]capacity.Resource{}}
	}
	err := change(u)
	maps.DeleteFunc(u.used, func(_ string, r capacity.Resource) bool { return r.IsZero() })
	if len(u.apps)+len(u.used) == 0 {
		delete(m.users, name)
	} else {
		m.users[name] = u
	}
	return err
}

// move puts an application that is in state from into state to.
func (m *UsersManager) move(name string, app capacity.AppID, from, to state) error {
	now, known := m.users[name].apps[app]
	switch {
	case !known:
		return capacity.ErrUnknownApplication
	case now == pending && to == asking:
		return capacity.ErrNotStarted
	case now == from:
		m.users[name].apps[app] = to
	}
	return nil
}

func (m *UsersManager) Submit(name string, app capacity.AppID) error {
	return m.edit(name, func(u user) error {
		if _, known := u.apps[app]; known {
			return capacity.ErrDuplicateApplication
		}
		u.apps[app] = pending
		return nil
	})
}

func (m *UsersManager) Start(name string, app capacity.AppID) error {
	return m.move(name, app, pending, running)
}

func (m *UsersManager) Ask(name string, app capacity.AppID) error {
	return m.move(name, app, running, asking)
}

func (m *UsersManager) Satisfied(name string, app capacity.AppID) error {
	return m.move(name, app, asking, running)
}

func (m *UsersManager) Finish(name string, app capacity.AppID) error {
	return m.edit(name, func(u user) error {
		if _, known := u.apps[app]; !known {
			return capacity.ErrUnknownApplication
		}
		delete(u.apps, app)
		return nil
	})
}

func (m *UsersManager) Allocate(name, partition string, amount capacity.Resource) error {
	return m.edit(name, func(u user) error {
		if !amount.InRange() || !u.used[partition].Add(amount).InRange() {
			return capacity.ErrBadAmount
		}
		u.used[partition] = u.used[partition].Add(amount)
		return nil
	})
}

func (m *UsersManager) Release(name, partition string, amount capacity.Resource) error {
	return m.edit(name, func(u user) error {
		switch {
		case !amount.InRange():
			return capacity.ErrBadAmount
		case !oracle.Fits(amount, u.used[partition]):
			return capacity.ErrOverRelease
		}
		u.used[partition] = u.used[partition].Sub(amount)
		return nil
	})
}

// Totals adds up what the formula needs, by visiting every user.
func (m *UsersManager) Totals(partition string) (usage capacity.Usage, weights capacity.Weights) {
	rule := m.queue.Rule(partition)
	for name, u := range m.users {
		used, weight := u.used[partition], capacity.WeightUnits(m.queue.Weight(name))
		usage.All, usage.Shares = usage.All.Add(used), usage.Shares.Add(rule.Share(used))
		weights.All = weights.All.Add(weight)
		if u.count(asking) > 0 {
			usage.Active, weights.Active = usage.Active.Add(used), weights.Active.Add(weight)
		}
	}
	if _, known := m.queue.Partitions[partition]; !known {
		usage = capacity.Usage{}
	}
	return usage, weights
}

// Weight returns the weight in a user's limit, which is 1 unless it exists.
func (m *UsersManager) Weight(name string) float32 {
	if _, exists := m.users[name]; !exists {
		return 1
	}
	return m.queue.Weight(name)
}

// Used returns what a user holds.
func (m *UsersManager) Used(name, partition string) capacity.Resource {
	return m.users[name].used[partition]
}

// Member returns what a user adds to the totals of a partition, which is nothing unless it exists.
func (m *UsersManager) Member(name, partition string) capacity.Member {
	u, exists := m.users[name]
	if !exists {
		return capacity.Member{}
	}
	return capacity.Member{Weight: m.queue.Weight(name), Active: u.count(asking) > 0, Used: u.used[partition]}
}

// Count returns the number of users.
func (m *UsersManager) Count() int { return len(m.users) }

// Holds reports whether a user holds anything, in any partition.
func (m *UsersManager) Holds(name string) bool { return len(m.users[name].used) > 0 }

func (m *UsersManager) Limit(name, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	rule := m.queue.Rule(partition)
	usage, weights := m.Totals(partition)
	return rule.Limit(rule.Base(&usage, &weights, scope, mode), m.Weight(name))
}

func (m *UsersManager) MayAssign(name, partition string, mode capacity.Mode) bool {
	return oracle.Admits(&m.queue, m.Used(name, partition), m.Limit(name, partition, capacity.ActiveUsers, mode))
}

// TryAllocate makes the model a [capacity.Admitter].
func (m *UsersManager) TryAllocate(
	name, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	switch {
	case !amount.InRange():
		return capacity.Undecided, capacity.ErrBadAmount
	case !m.MayAssign(name, partition, mode):
		return capacity.OverUserLimit, nil
	case !m.HasRoom(partition, amount, mode):
		return capacity.OverQueueMaximum, nil
	}
	if err := m.Allocate(name, partition, amount); err != nil {
		return capacity.Undecided, err
	}
	return capacity.Granted, nil
}

// HasRoom reports whether the queue's usage plus amount fits its maximum.
func (m *UsersManager) HasRoom(partition string, amount capacity.Resource, mode capacity.Mode) bool {
	usage, _ := m.Totals(partition)
	wanted, maximum := usage.All.Add(amount), m.queue.Partitions[partition].Max
	if mode == capacity.IgnoreExclusivity {
		maximum = m.queue.Partitions[partition].Total
	}
	if m.queue.Calculator == capacity.DefaultCalculator {
		return wanted.MemoryMB <= maximum.MemoryMB
	}
	return oracle.Fits(wanted, maximum)
}

func (m *UsersManager) Headroom(name, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	usage, _ := m.Totals(partition)
	limit := m.Limit(name, partition, capacity.ActiveUsers, capacity.RespectExclusivity)
	return oracle.Headroom(&m.queue, partition, limit.Sub(m.Used(name, partition)), queueLimit.Sub(usage.All), free)
}

func (m *UsersManager) ActiveUsers() (n int) {
	for _, u := range m.users {
		if u.count(asking) > 0 || len(u.apps) > 0 && u.count(pending) == len(u.apps) {
			n++
		}
	}
	return n
}

func (m *UsersManager) Users() []capacity.User {
	users := make([]capacity.User, 0, len(m.users))
	for name, u := range m.users {
		users = append(users, capacity.User{
			Name: name, Weight: m.queue.Weight(name), Used: maps.Clone(u.used),
			Pending: u.count(pending), Running: len(u.apps) - u.count(pending), Asking: u.count(asking),
		})
	}
	return users
}

func (m *UsersManager) Reconfigure(queue capacity.Queue) error {
	if err := queue.Validate(); err != nil {
		return err
	}
	m.queue = queue
	return nil
}

func (m *UsersManager) Close() {}
