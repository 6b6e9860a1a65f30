package properties

import (
	"errors"
	"strconv"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
)

var _ = engine.Declare(&engine.Guarantee{
	Name:      "no-deadlock",
	Statement: "no set of calls blocks for ever",
	Rank:      210,
	Searches:  engine.Searches{generate.UserBursts, generate.UserMeetings, generate.NodeMeetings},
	Fault:     "lock-order",
	OnEnd:     judgeBlocking,
})

// judgeBlocking counts a playback that ended well as a pass, and a deadlock as a violation. Any other failure, such
// as a timeout, counts as neither.
func judgeBlocking(j engine.Judge, err error) {
	if err == nil {
		j.Fails(true)
	}
	if fault, failed := errors.AsType[*replay.Fault](err); failed && fault.Kind == replay.Deadlock && j.Fails(false) {
		j.Violate("the moves", "every call returns", strconv.Quote(fault.Message)).Dump = fault.Dump
	}
}
