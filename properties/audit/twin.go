package audit

import (
	"slices"

	"github.com/headroom/headroom/internal/op"
)

// twin is what an audit has seen of an old build that is sent the same operations. The rules are those of a check
// against an old build, applied to states of a benchmark's size.
type twin struct {
	// hasDiverged is set once the two builds have answered a write differently, and so are in different states.
	hasDiverged bool
	// mended holds the calls in which the old build was wrong and the subject right.
	mended map[op.Code]bool
	// broken holds the calls in which the old build was right and the subject wrong.
	broken map[op.Code]bool
}

// askTwin returns the old build's answers to a program. It returns nil if there is no old build, or the two have
// diverged.
func (a *auditor) askTwin(program *op.Program) ([]op.Result, error) {
	if a.Twin == nil || a.twin.hasDiverged {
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

// matchesTwin reports whether an answer is the same as the old build's, or cannot be compared with it.
func (a *auditor) matchesTwin(given answer, v verdict) bool {
	if a.Twin == nil {
		return false
	}
	// An unexplained answer depends on when a refresh came, so two builds need not agree on it.
	if given.matchesOld || a.twin.hasDiverged || v.flaw == Unexplained {
		return true
	}
	oldIsRight := a.verdictOn(answer{Op: given.Op, got: given.oldAnswer}).flaw == None
	if v.flaw == None && !oldIsRight {
		a.twin.mended[given.Code] = true
	} else if v.flaw != None && oldIsRight {
		a.twin.broken[given.Code] = true
	}
	return false
}

// dropMended forgives a call in which both builds went wrong in different ways, if the subject has mended that call
// elsewhere and broken it nowhere.
func (a *auditor) dropMended() {
	a.Departures = slices.DeleteFunc(a.Departures, func(d Departure) bool {
		return a.twin.mended[d.Kind.Call] && !a.twin.broken[d.Kind.Call]
	})
}
