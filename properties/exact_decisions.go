package properties

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

var exactDecisions = &guarantee{
	name:      "exact-decisions",
	statement: "with no write in flight, may-assign answers by the exact limit, however stale the published one is",
	promised:  func(p capacity.Promise) bool { return p.ExactDecisions || exact(p) },
	lacking:   needsOneOf(op.MayAssign),
}

func (t *trial) judgeDecision(r *reading, want, got *op.Result) {
	t.compare(t.witness(exactDecisions, r), r.Op, want, got)
	for _, published := range slices.Backward(t.inThisState) {
		if published.Code != op.ActiveLimit || published.Queue != r.Queue || published.Name != r.Name ||
			published.Partition != r.Partition || published.Mode != r.Mode {
			continue
		}
		if e := t.tally(exactDecisions); published.given != r.exact {
			if e.stale++; r.settings.Rule(r.Partition).Admits(r.used, published.given) != want.Granted {
				e.overruled++
			}
		}
		return
	}
}
