package plugins_test

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// The host takes any goroutine of loadgen for its own, so these tests cannot stand beside it.

// probe calls during in every may-assign, refuses every submission, and notes that it was closed.
type probe struct {
	capacity.UsersManager
	during func()
	closed *atomic.Bool
}

func (p probe) MayAssign(string, string, capacity.Mode) bool {
	p.during()
	return true
}

func (probe) Submit(string, capacity.AppID) error { return capacity.ErrDuplicateApplication }
func (p probe) Close()                            { p.closed.Store(true) }

func opened(t *testing.T, manager capacity.UsersManager, patience time.Duration) *replay.Host {
	t.Helper()
	host, _ := replay.NewHost("probe", func(capacity.Clock) (capacity.Implementation, error) {
		return capacity.Implementation{NewUsersManager: func(capacity.Queue) (capacity.UsersManager, error) { return manager, nil }}, nil
	})
	if err := host.Open(t.Context(), replay.Setup{Queues: make([]capacity.Queue, 1), Patience: patience}); err != nil {
		t.Fatal(err)
	}
	return host
}

func TestNothingIsClosedWhileWorkersStillCallIt(t *testing.T) {
	program := op.Compile([]op.Op{{Code: op.Submit}}, slices.Repeat([]op.Op{{Code: op.MayAssign}}, 50))
	for name, run := range map[string]func(*replay.Host) error{
		"apply": func(h *replay.Host) error { return h.Apply(t.Context(), program) },
		"measure": func(h *replay.Host) error {
			_, err := h.Measure(t.Context(), program, replay.Plan{Duration: 100 * time.Millisecond})
			return err
		},
	} {
		var closed atomic.Bool
		var late atomic.Int64
		host := opened(t, probe{closed: &closed, during: func() {
			time.Sleep(time.Millisecond)
			if closed.Load() {
				late.Add(1)
			}
		}}, 0)
		closed.Store(false) // The host has already opened and closed one, to see what it offers.
		err := errors.Join(run(host), host.Close(t.Context()))
		time.Sleep(20 * time.Millisecond)
		if _, refused := errors.AsType[*replay.RefusedError](err); !refused || !closed.Load() || late.Load() > 0 {
			t.Errorf("%s: %d calls after closing, closed %v, and the error %v", name, late.Load(), closed.Load(), err)
		}
	}
}

func TestOnlyAWaitThatNothingCanEndIsADeadlock(t *testing.T) {
	const patience = 40 * time.Millisecond
	var held sync.Mutex
	held.Lock()
	never := make(chan struct{})
	for _, c := range []struct {
		name     string
		during   func()
		deadlock bool
	}{
		{"a channel, for a busy goroutine", func() { <-background(func() { work(10 * patience) }) }, false},
		{"a channel, for a sleeping goroutine", func() { <-background(func() { time.Sleep(10 * patience) }) }, false},
		{"a timer", func() { <-time.After(2 * patience) }, false},
		{"a channel that nobody has", func() { <-never }, true},
		{"a lock that nobody releases", func() { held.Lock() }, true},
	} {
		err := opened(t, probe{during: c.during, closed: new(atomic.Bool)}, patience).Apply(t.Context(), op.Compile([]op.Op{{Code: op.MayAssign}}))
		if fault, failed := errors.AsType[*replay.Fault](err); failed != c.deadlock || failed && fault.Kind != replay.Deadlock {
			t.Errorf("waiting on %s gave %v", c.name, err)
		}
	}
	close(never)
	held.Unlock()
}

func background(job func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		job()
	}()
	return done
}

func work(length time.Duration) {
	for began := time.Now(); time.Since(began) < length; {
		continue
	}
}
