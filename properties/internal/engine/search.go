package engine

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

// A check with no budget has a fixed number of rounds, so it tries the same on any machine.
const (
	defaultRounds, defaultExploredRounds = 3, 12
	// mostPresses bounds the further rounds for guarantees whose workers have hardly met.
	mostPresses = 30
)

// searches returns the stock ones, and then any that a guarantee has of its own.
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

// aims returns the guarantees that a search presses. It runs while one is open.
func (c *checker) aims(s *generate.Search) (aims []*Guarantee) {
	for _, g := range guarantees {
		// Every script presses a guarantee about how playbacks end, so it keeps
		// no search going, unless it is asked for by name.
		if slices.Contains(g.Searches, s) && (g.OnEnd == nil || g.ByDetector && c.detectsRaces || slices.Contains(c.scope.only, g.Name)) {
			aims = append(aims, g)
		}
	}
	return aims
}

// checkRounds runs this shard's rounds. Each is a whole suite, so that even one
// gives every guarantee a verdict.
func (c *checker) checkRounds() error {
	o := c.options
	least := cmp.Or(o.Rounds, defaultRounds)
	switch {
	case o.Interleave && o.Budget > 0:
		least = o.Rounds
	case c.explores():
		least = cmp.Or(o.Rounds, defaultExploredRounds)
	}
	for round := c.marked.NextRound; round < least || c.rounds == 0 || awake.Since(c.began) < o.Budget; round++ {
		if !o.Shard.Owns(round) {
			continue
		}
		c.rounds, c.round = c.rounds+1, round
		if o.Progress != nil {
			o.Progress(round)
		}
		before := c.scripts
		if err := c.checkRound(round); err != nil || c.satisfied() || c.scripts == before {
			return err
		}
		c.markCounts()
		if awake.Since(c.lastInterim) >= interimEvery {
			c.giveInterim()
		}
	}
	return c.pressHarder()
}

// pressHarder repeats the searches of each guarantee whose evidence is still too thin, as it may be on a busy machine.
func (c *checker) pressHarder() error {
	isThin := func(g *Guarantee) bool {
		e := c.evidence[g]
		return c.open(g) && !c.wasCutShort(g) && g.Vacuous != nil && e != nil && e.Checks > 0 && g.Vacuous(e) != ""
	}
	for press := 1; press <= mostPresses && slices.ContainsFunc(guarantees, isThin); press++ {
		for _, s := range searches() {
			if !c.runs(s) || !slices.ContainsFunc(c.aims(s), isThin) {
				continue
			}
			// A round's number only seeds its scripts, and no other round has a negative one.
			if err := c.search(s, -(c.round*mostPresses + press)); err != nil {
				return err
			}
		}
	}
	return nil
}

// runs reports whether a search suits the method. The race detector needs no control to find a race in a meeting.
func (c *checker) runs(s *generate.Search) bool {
	return !c.abandoned[s] && (s.Controlled == c.explores() || c.detectsRaces && !c.explores())
}

func (c *checker) checkRound(round int) error {
	for _, g := range guarantees {
		if g.Cases == nil || c.explores() || !c.open(g) || c.cutShort[g] {
			continue
		}
		if err := c.checkProperty(g, round); err != nil || c.satisfied() {
			return err
		}
	}
	for _, s := range searches() {
		if !c.runs(s) {
			continue
		}
		if err := c.search(s, round); err != nil || c.satisfied() {
			return err
		}
	}
	if c.explores() {
		return c.searchMutants(round)
	}
	return nil
}

func (c *checker) try(s *script.Script) (*Playback, error) {
	p, err := c.method.observe(c.sparing(s))
	if err != nil {
		return nil, err
	}
	return p, c.pursue(p)
}

func (c *checker) search(s *generate.Search, round int) error {
	aims := c.aims(s)
	for n := 0; n < s.Scripts && slices.ContainsFunc(aims, c.open) && !c.satisfied(); n++ {
		p, err := c.try(s.Script(c.options.Seed, round, n, c.offer, c.scope.known.avoid...))
		if err != nil {
			return err
		}
		if c.deaths.isHopeless(p) {
			c.abandoned[s] = true
			for _, g := range aims {
				c.cutShort[g] = true
			}
			break
		}
	}
	return c.ctx.Err()
}

// shrinkAll finds a counterexample to each open guarantee that a playback violates.
func (c *checker) shrinkAll(p *Playback) {
	for _, g := range guarantees {
		if p.violations[g] == nil || !c.open(g) || c.satisfied() || c.isEcho(g, p) || !c.against.isNew(p, g) {
			continue
		}
		c.method.shrink(g, p)
		c.against.guardShrunk(g, p)
		c.giveInterim()
	}
}

// isEcho reports whether the steps of a concurrent violation also go wrong one
// after another. That cause is then reported in its few steps, and the search
// for a real race goes on.
func (c *checker) isEcho(g *Guarantee, p *Playback) bool {
	if !p.upTo(g).Concurrent() || c.explores() || g.ByDetector { // an explorer's scripts are short already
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
			c.echoes[g.Name] = cause.Name
			return true
		}
	}
	return false
}
