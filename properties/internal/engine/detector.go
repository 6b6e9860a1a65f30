package engine

import (
	"maps"
	"slices"
)

// detector is a subject that may have been built with Go's race detector.
type detector interface{ DetectsRaces() bool }

// runDetector follows a controlled search, in which the hand-overs between threads
// would blind the detector. It plays a round on the source as it is, for the
// guarantees that need the detector and no others.
func (c *checker) runDetector() error {
	wanted := func(g *Guarantee) bool { return g.ByDetector && c.open(g) }
	if !slices.ContainsFunc(guarantees, wanted) || len(c.found) > 0 {
		return nil
	}
	explorer, unjudged, scripts := c.method, c.unjudged, c.scripts
	defer func() {
		c.useMethod(explorer, unjudged)
		c.scripts = scripts
	}()
	others := maps.Clone(unjudged)
	for _, g := range guarantees {
		others[g] = !wanted(g) && g.OnEnd == nil || unjudged[g]
	}
	c.useMethod(stress{c}, others)
	if err := c.startSubject(); err != nil || !c.detectsRaces {
		c.lacksDetector = err == nil
		return err
	}
	return c.checkRound(c.round)
}

// useMethod changes the method in the midst of a check, for the old build too.
func (c *checker) useMethod(m method, unjudged map[*Guarantee]bool) {
	c.stopSubject()
	c.method, c.unjudged = m, unjudged
	if c.against != nil {
		old := c.against.old
		old.useMethod(old.newMethod(c.explores()), unjudged)
	}
}
