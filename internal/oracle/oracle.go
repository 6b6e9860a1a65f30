// Package oracle is a second, independent statement of the rules that implementations take from package capacity.
// The reference model and the judges use it, so a mistake in one of those rules shows as a disagreement. Nothing
// here may call a rule of package capacity. Only its types are used.
//
// The formula of the limit is not repeated here, because it is tested against Hadoop's own answers.
package oracle

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/capacity"
)

// byComponent builds a resource one component at a time.
func byComponent(component func(i int) int64) (r capacity.Resource) {
	for i := range capacity.Dimensions {
		r = r.With(i, component(i))
	}
	return r
}

// Fits reports whether no component of a is above that of b.
func Fits(a, b capacity.Resource) bool {
	for i := range capacity.Dimensions {
		if a.At(i) > b.At(i) {
			return false
		}
	}
	return true
}

// compare orders two amounts as parts of a whole.
func compare(calculator capacity.Calculator, whole, a, b capacity.Resource) int {
	switch {
	case calculator == capacity.DefaultCalculator:
		return cmp.Compare(a.MemoryMB, b.MemoryMB)
	case whole != capacity.Resource{}:
		x, y := shares(a, whole), shares(b, whole)
		return slices.Compare(x[:], y[:])
	case Fits(a, b) == Fits(b, a): // With an empty whole, the amounts tie unless one contains the other.
		return 0
	case Fits(a, b):
		return -1
	}
	return 1
}

// shares lists an amount's parts of a whole, the largest first.
func shares(amount, whole capacity.Resource) (parts [capacity.Dimensions]float64) {
	for i := range parts {
		if whole.At(i) != 0 {
			parts[i] = float64(amount.At(i)) / float64(whole.At(i))
		}
	}
	slices.Sort(parts[:])
	slices.Reverse(parts[:])
	return parts
}
