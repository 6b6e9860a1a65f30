package compare

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// alpha bounds the chance that any of the losses that are reported is a false alarm.
const alpha = 0.05

// rankTest returns the medians, and the one-sided p-value of Mann and Whitney's
// test in the direction in which they differ.
func rankTest(before, after []float64) (was, is, p float64) {
	a, b := benchmath.NewSample(before, &benchmath.DefaultThresholds), benchmath.NewSample(after,
		&benchmath.DefaultThresholds)
	median := func(s *benchmath.Sample) float64 { return benchmath.AssumeNothing.Summary(s, 1-alpha).Center }
	return median(a), median(b), benchmath.AssumeNothing.Compare(a, b).P / 2
}

// changeInterval returns the 95% interval of after/before − 1 that goes with the rank test. It is Hodges and
// Lehmann's interval, which is read from the sorted quotients of all pairs: with six trials on each side, it runs
// from the 6th to the 31st of 36. It approximates the statistic U as normal, which for small samples can only make
// the interval too wide.
func changeInterval(before, after []float64) (low, high float64) {
	var changes []float64
	for _, was := range before {
		for _, is := range after {
			changes = append(changes, is/was-1)
		}
	}
	slices.Sort(changes)
	pairs := float64(len(changes))
	u := distuv.Normal{Mu: pairs / 2, Sigma: math.Sqrt(pairs * float64(len(before)+len(after)+1) / 12)}
	beyond := int(math.Floor(u.Quantile(alpha/2) - 0.5))
	if beyond < 0 {
		return math.Inf(-1), math.Inf(1)
	}
	return changes[beyond], changes[len(changes)-1-beyond]
}

// correct applies Holm's correction for n comparisons to the p-values of rows that all moved the same way. The
// smallest is multiplied by n, the next by n−1 and so on, and none may end below an earlier one. With n = 3, the
// values 0.01 and 0.04 become 0.03 and 0.08.
func correct(rows []*row, n int) {
	slices.SortFunc(rows, func(a, b *row) int { return cmp.Compare(a.p, b.p) })
	highest := 0.0
	for rank, r := range rows {
		highest = max(highest, min(1, r.p*float64(n-rank)))
		r.p = highest
	}
}

// canBeSignificant reports whether samples of these sizes would be significant among n comparisons if they did not
// overlap at all. Four trials on each side can fall in 70 orders, so the least p-value is 1/70. After the correction
// that is below 0.05 for up to three comparisons. Three trials on each side give 1/20, which never is.
func canBeSignificant(before, after, n int) bool {
	// Rounding keeps a p-value of exactly alpha from passing by a floating-point error.
	return math.Round(combin.GeneralizedBinomial(float64(before+after), float64(after))) > math.Round(float64(n)/alpha)
}

// trialsNeeded returns the fewest trials that each run needs for one of n comparisons to be significant.
func trialsNeeded(n int) (trials int) {
	for trials = 1; !canBeSignificant(trials, trials, n); {
		trials++
	}
	return trials
}
