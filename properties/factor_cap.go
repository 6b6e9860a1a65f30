package properties

import "github.com/headroom/headroom/properties/internal/scenario"

var factorCap = &guarantee{
	name:      "factor-cap",
	statement: "no settled limit is above the cap, rounded up to the minimum allocation, times the user's weight",
	lacking:   needsLimits,
}

func (t *trial) judgeFactorCap(r *reading) {
	if r.part(r.total(), asItIs) == 0 {
		return
	}
	weight := float64(r.weight)
	allowed := weight * r.cap()
	unrounded := r.part(r.given, func(step float64) float64 { return -weight * (step - 1) })
	if t.fails(t.witness(factorCap, r), unrounded <= allowed*(1+tolerance)+tolerance*tolerance) {
		t.violate(factorCap, scenario.Tell(r.Op), "at most "+percent(allowed)+", before rounding", r.inWords())
	}
}
