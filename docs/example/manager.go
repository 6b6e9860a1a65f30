package main

import (
	"maps"
	"sync"

	"github.com/headroom/headroom/capacity"
)

// manager stands for your own users manager. It keeps running totals under one
// lock: a write takes its user out of the totals, changes it, and puts it back.
type manager struct {
	mu    sync.RWMutex
	queue capacity.Queue
	users map[string]*user
	// totals has an entry for each partition that the queue names.
	totals map[string]*capacity.Totals
}

func newManager(queue capacity.Queue) (capacity.UsersManager, error) {
	m := &manager{users: map[string]*user{}}
	return m, m.Reconfigure(queue)
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	if err := queue.Validate(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queue, m.totals = queue, map[string]*capacity.Totals{}
	for partition := range queue.Partitions {
		m.totals[partition] = &capacity.Totals{Rule: queue.Rule(partition)}
	}
	for name, u := range m.users {
		m.count(name, u, (*capacity.Totals).Add)
	}
	return nil
}

// count adds a user to the totals of every partition, or removes it from them.
func (m *manager) count(name string, u *user, addOrRemove func(*capacity.Totals, capacity.Member)) {
	member := capacity.Member{Weight: m.queue.Weight(name), Active: u.count(asking) > 0}
	for partition, totals := range m.totals {
		member.Used = u.used[partition]
		addOrRemove(totals, member)
	}
}

func (m *manager) write(name string, change func(*user) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	u, existed := m.users[name]
	if existed {
		m.count(name, u, (*capacity.Totals).Remove)
	} else {
		u = newUser()
	}
	err := change(u)
	if u.exists() {
		m.users[name] = u
		m.count(name, u, (*capacity.Totals).Add)
	} else {
		delete(m.users, name)
	}
	return err
}

func (m *manager) Submit(name string, app capacity.AppID) error {
	return m.write(name, func(u *user) error { return u.submit(app) })
}

func (m *manager) Start(name string, app capacity.AppID) error {
	return m.write(name, func(u *user) error { return u.move(app, pending, running) })
}

func (m *manager) Ask(name string, app capacity.AppID) error {
	return m.write(name, func(u *user) error { return u.move(app, running, asking) })
}

func (m *manager) Satisfied(name string, app capacity.AppID) error {
	return m.write(name, func(u *user) error { return u.move(app, asking, running) })
}

func (m *manager) Finish(name string, app capacity.AppID) error {
	return m.write(name, func(u *user) error { return u.finish(app) })
}

func (m *manager) Allocate(name, partition string, amount capacity.Resource) error {
	return m.write(name, func(u *user) error { return u.allocate(partition, amount) })
}

func (m *manager) Release(name, partition string, amount capacity.Resource) error {
	return m.write(name, func(u *user) error { return u.release(partition, amount) })
}

// view holds all that is needed to answer for one user in one partition.
type view struct {
	rule        *capacity.Rule
	used, limit capacity.Resource
	queueUsed   capacity.Resource
}

func (m *manager) read(name, partition string, scope capacity.Scope, mode capacity.Mode) view {
	m.mu.RLock()
	defer m.mu.RUnlock()
	totals := m.totals[partition]
	if totals == nil {
		totals = &capacity.Totals{Rule: m.queue.Rule(partition)}
	}
	weight, used := float32(1), capacity.Resource{}
	if u, exists := m.users[name]; exists {
		weight, used = m.queue.Weight(name), u.used[partition]
	}
	return view{totals.Rule, used, totals.Limit(weight, scope, mode), totals.Usage.All}
}

func (m *manager) Limit(name, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	return m.read(name, partition, scope, mode).limit
}

func (m *manager) MayAssign(name, partition string, mode capacity.Mode) bool {
	v := m.read(name, partition, capacity.ActiveUsers, mode)
	return v.rule.Admits(v.used, v.limit)
}

func (m *manager) Headroom(name, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	v := m.read(name, partition, capacity.ActiveUsers, capacity.RespectExclusivity)
	return v.rule.Headroom(v.limit, v.used, queueLimit, v.queueUsed, free)
}

func (m *manager) ActiveUsers() (active int) {
	for _, u := range m.Users() {
		if u.Asking > 0 || u.Pending > 0 && u.Running == 0 {
			active++
		}
	}
	return active
}

func (m *manager) Users() (users []capacity.User) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for name, u := range m.users {
		users = append(users, capacity.User{
			Name: name, Weight: m.queue.Weight(name), Used: maps.Clone(u.used),
			Pending: u.count(pending), Running: u.count(running) + u.count(asking), Asking: u.count(asking),
		})
	}
	return users
}

func (m *manager) Close() {}
