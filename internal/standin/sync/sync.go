// Package sync stands in for the standard package of that name in a plugin that is built for controlled
// interleavings. Each type has the size of the real one, since code may use that size to pad a struct to a cache
// line.
package sync

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/headroom/headroom/internal/schedule"
)

// Locker is the standard interface.
type Locker = sync.Locker

// Mutex stands in for [sync.Mutex].
type Mutex struct {
	held atomic.Bool
	_    [unsafe.Sizeof(sync.Mutex{}) - 4]byte
}

func (m *Mutex) isFree() bool { return !m.held.Load() }

func (m *Mutex) Lock() {
	schedule.Point()
	for m.held.Swap(true) {
		schedule.Until(m.isFree)
	}
}

func (m *Mutex) TryLock() bool {
	schedule.Point()
	return tried(!m.held.Swap(true))
}

func tried(succeeded bool) bool {
	if !succeeded {
		schedule.TryFailed()
	}
	return succeeded
}

func (m *Mutex) Unlock() {
	if !m.held.Swap(false) {
		panic("sync: unlock of unlocked mutex")
	}
	schedule.Point()
}

// RWMutex stands in for [sync.RWMutex]. As with the real one, a waiting writer keeps new readers out.
type RWMutex struct {
	// state holds the bit writer, and in the bits below it the number of readers.
	state atomic.Int32
	_     [unsafe.Sizeof(sync.RWMutex{}) - 4]byte
}

// writer is the bit of the state that is set while a writer holds the lock, or waits for the last readers to leave.
const writer = 1 << 30

func (m *RWMutex) hasNoWriter() bool  { return m.state.Load()&writer == 0 }
func (m *RWMutex) hasNoReaders() bool { return m.state.Load()&^writer == 0 }

func (m *RWMutex) Lock() {
	schedule.Point()
	for m.state.Or(writer)&writer != 0 {
		schedule.Until(m.hasNoWriter)
	}
	if !m.hasNoReaders() {
		schedule.Until(m.hasNoReaders)
	}
}

func (m *RWMutex) TryLock() bool {
	schedule.Point()
	return tried(m.state.CompareAndSwap(0, writer))
}

func (m *RWMutex) Unlock() {
	if !m.state.CompareAndSwap(writer, 0) {
		panic("sync: Unlock of unlocked RWMutex")
	}
	schedule.Point()
}

func (m *RWMutex) addReader() bool {
	for {
		state := m.state.Load()
		if state&writer != 0 || m.state.CompareAndSwap(state, state+1) {
			return state&writer == 0
		}
	}
}

func (m *RWMutex) RLock() {
	schedule.Point()
	for !m.addReader() {
		schedule.Until(m.hasNoWriter)
	}
}

func (m *RWMutex) TryRLock() bool {
	schedule.Point()
	return tried(m.addReader())
}

func (m *RWMutex) RUnlock() {
	if m.hasNoReaders() {
		panic("sync: RUnlock of unlocked RWMutex")
	}
	m.state.Add(-1)
	schedule.Point()
}

func (m *RWMutex) RLocker() Locker { return (*readLocker)(m) }

type readLocker RWMutex

func (m *readLocker) Lock()   { (*RWMutex)(m).RLock() }
func (m *readLocker) Unlock() { (*RWMutex)(m).RUnlock() }
