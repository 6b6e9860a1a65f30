package capacity_test

import (
	"math/rand/v2"
	"testing"

	. "github.com/headroom/headroom/capacity"
)

func TestBoundsHoldEveryUsageWithinTheSlack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	upTo := func(most Resource) (r Resource) {
		for i := range Dimensions {
			r = r.With(i, random.Int64N(most.At(i)+1))
		}
		return r
	}
	cornersMissed := 0
	for range 20_000 {
		total := upTo(containers(400).With(2, 40))
		queue := Queue{
			Calculator: Calculator(random.IntN(2)), Formula: Formula(random.IntN(2)), MinAllocation: containers(1),
			MULP: float32(random.IntN(60)), Factor: []float32{NoFactor, 0.5, 1, 3}[random.IntN(4)],
			Partitions: map[string]Partition{"": {Total: total, Min: upTo(total), Max: upTo(total)}},
		}
		rule, scope, mode := queue.Rule(""), Scope(random.IntN(2)), Mode(random.IntN(2))
		slack := rule.Slack(random.Float64() / 2)
		all := upTo(total)
		usage := Usage{All: all, Active: upTo(all), Shares: Sum{}.Add(rule.Share(all))}
		active := Sum{}.Add(WeightUnits(float32(random.IntN(5))))
		weights := Weights{Active: active, All: active.Add(WeightUnits(1))}
		moved := func(by Resource, shares int64) Resource {
			u := Usage{All: usage.All.Add(by).Most(Resource{}), Active: usage.Active.Add(by).Most(Resource{}), Shares: usage.Shares.Add(shares)}
			return rule.Base(&u, &weights, scope, mode)
		}

		low, high := rule.Bounds(&usage, &slack, &weights, scope, mode)
		lowCorner, highCorner := moved(Resource{}.Sub(slack.Amount), -slack.Shares), moved(slack.Amount, slack.Shares)
		for range 10 {
			base := moved(upTo(slack.Amount.Scale(2)).Sub(slack.Amount), random.Int64N(2*slack.Shares+1)-slack.Shares)
			if !low.Fits(base) || !base.Fits(high) {
				t.Fatalf("%v is outside %v to %v for %+v, %+v", base, low, high, queue, usage)
			}
			if !lowCorner.Fits(base) || !base.Fits(highCorner) {
				cornersMissed++
			}
		}
		if low, high := rule.Bounds(&usage, &Slack{}, &weights, scope, mode); low != high || low != moved(Resource{}, 0) {
			t.Fatalf("with no slack the bounds are %v to %v, and the base is %v", low, high, moved(Resource{}, 0))
		}
	}
	if cornersMissed == 0 {
		t.Error("no case needed more than the two corners, so the test proves little")
	}
}
