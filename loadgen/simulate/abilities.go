package simulate

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// abilities are the parts of an implementation that a simulation uses if they are there.
type abilities struct {
	deadline     time.Duration // It promises exact limits within this time.
	hasClock     bool          // It can run on a virtual clock.
	hasTick      bool          // It tells when its timers are due.
	hasMayAssign bool          // Without may-assign, the simulator compares the usage with the limit.
	hasAdmission bool          // It offers try-allocate.
	hasTracker   bool
	hasPlacement bool // It offers try-place and vacate.
}

func abilitiesOf(d replay.Declaration) abilities {
	a := abilities{
		deadline:     d.Promise.Deadline,
		hasClock:     d.Has(replay.VirtualTime) && d.Offers(op.Advance),
		hasMayAssign: d.Offers(op.MayAssign),
		hasAdmission: d.Offers(op.TryAllocate),
		hasTracker:   missing(d, op.AddNode, op.GetNode, op.SetAllocated) == "",
	}
	a.hasTick = a.hasClock && d.Offers(op.Tick)
	a.hasPlacement = a.hasTracker && missing(d, op.TryPlace, op.Vacate) == ""
	return a
}

func missing(d replay.Declaration, codes ...op.Code) string {
	var tape op.Tape
	for _, code := range codes {
		tape = append(tape, op.Packed{Code: code})
	}
	return d.Missing(&op.Program{Tapes: []op.Tape{tape}})
}

// Lacking names the first thing that a simulation needs and a subject lacks,
// or is empty.
func Lacking(d replay.Declaration) string {
	operation := missing(d, op.Submit, op.Start, op.Ask, op.Satisfied, op.Finish,
		op.Allocate, op.Release, op.ActiveLimit, op.AllLimit)
	var clock string
	canBeStale := d.Promise.Guarantee != capacity.Exact && d.Promise.Deadline > 0
	if canBeStale && !abilitiesOf(d).hasClock {
		clock = replay.VirtualTime // On a real clock, its refreshes would take as long as the trace.
	}
	return cmp.Or(operation, clock)
}
