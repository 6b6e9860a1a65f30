package spin

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// RWMutex is a sync.RWMutex for a lock that many goroutines want all the time.
//
// Such a lock is fastest if it stays on one core, with the data that it guards.
// A plain one moves at nearly every call, and its holder pays to wake each
// waiter. So here a goroutine that finds the lock taken waits in three stages:
//
//  1. It books the next free turn, and leaves the lock alone until then. So the
//     lock moves at most once a turn, however many cores want it, and its holder
//     meanwhile makes many calls at its uncontended speed. If nobody has waited
//     within the last turn, that is at once: a quiet lock adds no delay.
//  2. It tries for the lock for a few microseconds.
//  3. The holder is evidently a long reader, or is not running. So the goroutine
//     yields its core once, which the holder may need, and then blocks.
//
// Nobody starves. Turns come in the order of booking and by the clock, so none
// waits for a goroutine that has lost its core. The last stage is that of a
// sync.RWMutex, where a waiting writer keeps new readers out.
type RWMutex struct {
	lock sync.RWMutex
	// booked is when the latest turn begins, in nanoseconds since epoch. If two goroutines book at the same
	// moment they share a turn, which costs only speed.
	booked atomic.Int64
	// asleep counts the readers that have blocked. A sync.RWMutex is handed to such readers before they run
	// again. While there are any, spinning would only keep them off a core.
	asleep atomic.Int32
}

// turn is long compared with the few microseconds that it takes to move a lock's data to another core. A longer
// turn gives no more throughput, and only lengthens the slowest calls.
const turn = 25 * time.Microsecond

var epoch = time.Now()

func (l *RWMutex) Lock() {
	if !l.lock.TryLock() && !l.spin(l.lock.TryLock) {
		l.lock.Lock()
	}
}

func (l *RWMutex) RLock() {
	if !l.lock.TryRLock() && !l.spin(l.lock.TryRLock) {
		l.asleep.Add(1)
		l.lock.RLock()
		l.asleep.Add(-1)
	}
}

func (l *RWMutex) Unlock()  { l.lock.Unlock() }
func (l *RWMutex) RUnlock() { l.lock.RUnlock() }

// spin waits for the lock without blocking, and reports whether it got it.
func (l *RWMutex) spin(try func() bool) bool {
	// Two goroutines' first tries can make each other fail. If both then booked a turn, the lock would lie idle
	// until it came, so each tries once more.
	if try() {
		return true
	}
	if l.asleep.Load() > 0 {
		return false
	}
	myTurn := max(time.Since(epoch), time.Duration(l.booked.Load())+turn)
	l.booked.Store(int64(myTurn))
	spinUntil(myTurn)
	if spinBriefly(try) {
		return true
	}
	l.booked.Store(0) // Taking turns gains nothing while the lock is held this long.
	runtime.Gosched()
	return try()
}

func spinUntil(sinceEpoch time.Duration) {
	for time.Since(epoch) < sinceEpoch {
		continue
	}
}
