package spin

import (
	"sync"
	"sync/atomic"
	"time"
)

// HotMutex is a [Mutex] that may or may not be wanted all the time, such as that of a user.
//
// While goroutines meet on it only now and then, one that finds it taken tries again at once.
// When they meet several times in quick succession, they do little but wait for this lock. It is
// then faster for one core to keep it, so the waiter leaves it alone for a turn, as with an [RWMutex].
type HotMutex struct {
	lock sync.Mutex
	// met is when a goroutine that found the lock taken last went for it, in nanoseconds since epoch. Its
	// remainder by hotStreak+1 counts the quick meetings in a row. A lost update costs only speed.
	met atomic.Int64
}

const (
	// Two meetings are in quick succession if less than this lies between them.
	quick = 2 * time.Microsecond
	// So many of those in a row make a lock hot.
	hotStreak = 7
	// A waiter spins this many times as long as for a Mutex. One that blocks waits for
	// every other goroutine to have its core first, which can take milliseconds.
	patience = 4
)

func (l *HotMutex) Lock() {
	if !l.lock.TryLock() && !l.spin() {
		l.lock.Lock()
	}
}

func (l *HotMutex) Unlock() { l.lock.Unlock() }

// spin is all the waiting short of blocking, and reports whether it got the lock.
func (l *HotMutex) spin() bool {
	met, mine := time.Duration(l.met.Load()), time.Since(epoch)
	streak := met % (hotStreak + 1)
	switch {
	case mine-met >= quick:
		streak /= 2
	case streak < hotStreak:
		streak++
	default:
		mine = max(mine, met+turn)
	}
	l.met.Store(int64(mine - mine%(hotStreak+1) + streak))
	spinUntil(mine)
	for range patience {
		if spinBriefly(l.lock.TryLock) {
			return true
		}
	}
	l.met.Store(0) // keeping away gains nothing while the lock is held this long
	return false
}
