package engine

import (
	"slices"
	"time"

	"github.com/headroom/headroom/properties/internal/script"
)

const (
	// The shrinker can get stuck at a script that is not the shortest. So while a sequential counterexample has
	// more than shortEnough moves, later violations of the same property are shrunk too, up to maxShrinks in all,
	// and the shortest result is kept.
	shortEnough = 6
	maxShrinks  = 12
)

// finding is the shortest known violation of a property.
type finding struct {
	*Violation
	script *script.Script
	// also names all the properties that the same wrong answer violates.
	also []string
	// shrinks counts the violations of this property that have been shrunk, and spent is the time that they took.
	shrinks int
	spent   time.Duration

	// These two are set only under controlled interleavings. A replay starts at the seed in schedule, and
	// interleaving has the lines that show the workers side by side.
	schedule     uint64
	interleaving []string

	// example is shared by the interim reports and the final one, so that they all save it to the same file.
	example *Counterexample
}

// improvable reports whether it is worth looking for a shorter counterexample than this one.
func (f *finding) improvable() bool {
	return f.script.Len() > shortEnough && !f.script.Concurrent() && f.Dump == "" && f.schedule == 0 &&
		f.shrinks < maxShrinks && f.spent < sequentialShrinkTime
}

// open reports whether searching could still tell more about a property.
func (c *checker) open(g *Guarantee) bool {
	f := c.found[g]
	return !c.unjudged[g] && g.IsPromised(c.offer) && g.Lacks(c.offer) == "" && (f == nil || f.improvable())
}

// satisfied reports whether the check can stop, because FailFast is set and a counterexample is as short as it will
// get.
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

// violatedWith names the properties whose first violation is the same answer as that of g.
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

// replace applies a change to the finding about g, which it creates if there is none. A new finding is reported at
// once, because shrinking takes seconds and the check may be killed meanwhile.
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
