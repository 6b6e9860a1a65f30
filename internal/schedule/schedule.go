// Package schedule decides, from a seed, how threads interleave.
//
// Threads are coroutines, so only one runs at a time. The stand-ins for locks
// and atomics, in package standin, call [Point] and [Wait], and only there may
// another thread take over. The same seed therefore gives the same interleaving.
//
// A schedule is a random walk, in which each thread draws its own chance of being
// paused at a point. Most races need just one thread to be paused while another
// runs to its end, so in half of the schedules only one thread is ever paused.
//
// Outside a [Run] the stand-ins are the real thing, and a point yields the
// processor now and then.
package schedule

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
)

// Run is one schedule. Only one can be under way in a process.
type Run struct {
	Number uint64 // tells it from earlier runs of the process
	Rand   *rand.Rand
	// Switches lists where threads were paused. Their sites are set only if the run is traced.
	Switches []Switch

	traced  bool
	fine    bool // plain assignments are points too
	ticks   int64
	idle    int // points since the last Tick
	threads []*thread
	running *thread // nil outside Together
}

// Switch is a place at which a thread gave way to another.
type Switch struct {
	Thread  int
	Tick    int64
	Blocked bool
	Site    string // file and line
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

func (f *Failure) Error() string { return f.Message }

const (
	yieldEvery = 16 // points, outside a run
	// A thread that has passed this many points in a row may be spinning for another.
	longestTurn = 400
	// With this many points and no operation begun or ended, all threads are.
	longestOperation = 2_000_000
)

var (
	active       atomic.Pointer[Run]
	runs         atomic.Uint64
	uncontrolled atomic.Pointer[Failure]
)

// Current returns the run that is under way, or nil.
func Current() *Run { return active.Load() }

// Do calls body under a new schedule, and returns what ended it early, or nil.
// After a failure locks may be left held, so the process is of no further use.
func Do(seed uint64, traced bool, body func(*Run)) (r *Run, failure *Failure) {
	r = &Run{Number: runs.Add(1), Rand: rand.New(rand.NewPCG(seed, 0)), traced: traced}
	r.fine = r.Rand.IntN(4) == 0
	if failure := uncontrolled.Load(); failure != nil {
		return r, failure
	}
	active.Store(r)
	defer active.Store(nil)
	return r, attempt(func() { body(r) })
}

func attempt(work func()) (failure *Failure) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Failure:
			failure = cause
		default:
			failure = &Failure{Panic, fmt.Sprint(cause), stack()}
		}
	}()
	work()
	return nil
}

// Tick returns the next value of a counter that orders the run's events.
func (r *Run) Tick() int64 {
	r.idle = 0
	r.ticks++
	return r.ticks
}

// Thread returns the number of the running thread, or -1 outside Together.
func (r *Run) Thread() int {
	if r.running == nil {
		return -1
	}
	return r.running.number
}

type thread struct {
	*coroutine
	number int
	// pauseEvery is the mean number of points between pauses. Zero is never.
	pauseEvery, turn int
	ready            func() bool // nil unless it is blocked
	done             bool
}

var pauseRates = []int{2, 3, 5, 8, 13, 24, 48, 120}

// Together runs each function as a thread, until all have returned.
func (r *Run) Together(work ...func()) {
	if len(work) == 0 {
		return
	}
	first, pauseOthers := r.Rand.IntN(len(work)), r.Rand.IntN(2) == 0
	r.threads = r.threads[:0]
	for number, each := range work {
		t := &thread{coroutine: start(each), number: number}
		if number == first || pauseOthers && r.Rand.IntN(5) > 0 {
			t.pauseEvery = pauseRates[r.Rand.IntN(len(pauseRates))]
		}
		r.threads = append(r.threads, t)
	}
	for t, left := r.threads[first], len(work); left > 0; t = cmp.Or(r.chooseOther(), t) {
		if !t.canRun() {
			panic(&Failure{Kind: Deadlock, Message: "every thread is blocked"})
		}
		r.running, t.ready, t.turn = t, nil, 0
		t.resume()
		if t.failure != nil {
			panic(t.failure)
		}
		if t.work == nil {
			t.done, left = true, left-1
			spare = append(spare, t.coroutine)
		}
	}
	r.running = nil
}

func (t *thread) canRun() bool { return !t.done && (t.ready == nil || t.ready()) }

// chooseOther returns any thread that can run but the running one, or nil.
func (r *Run) chooseOther() (chosen *thread) {
	candidates := 0
	for _, t := range r.threads {
		if t != r.running && t.canRun() {
			candidates++
			if r.Rand.IntN(candidates) == 0 {
				chosen = t
			}
		}
	}
	return chosen
}

// Point is a place at which another thread may take over.
func Point() {
	if r := active.Load(); r != nil {
		r.point(false)
	} else if rand.N(yieldEvery) == 0 {
		runtime.Gosched()
	}
}

// FinePoint is a Point between the two halves of a plain assignment. Only some
// schedules heed these, as there are many.
func FinePoint() {
	if r := active.Load(); r != nil && r.fine {
		r.point(false)
	}
}

// GiveWay is a Point at which the thread waits for another by spinning.
func GiveWay() {
	if r := active.Load(); r != nil {
		r.point(r.Rand.IntN(2) == 0)
	} else {
		runtime.Gosched()
	}
}

// TryFailed is a Point at which the thread found a lock taken. It mostly gives way.
// But a lock that tries some number of times before it blocks would then never
// block, so in the schedules that heed every point the thread goes on trying.
func TryFailed() {
	if r := active.Load(); r != nil && r.fine {
		r.point(false)
	} else {
		GiveWay()
	}
}

func (r *Run) point(must bool) {
	r.idle++
	if r.idle > longestOperation {
		panic(&Failure{Deadlock, "every thread spins, and no operation ends", stack()})
	}
	t := r.running
	if t == nil {
		return
	}
	t.turn++
	if must || t.turn%longestTurn == 0 || t.pauseEvery > 0 && r.Rand.IntN(t.pauseEvery) == 0 {
		if r.chooseOther() != nil {
			r.pause()
		}
	}
}

// Wait blocks the thread until ready reports true.
func (r *Run) Wait(ready func() bool) {
	if ready() {
		return
	}
	if r.running == nil {
		panic(&Failure{Deadlock, "the only thread is blocked", stack()})
	}
	r.running.ready = ready
	r.pause()
}

func (r *Run) pause() {
	t := r.running
	r.ticks++
	s := Switch{Thread: t.number, Tick: r.ticks, Blocked: t.ready != nil}
	if r.traced {
		s.Site = site()
	}
	r.Switches = append(r.Switches, s)
	t.yield(struct{}{})
}

// Escape notes that the code does what no schedule can control. It ends this
// run and all later ones.
func Escape(what string) {
	uncontrolled.CompareAndSwap(nil, &Failure{Kind: Uncontrolled, Message: what})
	if active.Load() != nil {
		panic(uncontrolled.Load())
	}
}

// coroutine is kept for later threads, since growing a new stack would cost as
// much as a schedule.
type coroutine struct {
	work    func() // nil once it has returned
	failure *Failure
	resume  func() (struct{}, bool)
	yield   func(struct{}) bool
}

var spare []*coroutine

func start(work func()) *coroutine {
	if last := len(spare) - 1; last >= 0 {
		c := spare[last]
		c.work, spare = work, spare[:last]
		return c
	}
	c := &coroutine{work: work}
	c.resume, _ = iter.Pull(func(yield func(struct{}) bool) {
		c.yield = yield
		for more := true; more; more = yield(struct{}{}) {
			c.failure = attempt(c.work)
			c.work = nil
		}
	})
	return c
}
