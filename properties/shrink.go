package properties

import (
	"time"

	"github.com/headroom/headroom/properties/internal/scenario"
)

const (
	// Shrinking can end in a dead end. While a sequential counterexample is
	// longer than shortEnough, a few further ones are shrunk, to keep the best.
	shortEnough = 6
	maxShrinks  = 12

	sequentialShrinkTime = 10 * time.Second // for all shrinks of one guarantee
	concurrentShrinkTime = 1500 * time.Millisecond
	concurrentTries      = 3 // of a variant that fails only now and then
	// shrinkPatience is short, since the deadlock has been seen with a long one.
	shrinkPatience = 80 * time.Millisecond
)

// finding is the shortest known violation of a guarantee.
type finding struct {
	*violation
	scenario *scenario.Scenario
	shrinks  int
	spent    time.Duration
}

func (f *finding) improvable() bool {
	return f.scenario.Len() > shortEnough && !f.scenario.Concurrent() && f.dump == "" &&
		f.shrinks < maxShrinks && f.spent < sequentialShrinkTime
}

// open reports whether searching could still tell more about a guarantee.
func (c *checker) open(g *guarantee) bool {
	f := c.found[g]
	return g.isPromised(c.offer) && g.lacks(c.offer) == "" && (f == nil || f.improvable())
}

// satisfied reports whether a check that is to fail fast has what it came for.
func (c *checker) satisfied() bool {
	for _, f := range c.found {
		if !f.improvable() {
			return c.options.FailFast
		}
	}
	return false
}

// upTo returns as much of a trial's scenario as led to the violation of g.
func (t *trial) upTo(g *guarantee) *scenario.Scenario {
	steps := t.scenario.Steps
	return &scenario.Scenario{Setup: t.scenario.Setup, Steps: steps[:min(t.violations[g].step+1, len(steps))]}
}

// keep records a trial's violation of g, unless a shorter one is known.
func (c *checker) keep(g *guarantee, t *trial) *finding {
	f, s := c.found[g], t.upTo(g)
	if f == nil {
		f = new(finding)
		c.found[g] = f
	}
	if f.scenario == nil || s.Len() <= f.scenario.Len() {
		f.violation, f.scenario = t.violations[g], s
	}
	return f
}

func (c *checker) shrink(g *guarantee, t *trial) {
	f, began, current := c.keep(g, t), time.Now(), t.upTo(g)
	failed := false
	scenario.Shrink(current, func(variant *scenario.Scenario) *scenario.Scenario {
		variant = variant.Fit(c.offer)
		for try := 0; try == 0 || try < concurrentTries && variant.Concurrent(); try++ {
			t, err := c.run(variant, shrinkPatience)
			if failed = err != nil; failed {
				break
			}
			if t.violations[g] != nil {
				c.keep(g, t)
				current = t.upTo(g)
				return current
			}
		}
		return nil
	}, func() bool {
		if current.Concurrent() {
			return failed || time.Since(began) > concurrentShrinkTime
		}
		return failed || f.spent+time.Since(began) > sequentialShrinkTime
	})
	f.shrinks, f.spent = f.shrinks+1, f.spent+time.Since(began)
}
