package capacity_test

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
)

// The model sums up its users afresh, by arithmetic of its own.
func TestTotalsEqualARecountAfterAnyChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	cluster := capacity.Resource{MemoryMB: 70_000, VCores: 90}
	queue := capacity.Queue{
		Calculator: capacity.DominantCalculator, MinAllocation: capacity.Resource{MemoryMB: 1024, VCores: 1}, Factor: 1,
		Weights:    map[string]float32{"0": 0.1, "1": 2.5},
		Partitions: map[string]capacity.Partition{"": {Total: cluster, Min: cluster, Max: cluster}},
	}
	totals, members := capacity.Totals{Rule: queue.Rule("")}, map[string]capacity.Member{}
	for step := range 500 {
		name := strconv.Itoa(random.IntN(5))
		if before, exists := members[name]; exists {
			totals.Remove(before)
			delete(members, name)
		}
		if random.IntN(4) > 0 {
			used := capacity.Resource{MemoryMB: random.Int64N(20_000), VCores: random.Int64N(20)}
			members[name] = capacity.Member{Weight: queue.Weight(name), Active: random.IntN(2) == 0, Used: used}
			totals.Add(members[name])
		}
		if usage, weights := recount(t, queue, members); totals.Usage != usage || totals.Weights != weights {
			t.Fatalf("step %d: got %v and %v, want %v and %v", step, totals.Usage, totals.Weights, usage, weights)
		}
	}
}

func recount(t *testing.T, queue capacity.Queue, members map[string]capacity.Member) (capacity.Usage, capacity.Weights) {
	t.Helper()
	manager := model.NewUsersManager(queue)
	var err error
	for name, m := range members {
		err = errors.Join(err, manager.Submit(name, 1), manager.Start(name, 1), manager.Allocate(name, "", m.Used))
		if m.Active {
			err = errors.Join(err, manager.Ask(name, 1))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return manager.Totals("")
}
