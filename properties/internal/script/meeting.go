package script

import (
	"slices"

	"github.com/headroom/headroom/internal/op"
)

// Tapes returns a meeting in the form that an [op.Exploration] takes: one tape for the first calls, one for each
// worker, and one for the last calls. A meeting is a script of calls with at most one race or watch, before which
// there may be one burst of a single worker. Tapes returns nil for any other script.
func (s *Script) Tapes() [][]op.Op {
	tapes, aged, met := [][]op.Op{nil}, false, false
	for _, step := range s.Steps {
		switch last := len(tapes) - 1; {
		case step.Kind == Call:
			tapes[last] = append(tapes[last], *step.Op)
		case !met && !aged && step.Kind == Burst && len(step.Workers) == 1:
			tapes[last], aged = append(tapes[last], step.Workers[0]...), true
		case !met && (step.Kind == Race || step.Kind == Watch):
			tapes, met = append(append(tapes, step.Workers...), nil), true
		default:
			return nil
		}
	}
	if !met {
		tapes = append(tapes, nil)
	}
	return tapes
}

// Aging returns the part of the first tape that comes from a burst, and so is repeated.
func (s *Script) Aging() op.Aging {
	at := slices.IndexFunc(s.Steps, func(step Step) bool { return step.Kind != Call })
	if at < 0 || s.Steps[at].Kind != Burst {
		return op.Aging{}
	}
	return op.Aging{Start: at, End: at + len(s.Steps[at].Workers[0]), Times: max(s.Steps[at].Repeat, 1)}
}

// Operations returns about how many operations one playback of a meeting performs, including the repeats of its
// aging.
func (s *Script) Operations() int {
	aging := s.Aging()
	return s.Len() + (aging.End-aging.Start)*aging.Times
}
