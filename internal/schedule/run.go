// Package schedule decides, from a seed, how threads interleave.
//
// A thread is a goroutine that runs only while it holds the run's one baton. The
// stand-ins for locks, atomics, channels and timers, in package standin, call
// [Point], [Until] and [Thread.Sleep], and only there does the baton move. The
// same seed therefore gives the same interleaving.
//
// There are three kinds of thread. The caller plays the steps before and after a
// race, the workers play the race, and the goroutines are the implementation's own.
// A goroutine that was started outside any run is an outsider: see outside.go.
//
// The harness builds a plugin with its own copy of this package, in place of the
// one in the plugin's SDK. So [Do], [Point], [Run.Tick], [Run.Together], [Switch]
// and [Failure] must go on serving the SDK of each release.
package schedule

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"
)

// Run is one schedule. Only one can be under way in a process.
type Run struct {
	Number uint64 // tells it from earlier runs of the process
	Rand   *rand.Rand
	// Processors is the number that the implementation is told it has.
	Processors int
	// Switches lists where threads gave way. Their sites are set only if the run is traced.
	Switches []Switch

	traced bool
	fine   bool // plain assignments are points too
	// longPauses keeps a paused thread waiting for about as long as any other can run.
	longPauses bool
	// Migrates is set if a thread may be on another processor each time that it looks.
	Migrates bool
	pinned   int // counts the calls that keep the running thread on its processor
	ticks    int64
	idle     int // counts the points since the last Tick

	threads    []*Thread // that have not ended
	running    *Thread
	goroutines int // that it has had
	racing     int // workers that have not ended
	pausedAt   uint32

	timeline
	watched atomic.Bool // is set by the watchdog, and cleared as the threads go on
	ended   chan *Failure
}

// Caller is the number of the thread that plays alone. Workers count up from 0,
// and the implementation's goroutines count down from Caller-1.
const Caller = -1

// Switch is a place at which a thread gave way to another. A goroutine's last
// one, at its end, has no site.
type Switch struct {
	Thread  int
	Tick    int64
	Blocked bool
	Site    string // file and line
	Origin  string // is the site that started the thread, if it is a goroutine
}

// Failure is how a run ended early.
type Failure struct {
	Kind          FailureKind
	Message, Dump string
}

// FailureKind says why.
type FailureKind uint8

// The kinds of Failure.
const (
	Panic FailureKind = iota + 1
	Deadlock
	Uncontrolled // the code did something that only a real scheduler can
)

// MostProcessors is what code is told outside a run. No run has more.
const MostProcessors = 12

var processorCounts = []int{1, 2, 2, 2, 2, 3, 3, 3, 4, 6, 7, MostProcessors}

var (
	active atomic.Pointer[Run]
	runs   uint64
)

// Current returns the run of which the calling goroutine is a thread, or nil.
func Current() *Run {
	if !isInside() {
		return nil
	}
	return active.Load()
}

// Do calls body under a new schedule, and returns what ended it early, or nil.
// After a failure locks may be left held, so the process is of no further use.
func Do(seed uint64, traced bool, body func(*Run)) (*Run, *Failure) {
	runs++
	r := &Run{Number: runs, Rand: rand.New(rand.NewPCG(seed, 0)), traced: traced, ended: make(chan *Failure, 1)}
	r.fine, r.longPauses, r.Migrates = r.oneIn(4), r.oneIn(2), r.oneIn(2)
	r.Processors = processorCounts[r.Rand.IntN(len(processorCounts))]
	r.timeline = nextTimeline()
	latest = &r.timeline
	caller := r.start(Caller, func() {
		body(r)
		r.await(r.othersRest(r.running)) // so that goroutines which were told to stop can end
	})
	caller.drawPauses(r, r.oneIn(2))
	active.Store(r)
	r.handTo(caller)
	failure := r.watch()
	if failure == nil {
		r.release()
	}
	active.Store(nil)
	return r, failure
}

func (r *Run) oneIn(n int) bool { return r.Rand.IntN(n) == 0 }

// fail ends the run, and never returns. It does not panic, since the implementation might recover.
func (r *Run) fail(kind FailureKind, message, dump string) {
	spare = nil // since this goroutine may be among them
	r.ended <- &Failure{kind, message, dump}
	select {}
}

// Tick returns the next value of a counter that orders the run's events. A
// thread takes one as it begins an operation, and another as it ends it.
func (r *Run) Tick() int64 {
	r.reassureWatchdog()
	r.idle, r.waited = 0, 0
	r.ticks++
	r.running.ticks++
	return r.ticks
}

// Together runs each function as a worker, until all have returned.
//
// Most races need just one worker to be paused while another runs to its end. So
// in half of the schedules only the first to run is ever paused.
func (r *Run) Together(work ...func()) {
	if len(work) == 0 {
		return
	}
	caller, chosen, pauseOthers := r.running, r.Rand.IntN(len(work)), r.oneIn(2)
	var first *Thread
	for number, each := range work {
		t := r.start(number, each)
		t.drawPauses(r, number == chosen || pauseOthers && !r.oneIn(5))
		if number == chosen {
			first = t
		}
	}
	r.racing, r.jumps = len(work), r.drawJumps()
	caller.ready = func() bool { return r.racing == 0 }
	r.handTo(first)
	caller.park()
	r.jumps, r.pausedAt = 0, 0
}

// othersRest returns the condition that no thread but one can run.
func (r *Run) othersRest(but *Thread) func() bool {
	return func() bool {
		return !slices.ContainsFunc(r.threads, func(t *Thread) bool { return t != but && t.canRun() })
	}
}

// lookEvery is how often the watchdog looks at a run that has not ended.
const lookEvery = 500 * time.Millisecond

func (r *Run) reassureWatchdog() {
	if r.watched.Load() {
		r.watched.Store(false)
	}
}

// watch waits for the run to end, or for its thread to get stuck in code that has no stand-in.
func (r *Run) watch() *Failure {
	const looksIfBlocked, looksIfBusy = 3, 16
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	for unmoved := 0; ; unmoved++ {
		select {
		case failure := <-r.ended:
			return failure
		case <-looks.C:
		}
		if !r.watched.Swap(true) {
			unmoved = 0
			continue
		}
		switch site, isBlocked := stuckAt(); {
		case isBlocked && unmoved >= looksIfBlocked:
			return &Failure{Kind: Uncontrolled, Message: site + " blocks on something that has no stand-in"}
		case unmoved >= looksIfBusy:
			return &Failure{Kind: Uncontrolled, Message: site + " runs on, and reaches no lock, atomic or channel"}
		}
	}
}
