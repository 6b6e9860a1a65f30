package properties

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

var _ = engine.Declare(&engine.Guarantee{
	Name: "whole-limits",
	Statement: "with at most one write since the limits settled, a limit is that of before the write or of after it, " +
		"even during the write or a refresh",
	Rank:     85,
	Promised: func(p capacity.Promise) bool { return p.WholeLimits },
	Lacking:  engine.NeedsToSettle,
	Vacuous:  engine.WorkersInTurn,
	Searches: engine.Searches{generate.SingleWrites, generate.OneWriteMeetings, generate.UserMeetings},
	Fault:    "live-weight",
	OnWatch:  judgeWholeLimits,
})

func judgeWholeLimits(j engine.Judge, t *engine.Timeline) {
	for s := range t.Straddles {
		if s.Overlapped {
			j.Evidence().Overlapped++
		}
		if !j.Fails(isWhole(s)) {
			continue
		}
		expected := script.Answer(s.Code, answerFrom(s.Op, s.Before, s.Before, s.Before))
		if after := script.Answer(s.Code, answerFrom(s.Op, s.After, s.After, s.After)); after != expected {
			expected = fmt.Sprintf("%s, as before the write, or %s, as after it", expected, after)
		}
		j.Violate(script.Tell(s.Op), expected, script.Answer(s.Code, s.Got)).Op = s.Op
	}
	j.Evidence().Interleaved += t.Turns()
}

// isWhole reports whether an answer follows from the state before the write or after it. A decision or a headroom
// may combine the limit from one side of the write with usage from the other, as any design with stale limits does.
func isWhole(s *engine.Straddle) bool {
	sides := []*model.UsersManager{s.Before, s.After}
	for _, limits := range sides {
		for _, user := range sides {
			for _, queue := range sides {
				if answerFrom(s.Op, limits, user, queue).Equal(s.Got) {
					return true
				}
			}
		}
	}
	return false
}

// answerFrom computes an answer from three states: one gives the limit, one the user's usage, and one the queue's
// usage.
func answerFrom(o *op.Op, limits, user, queue *model.UsersManager) *op.Result {
	settings, used := limits.Queue(), user.Used(o.Name, o.Partition)
	switch o.Code {
	case op.AllLimit:
		return &op.Result{Amount: limits.Limit(o.Name, o.Partition, capacity.AllUsers, o.Mode)}
	case op.MayAssign:
		return &op.Result{
			Granted: oracle.Admits(&settings, used, limits.Limit(o.Name, o.Partition, capacity.ActiveUsers, o.Mode)),
		}
	case op.Headroom:
		usage, _ := queue.Totals(o.Partition)
		limit := limits.Limit(o.Name, o.Partition, capacity.ActiveUsers, capacity.RespectExclusivity)
		return &op.Result{Amount: oracle.Headroom(&settings, o.Partition, limit.Sub(used), o.Amount.Sub(usage.All), o.Free)}
	}
	return &op.Result{Amount: limits.Limit(o.Name, o.Partition, capacity.ActiveUsers, o.Mode)}
}
