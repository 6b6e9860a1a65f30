package results

import (
	"math"

	"golang.org/x/perf/benchmath"
)

const (
	// Confidence is the level of every interval.
	Confidence = 0.95
	// MinTrials is the fewest trials whose median has an interval at that level.
	MinTrials = 6
	// TooFewTrials is the warning for a run with fewer than MinTrials.
	TooFewTrials = "With fewer than 6 trials there is no interval, and so no winner."
)

// Estimate is a median and its interval, which assumes no distribution. With
// fewer than MinTrials the interval is infinite.
type Estimate struct {
	Median, Low, High float64
	// N counts the values. Zero means that there is no estimate.
	N int
}

func estimate(values []float64) Estimate {
	if len(values) == 0 {
		return Estimate{}
	}
	summary := benchmath.AssumeNothing.Summary(benchmath.NewSample(values, &benchmath.DefaultThresholds), Confidence)
	return Estimate{summary.Center, summary.Lo, summary.Hi, len(values)}
}

// HasInterval reports whether there were enough values for a finite interval.
func (e Estimate) HasInterval() bool {
	return e.N > 0 && !math.IsInf(e.Low, 0) && !math.IsInf(e.High, 0)
}

// Significant reports whether the interval of a ratio leaves out 1. Where it
// does not, there is no winner.
func (e Estimate) Significant() bool { return e.HasInterval() && (e.Low > 1 || e.High < 1) }

// Valid returns the trials that count: none, if the series is void.
func (s *Series) Valid() []Trial {
	if s.Voided() != "" {
		return nil
	}
	return s.Trials
}

// Estimate summarizes one measure of the valid trials.
func (s *Series) Estimate(measure func(Trial) float64) Estimate {
	var values []float64
	for _, trial := range s.Valid() {
		values = append(values, measure(trial))
	}
	return estimate(values)
}

// Ratios divides s's throughput by the baseline's, round by round, so that
// whatever slowed the machine in a round slows both.
func (s *Series) Ratios(baseline *Series) (ratios []float64) {
	theirs := map[int]float64{}
	for _, trial := range baseline.Valid() {
		theirs[trial.Round] = trial.Throughput()
	}
	for _, trial := range s.Valid() {
		if throughput, paired := theirs[trial.Round]; paired {
			ratios = append(ratios, trial.Throughput()/throughput)
		}
	}
	return ratios
}

// KeptUp reports whether a series met the run's --rate, and so could have gone faster.
func (r *Run) KeptUp(s *Series) bool {
	return r.Method.Rate > 0 && s.Estimate(Trial.StepRate).Median >= 0.95*r.Method.Rate
}

// Beats reports whether a is significantly faster than b.
func (r *Run) Beats(a, b *Series) bool {
	ratio := a.Ratio(b)
	return ratio.Significant() && ratio.Median > 1 && !r.KeptUp(b)
}

// Ratio returns the median of Ratios, with its interval.
func (s *Series) Ratio(baseline *Series) Estimate { return estimate(s.Ratios(baseline)) }
