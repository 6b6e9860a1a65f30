package properties

import (
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
)

// This is what remains of linearizability under a weaker promise: of two
// workers that add one node, or release one container, only one succeeds.
var _ = engine.Declare(&engine.Guarantee{
	Name:      "atomic-writes",
	Statement: "the answers to contending writes, and the state that they leave, are those of some order of the writes",
	Rank:      180,
	Promised:  engine.Inexact,
	Lacking:   engine.NeedsWrites,
	Vacuous:   engine.WorkersInTurn,
	Searches: append(engine.Searches{
		generate.UserRace, generate.NodeRace, generate.AdmissionRace, generate.PlacementRace,
		generate.UserMeetings, generate.NodeMeetings,
	}, generate.Scaled...),
	Fault: "lost-user",
	OnRace: func(j engine.Judge, h *engine.History) error {
		return j.Linearize(h, func(op.Code) bool { return false })
	},
})
