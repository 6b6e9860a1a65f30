package engine

import (
	"time"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/properties/internal/script"
)

// A duel decides whether a fault belongs to one build alone, when the fault may show in only some runs. The build
// that showed the fault is the suspect.
type duelOutcome int

const (
	// The fault showed too rarely, or the other build gave no steady answer to compare with.
	undecided duelOutcome = iota
	// The other build has the fault too.
	shared
	// Only the suspect has the fault.
	won
)

const (
	// The suspect must repeat the fault fewestWins times in the first duel, and once more in each later duel, up to
	// mostWins. If the two builds are the same, each occurrence is as likely to fall to one as to the other. So
	// chance wins the first duel once in 2⁸ times, the second once in 2⁹, and any of them about once in 2⁷.
	fewestWins, mostWins = 8, 24
	duelTime             = 4 * time.Second
	// Duels over faults among workers may take duelsTime in all for each property. Duels that only confirm that a
	// fault was mended cannot fail the check, so they share the separate and smaller budget mendedTime.
	duelsTime, mendedTime = 10 * time.Second, 4 * time.Second
)

// duel has two builds play a script in turn, until the suspect has repeated a fault often enough
// and the other has never made it.
func (c *comparison) duel(s *script.Script, v *Violation, suspect, other *checker) duelOutcome {
	budgetKey, allowed, began := v.guarantee, duelsTime, awake.Now()
	if suspect == c.old {
		budgetKey, allowed = nil, mendedTime
	}
	if s.Concurrent() || v.answer == "" {
		if c.duelled[budgetKey] > allowed {
			return undecided
		}
		defer func() { c.duelled[budgetKey] += awake.Since(began) }()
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
		// If the other build died, or its answer changes between tries, there is nothing to compare with.
		case theirs.died, tries > 1 && answerOf(like) != answerOf(first):
			return undecided
		}
		first = like
		if c.sample(suspect, s, tries).like(v) != nil {
			wins++
		}
	}
	// A slow script may not get enough tries within duelTime. It wins if the fault showed in every try.
	if wins == needed || wins == tries && tries >= 2 {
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
