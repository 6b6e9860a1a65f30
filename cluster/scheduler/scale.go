package scheduler

import (
	"math"

	"github.com/headroom/headroom/capacity"
)

// Scale measures resources as the cluster's calculator does.
type Scale struct {
	Calculator capacity.Calculator
	Total      capacity.Resource
}

// Fits reports whether there is room for a container. Under the default
// calculator only memory counts, as in Hadoop.
func Fits(calculator capacity.Calculator, size, room capacity.Resource) bool {
	if calculator == capacity.DefaultCalculator {
		return size.MemoryMB <= room.MemoryMB
	}
	return size.Fits(room)
}

func (s Scale) fits(size, room capacity.Resource) bool { return Fits(s.Calculator, size, room) }

// isBelow compares two amounts as wholes, which under the dominant calculator is by their largest shares of the cluster.
func (s Scale) isBelow(a, b capacity.Resource) bool { return s.Calculator.Compare(s.Total, a, b) < 0 }

// ratio returns the largest part that a is of b, in any resource that the calculator counts.
func (s Scale) ratio(a, b capacity.Resource) (ratio float64) {
	b = s.counted(b)
	for i := range capacity.Dimensions {
		if b.At(i) > 0 {
			ratio = max(ratio, float64(a.At(i))/float64(b.At(i)))
		}
	}
	return ratio
}

// counted drops the resources that the calculator does not count.
func (s Scale) counted(r capacity.Resource) capacity.Resource {
	if s.Calculator == capacity.DefaultCalculator {
		return capacity.Resource{MemoryMB: r.MemoryMB}
	}
	return r
}

// Amount returns r's share of the cluster, as the MiB that are the same share
// of its memory. Being whole, amounts can be summed for ever without drift.
func (s Scale) Amount(r capacity.Resource) int64 {
	amount := r.MemoryMB
	if s.Calculator != capacity.DominantCalculator {
		return amount
	}
	for i := 1; i < capacity.Dimensions; i++ {
		if s.Total.At(i) > 0 {
			asMemory := float64(r.At(i)) * float64(s.Total.MemoryMB) / float64(s.Total.At(i))
			amount = max(amount, int64(math.Round(asMemory)))
		}
	}
	return amount
}

// times multiplies r by n, which may be negative.
func times(r capacity.Resource, n int) capacity.Resource {
	switch {
	case n == 1:
		return r
	case n < 0:
		return capacity.Resource{}.Sub(times(r, -n))
	}
	return r.Scale(float64(n))
}
