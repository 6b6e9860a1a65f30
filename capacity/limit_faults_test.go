package capacity

import "testing"

// Each case is a fault that Hadoop once had in the formula. Every user asks.
func TestHadoopsArithmeticFaultsAreAbsent(t *testing.T) {
	const huge = 10_000 * 210 * 1024
	step := Resource{MemoryMB: 1024, VCores: 1}
	for _, c := range []struct {
		name              string
		calculator        Calculator
		mulp              float32
		step, total, min  Resource
		used              []Resource
		want, whenPresent Resource
	}{
		{
			"YARN-7149: the share is one step ahead of usage", DefaultCalculator, 10,
			step, Resource{MemoryMB: 102400}, Resource{MemoryMB: 102400}, []Resource{{MemoryMB: 40960}},
			Resource{41984, 1, 0, 0}, Resource{40960, 1, 0, 0},
		},
		{
			"YARN-10009: a third resource is divided too", DominantCalculator, 25,
			step, Resource{102400, 100, 8, 0}, Resource{102400, 100, 8, 0}, []Resource{{4096, 4, 4, 0}},
			Resource{5120, 5, 4, 0}, Resource{25600, 25, 2, 0},
		},
		{
			"YARN-4844 and YARN-5270: memory has 64 bits", DefaultCalculator, 50,
			step, Resource{MemoryMB: huge}, Resource{MemoryMB: huge}, []Resource{{}},
			Resource{1_075_200_000, 1, 0, 0}, Resource{21_475_328, 1, 0, 0},
		},
		{
			// The product is narrowed to float32 before it is rounded up, so a tenth of
			// 40,960 consumes 4,096, not 4,608. The limit is one step more.
			"YARN-6428: a float32 fraction is not rounded up twice", DominantCalculator, 100,
			Resource{MemoryMB: 512}, Resource{MemoryMB: 40960}, Resource{}, []Resource{{MemoryMB: 4096}},
			Resource{MemoryMB: 4608}, Resource{MemoryMB: 5120},
		},
	} {
		q := Queue{Calculator: c.calculator, MinAllocation: c.step, MULP: c.mulp, Factor: 1, Partitions: map[string]Partition{"": {c.total, c.min, c.total}}}
		rule := q.Rule("")
		var usage Usage
		var weights Weights
		for _, used := range c.used {
			usage = Usage{usage.All.Add(used), usage.Active.Add(used), usage.Shares.Add(rule.Share(used))}
			weights = Weights{weights.All.Add(WeightUnits(1)), weights.Active.Add(WeightUnits(1))}
		}
		if got := rule.Limit(rule.Base(&usage, &weights, ActiveUsers, RespectExclusivity), 1); got != c.want {
			t.Errorf("%s: the limit is %v, want %v; the fault gave %v", c.name, got, c.want, c.whenPresent)
		}
	}
}

// YARN-3733: with no nodes, shares were not numbers and everything tied.
func TestAnEmptyClusterStillOrdersAmounts(t *testing.T) {
	rule := (&Queue{Calculator: DominantCalculator, Partitions: map[string]Partition{"": {}}}).Rule("")
	limit := Resource{MemoryMB: 1024, VCores: 1}
	for used, want := range map[Resource]bool{{}: true, limit: true, {MemoryMB: 2048, VCores: 1}: false, {MemoryMB: 1024, VCores: 2}: false} {
		if got := rule.Admits(used, limit); got != want {
			t.Errorf("holding %v under a limit of %v: admitted is %t", used, limit, got)
		}
	}
}
