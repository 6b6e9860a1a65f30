package reference

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/index"
	"github.com/headroom/headroom/plugins/internal/spin"
)

// Bare finds the user or node that a write names, locks it, and changes one counter. It knows no
// limit, refuses nothing and lists nothing. It has the designs' own index and lock, so
// its speed is about the most that a design could reach on the machine.
func Bare() capacity.Implementation {
	return capacity.Implementation{
		NewUsersManager: func(capacity.Queue) (capacity.UsersManager, error) { return new(bare), nil },
		NewNodeTracker:  func(capacity.Cluster) capacity.NodeTracker { return new(bare) },
	}
}

// bare never forgets a name. Its memory stays bounded, because the tapes use a fixed set of names.
type bare struct {
	empty
	counters index.Index[counter]
	adding   spin.Mutex
}

type counter struct {
	mu    spin.HotMutex
	value int64
	_     [40]byte // This pads the counter to a cache line.
}

func (b *bare) count(name string, change int64) error {
	c := b.counters.Find(name)
	if c == nil {
		c = b.enter(name)
	}
	c.mu.Lock()
	c.value += change
	c.mu.Unlock()
	return nil
}

func (b *bare) enter(name string) *counter {
	b.adding.Lock()
	defer b.adding.Unlock()
	if b.counters.Find(name) == nil {
		b.counters.Add(name, new(counter))
	}
	return b.counters.Find(name)
}

func (b *bare) Submit(user string, _ capacity.AppID) error    { return b.count(user, 1) }
func (b *bare) Start(user string, _ capacity.AppID) error     { return b.count(user, 1) }
func (b *bare) Ask(user string, _ capacity.AppID) error       { return b.count(user, 1) }
func (b *bare) Satisfied(user string, _ capacity.AppID) error { return b.count(user, -1) }
func (b *bare) Finish(user string, _ capacity.AppID) error    { return b.count(user, -1) }
func (b *bare) Allocate(user, _ string, r resource) error     { return b.count(user, r.MemoryMB) }
func (b *bare) Release(user, _ string, r resource) error      { return b.count(user, -r.MemoryMB) }

func (b *bare) TryAllocate(user, _ string, r resource, _ capacity.Mode) (capacity.Decision, error) {
	return capacity.Granted, b.count(user, r.MemoryMB)
}

func (b *bare) Add(n node) error                             { return b.count(n.ID, 1) }
func (b *bare) Remove(id string) error                       { return b.count(id, -1) }
func (b *bare) Resize(id string, r resource) error           { return b.count(id, r.MemoryMB) }
func (b *bare) Relabel(id, _ string) error                   { return b.count(id, 1) }
func (b *bare) SetAllocated(id string, r resource) error     { return b.count(id, r.MemoryMB) }
func (b *bare) SetUtilized(id string, r resource) error      { return b.count(id, r.MemoryMB) }
func (b *bare) TryPlace(id string, r resource) (bool, error) { return true, b.count(id, r.MemoryMB) }
func (b *bare) Vacate(id string, r resource) error           { return b.count(id, -r.MemoryMB) }
