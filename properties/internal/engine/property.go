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
	casesPerBatch = 10
	// longestCase is the most users or events that gopter puts in one case.
	longestCase = 24
)

// Falsify has gopter draw cases from g.Cases, and shrink the first that fails. The function holds plays the script
// of a case, and reports whether g held in it.
func (g *Guarantee) Falsify(
	offer replay.Declaration, seed int64, cases int, holds func(*script.Script) (bool, error),
) *gopter.TestResult {
	parameters := gopter.DefaultTestParametersWithSeed(seed)
	parameters.MinSuccessfulTests, parameters.MinSize, parameters.MaxSize = cases, 1, longestCase
	plays := func(drawn generate.Case) (bool, error) { return holds(generate.Fitted(drawn.Script(offer), offer)) }
	property := prop.ForAll(plays, g.Cases)
	return property.Check(parameters)
}

// checkProperty runs one batch's cases of g.
func (c *checker) checkProperty(g *Guarantee, batch int) (err error) {
	var smallest *Playback
	seed := int64(generate.Seed(c.options.Seed, batch, g.Name, 0))
	result := g.Falsify(c.offer, seed, casesPerBatch, func(s *script.Script) (bool, error) {
		if err != nil || c.cutShort[g] || c.satisfied() {
			// Passing every remaining case is the only way to make gopter stop.
			return true, err
		}
		s = c.avoidingDeaths(c.fit(s))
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
		// The script does not violate g, but it may violate other properties.
		case smallest == nil:
			err = c.pursue(p)
			c.cutShort[g] = c.deaths.isHopeless(p)
		}
		return p.violations[g] == nil, nil
	})
	if smallest != nil && err == nil {
		c.shrinkAll(smallest)
	} else if smallest != nil && c.against == nil {
		// An error cut the shrinking short, but the violation still stands.
		c.keep(g, smallest)
	}
	return cmp.Or(err, result.Error)
}
