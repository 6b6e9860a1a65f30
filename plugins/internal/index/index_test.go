package index

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestItAgreesWithAMapAsItGrowsAndShrinks(t *testing.T) {
	var got Index[int]
	want := map[string]*int{}
	random := rand.New(rand.NewPCG(1, 0))
	for step := range 60_000 {
		// The names have every length around those of a key, and differ in one byte at any place.
		text := []byte(strings.Repeat("\x00", random.IntN(24)))
		if len(text) > 0 {
			text[random.IntN(len(text))] = byte(random.IntN(4))
		}
		name, isFilling := string(text), step/10_000%2 == 0
		switch {
		case want[name] == nil && isFilling:
			want[name] = new(step)
			got.Add(name, want[name])
		case want[name] != nil && (!isFilling || random.IntN(4) == 0):
			delete(want, name)
			got.Remove(name)
		}
		if got.Find(name) != want[name] || got.Len() != len(want) {
			t.Fatalf("step %d: %q is %v among %d, want %v among %d", step, name, got.Find(name), got.Len(), want[name], len(want))
		}
		if step%500 != 0 {
			continue
		}
		if !maps.Equal(maps.Collect(got.All), want) {
			t.Fatalf("step %d: it lists other names", step)
		}
		if slots := len(got.table.Load().slots); slots > max(16*len(want), fewestSlots) {
			t.Fatalf("step %d: %d slots hold %d names", step, slots, len(want))
		}
	}
}

func TestANameIsFoundWhileOthersComeAndGo(t *testing.T) {
	var x Index[int]
	stayer := new(int)
	x.Add("stays", stayer)
	var done atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		defer done.Store(true)
		for round := range 300 {
			for i := range 100 {
				x.Add(strconv.Itoa(round*100+i), new(int))
			}
			for i := range 100 {
				x.Remove(strconv.Itoa(round*100 + i))
			}
		}
	})
	defer writer.Wait()
	for !done.Load() {
		if x.Find("stays") != stayer || x.Find("never") != nil {
			t.Fatal("a search went wrong")
		}
	}
}

func TestSimilarNamesSpreadOverTheSlots(t *testing.T) {
	const names = 5000
	for _, format := range []string{"%d", "u%04d", "user-%d", "%05d-service", "worker-%d.example.org:8041"} {
		var x Index[int]
		for i := range names {
			x.Add(fmt.Sprintf(format, i), new(int))
		}
		table, probes := x.table.Load(), 0
		for name := range x.All {
			for i := table.hash(table.key(name)); table.slot(i).Load().name != name; i++ {
				probes++
			}
		}
		if probes > names { // A random hash needs about a fifth of that.
			t.Errorf("%s: %d searches pass %d other names", format, names, probes)
		}
	}
}
