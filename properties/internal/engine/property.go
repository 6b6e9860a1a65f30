package engine

import (
	"cmp"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

const (
	casesPerRound = 10
	longestCase   = 24 // users or events
)

// Falsify has gopter check g as a property of the cases that its generator
// draws, and shrink the first that fails. Holds plays a case's script.
func (g *Guarantee) Falsify(
	offer replay.Declaration, seed int64, cases int, holds func(*script.Script) (bool, error),
) *gopter.TestResult {
	parameters := gopter.DefaultTestParametersWithSeed(seed)
	parameters.MinSuccessfulTests, parameters.MinSize, parameters.MaxSize = cases, 1, longestCase
	plays := func(drawn generate.Case) (bool, error) { return holds(generate.Fitted(drawn.Script(offer), offer)) }
	property := prop.ForAll(plays, g.Cases)
	return property.Check(parameters)
}

// checkProperty runs one round's cases of g.
func (c *checker) checkProperty(g *Guarantee, round int) (err error) {
	var smallest *Playback
	seed := int64(generate.Seed(c.options.Seed, round, g.Name, 0))
	result := g.Falsify(c.offer, seed, casesPerRound, func(s *script.Script) (bool, error) {
		if err != nil || c.cutShort[g] || c.satisfied() {
			return true, err // gopter has no other way to stop
		}
		s = c.sparing(c.fit(s))
		var p *Playback
		if smallest == nil {
			p, err = c.method.observe(s)
		} else {
			p, err = c.play(s, patience)
		}
		switch {
		case err != nil:
			return false, err
		case p.violations[g] != nil:
			smallest = p
		case smallest == nil: // it may violate others
			err = c.pursue(p)
			c.cutShort[g] = c.deaths.isHopeless(p)
		}
		return p.violations[g] == nil, nil
	})
	if smallest != nil && err == nil {
		c.shrinkAll(smallest)
	} else if smallest != nil && c.against == nil { // the shrinking was cut short, and the violation stands
		c.keep(g, smallest)
	}
	return cmp.Or(err, result.Error)
}
