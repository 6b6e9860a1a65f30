package engine

import (
	"time"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/properties/internal/script"
)

type duelOutcome int

const (
	undecided duelOutcome = iota
	shared                // the other build has the fault too
	won                   // only the suspect has it
)

const (
	// If two builds are the same, each fault falls to one of them as a coin does. So the
	// first duel is won by chance once in 2⁸ times, the next once in 2⁹, and any of them once in 2⁷.
	fewestWins, mostWins = 8, 24
	duelTime             = 4 * time.Second
	// Duels among workers end after this much time for one guarantee. Those about what is mended have a share
	// of their own, since nothing fails by them.
	duelsTime, mendedTime = 10 * time.Second, 4 * time.Second
)

// duel has two builds play a script in turn, until the suspect has repeated a fault often enough
// and the other has never made it.
func (c *comparison) duel(s *script.Script, v *Violation, suspect, other *checker) duelOutcome {
	account, allowed, began := v.guarantee, duelsTime, awake.Now()
	if suspect == c.old {
		account, allowed = nil, mendedTime
	}
	if s.Concurrent() || v.answer == "" {
		if c.duelled[account] > allowed {
			return undecided
		}
		defer func() { c.duelled[account] += awake.Since(began) }()
	}
	needed := min(fewestWins+c.duels, mostWins)
	c.duels++

	var first *Violation
	wins, tries := 0, 0
	for wins < needed && (tries < 2 || awake.Since(began) < duelTime) && c.current.ctx.Err() == nil {
		tries++
		theirs := c.sample(other, s, tries)
		like := theirs.like(v)
		switch {
		case theirs.shares(v):
			return shared
		case theirs.died, tries > 1 && answerOf(like) != answerOf(first): // it has no one answer to go by
			return undecided
		}
		first = like
		if c.sample(suspect, s, tries).like(v) != nil {
			wins++
		}
	}
	if wins == needed || wins == tries && tries >= 2 { // a slow script has too few tries, and must fail in all
		return won
	}
	return undecided
}

func answerOf(v *Violation) string {
	if v == nil {
		return ""
	}
	return v.answer
}
