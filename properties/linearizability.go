package properties

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
)

// If only one component is exact, the other is held to this property only in its writes.
var _ = engine.Declare(&engine.Guarantee{
	Name:      "linearizability",
	Statement: "every operation seems to take effect at one instant between its call and its return",
	Rank:      170,
	Promised:  func(p capacity.Promise) bool { return engine.Exact(p) || p.HasExactNodes() },
	Lacking:   engine.NeedsWrites,
	Vacuous:   engine.WorkersInTurn,
	Searches: append(engine.Searches{
		generate.LimitRace, generate.UserRace, generate.NodeRace, generate.AdmissionRace,
		generate.PlacementRace, generate.UserMeetings, generate.NodeMeetings,
	}, generate.Scaled...),
	Fault: "torn-read",
	OnRace: func(j engine.Judge, h *engine.History) error {
		return j.Linearize(h, func(code op.Code) bool {
			if code.OnNodes() {
				return j.Offer.Promise.HasExactNodes()
			}
			return engine.Exact(j.Offer.Promise)
		})
	},
})
