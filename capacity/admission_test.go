package capacity_test

import (
	"testing"

	. "github.com/headroom/headroom/capacity"
)

func TestWhatFitsTheMaximum(t *testing.T) {
	const respect, ignore = RespectExclusivity, IgnoreExclusivity
	const vast = 1_000_000 * MaxAmount // A million users can hold this much.
	partitions := map[string]Partition{
		"":    {Total: vector(9000, 90), Min: vector(1000, 10), Max: vector(5000, 50)},
		"gpu": {Total: vector(1000, 16, 8, 4), Min: vector(100, 2, 1, 1), Max: vector(505, 8, 4, 2)},
	}
	for _, c := range []struct {
		name       string
		calculator Calculator
		partition  string
		mode       Mode
		most       Resource // This amount fits, and one more of a counted component does not.
		counted    int
	}{
		{"the quota, not rounded", DominantCalculator, "gpu", respect, vector(505, 8, 4, 2), Dimensions},
		{"the partition", DominantCalculator, "gpu", ignore, vector(1000, 16, 8, 4), Dimensions},
		{"the default partition's quota", DominantCalculator, "", respect, vector(5000, 50), Dimensions},
		{"an unknown partition", DominantCalculator, "absent", ignore, vector(), Dimensions},
		{"the quota's memory", DefaultCalculator, "gpu", respect, vector(505, vast, vast, vast), 1},
		{"the partition's memory", DefaultCalculator, "gpu", ignore, vector(1000, vast, vast, vast), 1},
		{"an unknown partition's memory", DefaultCalculator, "absent", respect, vector(0, vast, vast, vast), 1},
	} {
		queue := Queue{Calculator: c.calculator, MinAllocation: vector(10, 1), Partitions: partitions}
		maximum := queue.Maximum(c.partition, c.mode)
		if !c.most.Fits(maximum) {
			t.Errorf("%s: %v does not fit %v", c.name, c.most, maximum)
		}
		for i := range c.counted {
			if more := c.most.With(i, c.most.At(i)+1); more.Fits(maximum) {
				t.Errorf("%s: %v fits %v", c.name, more, maximum)
			}
		}
	}
}

func TestDecisionNames(t *testing.T) {
	for decision, want := range map[Decision]string{
		Undecided:        "undecided",
		Granted:          "granted",
		OverUserLimit:    "over the user's limit",
		OverQueueMaximum: "over the queue's maximum",
	} {
		if got := decision.String(); got != want {
			t.Errorf("decision %d is %q, want %q", decision, got, want)
		}
	}
}
