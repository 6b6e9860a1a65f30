// Package spin has locks for sections that are far shorter than parking a goroutine.
//
// The functions that wait have names that begin with "spin", by which headroom profile tells waiting from work.
package spin

import "sync"

// Mutex is a sync.Mutex that tries for a while before it parks. A plain one does
// not spin while other goroutines are ready to run.
type Mutex struct{ sync.Mutex }

const (
	tries = 20
	// pause is a few hundred nanoseconds, in turns of an empty loop. Every try
	// takes the lock's cache line from its holder, and so slows it.
	pause = 600
)

func (l *Mutex) Lock() {
	if !l.TryLock() && !spinBriefly(l.TryLock) {
		l.Mutex.Lock()
	}
}

// spinBriefly reports whether it got a lock within a few microseconds.
func spinBriefly(try func() bool) bool {
	for range tries {
		for range pause {
			continue
		}
		if try() {
			return true
		}
	}
	return false
}
