package engine

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/properties/internal/generate"
)

// defaultRounds is the length of a check with no budget.
const defaultRounds = 3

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
		if slices.Contains(g.Searches, s) && (g.OnEnd == nil || slices.Contains(c.scope.only, g.Name)) {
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
	if o.Interleave {
		least = o.Rounds // it has a budget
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
	return nil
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
		if s.Controlled != c.explores() || c.abandoned[s] {
			continue
		}
		if err := c.search(s, round); err != nil || c.satisfied() {
			return err
		}
	}
	return nil
}

func (c *checker) search(s *generate.Search, round int) error {
	aims := c.aims(s)
	for n := 0; n < s.Scripts && slices.ContainsFunc(aims, c.open) && !c.satisfied(); n++ {
		p, err := c.method.observe(c.sparing(s.Script(c.options.Seed, round, n, c.offer, c.scope.known.avoid...)))
		if err == nil {
			err = c.pursue(p)
		}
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
		if p.outcome == nil {
			stress{c}.shrink(g, p)
		} else {
			c.method.shrink(g, p)
		}
		c.against.guardShrunk(g, p)
		c.giveInterim()
	}
}

// isEcho reports whether the steps of a concurrent violation also go wrong one
// after another. That cause is then reported in its few steps, and the search
// for a real race goes on.
func (c *checker) isEcho(g *Guarantee, p *Playback) bool {
	if !p.upTo(g).Concurrent() || c.explores() { // whose scripts are short already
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
