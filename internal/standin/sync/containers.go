package sync

import (
	"slices"
	"sync"

	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/internal/standin/control"
)

// Pool stands in for [sync.Pool]. It begins each run empty, and keeps nothing for a goroutine outside the run.
//
// In half of the runs Get returns what was put in last, as a real pool does for a goroutine that stays on its
// processor. In the others it returns any item, or a new one.
type Pool struct {
	New func() any

	run   uint64
	items []any
}

func (p *Pool) Get() any {
	schedule.Point()
	if r := p.inRun(); r != nil {
		i := len(p.items) - 1
		if r.Migrates {
			i = r.Rand.IntN(len(p.items)+1) - 1
		}
		if i >= 0 {
			item := p.items[i]
			p.items = slices.Delete(p.items, i, i+1)
			return item
		}
	}
	if p.New == nil {
		return nil
	}
	return p.New()
}

func (p *Pool) Put(item any) {
	if item != nil && p.inRun() != nil {
		p.items = append(p.items, item)
	}
	schedule.Point()
}

func (p *Pool) inRun() *schedule.Run {
	r := schedule.Current()
	if r != nil && p.run != r.Number {
		p.run, p.items = r.Number, p.items[:0]
	}
	return r
}

// Map stands in for [sync.Map]. Each call is atomic, with a point on either side.
type Map struct{ real sync.Map }

// pointsAround is a scheduling point, and returns a function that is another. So "defer pointsAround()()" lets
// other threads run just before and just after the body of the calling function.
func pointsAround() func() {
	schedule.Point()
	return schedule.Point
}

func (m *Map) Load(key any) (any, bool) {
	defer pointsAround()()
	return m.real.Load(key)
}

func (m *Map) LoadOrStore(key, value any) (any, bool) {
	defer pointsAround()()
	return m.real.LoadOrStore(control.Keyed(key), value)
}

func (m *Map) LoadAndDelete(key any) (any, bool) {
	defer pointsAround()()
	return m.real.LoadAndDelete(key)
}

func (m *Map) Swap(key, value any) (any, bool) {
	defer pointsAround()()
	return m.real.Swap(control.Keyed(key), value)
}

func (m *Map) CompareAndSwap(key, old, value any) bool {
	defer pointsAround()()
	return m.real.CompareAndSwap(key, old, value)
}

func (m *Map) CompareAndDelete(key, old any) bool {
	defer pointsAround()()
	return m.real.CompareAndDelete(key, old)
}

func (m *Map) Clear() {
	defer pointsAround()()
	m.real.Clear()
}

func (m *Map) Store(key, value any) { m.Swap(key, value) }
func (m *Map) Delete(key any)       { m.LoadAndDelete(key) }

// Range goes through the keys in an order that follows from the schedule alone. Like the
// real one, it may visit a key that was stored after it began.
func (m *Map) Range(visit func(key, value any) bool) {
	schedule.Point()
	visited := map[any]bool{}
	for more := true; more; {
		keys := map[any]bool{}
		for key := range m.real.Range {
			if !visited[key] {
				keys[key] = true
			}
		}
		for key := range control.Keys(keys) {
			visited[key] = true
			if value, present := m.Load(key); present && !visit(key, value) {
				return
			}
		}
		more = len(keys) > 0 && control.Rand.IntN(2) == 0
	}
}
