package nodeset

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
)

// Roster lists entries for iteration. Add and Remove need a lock; Each does not.
type Roster struct {
	// slots is replaced only to grow. An iteration that holds the old slice
	// still finds every entry that was there when it began.
	slots atomic.Pointer[[]atomic.Pointer[Entry]]
	// additions counts the calls of Add, so that an iteration can skip entries that were added after it began.
	// Otherwise it could yield a node twice, if the node was removed and added again meanwhile.
	additions atomic.Uint64
	used      int32 // This many slots have ever been filled.
	free      []int32
}

// Add lists e.
func (r *Roster) Add(e *Entry) {
	if last := len(r.free) - 1; last >= 0 {
		e.slot, r.free = r.free[last], r.free[:last]
	} else {
		e.slot = r.used
		r.used++
	}
	if old := r.load(); int(e.slot) == len(old) {
		grown := make([]atomic.Pointer[Entry], len(old)+len(old)/4+16)
		for i := range old {
			grown[i].Store(old[i].Load())
		}
		r.slots.Store(&grown)
	}
	e.addedAt = r.additions.Add(1)
	r.load()[e.slot].Store(e)
}

// Remove unlists e.
func (r *Roster) Remove(e *Entry) {
	r.load()[e.slot].Store(nil)
	r.free = append(r.free, e.slot)
}

func (r *Roster) load() []atomic.Pointer[Entry] {
	if slots := r.slots.Load(); slots != nil {
		return *slots
	}
	return nil
}

// Each yields nodes as [capacity.NodeTracker.All] promises, and reports whether
// it reached the end.
func (r *Roster) Each(yield func(*capacity.Node) bool) bool {
	began, slots := r.additions.Load(), r.load()
	for i := range slots {
		if e := slots[i].Load(); e != nil && e.addedAt <= began {
			if node := e.Node(); node != nil && !yield(node) {
				return false
			}
		}
	}
	return true
}
