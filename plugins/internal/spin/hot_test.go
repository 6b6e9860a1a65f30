package spin

import (
	"sync"
	"testing"
)

func TestAHotLockExcludesAndLetsEveryoneFinish(t *testing.T) {
	const goroutines, writes = 16, 20_000
	var (
		lock  HotMutex
		count int
		all   sync.WaitGroup
	)
	for range goroutines {
		all.Go(func() {
			for range writes {
				lock.Lock()
				count++
				lock.Unlock()
			}
		})
	}
	all.Wait()
	if count != goroutines*writes {
		t.Errorf("%d writes were kept, of %d", count, goroutines*writes)
	}
}
