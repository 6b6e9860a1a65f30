package properties

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
)

// This property leaves out exact plugins, because linearizability already asks this of them, and more.
var _ = engine.Declare(&engine.Guarantee{
	Name:      "atomic-decisions",
	Statement: "try-allocate, may-assign and limits are each right in some state between their call and their return",
	Rank:      182,
	Promised:  func(p capacity.Promise) bool { return p.AtomicDecisions && engine.Inexact(p) },
	Lacking:   engine.NeedsOneOf(op.ActiveLimit, op.MayAssign, op.TryAllocate),
	Vacuous:   engine.WorkersInTurn,
	Searches: engine.Searches{
		generate.AdmissionRace, generate.LimitRace, generate.UserRace, generate.UserMeetings, generate.EdgeMeetings,
	},
	Fault:  "torn-decision",
	OnRace: func(j engine.Judge, h *engine.History) error { return j.Linearize(h, decides) },
	OnReading: func(j engine.Judge, r *engine.Reading) {
		if decides(r.Code) {
			j.CompareReading(r)
		}
	},
})

func decides(code op.Code) bool {
	return code == op.TryAllocate || code == op.MayAssign || code == op.ActiveLimit || code == op.AllLimit
}
