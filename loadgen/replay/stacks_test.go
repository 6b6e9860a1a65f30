package replay_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// hooked calls a function in place of counting the active users.
type hooked struct {
	capacity.UsersManager
	call func()
}

func (h hooked) ActiveUsers() int {
	h.call()
	return 0
}

var countUsers = op.Compile([]op.Op{{Code: op.ActiveUsers}})

func hostThatCalls(t *testing.T, call func()) *replay.Host {
	host, err := replay.NewHost("hooked", func(capacity.Clock) (capacity.Implementation, error) {
		return capacity.Implementation{NewUsersManager: func(q capacity.Queue) (capacity.UsersManager, error) {
			return hooked{model.NewUsersManager(q), call}, nil
		}}, nil
	})
	if err == nil {
		err = host.Open(t.Context(), replay.Setup{Queues: []capacity.Queue{{}}, Patience: 80 * time.Millisecond})
	}
	if err != nil {
		t.Fatal(err)
	}
	return host
}

// If the watchdog knew no worker, it would take every slow call for a deadlock.
func TestASlowWorkerIsNoDeadlock(t *testing.T) {
	if err := hostThatCalls(t, func() { time.Sleep(400 * time.Millisecond) }).Apply(t.Context(), countUsers); err != nil {
		t.Error(err)
	}
}

func TestABlockedWorkerIsShownAndIsNoGoroutineOfTheImplementation(t *testing.T) {
	release, free := context.WithCancel(t.Context())
	defer free()
	host := hostThatCalls(t, func() {
		go func() { <-release.Done() }()
		<-release.Done()
	})
	fault, failed := errors.AsType[*replay.Fault](host.Apply(t.Context(), countUsers))
	if !failed || fault.Kind != replay.Deadlock || !strings.Contains(replay.WorkerStacks(fault.Dump)[0], "hooked.ActiveUsers") {
		t.Fatalf("got %v", fault)
	}
	if inspection, err := host.Inspect(t.Context()); err != nil || len(inspection.Goroutines) != 1 {
		t.Errorf("the implementation started one goroutine, and these are listed (%v):\n%s", err, inspection.Goroutines)
	}
}
