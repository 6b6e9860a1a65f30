package engine

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/properties/internal/script"
)

// stress is the method that leaves the order of workers to the machine.
type stress struct{ *checker }

const (
	// patience is how long workers may all be blocked before that counts as a deadlock.
	patience = time.Second
	// A busy machine can hold up a refresh, so a late one gets further chances.
	realClockTries = 4
	// A concurrent counterexample fails only now and then, so it is run again
	// and again for this long.
	replayTime = 3 * time.Second

	// sequentialShrinkTime is the budget for all shrinking of one property's sequential violations.
	sequentialShrinkTime = 10 * time.Second
	concurrentShrinkTime = 1500 * time.Millisecond
	// A variant with workers fails only now and then, so the shrinker plays it up to concurrentTries times.
	concurrentTries = 3
	// shrinkPatience can be short, because the deadlock has already been seen with the full patience.
	shrinkPatience = 80 * time.Millisecond
)

func (c stress) observe(s *script.Script) (*Playback, error) {
	p, err := c.play(s, patience)
	for try := 1; err == nil && try < realClockTries && p.wasLate(); try++ {
		p, err = c.play(s, patience)
	}
	if err != nil {
		return nil, err
	}
	c.scripts++
	c.addEvidence(p)
	if len(p.violations) > 0 {
		return p, c.testVirtualClock(p)
	}
	return p, nil
}

func (c stress) playOnce(s *script.Script) ([]*Playback, error) {
	p, err := c.playAlone(s, patience)
	if err != nil {
		return nil, err
	}
	return []*Playback{p}, nil
}

// renewDetector stops a subject that has the race detector. A process reports each data race only once, so it takes
// a fresh one to see the race again.
func (c stress) renewDetector() {
	if c.detectsRaces {
		c.stopSubject()
	}
}

func (c stress) sample(s *script.Script, n int) (sample, error) {
	wait := patience
	// A later try only repeats a fault that has already been seen.
	if n > 0 {
		wait = shrinkPatience
		c.renewDetector()
	}
	p, err := c.playAlone(s, wait)
	if err != nil {
		return sample{}, err
	}
	return newSample(p.faults, p.died), nil
}

// wasLate reports whether limits converged on the real clock, but not in time.
func (p *Playback) wasLate() bool {
	return len(p.violations) == 0 && slices.ContainsFunc(guarantees, func(g *Guarantee) bool {
		return g.Takes[script.Await] != nil && p.evidence[g] != nil && p.evidence[g].Undecided > 0
	})
}

func (c stress) replay(s *script.Script) error {
	for began := awake.Now(); c.scripts == 0 || s.Concurrent() && len(c.found) == 0 && awake.Since(began) < replayTime; {
		p, err := c.observe(s)
		if err != nil {
			return err
		}
		for g := range p.violations {
			c.keep(g, p)
		}
	}
	return nil
}

func (c stress) shrink(g *Guarantee, p *Playback) {
	f, began, current := c.keep(g, p), awake.Now(), p.upTo(g)
	failed := false
	script.Shrink(current, func(variant *script.Script) *script.Script {
		variant = c.fit(variant)
		for try := 0; try == 0 || try < concurrentTries && variant.Concurrent(); try++ {
			if g.ByDetector {
				c.renewDetector()
			}
			p, err := c.play(variant, shrinkPatience)
			failed = err != nil
			if failed {
				break
			}
			if p.violations[g] != nil {
				c.keep(g, p)
				current = p.upTo(g)
				return current
			}
		}
		return nil
	}, func() bool {
		// A data race gets the longer budget, because each of its variants needs a fresh process.
		if current.Concurrent() && !g.ByDetector {
			return failed || awake.Since(began) > concurrentShrinkTime
		}
		return failed || f.spent+awake.Since(began) > sequentialShrinkTime
	})
	f.shrinks, f.spent = f.shrinks+1, f.spent+awake.Since(began)
}
