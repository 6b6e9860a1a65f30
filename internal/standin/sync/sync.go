// Package sync stands in for the standard one in a plugin that is built for
// controlled interleavings. Under a schedule each type keeps its state in plain
// fields, since one thread runs at a time. Otherwise it uses the real type.
package sync

import (
	"sync"
	"unsafe"

	"github.com/headroom/headroom/internal/schedule"
)

// Locker is the standard interface.
type Locker = sync.Locker

// state is a lock's under a schedule. It lies over the real lock, because code
// that pads a struct to a cache line needs the stand-in to be of the same size.
// Both are all zeros while the lock is free.
type state struct {
	held    bool // by a writer, or a writer waits only for the readers
	readers int32
}

// Mutex stands in for [sync.Mutex].
type Mutex struct{ real sync.Mutex }

func (m *Mutex) state() *state { return (*state)(unsafe.Pointer(&m.real)) }

func (m *Mutex) Lock() {
	schedule.Point()
	r := schedule.Current()
	if r == nil {
		m.real.Lock()
		return
	}
	if m.state().held {
		r.Wait(func() bool { return !m.state().held })
	}
	m.state().held = true
}

func (m *Mutex) TryLock() bool {
	schedule.Point()
	if schedule.Current() == nil {
		return m.real.TryLock()
	}
	if m.state().held {
		schedule.TryFailed()
		return false
	}
	m.state().held = true
	return true
}

func (m *Mutex) Unlock() {
	switch {
	case schedule.Current() == nil:
		m.real.Unlock()
	case !m.state().held:
		panic("sync: unlock of unlocked mutex")
	default:
		m.state().held = false
	}
	schedule.Point()
}

// RWMutex stands in for [sync.RWMutex]. As there, a writer that waits keeps new readers out.
type RWMutex struct{ real sync.RWMutex }

func (m *RWMutex) state() *state { return (*state)(unsafe.Pointer(&m.real)) }

func (m *RWMutex) Lock() {
	schedule.Point()
	r := schedule.Current()
	if r == nil {
		m.real.Lock()
		return
	}
	r.Wait(func() bool { return !m.state().held })
	m.state().held = true
	r.Wait(func() bool { return m.state().readers == 0 })
}

func (m *RWMutex) TryLock() bool {
	schedule.Point()
	if schedule.Current() == nil {
		return m.real.TryLock()
	}
	if m.state().held || m.state().readers > 0 {
		schedule.TryFailed()
		return false
	}
	m.state().held = true
	return true
}

func (m *RWMutex) Unlock() {
	switch {
	case schedule.Current() == nil:
		m.real.Unlock()
	case !m.state().held:
		panic("sync: Unlock of unlocked RWMutex")
	default:
		m.state().held = false
	}
	schedule.Point()
}

func (m *RWMutex) RLock() {
	schedule.Point()
	r := schedule.Current()
	if r == nil {
		m.real.RLock()
		return
	}
	r.Wait(func() bool { return !m.state().held })
	m.state().readers++
}

func (m *RWMutex) TryRLock() bool {
	schedule.Point()
	if schedule.Current() == nil {
		return m.real.TryRLock()
	}
	if m.state().held {
		schedule.TryFailed()
		return false
	}
	m.state().readers++
	return true
}

func (m *RWMutex) RUnlock() {
	switch {
	case schedule.Current() == nil:
		m.real.RUnlock()
	case m.state().readers == 0:
		panic("sync: RUnlock of unlocked RWMutex")
	default:
		m.state().readers--
	}
	schedule.Point()
}

func (m *RWMutex) RLocker() Locker { return (*readLocker)(m) }

type readLocker RWMutex

func (m *readLocker) Lock()   { (*RWMutex)(m).RLock() }
func (m *readLocker) Unlock() { (*RWMutex)(m).RUnlock() }
