// Package plugins_test holds the three designs to the costs that they promise.
package plugins_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/virtual"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/plugins/sharded"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func designs(clock capacity.Clock) map[string]capacity.Implementation {
	return map[string]capacity.Implementation{
		"locking":    locking.Open(clock, locking.Options{}),
		"concurrent": must(concurrent.Open(clock, concurrent.DefaultOptions())),
		"sharded":    must(sharded.Open(clock, sharded.DefaultOptions())),
	}
}

var (
	container = capacity.Resource{MemoryMB: 1024, VCores: 1}
	cluster   = container.Scale(100_000)
	queue     = capacity.Queue{
		MinAllocation: container, Factor: 1, Weights: map[string]float32{"user-1": 2},
		Partitions: map[string]capacity.Partition{"": {Total: cluster, Min: cluster, Max: cluster}, "gpu": {Total: cluster}},
	}
)

func join(t testing.TB, m capacity.UsersManager, user string) {
	if err := errors.Join(m.Submit(user, 1), m.Start(user, 1), m.Ask(user, 1), m.Allocate(user, "", container)); err != nil {
		t.Fatal(err)
	}
}

func TestHotOperationsDoNotAllocate(t *testing.T) {
	for name, design := range designs(new(virtual.Clock)) {
		m := must(design.NewUsersManager(queue))
		join(t, m, "user-1")
		allocations := testing.AllocsPerRun(100, func() {
			for _, partition := range []string{"", "gpu"} {
				// The first is within any slack, and the second is beyond it.
				for _, amount := range []capacity.Resource{container, cluster} {
					err := m.Allocate("user-1", partition, amount)
					m.Limit("user-1", partition, capacity.ActiveUsers, capacity.RespectExclusivity)
					m.MayAssign("user-1", partition, capacity.RespectExclusivity)
					m.MayAssign("stranger", partition, capacity.IgnoreExclusivity)
					if err != nil || m.Release("user-1", partition, amount) != nil {
						t.Fatal("refused")
					}
				}
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times", name, allocations)
		}
	}
}

func heap() float64 {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}

func TestAUserTakesAtMost400Bytes(t *testing.T) {
	const users = 100_000
	for name, design := range designs(new(virtual.Clock)) {
		before, m := heap(), must(design.NewUsersManager(queue))
		for u := range users {
			join(t, m, "user-"+strconv.Itoa(u))
		}
		each := (heap() - before) / users
		if t.Logf("%s: %.0f bytes a user", name, each); each > 400 || m.ActiveUsers() != users {
			t.Errorf("%s takes %.0f bytes for each of %d users", name, each, m.ActiveUsers())
		}
		m.Close()
		t.Cleanup(func() { runtime.KeepAlive(m) }) // Otherwise collecting it would count for the next design.
	}
}

func TestIdleQueuesNeedNoTimerAndNoGoroutine(t *testing.T) {
	clock := new(virtual.Clock)
	for name, design := range designs(clock) {
		before := runtime.NumGoroutine()
		for range 1000 {
			join(t, must(design.NewUsersManager(queue)), "user-1")
		}
		clock.Advance(design.Promise.Deadline)
		if _, armed := clock.Next(); armed || runtime.NumGoroutine() > before {
			t.Errorf("%s: timer armed: %v; %d more goroutines", name, armed, runtime.NumGoroutine()-before)
		}
	}
}

// BenchmarkIdleQueues reports the CPU that 1,000 queues use once writes stop.
func BenchmarkIdleQueues(b *testing.B) {
	cpu := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return float64(usage.Utime.Nano() + usage.Stime.Nano())
	}
	for name, design := range designs(capacity.RealClock{}) {
		b.Run(name, func(b *testing.B) {
			for range 1000 {
				join(b, must(design.NewUsersManager(queue)), "user-1")
			}
			runtime.GC()
			time.Sleep(design.Promise.Deadline)
			before := cpu()
			for b.Loop() {
				time.Sleep(500 * time.Millisecond)
			}
			b.ReportMetric(100*(cpu()-before)/float64(b.Elapsed()), "%core")
		})
	}
}

// Deep heaps and long lists need more nodes than the property tests use.
func TestBestOfManyNodes(t *testing.T) {
	for name, design := range designs(new(virtual.Clock)) {
		random := rand.New(rand.NewPCG(1, 1))
		got, want := design.NewNodeTracker(capacity.Cluster{}), model.NewNodeTracker(capacity.Cluster{}, capacity.RealClock{})
		for step := range 12_000 {
			id, kind := strconv.Itoa(random.IntN(1500)), random.IntN(6)
			amount := capacity.Resource{MemoryMB: random.Int64N(200), VCores: random.Int64N(3)}
			apply := func(tracker capacity.NodeTracker) error {
				switch kind {
				case 0:
					return tracker.Remove(id)
				case 1, 2:
					return tracker.Add(capacity.Node{ID: id, Allocated: amount})
				case 3:
					return tracker.SetUtilized(id, amount)
				}
				return tracker.SetAllocated(id, amount)
			}
			if a, b := apply(got), apply(want); !errors.Is(a, b) {
				t.Fatalf("%s: got %v, want %v", name, a, b)
			}
			order, n := capacity.Order(random.IntN(2)), random.IntN(300)
			if step%100 == 0 && !slices.EqualFunc(got.Best(order, n), want.Best(order, n), func(a, b *capacity.Node) bool { return *a == *b }) {
				t.Fatalf("%s: the best %d by %v differ after %d steps", name, n, order, step)
			}
		}
	}
}

func TestAScanDoesNotBlockAHeartbeat(t *testing.T) {
	for _, name := range []string{"concurrent", "sharded"} {
		tracker := designs(new(virtual.Clock))[name].NewNodeTracker(capacity.Cluster{})
		if err := tracker.Add(capacity.Node{ID: "a"}); err != nil {
			t.Fatal(err)
		}
		for range tracker.All() {
			done := make(chan error)
			go func() { done <- tracker.SetAllocated("a", container) }()
			select {
			case <-done:
			case <-time.After(time.Minute):
				t.Fatalf("%s: the heartbeat waits for the scan", name)
			}
		}
		if got := tracker.Node("a").Allocated; got != container {
			t.Errorf("%s: allocated %v", name, got)
		}
	}
}

func TestLibrariesPullInNeitherGRPCNorTheHarness(t *testing.T) {
	dependencies := string(must(exec.Command("go", "list", "-deps", "./locking", "./concurrent", "./sharded").Output()))
	for _, unwanted := range []string{"grpc", "protobuf", "go-plugin", "headroom/harness", "headroom/loadgen", "headroom/plugins/sdk"} {
		if strings.Contains(dependencies, unwanted) {
			t.Errorf("they depend on %s", unwanted)
		}
	}
}

func TestAFiltersPredicateMayCallTheTracker(t *testing.T) {
	for name, design := range designs(new(virtual.Clock)) {
		tracker := design.NewNodeTracker(capacity.Cluster{})
		if err := tracker.Add(capacity.Node{ID: "a"}); err != nil {
			t.Fatal(err)
		}
		kept := make(chan int)
		go func() {
			kept <- len(tracker.Filter(func(node *capacity.Node) bool {
				return tracker.SetAllocated(node.ID, container) == nil && tracker.Count() == 1
			}))
		}()
		select {
		case n := <-kept:
			if n != 1 {
				t.Errorf("%s kept %d nodes", name, n)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%s deadlocks", name)
		}
	}
}

// BenchmarkCalls times each call that no stock workload makes, between two writes.
func BenchmarkCalls(b *testing.B) {
	calls := map[string]func(capacity.UsersManager){
		"nothing":     func(capacity.UsersManager) {},
		"Headroom":    func(m capacity.UsersManager) { m.Headroom("user-2", "", cluster, cluster) },
		"ActiveUsers": func(m capacity.UsersManager) { m.ActiveUsers() },
		"Users":       func(m capacity.UsersManager) { m.Users() },
		"Reconfigure": func(m capacity.UsersManager) { _ = m.Reconfigure(queue) },
		"ReconfigureTwiceForANode": func(m capacity.UsersManager) {
			grown := queue
			grown.Partitions = maps.Clone(queue.Partitions)
			grown.Partitions["gpu"] = capacity.Partition{Total: cluster.Add(container)}
			_, _ = m.Reconfigure(grown), m.Reconfigure(queue)
		},
	}
	for _, users := range []int{10, 100_000} {
		for _, name := range []string{"locking", "concurrent", "sharded"} {
			m := must(designs(new(virtual.Clock))[name].NewUsersManager(queue))
			for u := range users {
				join(b, m, "user-"+strconv.Itoa(u))
			}
			for _, call := range slices.Sorted(maps.Keys(calls)) {
				b.Run(fmt.Sprintf("call=%s/users=%d/design=%s", call, users, name), func(b *testing.B) {
					for do := calls[call]; b.Loop(); {
						_ = m.Allocate("user-2", "", container)
						do(m)
						_ = m.Release("user-2", "", container)
					}
				})
			}
		}
	}
}
