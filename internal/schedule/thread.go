package schedule

import (
	"fmt"
	"slices"
	"sync/atomic"
)

// Thread is a goroutine, as the scheduler knows it.
type Thread struct {
	// A value on baton lets the thread go on. True means that it runs under the run's control, and false that it
	// runs as an outsider.
	baton chan bool
	// run is nil while the thread belongs to no run. The mutex membership guards it.
	run    *Run
	number int
	origin string
	// ticks counts the thread's calls of Tick, so it is odd during an operation.
	ticks int
	// passesTime is set while its operation is an advance of the clock.
	passesTime bool

	// pauseEvery is the mean number of points between pauses. Zero means that the thread is never paused.
	pauseEvery int
	// turn counts the points since the thread got the baton.
	turn int
	// paused is set if the scheduler took the baton from the thread although it could have gone on.
	paused bool
	// reached is the last site that the thread came to.
	reached uint32

	// ready is the condition that a blocked thread waits for. It is nil if the thread is not blocked.
	ready func() bool
	// asleep is set while the thread is in Sleep, waiting for another to wake it.
	asleep bool
	// polls is set if the sleeping thread also polls, to notice what code with no stand-ins has done.
	polls bool
	woken atomic.Bool
	// lingered is set once the thread has outlived a run, so that Lingering counts it only once.
	lingered bool
}

func (t *Thread) isGoroutine() bool { return t.number < Caller }
func (t *Thread) canRun() bool      { return t.ready == nil || t.ready() }

var pauseRates = []int{2, 3, 5, 8, 13, 24, 48, 120}

func (t *Thread) drawPauses(r *Run, ever bool) {
	t.pauseEvery = 0
	if ever {
		t.pauseEvery = pauseRates[r.Rand.IntN(len(pauseRates))]
	}
}

// park waits for the baton. It must not be inlined, because the watchdog looks for its name in a
// goroutine dump to tell the waiting threads from the running one.
//
//go:noinline
func (t *Thread) park() {
	if inside := <-t.baton; !inside {
		setInside(false)
	}
}

func (r *Run) handTo(t *Thread) {
	r.running, t.ready, t.turn, t.paused = t, nil, 0, false
	t.baton <- true
}

// carrier is a real goroutine that serves one thread after another, since
// growing a new stack would cost as much as a schedule.
type carrier struct {
	baton chan bool
	work  func()
}

// spare holds the carriers that have finished a thread and wait for another.
var spare []*carrier

func (c *carrier) serve() {
	setInside(true)
	for isInside() {
		<-c.baton
		c.carry()
	}
}

func (c *carrier) carry() {
	defer finish()
	c.work()
	if isInside() {
		c.work, spare = nil, append(spare, c)
	}
}

// start adds a thread, which waits for its first turn.
func (r *Run) start(number int, work func()) *Thread {
	var c *carrier
	if last := len(spare) - 1; last >= 0 {
		c, spare = spare[last], spare[:last]
	} else {
		c = &carrier{baton: make(chan bool, 1)}
		go c.serve()
	}
	c.work = work
	t := &Thread{baton: c.baton, run: r, number: number}
	r.threads = append(r.threads, t)
	return t
}

// numberGoroutine gives a thread the next number for the implementation's goroutines, and draws how often it is
// paused.
func (r *Run) numberGoroutine(t *Thread) {
	r.goroutines++
	t.number = Caller - r.goroutines
	t.drawPauses(r, r.oneIn(2))
}

func (r *Run) spawn(work func(), origin string) {
	t := r.start(Caller, work)
	t.origin = origin
	r.numberGoroutine(t)
}

// Go stands in for the go statement.
func Go(work func()) {
	r := Current()
	if r == nil {
		goOutside(work, site())
		return
	}
	r.spawn(work, r.site())
	r.point(r.oneIn(4))
}

// finish ends the running thread and passes the baton on. If the thread panicked, it ends the run. Every goroutine
// that may be a thread when it ends must defer it.
func finish() {
	r := Current()
	if r == nil {
		return
	}
	if cause := recover(); cause != nil {
		r.fail(Panic, fmt.Sprint(cause), stack())
	}
	t := r.running
	r.threads = slices.DeleteFunc(r.threads, func(each *Thread) bool { return each == t })
	switch {
	case t.number == Caller:
		r.ended <- nil
		return
	case t.isGoroutine():
		r.noteSwitch("")
	default:
		r.racing--
	}
	r.handTo(r.next())
}
