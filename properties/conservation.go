package properties

import (
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
)

// The usage totals and the sums of weights can be seen only through limits. After a burst, an exact plugin's limits
// are judged here, and any other plugin's under convergence.
var _ = engine.Declare(&engine.Guarantee{
	Name:      "conservation",
	Statement: "after concurrent load, every user's applications and usage, and the count of active users, are exact",
	Rank:      100,
	Lacking:   engine.Needs(replay.UsersManager),
	Searches:  engine.Searches{generate.UserBursts, generate.Toggles, generate.UserMeetings},
	Fault:     "lost-update",
	OnAnswer: func(j engine.Judge, a *engine.Answer) {
		if a.Code.OnUsers() && a.AfterLoad {
			j.Compare(a)
		}
	},
	OnReading: func(j engine.Judge, r *engine.Reading) {
		if engine.Exact(j.Offer.Promise) && r.AfterLoad {
			j.CompareReading(r)
		}
	},
})
