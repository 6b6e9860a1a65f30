package sync

import (
	"sync"
	"unsafe"

	"github.com/headroom/headroom/internal/schedule"
)

// Once stands in for [sync.Once].
type Once struct {
	mu   Mutex
	done bool
}

func (o *Once) Do(f func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done {
		o.done = true
		f()
	}
}

// OnceFunc stands in for [sync.OnceFunc].
func OnceFunc(f func()) func() {
	once := OnceValue(func() struct{} {
		f()
		return struct{}{}
	})
	return func() { once() }
}

// OnceValue stands in for [sync.OnceValue].
func OnceValue[T any](f func() T) func() T {
	once := OnceValues(func() (T, struct{}) { return f(), struct{}{} })
	return func() T {
		value, _ := once()
		return value
	}
}

// OnceValues stands in for [sync.OnceValues].
func OnceValues[A, B any](f func() (A, B)) func() (A, B) {
	// A second caller waits on this stand-in, where the scheduler sees it, and not on the real lock inside once.
	var mu Mutex
	once := sync.OnceValues(f)
	return func() (A, B) {
		mu.Lock()
		defer mu.Unlock()
		return once()
	}
}

// sleeping guards every queue of sleepers, and each WaitGroup's count. Code that holds it must not reach a
// scheduling point, or the next thread would block on it for real.
var sleeping sync.Mutex

// sleeper is an entry in a linked queue of sleeping threads.
type sleeper struct {
	thread *schedule.Thread
	next   *sleeper
}

// join puts the caller at the end of a queue.
func join(queue **sleeper) *schedule.Thread {
	for *queue != nil {
		queue = &(*queue).next
	}
	*queue = &sleeper{thread: schedule.Self()}
	return (*queue).thread
}

func wake(queue **sleeper, all bool) {
	for more := true; more && *queue != nil; more = all {
		(*queue).thread.Wake()
		*queue = (*queue).next
	}
}

// Cond stands in for [sync.Cond].
type Cond struct {
	L Locker

	queue *sleeper
	_     [unsafe.Sizeof(sync.Cond{}) - unsafe.Sizeof(Locker(nil)) - unsafe.Sizeof(new(sleeper))]byte
}

// NewCond stands in for [sync.NewCond].
func NewCond(l Locker) *Cond { return &Cond{L: l} }

func (c *Cond) Wait() {
	// A signal from a thread that does not hold c.L can arrive at this point and be lost, as it can in real Go.
	schedule.Point()
	sleeping.Lock()
	self := join(&c.queue)
	sleeping.Unlock()

	c.L.Unlock()
	self.Sleep(nil)
	c.L.Lock()
}

func (c *Cond) Signal()    { c.wake(false) }
func (c *Cond) Broadcast() { c.wake(true) }

func (c *Cond) wake(all bool) {
	defer pointsAround()()
	sleeping.Lock()
	defer sleeping.Unlock()
	wake(&c.queue, all)
}

// WaitGroup stands in for [sync.WaitGroup].
type WaitGroup struct {
	count int64
	queue *sleeper
}

func (g *WaitGroup) Add(delta int) {
	defer pointsAround()()
	sleeping.Lock()
	defer sleeping.Unlock()
	g.count += int64(delta)
	if g.count < 0 {
		panic("sync: negative WaitGroup counter")
	}
	if g.count == 0 {
		wake(&g.queue, true)
	}
}

func (g *WaitGroup) Done() { g.Add(-1) }

func (g *WaitGroup) Go(f func()) {
	g.Add(1)
	schedule.Go(func() {
		defer g.Done()
		f()
	})
}

func (g *WaitGroup) Wait() {
	schedule.Point()
	sleeping.Lock()
	if g.count == 0 {
		sleeping.Unlock()
		return
	}
	self := join(&g.queue)
	sleeping.Unlock()
	self.Sleep(nil)
}
