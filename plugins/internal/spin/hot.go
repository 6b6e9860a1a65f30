package spin

import (
	"sync"
	"sync/atomic"
	"time"
)

// HotMutex is a [Mutex] for a lock that is usually quiet but may become heavily contended, such as that of a
// user.
//
// While contention is rare, a goroutine that finds the lock taken tries again at once. When it happens several
// times in quick succession, the goroutines are doing little but wait for this lock. It is then faster for one
// core to keep the lock, so the waiter leaves it alone for a turn, as with an [RWMutex].
type HotMutex struct {
	lock sync.Mutex
	// contended packs two numbers. One is the time at which the latest waiter tries again, in nanoseconds since
	// epoch, rounded down to a multiple of hotStreak+1. The remainder is the streak, which counts contentions
	// in quick succession. For example, 8,003 means a time of 8,000 ns and a streak of 3. A lost update costs
	// only speed.
	contended atomic.Int64
}

const (
	// Two contentions are in quick succession if they are less than this far apart.
	quickSuccession = 2 * time.Microsecond
	// A streak of this length makes the lock hot, so that waiters take turns.
	hotStreak = 7
	// A waiter spins this many times as long as it would for a Mutex. Once it blocks, it may not run again
	// until every other goroutine has had its core, which can take milliseconds.
	spinFactor = 4
)

func (l *HotMutex) Lock() {
	if !l.lock.TryLock() && !l.spin() {
		l.lock.Lock()
	}
}

func (l *HotMutex) Unlock() { l.lock.Unlock() }

// spin waits for the lock without blocking, and reports whether it got it.
func (l *HotMutex) spin() bool {
	previous, retryAt := time.Duration(l.contended.Load()), time.Since(epoch)
	streak := previous % (hotStreak + 1)
	switch {
	case retryAt-previous >= quickSuccession:
		streak /= 2
	case streak < hotStreak:
		streak++
	default:
		retryAt = max(retryAt, previous+turn)
	}
	rounded := retryAt - retryAt%(hotStreak+1)
	l.contended.Store(int64(rounded + streak))
	spinUntil(retryAt)
	for range spinFactor {
		if spinBriefly(l.lock.TryLock) {
			return true
		}
	}
	l.contended.Store(0) // Taking turns gains nothing while the lock is held this long.
	return false
}
