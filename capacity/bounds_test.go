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

func TestSlackIsAPartOfTheGuarantee(t *testing.T) {
	const whole = 1 << 48 // This is the share of the whole partition, which is (1024, 16).
	for _, c := range []struct {
		name   string
		change setting
		part   float64
		amount Resource
		shares int64
	}{
		{"none", nil, 0, vector(), 0},
		{"1% of (512, 8) = (5.12, 0.08)", nil, 0.01, vector(5, 0), whole * 5 / 1024},
		{"a quarter of (512, 8)", nil, 0.25, vector(128, 2), whole / 8},
		{"all of (512, 8)", nil, 1, vector(512, 8), whole / 2},
		{"half of (32, 4), where 2/16 is the share", withMinimum(vector(32, 4)), 0.5, vector(16, 2), whole / 8},
		{"no minimum: half of m = (64, 1)", withMinimum(vector()), 0.5, vector(32, 0), whole / 32},
		{"a quarter of 512 alone", func(q *Queue) { q.Calculator = DefaultCalculator }, 0.25, vector(128), whole / 8},
	} {
		want := Slack{Amount: c.amount, Shares: c.shares}
		if got := ruleOf(dominantQueue(), c.change).Slack(c.part); got != want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, want)
		}
	}
}

// Bounds that are too wide still contain every usage, so only a table of expected values can catch them.
func TestBoundsAreNoWiderThanTheSlackMakesThem(t *testing.T) {
	const respect, ignore = RespectExclusivity, IgnoreExclusivity
	besideIdle := func(held int64) []holder { return append(alone(0), holder{vector(held), 1, false}) }
	branch2WithNoFloor := func(q *Queue) { q.Formula, q.MULP = Branch2, 0 }
	for _, c := range []struct {
		name      string
		change    setting
		users     []holder
		scope     Scope
		mode      Mode
		low, high int64
	}{
		{"S = 200 ± 50 + m", nil, alone(200), ActiveUsers, respect, 160, 260},
		{"S = 201 ± 50 + m rounds up", nil, alone(201), ActiveUsers, respect, 170, 270},
		{"branch-2: S = 200 ± 50 + m", withBranch2, besideIdle(200), ActiveUsers, respect, 160, 260},
		{"20 − 50 stops at zero", withMULP(0), alone(20), ActiveUsers, respect, 10, 80},
		{"branch-2: 20 − 50 stops at zero", branch2WithNoFloor, besideIdle(20), ActiveUsers, respect, 10, 80},
		{"S is at most 90, below F", nil, alone(30), ActiveUsers, respect, 100, 100},
		{"S is at least 100 = F", nil, alone(140), ActiveUsers, respect, 100, 200},
		{"S is at most 600 = T", nil, alone(540), ActiveUsers, respect, 500, 600},
		{"S is at least 610, above T", nil, alone(650), ActiveUsers, respect, 600, 600},
		{"S = 650 ± 50 + m is below P", nil, alone(650), ActiveUsers, ignore, 610, 710},
		{"C is at most 390, so K = Q", nil, alone(340), AllUsers, respect, 400, 400},
		{"C is at least Q, so K = 450 ± 50 + m", nil, alone(450), AllUsers, respect, 410, 510},
		{"C = 350 ± 50 may reach Q, so Q and C + m are kept", nil, alone(350), AllUsers, respect, 310, 410},
		{"F = up(25% of 410 to 510)", nil, besideIdle(450), ActiveUsers, respect, 110, 130},
	} {
		rule := ruleOf(memoryQueue(), c.change)
		usage, weights := totalsOf(rule, c.users)
		slack := Slack{Amount: vector(50), Shares: rule.Share(vector(50))}
		low, high := rule.Bounds(usage, &slack, weights, c.scope, c.mode)
		if low != vector(c.low) || high != vector(c.high) {
			t.Errorf("%s: got %v to %v, want %d to %d", c.name, low, high, c.low, c.high)
		}
	}
}

func TestIsSteady(t *testing.T) {
	for _, c := range []struct {
		name               string
		mulp               float32
		scope              Scope
		slack              int64
		lightest, heaviest float32
		want               bool
	}{
		{"210 over 7 to 10 rounds up to 30", 0, ActiveUsers, 0, 7, 10, true},
		{"210/6 is above 30", 0, ActiveUsers, 0, 6, 10, false},
		{"210/11 is below 20", 0, ActiveUsers, 0, 7, 11, false},
		{"215/7 is above 30", 0, ActiveUsers, 5, 7, 10, false},
		{"205/10 and 215/8 round up to 30", 0, ActiveUsers, 5, 8, 10, true},
		{"200/10 is 20", 0, ActiveUsers, 10, 8, 10, false},
		{"210/3 is below F = 100", 25, ActiveUsers, 0, 3, 1000, true},
		{"210/2 is above F", 25, ActiveUsers, 0, 2, 1000, false},
		{"both ends give F, and a weight of 1 between them does not", 25, ActiveUsers, 0, 0, 1000, false},
		{"nobody asks", 25, ActiveUsers, 0, 0, 0, true},
		{"Q = 400 over 10 to 13 rounds up to 40", 0, AllUsers, 0, 10, 13, true},
		{"400/14 is below 30", 0, AllUsers, 0, 10, 14, false},
	} {
		rule := ruleOf(memoryQueue(), withMULP(c.mulp))
		usage, _ := totalsOf(rule, alone(200))
		weights := func(weight float32) *Weights {
			if c.scope == AllUsers {
				return &Weights{All: Sum{}.Add(WeightUnits(weight))}
			}
			return &Weights{Active: Sum{}.Add(WeightUnits(weight))}
		}
		slack := Slack{Amount: vector(c.slack)}
		if got := rule.IsSteady(usage, &slack, weights(c.lightest), weights(c.heaviest), c.scope, RespectExclusivity); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
