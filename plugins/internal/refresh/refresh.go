// Package refresh runs the background work of any number of queues on one
// timer. Only a write arms it, so idle queues cost nothing, not even a goroutine.
package refresh

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/capacity"
)

// Refresher runs each armed Task within one interval.
type Refresher struct {
	clock    capacity.Clock
	interval time.Duration

	running sync.Mutex // It is held while tasks run, so that they never overlap.

	mu        sync.Mutex // It guards the fields below.
	due       []*Task
	stopTimer func() bool // It is valid while due is not empty.
	stopped   bool
}

// New returns an idle Refresher.
func New(clock capacity.Clock, interval time.Duration) (*Refresher, error) {
	if interval <= 0 || interval > time.Hour {
		return nil, fmt.Errorf("refresh is %v, and must be above zero and at most 1h", interval)
	}
	return &Refresher{clock: clock, interval: interval}, nil
}

// Deadline returns how soon after a write its task is done. It allows one interval for the task to fall due and
// one for it to run, so it assumes that the tasks together take no longer than an interval.
func (r *Refresher) Deadline() time.Duration { return 2 * r.interval }

// Stop returns once no task is running and none will.
func (r *Refresher) Stop() {
	r.running.Lock()
	defer r.running.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.due) > 0 {
		r.stopTimer()
	}
	r.due, r.stopped = nil, true
}

func (r *Refresher) schedule(t *Task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	r.due = append(r.due, t)
	if len(r.due) == 1 {
		r.stopTimer = r.clock.AfterFunc(r.interval, r.run)
	}
}

func (r *Refresher) run() {
	r.running.Lock()
	defer r.running.Unlock()
	r.mu.Lock()
	due := r.due
	r.due = nil
	r.mu.Unlock()
	for _, t := range due {
		if t.work != nil {
			// Disarm first: a write that the work misses then arms it again.
			t.armed.Store(false)
			t.work()
		}
	}
}

// Task is one queue's background work.
type Task struct {
	refresher *Refresher
	work      func() // refresher.running guards it. It is nil once the task is cancelled.
	// armed is true while a run is due and has not begun. A writer that reads true therefore knows that the run
	// will see its write.
	armed atomic.Bool
}

// NewTask returns a task that is not armed.
func (r *Refresher) NewTask(work func()) *Task { return &Task{refresher: r, work: work} }

// Arm schedules a run of the task, unless one is due already. Call it after the write that the run must see.
func (t *Task) Arm() {
	if !t.armed.Load() && t.armed.CompareAndSwap(false, true) {
		t.refresher.schedule(t)
	}
}

// Cancel returns once the task is not running and never will.
func (t *Task) Cancel() {
	t.refresher.running.Lock()
	defer t.refresher.running.Unlock()
	t.work = nil
}
