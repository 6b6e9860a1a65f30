package properties

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/properties/internal/scenario"
)

var minimumShare = &guarantee{
	name:      "minimum-share",
	statement: "no settled limit is below the user's weight times MULP of the queue, or times the cap where that is lower",
	lacking:   needsLimits,
}

// tolerance covers the float32 in which settings are kept.
const tolerance = 1e-6

// part returns an amount as a fraction of the partition, in the resource that
// the calculator goes by. Each component is first changed by adjust, which is
// given the step that it rounds to.
func (r *reading) part(amount capacity.Resource, adjust func(step float64) float64) (largest float64) {
	for i := range capacity.Dimensions {
		if whole := r.total().At(i); whole > 0 && (i == 0 || r.settings.Calculator == capacity.DominantCalculator) {
			step := float64(max(r.settings.MinAllocation.At(i), 1))
			largest = max(largest, (float64(amount.At(i))+adjust(step))/float64(whole))
		}
	}
	return largest
}

func asItIs(float64) float64 { return 0 }

// guaranteed is the queue's minimum, and at least one container.
func (r *reading) guaranteed() capacity.Resource {
	return r.settings.Calculator.Max(r.total(), r.settings.Partitions[r.Partition].Min, r.settings.MinAllocation)
}

// cap is the most that a user of weight 1 may have, as a part of the partition.
func (r *reading) cap() float64 {
	switch quota := r.settings.Partitions[r.Partition]; {
	case r.Mode == capacity.IgnoreExclusivity:
		return r.part(quota.Total, asItIs)
	case r.settings.Factor == capacity.NoFactor || quota.Min.IsZero():
		return r.part(quota.Max.RoundDown(r.settings.MinAllocation), asItIs)
	}
	return r.part(r.guaranteed().Scale(float64(r.settings.Factor)), asItIs)
}

func (t *trial) judgeMinimumShare(r *reading) {
	weight := float64(r.weight)
	owed := weight * min(r.part(r.guaranteed(), asItIs)*float64(r.settings.MULP)/100, r.cap())
	if owed == 0 {
		return
	}
	// Only a weight makes a limit round down.
	offered := r.part(r.given, func(step float64) float64 {
		if weight == 1 {
			return 0.01
		}
		return step + weight/100
	})
	if t.fails(t.witness(minimumShare, r), offered >= owed*(1-tolerance)) {
		t.violate(minimumShare, scenario.Tell(r.Op), "at least "+percent(owed), r.inWords())
	}
}

func percent(part float64) string { return fmt.Sprintf("%.7g%% of the partition", 100*part) }

func (r *reading) inWords() string {
	return fmt.Sprintf("%v, which is %s", r.given, percent(r.part(r.given, asItIs)))
}
