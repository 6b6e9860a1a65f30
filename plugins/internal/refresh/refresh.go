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

	running sync.Mutex // held while tasks run, so that they never overlap

	mu        sync.Mutex // guards the rest
	due       []*Task
	stopTimer func() bool // set while due is not empty
	stopped   bool
}

// New returns an idle Refresher.
func New(clock capacity.Clock, interval time.Duration) (*Refresher, error) {
	if interval <= 0 || interval > time.Hour {
		return nil, fmt.Errorf("refresh is %v, and must be above zero and at most 1h", interval)
	}
	return &Refresher{clock: clock, interval: interval}, nil
}

// Deadline is how soon after a write its task is done: one interval to fall
// due, and one more to run in, if the tasks take no longer than that.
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
	work      func() // guarded by refresher.running; nil once cancelled
	// A writer that reads true knows that a run has yet to begin, and so will
	// see its write.
	armed atomic.Bool
}

// NewTask returns a task that is not armed.
func (r *Refresher) NewTask(work func()) *Task { return &Task{refresher: r, work: work} }

// Arm has the task run, if it is not due to already. Call it after the write.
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
