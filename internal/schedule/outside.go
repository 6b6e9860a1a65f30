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

// A thread is known by its profiler label, which is the one value that Go keeps for each goroutine.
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
	door      sync.Mutex         // guards each thread's run, and the two below
	outsiders = map[string]int{} // counts the live ones, by the site that started them
	lingering int

	everOutside atomic.Bool
)

func hasOutsiders() bool { return everOutside.Load() }

// Outsiders returns the sites that started goroutines which are alive, and began in no run.
func Outsiders() []string {
	door.Lock()
	defer door.Unlock()
	return slices.Sorted(maps.Keys(outsiders))
}

// Lingering counts the goroutines that have outlived a run. They keep their memory, so
// a process with many should be replaced.
func Lingering() int {
	door.Lock()
	defer door.Unlock()
	return lingering
}

func goOutside(work func(), origin string) {
	count := func(change int) {
		door.Lock()
		defer door.Unlock()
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

// Self returns the calling goroutine's thread, for one Sleep.
func Self() *Thread {
	if r := Current(); r != nil {
		return r.running
	}
	return &Thread{baton: make(chan bool, 1)}
}

// Sleep blocks until Wake has been called, which must happen once for each Sleep. Poll,
// unless it is nil, is called now and then, to notice what code with no stand-ins has done.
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

// Wake ends a thread's Sleep.
func (t *Thread) Wake() {
	door.Lock()
	defer door.Unlock()
	t.woken.Store(true)
	switch r := Current(); {
	case t.run != nil:
	case r != nil:
		t.run, t.ready, r.threads = r, nil, append(r.threads, t)
		r.count(t)
	default:
		t.baton <- false
	}
}

// release lets go of the threads that are still blocked when the run ends.
func (r *Run) release() {
	door.Lock()
	defer door.Unlock()
	for _, t := range r.threads {
		t.run = nil
		if t.woken.Load() { // by an outsider, just now
			t.baton <- false
		}
		if !t.lingered {
			t.lingered, lingering = true, lingering+1
		}
	}
}

// realWaits counts the times that every thread was blocked until something outside the schedule happened.
var realWaits int

// awaitOutsiders is the last resort when every thread is blocked. A few such waits
// may be for an outsider that held a lock. If they are the rule, control is lost.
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
