// Package schedule decides, from a seed, how threads interleave.
//
// A thread is a goroutine that runs only while it holds the run's one baton. The stand-ins for locks, atomics,
// channels and timers, in package standin, call [Point], [Until] and [Thread.Sleep], and only there does the baton
// move. The same seed therefore gives the same interleaving.
//
// There are three kinds of thread. The caller plays the moves before and after a race, the workers play the race,
// and the goroutines are the implementation's own. A goroutine that was started outside any run is an outsider: see
// outside.go.
//
// The harness builds a plugin with its own copy of this package, in place of the one in the plugin's SDK. So [Do],
// [Point], [Run.Tick], [Run.Together], [Switch] and [Failure] must stay compatible with the SDK of every release.
package schedule

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"
)

// Run is one schedule. Only one can be under way in a process.
type Run struct {
	// Number tells this run from earlier runs in the process. It counts from 1.
	Number uint64
	Rand   *rand.Rand
	// Processors is what the stand-ins for runtime.NumCPU and runtime.GOMAXPROCS return during the run.
	Processors int
	// Switches lists where threads gave way. Their sites are set only if the run is traced.
	Switches []Switch

	traced bool
	// pausesAtAssignments is set if a plain assignment is a point too. That is so in a quarter of the runs.
	pausesAtAssignments bool
	// longPauses is set if a paused thread usually stays paused until no other thread can run.
	longPauses bool
	// Migrates is set if a thread may find itself on another processor each time that it asks.
	Migrates bool
	// pinned counts the calls of Pin that Unpin has not yet undone. No point pauses a thread while it is above
	// zero.
	pinned int
	ticks  int64
	// pointsSinceTick counts the points passed and the timers fired since an operation last began or ended.
	pointsSinceTick int

	// threads holds the threads that have not ended.
	threads []*Thread
	running *Thread
	// goroutines counts the implementation's goroutines in this run, including those that have ended.
	goroutines int
	// racing counts the workers that have not ended.
	racing int
	// pausedAt is the site that the last thread to give way had reached. It is used for coverage.
	pausedAt uint32

	timeline
	// stalled is set by the watchdog at each look, and cleared by the threads as they make progress. If it is still
	// set at the next look, they have made none.
	stalled atomic.Bool
	ended   chan *Failure
}

// Caller is the number of the thread that plays alone. Workers count up from 0,
// and the implementation's goroutines count down from Caller-1.
const Caller = -1

// Switch is a place at which a thread gave way to another. When a goroutine ends, its last switch has no site.
type Switch struct {
	Thread  int
	Tick    int64
	Blocked bool
	// Site is the file and line at which the thread gave way.
	Site string
	// Origin is the file and line that started the thread, if it is one of the implementation's goroutines.
	Origin string
}

// Failure is how a run ended early.
type Failure struct {
	Kind          FailureKind
	Message, Dump string
}

// FailureKind says why a run ended early.
type FailureKind uint8

// These are the kinds of Failure.
const (
	Panic FailureKind = iota + 1
	Deadlock
	// Uncontrolled means that the code blocked or spun where this scheduler cannot switch threads.
	Uncontrolled
)

// MostProcessors is the number of processors that code is told outside a run. No run has more, so a table that is
// sized by it before main is large enough for every run.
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
	r.pausesAtAssignments, r.longPauses, r.Migrates = r.oneIn(4), r.oneIn(2), r.oneIn(2)
	r.Processors = processorCounts[r.Rand.IntN(len(processorCounts))]
	r.timeline = nextTimeline()
	latest = &r.timeline
	caller := r.start(Caller, func() {
		body(r)
		// Goroutines that were told to stop get the chance to end before the run does.
		r.await(r.othersBlocked(r.running))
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
	// This goroutine is about to block for ever, and it may be among the spare carriers.
	spare = nil
	r.ended <- &Failure{kind, message, dump}
	select {}
}

// Tick returns the next value of a counter that orders the run's events. A
// thread takes one as it begins an operation, and another as it ends it.
func (r *Run) Tick() int64 {
	r.noteProgress()
	r.pointsSinceTick, r.waited = 0, 0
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
	r.racing, r.jumpsLeft = len(work), r.drawJumps()
	caller.ready = func() bool { return r.racing == 0 }
	r.handTo(first)
	caller.park()
	r.jumpsLeft, r.pausedAt = 0, 0
}

// othersBlocked returns a condition that holds when no thread can run, except perhaps the given one.
func (r *Run) othersBlocked(but *Thread) func() bool {
	return func() bool {
		return !slices.ContainsFunc(r.threads, func(t *Thread) bool { return t != but && t.canRun() })
	}
}

// lookEvery is how often the watchdog looks at a run that has not ended.
const lookEvery = 500 * time.Millisecond

func (r *Run) noteProgress() {
	if r.stalled.Load() {
		r.stalled.Store(false)
	}
}

// watch is the watchdog. It waits for the run to end, or for the running thread to get stuck in code that has no
// stand-in. It gives up on a blocked thread after about 1.5 seconds without progress, and on a busy one after about
// 8.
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
		if !r.stalled.Swap(true) {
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
