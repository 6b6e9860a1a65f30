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
	Name: "sorted-order",
	Statement: "while others change nodes, a sorted view is in order by the states that it shows, " +
		"with ties in order of id",
	Rank: 160,
	Lacking: func(offer replay.Declaration) string {
		if !offer.Has(replay.StandardBestOrder) {
			return engine.NeedsOneOf(op.Sorted)(offer)
		}
		return engine.NeedsOneOf(op.Sorted, op.Best)(offer)
	},
	Vacuous:  engine.ScansAlone,
	Searches: engine.Searches{generate.Scans, generate.NodeMeetings},
	Fault:    "live-sort",
	OnScan:   judgeOrder,
})

func judgeOrder(j engine.Judge, scan *engine.Scan) {
	if scan.Code.Spec().Answer != op.GivesSortedNodes || scan.Code == op.Best && !j.Offer.Has(replay.StandardBestOrder) {
		return
	}
	if scan.Overlapped {
		j.Evidence().Overlapped++
	}
	if expected, actual := possible.OrderFlaw(scan.Op, scan.Got.Nodes); j.Fails(expected == "") {
		j.Violate(script.Tell(scan.Op), expected, actual)
	}
}
