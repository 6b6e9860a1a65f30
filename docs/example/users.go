package main

import (
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
)

// manager stands for your own users manager. It is the slowest right one: the
// reference model behind a lock.
type manager struct {
	mu    sync.Mutex
	users *model.UsersManager
}

func newManager(queue capacity.Queue) (capacity.UsersManager, error) {
	return &manager{users: model.NewUsersManager(queue)}, queue.Validate()
}

func (m *manager) lock() (unlock func()) {
	m.mu.Lock()
	return m.mu.Unlock
}

func (m *manager) Submit(user string, app capacity.AppID) error {
	defer m.lock()()
	return m.users.Submit(user, app)
}

func (m *manager) Start(user string, app capacity.AppID) error {
	defer m.lock()()
	return m.users.Start(user, app)
}

func (m *manager) Ask(user string, app capacity.AppID) error {
	defer m.lock()()
	return m.users.Ask(user, app)
}

func (m *manager) Satisfied(user string, app capacity.AppID) error {
	defer m.lock()()
	return m.users.Satisfied(user, app)
}

func (m *manager) Finish(user string, app capacity.AppID) error {
	defer m.lock()()
	return m.users.Finish(user, app)
}

func (m *manager) Allocate(user, partition string, amount capacity.Resource) error {
	defer m.lock()()
	return m.users.Allocate(user, partition, amount)
}

func (m *manager) Release(user, partition string, amount capacity.Resource) error {
	defer m.lock()()
	return m.users.Release(user, partition, amount)
}

func (m *manager) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	defer m.lock()()
	return m.users.Limit(user, partition, scope, mode)
}

func (m *manager) MayAssign(user, partition string, mode capacity.Mode) bool {
	defer m.lock()()
	return m.users.MayAssign(user, partition, mode)
}

func (m *manager) Headroom(user, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	defer m.lock()()
	return m.users.Headroom(user, partition, queueLimit, free)
}

func (m *manager) ActiveUsers() int {
	defer m.lock()()
	return m.users.ActiveUsers()
}

func (m *manager) Users() []capacity.User {
	defer m.lock()()
	return m.users.Users()
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	defer m.lock()()
	return m.users.Reconfigure(queue)
}

func (m *manager) Close() {}
