package sharded

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"unsafe"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/virtual"
	"github.com/headroom/headroom/plugins/internal/account"
)

func TestHotStateFillsWholeCacheLines(t *testing.T) {
	for name, size := range map[string]uintptr{
		"shard": unsafe.Sizeof(shard{}), "account": unsafe.Sizeof(account.Account{}),
		"node shard": unsafe.Sizeof(nodeShard{}), "name shard": unsafe.Sizeof(nameShard{}),
	} {
		if size%64 != 0 {
			t.Errorf("%s takes %d bytes", name, size)
		}
	}
}

// Users start at the even share, so that decisions hang on what shards hold.
func TestDecisionsAreExactWhileLimitsAreStale(t *testing.T) {
	const users, workers = 12, 4
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		all := capacity.Resource{MemoryMB: 4000 * 1024, VCores: 4000}
		queue := capacity.Queue{
			Calculator: capacity.Calculator(seed % 2), MinAllocation: capacity.Resource{MemoryMB: 1024, VCores: 1}, Factor: 1,
			Partitions: map[string]capacity.Partition{"": {Total: all, Min: all, Max: all}, "gpu": {Total: all, Min: all, Max: all}},
		}
		partition := []string{"", "gpu"}[seed/2%2]
		implementation, _ := Open(new(virtual.Clock), Options{Shards: 4, Slack: 0.1, Refresh: 1})
		got, _ := implementation.NewUsersManager(queue)
		want := model.NewUsersManager(queue)
		for _, m := range []capacity.UsersManager{got, want} {
			for u := range users {
				name := strconv.Itoa(u)
				if err := errors.Join(m.Submit(name, 0), m.Start(name, 0), m.Ask(name, 0), m.Allocate(name, partition, all.Scale(0.05))); err != nil {
					t.Fatal(err)
				}
			}
		}

		stale := 0
		for range 20 {
			var burst sync.WaitGroup
			for range workers {
				name, amount := strconv.Itoa(random.IntN(users)), capacity.Resource{MemoryMB: random.Int64N(9000), VCores: random.Int64N(9)}
				if err := want.Allocate(name, partition, amount); err != nil {
					t.Fatal(err)
				}
				burst.Go(func() {
					err := got.Allocate(name, partition, amount)
					for range cooldown / 2 { // so that the shards hold again
						err = errors.Join(err, got.Release(name, partition, amount), got.Allocate(name, partition, amount))
					}
					if err != nil {
						t.Error(err)
					}
				})
			}
			burst.Wait()
			extra := capacity.Resource{MemoryMB: 5 * 1024, VCores: 5}
			for u := range users {
				if err := errors.Join(got.Allocate(strconv.Itoa(u), partition, extra), want.Allocate(strconv.Itoa(u), partition, extra)); err != nil {
					t.Fatal(err)
				}
			}
			if got.Limit("0", partition, 0, 0) != want.Limit("0", partition, 0, 0) {
				stale++
			}
			for _, u := range random.Perm(users) {
				if name := strconv.Itoa(u); got.MayAssign(name, partition, 0) != want.MayAssign(name, partition, 0) {
					t.Fatalf("seed %d: wrong decision for a user with %v and a limit of %v", seed, want.Used(name, partition), want.Limit(name, partition, 0, 0))
				}
			}
		}
		if stale == 0 {
			t.Errorf("seed %d: the limit was never stale, so the test proves nothing", seed)
		}
	}
}

func TestCacheNeverShowsHalfAStore(t *testing.T) {
	var c cache
	done := make(chan struct{})
	go func() {
		defer close(done)
		for n := range int64(200_000) {
			c.store(capacity.Resource{MemoryMB: n, VCores: n}.With(3, n))
		}
	}()
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		if r, current := c.load(); current && (r.VCores != r.MemoryMB || r.At(3) != r.MemoryMB) {
			t.Fatalf("read %v", r)
		}
	}
}
