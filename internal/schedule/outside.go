package schedule

import (
	"context"
	"maps"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// An outsider is a goroutine that runs for real: one that a package's init
// started, for example. It uses the same stand-ins as the threads, and no point
// pauses it. So a goroutine that never touches the subject leaves a run alone.
//
// If a thread wakes an outsider, through a channel, a Cond or a WaitGroup, the run
// adopts it, and from then on it is a thread like any other. So a pool of
// goroutines that is older than the subject comes under control as it gets work.

// profilerLabel returns the calling goroutine's profiler label. Go has no other goroutine-local storage,
// so the label is what tells a thread from an outsider.
//
//go:linkname profilerLabel runtime/pprof.runtime_getProfLabel
func profilerLabel() unsafe.Pointer

var (
	labelled    = pprof.WithLabels(context.Background(), pprof.Labels("headroom", "thread"))
	insideLabel = func() unsafe.Pointer {
		pprof.SetGoroutineLabels(labelled)
		defer pprof.SetGoroutineLabels(context.Background())
		return profilerLabel()
	}()
)

func isInside() bool { return profilerLabel() == insideLabel }

func setInside(inside bool) {
	if inside {
		pprof.SetGoroutineLabels(labelled)
	} else {
		pprof.SetGoroutineLabels(context.Background())
	}
}

var (
	// membership guards the field run of every thread, and the two variables below.
	membership sync.Mutex
	// outsiders counts the live outsiders by the file and line that started them.
	outsiders = map[string]int{}
	lingering int

	everOutside atomic.Bool
)

func hasOutsiders() bool { return everOutside.Load() }

// Outsiders returns the files and lines that started the live outsiders.
func Outsiders() []string {
	membership.Lock()
	defer membership.Unlock()
	return slices.Sorted(maps.Keys(outsiders))
}

// Lingering counts the goroutines that have outlived a run. They keep their memory, so
// a process with many should be replaced.
func Lingering() int {
	membership.Lock()
	defer membership.Unlock()
	return lingering
}

func goOutside(work func(), origin string) {
	count := func(change int) {
		membership.Lock()
		defer membership.Unlock()
		if outsiders[origin] += change; outsiders[origin] == 0 {
			delete(outsiders, origin)
		}
	}
	everOutside.Store(true)
	count(+1)
	go func() {
		defer finish()
		defer count(-1)
		work()
	}()
}

// yield lets real goroutines run. Unlike a sleep, it takes no longer than they do.
func yield() { runtime.Gosched() }

const pollEvery = time.Millisecond

func pollOutside(ready func() bool) {
	for tries := 0; !ready(); tries++ {
		if tries < 100 {
			yield()
		} else {
			time.Sleep(pollEvery)
		}
	}
}

// Self returns the calling goroutine's thread. An outsider gets a new Thread, which is good for one Sleep.
func Self() *Thread {
	if r := Current(); r != nil {
		return r.running
	}
	return &Thread{baton: make(chan bool, 1)}
}

// Sleep blocks until Wake is called, which must happen exactly once for each Sleep. Unless poll is nil, Sleep calls
// it now and then, so that it can notice what code with no stand-ins has done.
func (t *Thread) Sleep(poll func()) {
	if r := Current(); r != nil {
		t.asleep, t.polls = true, poll != nil
		r.await(func() bool {
			if poll != nil && !t.woken.Load() {
				poll()
			}
			return t.woken.Load()
		})
	} else {
		t.sleepOutside(poll)
	}
	t.asleep = false
	t.woken.Store(false)
}

func (t *Thread) sleepOutside(poll func()) {
	const rarest = 50 * pollEvery
	for wait := pollEvery; ; wait = min(2*wait, rarest) {
		select {
		case inside := <-t.baton:
			if inside {
				setInside(true)
			}
			return
		case <-time.After(wait):
		}
		if poll != nil {
			poll()
		}
	}
}

// Wake ends a thread's Sleep. If a thread of a run wakes an outsider, the run adopts the outsider.
func (t *Thread) Wake() {
	membership.Lock()
	defer membership.Unlock()
	t.woken.Store(true)
	switch r := Current(); {
	case t.run != nil:
	case r != nil:
		t.run, t.ready, r.threads = r, nil, append(r.threads, t)
		r.numberGoroutine(t)
	default:
		t.baton <- false
	}
}

// release turns the threads that are still blocked at the end of the run into outsiders.
func (r *Run) release() {
	membership.Lock()
	defer membership.Unlock()
	for _, t := range r.threads {
		t.run = nil
		// An outsider may have woken the thread just now. Wake did not send the baton then, since the thread was in
		// a run.
		if t.woken.Load() {
			t.baton <- false
		}
		if !t.lingered {
			t.lingered, lingering = true, lingering+1
		}
	}
}

// realWaits counts the times that every thread was blocked until something outside the schedule happened.
var realWaits int

// awaitOutsiders is the last resort when every thread is blocked and no timer can help. If something outside the
// schedule could unblock a thread, it polls for about 300ms of real time. Otherwise, or if nothing happens, the run
// has deadlocked. A few such waits are harmless, as when an outsider held a lock. After 20 in one process, the run
// fails as uncontrolled.
func (r *Run) awaitOutsiders() *Thread {
	const polls, mostRealWaits = 300, 20
	if hasOutsiders() || slices.ContainsFunc(r.threads, func(t *Thread) bool { return t.asleep && t.polls }) {
		for range polls {
			time.Sleep(pollEvery)
			r.noteWork()
			t := r.anyThatCanRun()
			if t == nil {
				continue
			}
			if realWaits++; realWaits > mostRealWaits && t == r.running {
				r.fail(Uncontrolled, site()+" waits for something that happens outside the schedule", "")
			}
			return t
		}
	}
	if r.running.ready != nil {
		r.noteSwitch(r.site())
	}
	r.fail(Deadlock, "every thread is blocked", stack())
	return nil
}
