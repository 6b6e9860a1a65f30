package engine

import (
	"maps"
	"slices"
)

// detector is a subject that may have been built with Go's race detector.
type detector interface{ DetectsRaces() bool }

// runDetector looks for data races after a controlled search has found nothing. The detector sees no race under the
// scheduler, because each hand-over between threads synchronizes them. So this plays one batch on a build with no
// stand-ins, and judges only data races, panics and deadlocks.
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
	return c.checkBatch(c.batch)
}

// useMethod changes the method in the middle of a check. An old build changes its method too.
func (c *checker) useMethod(m method, unjudged map[*Guarantee]bool) {
	c.stopSubject()
	c.method, c.unjudged = m, unjudged
	if c.against != nil {
		old := c.against.old
		old.useMethod(old.newMethod(c.explores()), unjudged)
	}
}
