package engine

import (
	"math"
	"slices"
)

// sample is all that a build did wrong in one script.
type sample struct {
	faults []*Violation
	// died is set if the build panicked or deadlocked, in which case its answers are not known.
	died bool
	// isPartial is set if the build cannot make every move of the script. The indexes of its moves then do not
	// match the other build's.
	isPartial bool

	// atStep holds the faults that have a repeatable answer, by the index of their move.
	atStep map[int]*Violation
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

// like returns the sample's counterpart of v, or nil. That is the fault at the same move if answers can be
// compared, and otherwise a fault of the same property in the same kind of call.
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

// beforeDivergence returns the faults up to and including the first write that the two builds answered differently.
// After that write they are in different states, so their answers cannot be compared.
func (s sample) beforeDivergence(other sample) []*Violation {
	parted := math.MaxInt
	for _, v := range slices.Concat(s.faults, other.faults) {
		if other.goesByAnswer(v) && v.Op != nil && v.Op.Code.Writes() && s.shares(v) != other.shares(v) {
			parted = min(parted, v.step)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.faults), func(v *Violation) bool { return v.step > parted })
}
