package sync

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/headroom/headroom/internal/schedule"
)

// outcomes returns, in order, the different results of some threads under many schedules.
func outcomes(threads func(note func(string)) []func()) []string {
	seen := map[string]bool{}
	for seed := range uint64(2000) {
		seen[outcome(seed, threads)] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func outcome(seed uint64, threads func(note func(string)) []func()) (notes string) {
	_, failure := schedule.Do(seed, false, func(r *schedule.Run) {
		r.Together(threads(func(note string) { notes += note })...)
	})
	if failure != nil {
		return failure.Message
	}
	return notes
}

func twice(lock Locker, note func(string), name string) func() {
	return func() {
		lock.Lock()
		note(name)
		schedule.Point()
		note(name)
		lock.Unlock()
	}
}

func TestWhatEachLockAllows(t *testing.T) {
	const deadlock = "every thread is blocked"
	for name, c := range map[string]struct {
		threads func(note func(string)) []func()
		want    []string
	}{
		"a mutex excludes": {func(note func(string)) []func() {
			m := new(Mutex)
			return []func(){twice(m, note, "a"), twice(m, note, "b")}
		}, []string{"aabb", "bbaa"}},
		"a lock that spins can run out of tries": {func(note func(string)) []func() {
			m := new(Mutex)
			spin := func() {
				for range 40 {
					if m.TryLock() {
						m.Unlock()
						return
					}
				}
				note("gave up")
			}
			return []func(){twice(m, func(string) {}, ""), spin}
		}, []string{"", "gave up"}},
		"readers share": {func(note func(string)) []func() {
			m := new(RWMutex)
			return []func(){twice(m.RLocker(), note, "a"), twice(m.RLocker(), note, "b")}
		}, []string{"aabb", "abab", "abba", "baab", "baba", "bbaa"}},
		"a writer excludes a reader": {func(note func(string)) []func() {
			m := new(RWMutex)
			return []func(){twice(m.RLocker(), note, "r"), twice(m, note, "w")}
		}, []string{"rrww", "wwrr"}},
		"a waiting writer keeps a second read lock out": {func(note func(string)) []func() {
			m := new(RWMutex)
			nested := func() {
				m.RLock()
				defer m.RUnlock()
				twice(m.RLocker(), note, "r")()
			}
			return []func(){nested, twice(m, note, "w")}
		}, []string{deadlock, "rrww", "wwrr"}},
		"a signal before the wait is lost": {func(note func(string)) []func() {
			c := NewCond(new(Mutex))
			wait := func() {
				c.L.Lock()
				defer c.L.Unlock()
				c.Wait()
				note("woken")
			}
			return []func(){wait, c.Signal}
		}, []string{deadlock, "woken"}},
		"once waits for the first call": {func(note func(string)) []func() {
			first := OnceFunc(twice(new(Mutex), note, "f"))
			thread := func() {
				first()
				note("-")
			}
			return []func(){thread, thread}
		}, []string{"ff--"}},
		"a range may see a later store": {func(note func(string)) []func() {
			m := new(Map)
			m.Store("a", 1)
			move := func() {
				m.Delete("a")
				m.Store("b", 1)
			}
			return []func(){move, func() {
				for key := range m.Range {
					note(key.(string))
				}
			}}
		}, []string{"", "a", "ab", "b"}},
		"a stray unlock panics": {func(func(string)) []func() {
			return []func(){new(Mutex).Unlock}
		}, []string{"sync: unlock of unlocked mutex"}},
	} {
		if got := outcomes(c.threads); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestASeedDecidesAllThatWouldBeRandom(t *testing.T) {
	threads := func(note func(string)) []func() {
		pool, table := &Pool{New: func() any { return "new" }}, new(Map)
		thread := func(name string) func() {
			return func() {
				pool.Put(name)
				table.Store(name, pool.Get())
				for key, value := range table.Range {
					note(fmt.Sprint(key, value))
				}
			}
		}
		return []func(){thread("a"), thread("b"), thread("c")}
	}
	for seed := range uint64(200) {
		if first, second := outcome(seed, threads), outcome(seed, threads); first != second {
			t.Fatalf("seed %d gave %q, and then %q", seed, first, second)
		}
	}
	if got := len(outcomes(threads)); got < 100 {
		t.Errorf("the seeds gave only %d outcomes", got)
	}
}
