package properties

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/possible"
	"github.com/headroom/headroom/properties/internal/script"
)

var _ = engine.Declare(&engine.Guarantee{
	Name:       "own-order",
	Statement:  "in one state of the nodes, however it came about, the best few are the first of one order",
	Rank:       141,
	Lacking:    engine.NeedsOneOf(op.Best),
	Searches:   engine.Searches{generate.Rankings, generate.NodeCommands},
	Fault:      "own-order-by-age",
	OnOwnOrder: judgeOwnOrder,
})

func judgeOwnOrder(j engine.Judge, a *engine.Answer) {
	nodes, got := j.Model.Do(&op.Op{Code: op.Iterate}).Nodes, a.Got.Nodes
	state, listed := a.Sort.String(), 0
	for _, node := range nodes {
		state += script.TellNode(node)
		if slices.ContainsFunc(got, func(each *capacity.Node) bool { return *each == *node }) {
			listed++
		}
	}
	if want := len(a.Want.Nodes); j.Fails(listed == want && len(got) == want) {
		j.Violate(a.Subject(), fmt.Sprintf("%s, each once and in its present state",
			engine.Count(want, "node")), script.Answer(a.Code, a.Got))
	}

	earlier := j.Rankings[state]
	both := min(len(earlier), len(got))
	if j.Fails(possible.BeginAlike(earlier, got)) {
		j.Violate(a.Subject(), script.IDs(earlier[:both])+" first, as earlier in the same state", script.IDs(got))
	}
	if len(got) > len(earlier) {
		j.Rankings[state] = got
	}
}
