// Package spin has locks for critical sections that take far less time than parking a goroutine does.
//
// Every function that waits has a name that begins with "spin". That is how headroom profile tells waiting from
// work.
package spin

import "sync"

// Mutex is a sync.Mutex that tries for a while before it parks. A plain one does
// not spin while other goroutines are ready to run.
type Mutex struct{ sync.Mutex }

const (
	tries = 20
	// pause is the number of iterations of an empty loop between two tries, which is a few hundred nanoseconds.
	// Every try takes the lock's cache line from its holder, and so slows the holder down.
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
