package capacity

import (
	"cmp"

	"github.com/headroom/headroom/internal/enum"
)

// Calculator says how resources are compared.
type Calculator uint8

const (
	// DefaultCalculator compares and computes memory only.
	DefaultCalculator Calculator = iota
	// DominantCalculator compares shares of a total, the largest first.
	DominantCalculator
)

var calculators = enum.Of[Calculator]("calculator", "default", "dominant")

func (c Calculator) String() string { return calculators.Name(c) }

// MarshalText writes "default" or "dominant".
func (c Calculator) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (c *Calculator) UnmarshalText(text []byte) error { return calculators.Parse(text, c) }

// Compare orders a and b by their shares of total, and returns what [cmp.Compare] would.
func (c Calculator) Compare(total, a, b Resource) int {
	if c == DefaultCalculator {
		return cmp.Compare(a.MemoryMB, b.MemoryMB)
	}
	return compareShares(total, a, b)
}

// Max returns whichever of a and b compares greater, and a on a tie. It never mixes their components.
func (c Calculator) Max(total, a, b Resource) Resource {
	if c.Compare(total, a, b) < 0 {
		return b
	}
	return a
}

// Min returns whichever of a and b compares less, and a on a tie. It never mixes their components.
func (c Calculator) Min(total, a, b Resource) Resource {
	if c.Compare(total, a, b) > 0 {
		return b
	}
	return a
}

// counted drops the components that c does not compute.
func (c Calculator) counted(r Resource) Resource {
	if c == DefaultCalculator {
		return Resource{MemoryMB: r.MemoryMB}
	}
	return r
}

// reported returns r as Hadoop would. Hadoop's default calculator reports one vcore with any amount of memory
// above zero.
func (c Calculator) reported(r Resource) Resource {
	if c == DefaultCalculator {
		return Resource{MemoryMB: r.MemoryMB, VCores: min(r.MemoryMB, 1)}
	}
	return r
}

func compareShares(total, a, b Resource) int {
	if total.IsZero() {
		switch above, below := !a.Fits(b), !b.Fits(a); {
		case above && !below:
			return 1
		case below && !above:
			return -1
		}
		return 0
	}
	x, y := sortedShares(a, total), sortedShares(b, total)
	for i := range x {
		if x[i] != y[i] {
			return cmp.Compare(x[i], y[i])
		}
	}
	return 0
}

// sortedShares lists r's shares of total from largest to smallest. A resource that total lacks has a share of 0
// in every vector, so it never decides a comparison.
func sortedShares(r, total Resource) [Dimensions]float64 {
	a, b := descending(fraction[float64](r.MemoryMB, total.MemoryMB), fraction[float64](r.VCores, total.VCores))
	c, d := descending(fraction[float64](r.third, total.third), fraction[float64](r.fourth, total.fourth))
	a, c = descending(a, c)
	b, d = descending(b, d)
	b, c = descending(b, c)
	return [...]float64{a, b, c, d}
}

func descending(a, b float64) (float64, float64) {
	if a < b {
		return b, a
	}
	return a, b
}

func fraction[F float32 | float64](part, whole int64) F {
	if whole == 0 {
		return 0
	}
	return F(part) / F(whole)
}
