package properties

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/possible"
	"github.com/headroom/headroom/properties/internal/script"
)

// This property needs a deadline. With none, a limit is always settled, and convergence compares it with the model.
var _ = engine.Declare(&engine.Guarantee{
	Name: "bounded-staleness",
	Statement: "with no write in flight, " +
		"a limit follows from the present users and settings and from usage within the declared slack",
	Rank:     80,
	Promised: func(p capacity.Promise) bool { return p.Guarantee == capacity.Bounded && p.Deadline > 0 },
	Lacking:  engine.NeedsLimits,
	Searches: engine.Searches{
		generate.Drift, generate.UserCommands, generate.NearADecision, generate.NearASwitch,
		generate.UserBursts, generate.UserMeetings,
	},
	Fault:     "held-activity",
	Cases:     generate.Histories,
	OnReading: judgeStaleness,
})

func judgeStaleness(j engine.Judge, r *engine.Reading) {
	if r.Settled {
		return
	}
	want, got := r.Want, r.Got
	j.Witness(r)
	if want.Equal(got) {
		j.Fails(true)
		return
	}
	j.Evidence().Stale++

	rule := r.Settings.Rule(r.Partition)
	usage, weights := j.Model.Users(r.Queue).Totals(r.Partition)
	amount := oracle.Slack(&r.Settings, r.Partition, j.Offer.Promise.Slack)
	slack := capacity.Slack{Amount: amount, Shares: rule.Share(amount)}
	low, high := rule.Bounds(&usage, &slack, &weights, r.Scope(), r.Mode)
	user := possible.User{
		Settings:  &r.Settings,
		Limit:     possible.Amounts{Least: rule.Limit(low, r.Weight), Most: rule.Limit(high, r.Weight)},
		Used:      possible.Just(r.Used),
		QueueUsed: possible.Amounts{Least: usage.All.Sub(amount), Most: usage.All.Add(amount)},
	}
	if j.Fails(user.Explains(r.Op, got)) {
		allowed := user.Limit
		if r.Code == op.Headroom {
			allowed, _ = user.Headrooms(r.Op)
		}
		expected := fmt.Sprintf("%s; the slack allows %v", script.Answer(r.Code, want), allowed)
		j.Violate(r.Subject(), expected, script.Answer(r.Code, got))
	}
}
