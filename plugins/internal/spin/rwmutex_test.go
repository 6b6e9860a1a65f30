package spin

import (
	"runtime"
	"sync"
	"testing"
	"time"
)

// Each goroutine must finish, and the race detector sees any section that is not excluded.
func TestWritersExcludeEveryone(t *testing.T) {
	const goroutines, writes = 16, 5000
	var (
		lock          RWMutex
		first, second int
		all           sync.WaitGroup
	)
	for range goroutines {
		all.Go(func() {
			for range writes {
				lock.Lock()
				first++
				second++
				lock.Unlock()

				lock.RLock()
				if first != second {
					t.Errorf("a reader saw %d and %d", first, second)
				}
				lock.RUnlock()
			}
		})
	}
	all.Wait()
	if first != goroutines*writes {
		t.Errorf("%d writes were kept, of %d", first, goroutines*writes)
	}
}

// The lock is never free here, so a writer that only tried for it would starve.
func TestAWriterThatWaitsKeepsNewReadersOut(t *testing.T) {
	var lock RWMutex
	lock.RLock()
	var writer sync.WaitGroup
	writer.Go(func() {
		lock.Lock()
		defer lock.Unlock()
	})
	for deadline := time.Now().Add(time.Minute); lock.lock.TryRLock(); runtime.Gosched() {
		lock.RUnlock()
		if time.Now().After(deadline) {
			t.Fatal("readers still get in")
		}
	}
	lock.RUnlock()
	writer.Wait()
}
