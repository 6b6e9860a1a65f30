package properties

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// guarantee is one named promise. Each is declared in the file that judges it.
type guarantee struct {
	name      string
	statement string
	// promised reports whether a promise includes it. Nil means that all do.
	promised func(capacity.Promise) bool
	// lacking names what a subject lacks for it to be checked, or is empty.
	lacking func(replay.Declaration) string
	// vacuous names a flaw in the evidence besides the common ones, or is empty.
	vacuous func(*evidence) string
}

// guarantees lists them in the order of a report.
var guarantees = []*guarantee{
	usersModel, minimumShare, factorCap, weightOrder, greedyFill,
	convergence, realClockConvergence, boundedStaleness, exactDecisions, conservation,
	nodeIndexes, nodeCapacity, maxAllocation, nodeViews, iteration, sortedOrder,
	linearizability, atomicWrites, noLeak, cleanClose, noDeadlock, noPanic, givenCases,
}

func (g *guarantee) isPromised(offer replay.Declaration) bool {
	return g.promised == nil || g.promised(offer.Promise)
}

func (g *guarantee) lacks(offer replay.Declaration) string {
	if g.lacking == nil {
		return ""
	}
	return g.lacking(offer)
}

func exact(p capacity.Promise) bool   { return p.Guarantee == capacity.Exact }
func inexact(p capacity.Promise) bool { return p.Guarantee != capacity.Exact }

// needs is the lacking of a guarantee that needs all of some features.
func needs(features ...string) func(replay.Declaration) string {
	return func(offer replay.Declaration) string {
		for _, feature := range features {
			if !offer.Has(feature) {
				return feature
			}
		}
		return ""
	}
}

// needsOneOf is the lacking of a guarantee that any of some reads can show.
func needsOneOf(codes ...op.Code) func(replay.Declaration) string {
	return func(offer replay.Declaration) string {
		for _, code := range codes {
			if offer.Offers(code) {
				return ""
			}
		}
		return offer.Missing(op.Compile([]op.Op{{Code: codes[0]}}))
	}
}

// needsToSettle is the lacking of a guarantee that waits for limits many times.
func needsToSettle(offer replay.Declaration) string {
	if missing := needsOneOf(op.ActiveLimit)(offer); missing != "" || exact(offer.Promise) {
		return missing
	}
	return needs(replay.VirtualTime, op.Advance.String())(offer)
}

var needsLimits = needsOneOf(op.ActiveLimit, op.AllLimit)
