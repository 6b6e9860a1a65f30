package properties

import (
	"cmp"
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/scenario"
)

var sortedOrder = &guarantee{
	name:      "sorted-order",
	statement: "while others change nodes, a sorted view is in order by the states that it shows, with ties in order of id",
	lacking:   needsOneOf(op.Sorted, op.Best),
	vacuous:   scansAlone,
}

func (t *trial) judgeOrder(o *op.Op, nodes []*capacity.Node, overlapped bool) {
	if overlapped {
		t.tally(sortedOrder).overlapped++
	}
	if o.Code == op.Best && len(nodes) > o.Count && t.fails(sortedOrder, false) {
		t.violate(sortedOrder, scenario.Tell(o), fmt.Sprint("at most ", o.Count), ids(nodes))
	}
	at := 1
	for at < len(nodes) && cmp.Or(o.Sort.Comparator()(nodes[at-1], nodes[at]), cmp.Compare(nodes[at-1].ID, nodes[at].ID)) <= 0 {
		at++
	}
	if t.fails(sortedOrder, at >= len(nodes)) {
		t.violate(sortedOrder, scenario.Tell(o), scenario.TellNode(nodes[at])+" before "+scenario.TellNode(nodes[at-1]), ids(nodes))
	}
}
