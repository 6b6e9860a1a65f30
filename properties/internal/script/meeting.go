package script

import (
	"slices"

	"github.com/headroom/headroom/internal/op"
)

// Tapes returns a script as an [op.Exploration] takes it: the first calls, each
// worker, and the last calls. It returns nil if the script has more to it.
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

// Aging returns the part of the first of the Tapes that a burst repeats.
func (s *Script) Aging() op.Aging {
	at := slices.IndexFunc(s.Steps, func(step Step) bool { return step.Kind != Call })
	if at < 0 || s.Steps[at].Kind != Burst {
		return op.Aging{}
	}
	return op.Aging{Start: at, End: at + len(s.Steps[at].Workers[0]), Times: max(s.Steps[at].Repeat, 1)}
}

// Operations counts those of a meeting, with its aging's repeats.
func (s *Script) Operations() int {
	aging := s.Aging()
	return s.Len() + (aging.End-aging.Start)*aging.Times
}
