package audit

import (
	"slices"

	"github.com/headroom/headroom/internal/op"
)

// twin is what an audit has seen of an old build that plays the same steps. The rules are
// those of a check against an old build, for states of a benchmark's size.
type twin struct {
	// hasParted is set once the two have answered a write differently, and so are in different states.
	hasParted bool
	mended    map[op.Code]bool // calls in which the old build was wrong, and the subject right
	broken    map[op.Code]bool // and the other way round
}

// askTwin returns nothing if there is none.
func (a *auditor) askTwin(program *op.Program) ([]op.Result, error) {
	if a.Twin == nil || a.twin.hasParted {
		return nil, nil
	}
	if a.twin.mended == nil {
		a.twin.mended, a.twin.broken = map[op.Code]bool{}, map[op.Code]bool{}
	}
	history, err := a.Twin.Record(a.ctx, program)
	if err != nil {
		return nil, err
	}
	return history[0], nil
}

// isTwins reports whether an answer is the old build's too, or cannot be compared with that.
func (a *auditor) isTwins(given answer, v verdict) bool {
	if a.Twin == nil {
		return false
	}
	if given.isOlds || a.twin.hasParted || v.flaw == Unexplained { // which depends on when a refresh came
		return true
	}
	oldIsRight := a.verdictOn(answer{Op: given.Op, got: given.olds}).flaw == None
	if v.flaw == None && !oldIsRight {
		a.twin.mended[given.Code] = true
	} else if v.flaw != None && oldIsRight {
		a.twin.broken[given.Code] = true
	}
	return false
}

// dropMended forgives a call in which both builds went wrong in different ways, if it was mended elsewhere.
func (a *auditor) dropMended() {
	a.Departures = slices.DeleteFunc(a.Departures, func(d Departure) bool {
		return a.twin.mended[d.Kind.Call] && !a.twin.broken[d.Kind.Call]
	})
}
