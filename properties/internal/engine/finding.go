package engine

import (
	"slices"
	"time"

	"github.com/headroom/headroom/properties/internal/script"
)

const (
	// Shrinking can end in a dead end. While a sequential counterexample is
	// longer than shortEnough, a few further ones are shrunk, to keep the best.
	shortEnough = 6
	maxShrinks  = 12
)

// finding is the shortest known violation of a guarantee.
type finding struct {
	*Violation
	script  *script.Script
	also    []string // the guarantees that its last step violates
	shrinks int
	spent   time.Duration

	// Under controlled interleavings: the schedule from which it replays, and the workers side by side.
	schedule     uint64
	interleaving []string

	example *Counterexample // the same one in every report, so that it keeps its file
}

func (f *finding) improvable() bool {
	return f.script.Len() > shortEnough && !f.script.Concurrent() && f.Dump == "" && f.schedule == 0 &&
		f.shrinks < maxShrinks && f.spent < sequentialShrinkTime
}

// open reports whether searching could still tell more about a guarantee.
func (c *checker) open(g *Guarantee) bool {
	f := c.found[g]
	return !c.unjudged[g] && g.IsPromised(c.offer) && g.Lacks(c.offer) == "" && (f == nil || f.improvable())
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

// upTo returns as much of a playback's script as led to the violation of g.
func (p *Playback) upTo(g *Guarantee) *script.Script { return upTo(p.Script, p.violations[g]) }

func upTo(s *script.Script, v *Violation) *script.Script {
	return &script.Script{Setup: s.Setup, Steps: s.Steps[:min(v.step+1, len(s.Steps))]}
}

// violatedWith names the guarantees whose first violation is the same answer as that of g.
func (p *Playback) violatedWith(g *Guarantee) (names []string) {
	for other, v := range p.violations {
		if v.Op != nil && v.Op == p.violations[g].Op {
			names = append(names, other.Name)
		}
	}
	slices.Sort(names)
	return names
}

// keep records a playback's violation of g, unless a shorter one is known.
func (c *checker) keep(g *Guarantee, p *Playback) *finding {
	if s := p.upTo(g); c.found[g] == nil || s.Len() <= c.found[g].script.Len() {
		c.replace(g, func(f *finding) { f.Violation, f.script, f.also = p.violations[g], s, p.violatedWith(g) })
	}
	return c.found[g]
}

// replace changes the finding about g. A first one is reported at once, since
// shrinking it takes seconds, in which the check may be killed.
func (c *checker) replace(g *Guarantee, change func(*finding)) {
	isFirst := c.found[g] == nil
	if isFirst {
		c.found[g] = &finding{example: new(Counterexample)}
	}
	change(c.found[g])
	if isFirst {
		c.giveInterim()
	}
}
