package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/headroom/headroom/capacity"
)

// manager has one goroutine that owns the true state, and another that replays
// its writes on a replica, a batch for each tick. Limits come from the replica.
type manager struct {
	capacity.UsersManager // This is the replica.
	truth                 capacity.UsersManager

	requests chan request
	batches  chan []write
	stop     context.CancelFunc
	stopped  sync.WaitGroup
}

type write func(capacity.UsersManager) error

type request struct {
	write write
	reply chan error
}

func newManager(inner capacity.Implementation, queue capacity.Queue) (capacity.UsersManager, error) {
	truth, truthErr := inner.NewUsersManager(queue)
	replica, replicaErr := inner.NewUsersManager(queue)
	if err := errors.Join(truthErr, replicaErr); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	m := &manager{UsersManager: replica, truth: truth, stop: stop}
	m.requests, m.batches = make(chan request), make(chan []write)
	ticker := time.NewTicker(publishEvery)
	m.stopped.Go(func() { m.own(ctx, ticker) })
	m.stopped.Go(m.publish)
	return m, nil
}

func (m *manager) own(ctx context.Context, ticker *time.Ticker) {
	defer ticker.Stop()
	defer close(m.batches)
	var pending []write
	for {
		select {
		case r := <-m.requests:
			err := r.write(m.truth)
			if err == nil {
				pending = append(pending, r.write)
			}
			r.reply <- err
		case <-ticker.C:
			if len(pending) > 0 {
				m.batches <- pending
				pending = nil
			}
		case <-ctx.Done():
			return
		}
	}
}

func (m *manager) publish() {
	for batch := range m.batches {
		m.replay(batch)
	}
}

func (m *manager) replay(batch []write) {
	for i := range batch {
		_ = batch[i](m.UsersManager) // The true state has accepted this write, so it cannot fail.
	}
}

func (m *manager) do(w write) error {
	reply := make(chan error, 1)
	m.requests <- request{w, reply}
	return <-reply
}

func (m *manager) Submit(user string, app capacity.AppID) error {
	return m.do(func(to capacity.UsersManager) error { return to.Submit(user, app) })
}

func (m *manager) Start(user string, app capacity.AppID) error {
	return m.do(func(to capacity.UsersManager) error { return to.Start(user, app) })
}

func (m *manager) Ask(user string, app capacity.AppID) error {
	return m.do(func(to capacity.UsersManager) error { return to.Ask(user, app) })
}

func (m *manager) Satisfied(user string, app capacity.AppID) error {
	return m.do(func(to capacity.UsersManager) error { return to.Satisfied(user, app) })
}

func (m *manager) Finish(user string, app capacity.AppID) error {
	return m.do(func(to capacity.UsersManager) error { return to.Finish(user, app) })
}

func (m *manager) Allocate(user, partition string, amount capacity.Resource) error {
	return m.do(func(to capacity.UsersManager) error { return to.Allocate(user, partition, amount) })
}

func (m *manager) Release(user, partition string, amount capacity.Resource) error {
	return m.do(func(to capacity.UsersManager) error { return to.Release(user, partition, amount) })
}

func (m *manager) Reconfigure(queue capacity.Queue) error {
	return m.do(func(to capacity.UsersManager) error { return to.Reconfigure(queue) })
}

func (m *manager) ActiveUsers() int       { return m.truth.ActiveUsers() }
func (m *manager) Users() []capacity.User { return m.truth.Users() }

func (m *manager) Close() {
	m.stop()
	m.stopped.Wait()
}
