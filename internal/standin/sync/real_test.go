package sync

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/headroom/headroom/internal/standin/standintest"
)

type rwLocker interface {
	Locker
	RLock()
	RUnlock()
	TryLock() bool
	TryRLock() bool
}

// lockCalls makes only calls that cannot block, and none that is fatal to a real lock.
func lockCalls(l rwLocker) standintest.Calls {
	return func(r *rand.Rand, note func(...any)) {
		writers, readers := 0, 0
		for range 40 {
			switch n := r.IntN(6); {
			case n == 0 && l.TryLock():
				writers++
			case n == 1 && l.TryRLock():
				readers++
			case n == 2 && writers+readers == 0:
				l.Lock()
				writers++
			case n == 3 && writers == 0:
				l.RLock()
				readers++
			case n > 3 && writers > 0:
				l.Unlock()
				writers--
			case n > 3 && readers > 0:
				l.RUnlock()
				readers--
			}
			note(writers, readers)
		}
		for range writers {
			l.Unlock()
		}
		for range readers {
			l.RUnlock()
		}
	}
}

func TestRWMutexIsLikeTheRealOne(t *testing.T) {
	standintest.Compare(t, lockCalls(new(sync.RWMutex)), lockCalls(new(RWMutex)))
}

func TestMutexIsLikeTheRealOne(t *testing.T) {
	calls := func(l interface {
		Locker
		TryLock() bool
	},
	) standintest.Calls {
		return func(r *rand.Rand, note func(...any)) {
			l.Lock()
			for range 20 {
				if r.IntN(2) == 0 {
					l.Unlock()
				}
				note(l.TryLock())
			}
			l.Unlock()
		}
	}
	standintest.Compare(t, calls(new(sync.Mutex)), calls(new(Mutex)))
}

func groupCalls[G any, P interface {
	*G
	Add(int)
	Wait()
	Go(func())
}](r *rand.Rand, note func(...any),
) {
	group, count, ran := P(new(G)), 0, 0
	for count >= 0 {
		if count == 0 {
			group.Go(func() { ran++ })
			group.Wait()
		}
		delta := r.IntN(5) - 3
		count += delta
		note(ran, standintest.Panic(func() { group.Add(delta) }))
	}
}

func TestWaitGroupIsLikeTheRealOne(t *testing.T) {
	standintest.Compare(t, groupCalls[sync.WaitGroup], groupCalls[WaitGroup])
}

func TestOnceIsLikeTheRealOne(t *testing.T) {
	calls := func(do func() func(func()), value func(func() int) func() int) standintest.Calls {
		return func(r *rand.Rand, note func(...any)) {
			work := func() int {
				note("called")
				return 6 / r.IntN(3)
			}
			once, get := do(), value(work)
			for range 3 {
				note(standintest.Panic(func() { once(func() { work() }) }), standintest.Panic(func() { note(get()) }))
			}
		}
	}
	standintest.Compare(t, calls(func() func(func()) { return new(sync.Once).Do }, sync.OnceValue[int]),
		calls(func() func(func()) { return new(Once).Do }, OnceValue[int]))
}

func mapCalls[M any, P interface {
	*M
	Load(any) (any, bool)
	Store(any, any)
	Delete(any)
	Swap(any, any) (any, bool)
	LoadOrStore(any, any) (any, bool)
	LoadAndDelete(any) (any, bool)
	CompareAndSwap(any, any, any) bool
	CompareAndDelete(any, any) bool
	Range(func(any, any) bool)
	Clear()
}](r *rand.Rand, note func(...any),
) {
	m := P(new(M))
	for range 60 {
		key, value := r.IntN(4), r.IntN(3)
		[]func(){
			func() { note(m.Load(key)) }, func() { m.Store(key, value) }, func() { m.Delete(key) },
			func() { note(m.Swap(key, value)) }, func() { note(m.LoadOrStore(key, value)) },
			func() { note(m.LoadAndDelete(key)) }, func() { note(m.CompareAndSwap(key, value, 0)) },
			func() { note(m.CompareAndDelete(key, value)) }, m.Clear,
		}[r.IntN(9)]()
		var all []string
		for key, value := range m.Range {
			all = append(all, fmt.Sprint(key, value))
		}
		slices.Sort(all)
		note(all)
	}
}

func TestMapIsLikeTheRealOne(t *testing.T) { standintest.Compare(t, mapCalls[sync.Map], mapCalls[Map]) }

func TestEachTypeHasTheRealSize(t *testing.T) {
	got := []uintptr{
		unsafe.Sizeof(Mutex{}), unsafe.Sizeof(RWMutex{}), unsafe.Sizeof(Once{}), unsafe.Sizeof(Cond{}),
		unsafe.Sizeof(WaitGroup{}), unsafe.Sizeof(Pool{}), unsafe.Sizeof(Map{}),
	}
	want := []uintptr{
		unsafe.Sizeof(sync.Mutex{}), unsafe.Sizeof(sync.RWMutex{}), unsafe.Sizeof(sync.Once{}), unsafe.Sizeof(sync.Cond{}),
		unsafe.Sizeof(sync.WaitGroup{}), unsafe.Sizeof(sync.Pool{}), unsafe.Sizeof(sync.Map{}),
	}
	if !slices.Equal(got, want) {
		t.Errorf("the sizes are %v, and not %v", got, want)
	}
}
