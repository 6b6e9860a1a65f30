package engine

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

// A check with no budget runs a fixed number of batches, so it tries the same scripts on any machine.
const (
	defaultBatches, defaultExploredBatches = 3, 12
	// mostExtraBatches limits how often searches are repeated for a property whose workers have hardly ever
	// overlapped.
	mostExtraBatches = 30
)

// searches returns the stock searches, followed by any that a property brings with it.
func searches() Searches {
	all := slices.Clone(generate.Stock)
	for _, g := range guarantees {
		for _, s := range g.Searches {
			if !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
	}
	return all
}

// targetsOf returns the properties for whose sake a search runs. The search goes on while any of them is open.
func (c *checker) targetsOf(s *generate.Search) (targets []*Guarantee) {
	for _, g := range guarantees {
		// Every script tests a property with an OnEnd hook, such as no-panic. So such a property keeps a search
		// going only if the user named it, or if it needs the race detector and the subject has one.
		if slices.Contains(g.Searches, s) && (g.OnEnd == nil || g.ByDetector && c.detectsRaces || slices.Contains(c.scope.only, g.Name)) {
			targets = append(targets, g)
		}
	}
	return targets
}

// checkBatches runs the batches that belong to this part of the check. Each batch runs every search, so even a
// single batch gives every property a verdict.
func (c *checker) checkBatches() error {
	o := c.options
	least := cmp.Or(o.Rounds, defaultBatches)
	switch {
	case o.Interleave && o.Budget > 0:
		least = o.Rounds
	case c.explores():
		least = cmp.Or(o.Rounds, defaultExploredBatches)
	}
	for batch := c.marked.NextRound; batch < least || c.batches == 0 || awake.Since(c.began) < o.Budget; batch++ {
		if !o.Shard.Owns(batch) {
			continue
		}
		c.batches, c.batch = c.batches+1, batch
		if o.Progress != nil {
			o.Progress(batch)
		}
		before := c.scripts
		if err := c.checkBatch(batch); err != nil || c.satisfied() || c.scripts == before {
			return err
		}
		c.markCounts()
		if awake.Since(c.lastInterim) >= interimEvery {
			c.giveInterim()
		}
	}
	return c.gatherMoreEvidence()
}

// gatherMoreEvidence repeats the searches of each property whose evidence is still too thin for a pass. That
// happens on a busy machine, where the workers of a script often run one after another.
func (c *checker) gatherMoreEvidence() error {
	isThin := func(g *Guarantee) bool {
		e := c.evidence[g]
		return c.open(g) && !c.wasCutShort(g) && g.Vacuous != nil && e != nil && e.Checks > 0 && g.Vacuous(e) != ""
	}
	for extra := 1; extra <= mostExtraBatches && slices.ContainsFunc(guarantees, isThin); extra++ {
		for _, s := range searches() {
			if !c.runs(s) || !slices.ContainsFunc(c.targetsOf(s), isThin) {
				continue
			}
			// A batch's number only seeds its scripts. Ordinary batches never have a negative number, so these get
			// new scripts.
			if err := c.search(s, -(c.batch*mostExtraBatches + extra)); err != nil {
				return err
			}
		}
	}
	return nil
}

// runs reports whether a search suits the current method. A search that is meant for controlled interleavings also
// runs under stress if the subject has the race detector, which finds a data race without the exact timing.
func (c *checker) runs(s *generate.Search) bool {
	return !c.abandoned[s] && (s.Controlled == c.explores() || c.detectsRaces && !c.explores())
}

func (c *checker) checkBatch(batch int) error {
	for _, g := range guarantees {
		if g.Cases == nil || c.explores() || !c.open(g) || c.cutShort[g] {
			continue
		}
		if err := c.checkProperty(g, batch); err != nil || c.satisfied() {
			return err
		}
	}
	for _, s := range searches() {
		if !c.runs(s) {
			continue
		}
		if err := c.search(s, batch); err != nil || c.satisfied() {
			return err
		}
	}
	if c.explores() {
		return c.searchMutants(batch)
	}
	return nil
}

// try plays one generated script, and follows up any violation in it.
func (c *checker) try(s *script.Script) (*Playback, error) {
	p, err := c.method.observe(c.avoidingDeaths(s))
	if err != nil {
		return nil, err
	}
	return p, c.pursue(p)
}

func (c *checker) search(s *generate.Search, batch int) error {
	targets := c.targetsOf(s)
	for n := 0; n < s.Scripts && slices.ContainsFunc(targets, c.open) && !c.satisfied(); n++ {
		p, err := c.try(s.Script(c.options.Seed, batch, n, c.offer, c.scope.known.avoid...))
		if err != nil {
			return err
		}
		if c.deaths.isHopeless(p) {
			c.abandoned[s] = true
			for _, g := range targets {
				c.cutShort[g] = true
			}
			break
		}
	}
	return c.ctx.Err()
}

// shrinkAll finds a counterexample to each open property that a playback violates.
func (c *checker) shrinkAll(p *Playback) {
	for _, g := range guarantees {
		if p.violations[g] == nil || !c.open(g) || c.satisfied() || c.failsSequentially(g, p) || !c.against.isNew(p, g) {
			continue
		}
		c.method.shrink(g, p)
		c.against.undoShrinkIfShared(g, p)
		c.giveInterim()
	}
}

// failsSequentially reports whether a violation among workers is explained by a fault that needs no race. It plays
// the workers one after another. If that goes wrong too, for the same property or in the same component, the
// sequential fault is shrunk and reported as the cause, and the search for a real race goes on.
func (c *checker) failsSequentially(g *Guarantee, p *Playback) bool {
	// The test is skipped under controlled interleavings, where the scripts are short already.
	if !p.upTo(g).Concurrent() || c.explores() || g.ByDetector {
		return false
	}
	inTurn := c.fit(p.upTo(g).InTurn())
	if inTurn.Concurrent() {
		return false
	}
	plain, err := c.play(inTurn, patience)
	if err != nil {
		return false
	}
	c.shrinkAll(plain)
	wrong := p.violations[g].Op
	for _, cause := range guarantees {
		v := plain.violations[cause]
		if v == nil || c.found[cause] == nil {
			continue
		}
		if cause == g || wrong != nil && v.Op != nil && wrong.Code.OnUsers() == v.Op.Code.OnUsers() {
			c.sequentialCauses[g.Name] = cause.Name
			return true
		}
	}
	return false
}
