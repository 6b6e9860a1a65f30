package plugins_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/virtual"
	"github.com/headroom/headroom/plugins/faulty"
)

// fill has goroutines take containers until each is refused, and counts them.
func fill(goroutines int, take func() bool) int64 {
	var taken atomic.Int64
	var crowd sync.WaitGroup
	start := make(chan struct{})
	for range goroutines {
		crowd.Go(func() {
			<-start
			for take() {
				taken.Add(1)
			}
		})
	}
	close(start)
	crowd.Wait()
	return taken.Load()
}

func fillQueue(t *testing.T, design capacity.Implementation, goroutines int, size float64, mulp float32) int64 {
	quota := container.Scale(size)
	m := must(design.NewUsersManager(capacity.Queue{
		MinAllocation: container, MULP: mulp, Factor: 2,
		Partitions: map[string]capacity.Partition{"": {Total: quota.Scale(2), Min: quota, Max: quota}},
	}))
	for _, user := range []string{"ann", "bob"} {
		if err := errors.Join(m.Submit(user, 1), m.Start(user, 1), m.Ask(user, 1)); err != nil {
			t.Fatal(err)
		}
	}
	return fill(goroutines, func() bool {
		return must(m.(capacity.Admitter).TryAllocate("ann", "", container, capacity.RespectExclusivity)) == capacity.Granted
	})
}

var bounds = map[string]struct {
	want  int64
	fault string
	fill  func(t *testing.T, design capacity.Implementation, goroutines int) int64
}{
	"a user": {26, "check-then-allocate", func(t *testing.T, design capacity.Implementation, goroutines int) int64 {
		return fillQueue(t, design, goroutines, 100, 25)
	}},
	"a queue": {10_000, "check-then-allocate", func(t *testing.T, design capacity.Implementation, goroutines int) int64 {
		return fillQueue(t, design, goroutines, 10_000, 100)
	}},
	"a node": {16, "check-then-place", func(t *testing.T, design capacity.Implementation, goroutines int) int64 {
		nodes := design.NewNodeTracker(capacity.Cluster{})
		if err := nodes.Add(capacity.Node{ID: "n", Total: container.Scale(16), Overcommit: 2}); err != nil {
			t.Fatal(err)
		}
		return fill(goroutines, func() bool { return must(nodes.(capacity.Placer).TryPlace("n", container)) })
	}},
}

func TestManyGoroutinesFillWhatOneWould(t *testing.T) {
	for what, bound := range bounds {
		for name, design := range designs(new(virtual.Clock)) {
			if name == "concurrent" && what == "a user" {
				continue // This design's limit is stale.
			}
			for round := range 30 {
				goroutines := min(1+63*round, 64)
				if got := bound.fill(t, design, goroutines); got != bound.want {
					t.Fatalf("%s: %d goroutines fill %s to %d, want %d", name, goroutines, what, got, bound.want)
				}
			}
		}
	}
}

func TestCheckThenActFillsToMore(t *testing.T) {
	for what, bound := range bounds {
		design := must(faulty.Open(new(virtual.Clock), bound.fault))
		if got := bound.fill(t, design, 1); got != bound.want {
			t.Errorf("one goroutine fills %s to %d, want %d", what, got, bound.want)
		}
		for round := 1; bound.fill(t, design, 64) <= bound.want; round++ {
			if round == 500 {
				t.Fatalf("64 goroutines never overfill %s", what)
			}
		}
	}
}

func TestAPlacementDoesNotAllocate(t *testing.T) {
	for name, design := range designs(new(virtual.Clock)) {
		roomy := queue
		roomy.MULP = 100
		m, nodes := must(design.NewUsersManager(roomy)), design.NewNodeTracker(capacity.Cluster{})
		join(t, m, "user-1")
		if err := nodes.Add(capacity.Node{ID: "n", Total: cluster}); err != nil {
			t.Fatal(err)
		}
		admitter, placer := m.(capacity.Admitter), nodes.(capacity.Placer)
		allocations := testing.AllocsPerRun(100, func() {
			granted := must(admitter.TryAllocate("user-1", "", container, capacity.RespectExclusivity)) == capacity.Granted
			if granted && must(placer.TryPlace("n", container)) && errors.Join(placer.Vacate("n", container), m.Release("user-1", "", container)) == nil {
				return
			}
			t.Fatalf("%s refused", name)
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times", name, allocations)
		}
	}
}
