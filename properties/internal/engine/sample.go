package engine

import (
	"math"
	"slices"
)

// sample is all that a build did wrong in one script.
type sample struct {
	faults []*Violation
	died   bool // so that its answers are not known
	// isPartial is set if the build cannot take every step, so that the steps are not numbered alike.
	isPartial bool

	atStep map[int]*Violation // of those with one answer
	ofKind map[kindOfFault]*Violation
}

type kindOfFault struct {
	guarantee *Guarantee
	call      string
}

func newSample(faults []*Violation, died bool) sample {
	s := sample{faults: faults, died: died, atStep: map[int]*Violation{}, ofKind: map[kindOfFault]*Violation{}}
	for _, v := range faults {
		s.ofKind[kindOfFault{v.guarantee, v.call()}] = v
		if v.answer != "" {
			s.atStep[v.step] = v
		}
	}
	return s
}

// goesByAnswer reports whether a fault can be compared with the sample's by what was answered.
func (s sample) goesByAnswer(v *Violation) bool { return v.answer != "" && !s.isPartial }

// like returns the fault that stands where v does, or nil.
func (s sample) like(v *Violation) *Violation {
	if s.goesByAnswer(v) {
		return s.atStep[v.step]
	}
	return s.ofKind[kindOfFault{v.guarantee, v.call()}]
}

// shares reports whether the sample has the very same fault.
func (s sample) shares(v *Violation) bool {
	own := s.like(v)
	return own != nil && (!s.goesByAnswer(v) || own.answer == v.answer)
}

// beforeParting returns the faults up to the first write that the other build
// answered differently. From there on the two are in different states.
func (s sample) beforeParting(other sample) []*Violation {
	parted := math.MaxInt
	for _, v := range slices.Concat(s.faults, other.faults) {
		if other.goesByAnswer(v) && v.Op != nil && v.Op.Code.Writes() && s.shares(v) != other.shares(v) {
			parted = min(parted, v.step)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.faults), func(v *Violation) bool { return v.step > parted })
}
