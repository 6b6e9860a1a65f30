package properties

import (
	"fmt"

	"github.com/headroom/headroom/properties/internal/scenario"
)

var weightOrder = &guarantee{
	name:      "weight-order",
	statement: "of two users in one state, the one with the larger weight never has the smaller limit",
	lacking:   needsLimits,
}

func (t *trial) judgeWeightOrder(r *reading) {
	for _, other := range t.inThisState {
		if !other.settled || other.weight == r.weight ||
			other.Code != r.Code || other.Queue != r.Queue || other.Partition != r.Partition || other.Mode != r.Mode {
			continue
		}
		heavy, light := r, other
		if heavy.weight < light.weight {
			heavy, light = light, heavy
		}
		if t.fails(t.witness(weightOrder, r), r.settings.Calculator.Compare(r.total(), heavy.given, light.given) >= 0) {
			t.violate(weightOrder, fmt.Sprintf("%s, of weight %v", scenario.Tell(heavy.Op), heavy.weight),
				fmt.Sprintf("at least the %v of %s, of weight %v", light.given, scenario.Name(light.Name), light.weight), heavy.given.String())
		}
	}
}
