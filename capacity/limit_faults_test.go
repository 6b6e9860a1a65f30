package capacity_test

import (
	"math"
	"testing"

	. "github.com/headroom/headroom/capacity"
)

// Each case is a fault that Hadoop once had in the formula. The fault is also put back into the term that it
// spoiled, to show that the case would notice it.
func TestHadoopsArithmeticFaultsAreAbsent(t *testing.T) {
	const huge = 10_000 * 210 * 1024
	for _, c := range []struct {
		name                 string
		calculator           Calculator
		mulp                 float32
		step, total, minimum Resource
		users                []holder
		fault                func(*Terms)
		want, withFault      Resource
	}{
		{
			name: "YARN-7149: the share is one step ahead of usage", calculator: DefaultCalculator, mulp: 10,
			step: containers(1), total: vector(102400), minimum: vector(102400), users: alone(40960),
			fault: func(terms *Terms) { terms.EvenShare.MemoryMB -= 1024 },
			want:  vector(41984, 1), withFault: vector(40960, 1),
		},
		{
			// S = (5120, 5, 4) is half of the third resource. Without that, F = 25% of P is greater.
			name: "YARN-10009: a third resource is divided too", calculator: DominantCalculator, mulp: 25,
			step: containers(1), total: vector(102400, 100, 8), minimum: vector(102400, 100, 8), users: alone(4096, 4, 4),
			fault: func(terms *Terms) { terms.EvenShare = terms.EvenShare.With(2, 0) },
			want:  vector(5120, 5, 4), withFault: vector(25600, 25, 2),
		},
		{
			// K × MULP stopped at the largest 32-bit integer, before the division by 100.
			name: "YARN-4844 and YARN-5270: memory has 64 bits", calculator: DefaultCalculator, mulp: 50,
			step: containers(1), total: vector(huge), minimum: vector(huge), users: alone(0),
			fault: func(terms *Terms) { terms.Floor.MemoryMB = min(terms.Floor.MemoryMB, (math.MaxInt32+99)/100) },
			want:  vector(huge/2, 1), withFault: vector(21_475_328, 1),
		},
		{
			// The product is narrowed to float32 before it is rounded up, so a tenth of 40,960 consumes 4,096,
			// not 4,608. The limit is one minimum allocation more.
			name: "YARN-6428: a float32 fraction is not rounded up twice", calculator: DominantCalculator, mulp: 100,
			step: vector(512), total: vector(40960), users: alone(4096),
			fault: func(terms *Terms) {
				consumed := int64(math.Ceil(40960 * float64(float32(0.1))))
				terms.Floor = vector(consumed).RoundUp(vector(512)).Add(vector(512))
			},
			want: vector(4608), withFault: vector(5120),
		},
	} {
		queue := Queue{
			Calculator: c.calculator, MinAllocation: c.step, MULP: c.mulp, Factor: 1,
			Partitions: map[string]Partition{"": {Total: c.total, Min: c.minimum, Max: c.total}},
		}
		rule := queue.Rule("")
		usage, weights := totalsOf(rule, c.users)
		if got := rule.Limit(rule.Base(usage, weights, ActiveUsers, RespectExclusivity), 1); got != c.want {
			t.Errorf("%s: the limit is %v, want %v", c.name, got, c.want)
		}

		terms := rule.Terms(usage, weights, ActiveUsers, RespectExclusivity)
		c.fault(&terms)
		uncapped := c.calculator.Max(c.total, terms.EvenShare, terms.Floor)
		base := c.calculator.Min(c.total, uncapped, terms.Cap).RoundUp(c.step)
		if got := rule.Limit(base, 1); got != c.withFault || got == c.want {
			t.Errorf("%s: with the fault the limit is %v, want %v in place of %v", c.name, got, c.withFault, c.want)
		}
	}
}

// In YARN-3733, a cluster with no nodes had shares of NaN, so all amounts tied.
func TestAnEmptyClusterStillOrdersAmounts(t *testing.T) {
	queue := Queue{Calculator: DominantCalculator, Partitions: map[string]Partition{"": {}}}
	limit := vector(1024, 1)
	for used, want := range map[Resource]bool{vector(): true, limit: true, vector(2048, 1): false, vector(1024, 2): false} {
		if got := queue.Rule("").Admits(used, limit); got != want {
			t.Errorf("holding %v under a limit of %v: admitted is %t", used, limit, got)
		}
	}
}
