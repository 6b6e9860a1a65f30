package simulate

import (
	"maps"
	"math"
	"slices"
)

func rounded(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// distribution counts how often each value came up.
type distribution map[float64]int64

func (d distribution) add(value float64) { d[rounded(value)]++ }

// percentile is nearest-rank, and 0 if there are no values.
func (d distribution) percentile(p int64) float64 {
	var total, seen int64
	for _, n := range d {
		total += n
	}
	for _, value := range slices.Sorted(maps.Keys(d)) {
		seen += d[value]
		if seen*100 >= total*p {
			return value
		}
	}
	return 0
}

// fairness holds the sums behind Jain's index. They are of whole numbers, so
// taking a user out undoes adding it.
type fairness struct{ users, sum, squares float64 }

func (f *fairness) count(held, sign float64) {
	f.users += sign
	f.sum += sign * held
	f.squares += sign * held * held
}

func (f *fairness) index() (index float64, contested bool) {
	if f.sum <= 0 || f.squares <= 0 {
		return 1, f.users > 1
	}
	return min(1, f.sum*f.sum/(f.users*f.squares)), f.users > 1
}
