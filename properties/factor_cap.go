package properties

import (
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

var _ = engine.Declare(&engine.Guarantee{
	Name:      "factor-cap",
	Statement: "no settled limit is above the cap, rounded up to the minimum allocation, times the user's weight",
	Rank:      30,
	Lacking:   engine.NeedsLimits,
	Searches:  engine.Searches{generate.UserCommands},
	Fault:     "no-cap",
	Cases:     generate.Populations,
	OnReading: judgeFactorCap,
})

func judgeFactorCap(j engine.Judge, r *engine.Reading) {
	if !r.IsLimit() || !r.Settled || r.Part(r.Total()) == 0 {
		return
	}
	const tolerance = engine.Tolerance
	weight := float64(r.Weight)
	allowed := weight * r.Cap()
	// The formula rounds up by less than one minimum allocation before it applies the weight, so that much is taken
	// off again. With a minimum of 1,024 MiB and a weight of 2, a limit may be 2,046 MiB above twice the cap.
	unrounded := r.AdjustedPart(r.Got.Amount, func(step float64) float64 { return -weight * (step - 1) })
	j.Witness(r)
	if j.Fails(unrounded <= allowed*(1+tolerance)+tolerance*tolerance) {
		j.Violate(script.Tell(r.Op), "at most "+engine.Percent(allowed)+", before rounding", r.InWords())
	}
}
