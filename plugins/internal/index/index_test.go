package index

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

func TestItAgreesWithAMapAsItGrowsAndShrinks(t *testing.T) {
	var got Index[int]
	want := map[string]*int{}
	random := rand.New(rand.NewPCG(1, 0))
	for step := range 60_000 {
		name, isFilling := strconv.Itoa(random.IntN(1000))[1:]+strconv.Itoa(random.IntN(10))[random.IntN(2):], step/10_000%2 == 0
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
