package sharded

import "sync"

// spinLock is a Mutex for sections that are far shorter than parking a
// goroutine. A Mutex does not spin while other goroutines are ready to run.
type spinLock struct{ sync.Mutex }

const spins = 1000

func (l *spinLock) Lock() {
	if !l.TryLock() {
		l.wait()
	}
}

func (l *spinLock) wait() {
	for range spins {
		if l.TryLock() {
			return
		}
	}
	l.Mutex.Lock()
}
