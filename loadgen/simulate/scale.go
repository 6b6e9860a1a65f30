package simulate

import (
	"math"

	"github.com/headroom/headroom/capacity"
)

// scale measures resources as the cluster's calculator does.
type scale struct {
	calculator capacity.Calculator
	total      capacity.Resource
}

// Fits reports whether there is room for a container. Under the default
// calculator only memory counts, as in Hadoop.
func Fits(calculator capacity.Calculator, size, room capacity.Resource) bool {
	if calculator == capacity.DefaultCalculator {
		return size.MemoryMB <= room.MemoryMB
	}
	return size.Fits(room)
}

func (s scale) fits(size, room capacity.Resource) bool { return Fits(s.calculator, size, room) }

// amount returns r's share of the cluster, as the MiB that are the same share
// of its memory. Being whole, amounts can be summed for ever without drift.
func (s scale) amount(r capacity.Resource) int64 {
	amount := r.MemoryMB
	for i := 1; i < capacity.Dimensions && s.calculator == capacity.DominantCalculator; i++ {
		if s.total.At(i) > 0 {
			amount = max(amount, int64(math.Round(float64(r.At(i))*float64(s.total.MemoryMB)/float64(s.total.At(i)))))
		}
	}
	return amount
}

// share turns an amount into a fraction of the cluster.
func (s scale) share(amount float64) float64 { return amount / float64(s.total.MemoryMB) }
