package concurrent

import (
	"sync"
	"sync/atomic"
)

// A journal lists the users that were written since the last refresh, as long as they are few. A busy queue
// overflows it at once, and from then until the next refresh its writers only read a flag.
type journal struct {
	overflowed atomic.Bool

	mu    sync.Mutex // It guards the fields below, and is taken after a user's lock.
	names []string
	room  int
}

func (j *journal) add(name string) {
	if j.overflowed.Load() {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.names) < j.room {
		j.names = append(j.names, name)
	} else {
		j.overflowed.Store(true)
	}
}

// take returns the listed names, and whether they include every user that was written. It begins a new list,
// which can hold room names.
func (j *journal) take(room int) (names []string, complete bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	names, complete = j.names, !j.overflowed.Swap(false)
	j.names, j.room = nil, room
	return names, complete
}
