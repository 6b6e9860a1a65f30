package gate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/headroom/headroom/results"
)

// FewestRounds is how many rounds a measure needs to have an interval.
const FewestRounds = 7

// sequential returns the median of values, with an interval that may be looked
// at after every new value: the chance that any of all those intervals misses
// the true median is at most 1 − results.Confidence. An ordinary interval that
// is looked at a hundred times misses at least once in about a third of all runs.
//
// It is Robbins's confidence sequence, applied to the sign test, so it assumes
// no distribution. If m is the true median, each value falls below m as a fair
// coin falls heads. The likelihood of those signs under a coin of unknown bias,
// over that under a fair one, is then a martingale with a mean of 1. By Ville's
// inequality it ever reaches 1/α with a chance of at most α. The interval holds
// every m for which it is lower than that.
func sequential(values []float64) results.Estimate {
	n := len(values)
	if n == 0 {
		return results.Estimate{}
	}
	sorted := slices.Sorted(slices.Values(values))
	e := results.Estimate{Median: (sorted[(n-1)/2] + sorted[n/2]) / 2, Low: math.Inf(-1), High: math.Inf(1), N: n}
	for below := 0; 2*below < n && isUnfair(below, n); below++ {
		e.Low, e.High = sorted[below], sorted[n-1-below]
	}
	return e
}

// isUnfair reports whether so few heads in n tosses refute a fair coin. The
// unknown bias has Jeffreys's prior, which refutes a run of equal signs early.
func isUnfair(heads, n int) bool {
	biased := mathext.Lbeta(float64(heads)+0.5, float64(n-heads)+0.5) - mathext.Lbeta(0.5, 0.5)
	fair := -float64(n) * math.Ln2
	return biased-fair >= -math.Log(1-results.Confidence)
}
