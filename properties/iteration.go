package properties

import (
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/possible"
	"github.com/headroom/headroom/properties/internal/script"
)

var _ = engine.Declare(&engine.Guarantee{
	Name: "iteration",
	Statement: "while others change nodes, a scan lists each node that is there throughout once, " +
		"and any other at most once, in a state that it had meanwhile and that other reads agree with",
	Rank:     150,
	Lacking:  engine.NeedsOneOf(op.Iterate, op.Filter, op.Sorted, op.Lookup),
	Vacuous:  engine.ScansAlone,
	Searches: engine.Searches{generate.Scans, generate.Turnover, generate.NodeMeetings},
	Fault:    "shifting-scan",
	OnScan:   judgeScan,
	OnRace: func(j engine.Judge, h *engine.History) error {
		// A tracker that promises exact nodes is held to more than this, under linearizability.
		if !j.Offer.Promise.HasExactNodes() {
			j.LinearizeEachNode(h)
		}
		return nil
	},
})

func judgeScan(j engine.Judge, scan *engine.Scan) {
	if scan.Overlapped {
		j.Evidence().Overlapped++
	}
	standardOrder := j.Offer.Has(replay.StandardBestOrder)
	expected, actual := possible.Nodes(scan.Possible).ScanFlaw(scan.Op, scan.Got, standardOrder)
	if j.Fails(expected == "") {
		j.Violate(script.Tell(scan.Op), expected, actual)
	}
}
