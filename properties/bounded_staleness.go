package properties

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/scenario"
)

var boundedStaleness = &guarantee{
	name:      "bounded-staleness",
	statement: "with no write in flight, a limit follows from the present users and settings and from usage within the declared slack",
	promised:  func(p capacity.Promise) bool { return p.Guarantee == capacity.Bounded },
	lacking:   needsLimits,
}

func (t *trial) judgeStaleness(r *reading, want, got *op.Result) {
	t.witness(boundedStaleness, r)
	if want.Equal(got) {
		t.fails(boundedStaleness, true)
		return
	}
	t.tally(boundedStaleness).stale++

	rule := r.settings.Rule(r.Partition)
	usage, weights := t.model.Users(r.Queue).Totals(r.Partition)
	slack := rule.Slack(t.offer.Promise.Slack)
	low, high := rule.Bounds(&usage, &slack, &weights, r.scope(), r.Mode)
	low, high = rule.Limit(low, r.weight), rule.Limit(high, r.weight)

	var allowed bool
	switch r.Code {
	case op.MayAssign:
		allowed = got.Granted == rule.Admits(r.used, low) || got.Granted == rule.Admits(r.used, high)
	case op.Headroom:
		// The free resources are taken whole, or not at all.
		allowed = got.Amount == r.Free && rule.Headroom(high, r.used, r.Amount, usage.All.Sub(slack.Amount), r.Free) == r.Free
		low = rule.Headroom(low, r.used, r.Amount, usage.All.Add(slack.Amount), endless)
		high = rule.Headroom(high, r.used, r.Amount, usage.All.Sub(slack.Amount), endless)
		if r.settings.Calculator.Compare(r.total(), r.Free, low) <= 0 {
			low, high = r.Free, r.Free
		}
		fallthrough
	default:
		allowed = allowed || low.Fits(got.Amount) && got.Amount.Fits(high)
	}
	if t.fails(boundedStaleness, allowed && got.Err == "") {
		t.violate(boundedStaleness, scenario.Tell(r.Op),
			fmt.Sprintf("%s; the slack allows from %v to %v", scenario.Answer(r.Code, want), low, high), scenario.Answer(r.Code, got))
	}
}

var endless = capacity.Resource{MemoryMB: 1 << 62, VCores: 1 << 62}.With(2, 1<<62).With(3, 1<<62)
