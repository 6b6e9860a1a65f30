package schedule

import (
	"fmt"
	"slices"
	"sync/atomic"
)

// Thread is a goroutine, as the scheduler knows it.
type Thread struct {
	// baton says that the thread may go on: under the run's control if it is true, and otherwise as an outsider.
	baton  chan bool
	run    *Run // is nil while it is in none, and is guarded by door
	number int
	origin string
	ticks  int // is odd during an operation
	// passesTime is set while its operation is an advance of the clock.
	passesTime bool

	// pauseEvery is the mean number of points between pauses. Zero is never.
	pauseEvery int
	turn       int  // counts the points since it got the baton
	paused     bool // though it could have gone on
	reached    uint32

	ready    func() bool // is nil unless it is blocked
	asleep   bool        // it is blocked until another wakes it
	polls    bool        // in its sleep, for what code with no stand-ins may do
	woken    atomic.Bool
	lingered bool // it outlived a run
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

// park waits for the baton. The watchdog knows a thread that is not running by this frame.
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

// count makes a thread one of the implementation's goroutines.
func (r *Run) count(t *Thread) {
	r.goroutines++
	t.number = Caller - r.goroutines
	t.drawPauses(r, r.oneIn(2))
}

func (r *Run) spawn(work func(), origin string) {
	t := r.start(Caller, work)
	t.origin = origin
	r.count(t)
}

// Go stands in for the statement.
func Go(work func()) {
	r := Current()
	if r == nil {
		goOutside(work, site())
		return
	}
	r.spawn(work, r.site())
	r.point(r.oneIn(4))
}

// finish is deferred by every goroutine that may end as a thread.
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
