package capacity_test

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
)

// Two users ask in a queue of 100 containers, and hold 50 and 10. The limit is
// half of what they hold and one more container, rounded up.
func ExampleTotals() {
	container := capacity.Resource{MemoryMB: 1024, VCores: 1}
	cluster := container.Scale(100)
	queue := capacity.Queue{
		MinAllocation: container, MULP: 25, Factor: 1,
		Partitions: map[string]capacity.Partition{capacity.DefaultPartition: {Total: cluster, Min: cluster, Max: cluster}},
	}
	rule := queue.Rule(capacity.DefaultPartition)
	holdings := []capacity.Resource{container.Scale(50), container.Scale(10)}

	totals := capacity.Totals{Rule: rule}
	for _, used := range holdings {
		totals.Add(capacity.Member{Weight: 1, Active: true, Used: used})
	}

	limit := totals.Limit(1, capacity.ActiveUsers, capacity.RespectExclusivity)
	for _, used := range holdings {
		fmt.Printf("holding %d GiB of %d, may have more: %t\n", used.MemoryMB/1024, limit.MemoryMB/1024, rule.Admits(used, limit))
	}
	// Output:
	// holding 50 GiB of 31, may have more: false
	// holding 10 GiB of 31, may have more: true
}
