package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// comparison tells the faults that a build has from those of an old one.
//
// Both play every script, and each is judged by the model and by its own promise.
// Where no other worker ran, the two are compared answer by answer:
//
//	old    new                        the answer is
//	right  wrong                      new
//	wrong  the same                   inherited
//	wrong  right                      mended
//	wrong  wrong in another way       a third answer
//
// A third answer is new too, so that an old fault hides no new one in the same call. But if
// the change mends that call elsewhere, it may be all that is left of two faults.
//
// Among workers the answers differ from run to run, so there a fault is inherited if the
// old build also violates that guarantee in that call. Either way, chance must not
// decide: a fault is new only once it has won a duel. The methods do nothing on nil.
type comparison struct {
	current, old *checker
	// takesThird is set once the search has shown which calls are mended.
	takesThird bool
	oldFailure error // why the old build takes no further part

	lastScript *script.Script
	lastSample sample
	duels      int
	duelled    map[*Guarantee]time.Duration
}

// changes is what a comparison has found besides new violations. The maps are by guarantee, and hold an example.
type changes struct {
	Inherited, Mended, Untold map[string]string
	MendedCalls               map[string]bool
	// Third has the shortest script with a third answer, by call.
	Third map[string]*script.Script
}

func newChanges() changes {
	return changes{
		Inherited: map[string]string{}, Mended: map[string]string{}, Untold: map[string]string{},
		MendedCalls: map[string]bool{}, Third: map[string]*script.Script{},
	}
}

// meetOld returns an error of usage. An old build that fails takes no part.
func (c *comparison) meetOld() error {
	if c == nil {
		return nil
	}
	c.old.unjudged, c.old.uncontrolled = c.current.unjudged, c.current.uncontrolled
	c.duelled = map[*Guarantee]time.Duration{}
	c.takesThird = c.current.options.Replay != nil
	err := c.old.startSubject()
	if _, failed := errors.AsType[*replay.Fault](err); failed {
		c.oldFailure = err
		return nil
	} else if err == nil {
		c.old.meet(c.old.subject.Declaration())
	}
	return err
}

// sampleOld remembers the last script, which is asked about several times.
func (c *comparison) sampleOld(s *script.Script) sample {
	if c == nil {
		return sample{}
	}
	if s != c.lastScript {
		c.lastScript, c.lastSample = s, c.sample(c.old, s, 0)
	}
	return c.lastSample
}

// mostOldFailures bounds the failures of the old build that are no verdict, such as a crash or a timeout.
const mostOldFailures = 3

func (c *comparison) sample(build *checker, s *script.Script, n int) sample {
	if build == c.old && c.oldFailure != nil {
		return sample{}
	}
	fitted := s
	if !slices.Equal(build.offer.Lacks, c.current.offer.Lacks) || build.offer.Promise != c.current.offer.Promise {
		fitted = build.fit(s)
	}
	taken, err := build.method.sample(fitted, n)
	taken.isPartial, taken.died = fitted.Len() != s.Len(), taken.died || err != nil
	if err != nil && build == c.old && c.current.ctx.Err() == nil {
		if build.deaths.count++; build.deaths.count == mostOldFailures {
			c.oldFailure = err
		}
	}
	return taken
}

// sift leaves in a playback's violations only those that may be new.
func (c *comparison) sift(p *Playback) {
	if c == nil || len(p.faults) == 0 {
		return
	}
	old := c.sampleOld(p.Script)
	clear(p.violations)
	for _, v := range slices.Backward(newSample(p.faults, p.died).beforeParting(old)) {
		isThird := old.like(v) != nil
		if !old.died && !old.shares(v) && (!isThird || c.takesThird && !c.current.changes.MendedCalls[v.call()]) {
			p.violations[v.guarantee] = v
		}
	}
}

func example(v *Violation) string {
	return fmt.Sprintf("%s: %s, and not %s", v.Subject, v.Actual, v.Expected)
}

func keepFirst(examples map[string]string, v *Violation) {
	if examples[v.guarantee.Name] == "" {
		examples[v.guarantee.Name] = example(v)
	}
}

// note keeps what a playback of the search shows besides new faults.
func (c *comparison) note(p *Playback) {
	if c == nil {
		return
	}
	old, own, changes := c.sampleOld(p.Script), newSample(p.faults, p.died), &c.current.changes
	for _, v := range own.beforeParting(old) {
		switch shortest := changes.Third[v.call()]; {
		case old.shares(v):
			keepFirst(changes.Inherited, v)
		case old.died:
			keepFirst(changes.Untold, v)
		case old.like(v) != nil:
			keepFirst(changes.Untold, v) // unless it turns out to be new
			if shortest == nil || v.step < len(shortest.Steps) {
				changes.Third[v.call()] = upTo(p.Script, v)
			}
		}
	}
	if p.died || old.isPartial {
		return
	}
	for _, v := range old.beforeParting(own) {
		isKnown := changes.Mended[v.guarantee.Name] != "" && changes.MendedCalls[v.call()]
		if v.answer == "" { // among workers, only a guarantee that is mended whole is worth a duel
			isKnown = changes.Mended[v.guarantee.Name]+changes.Inherited[v.guarantee.Name] != ""
		}
		if own.like(v) == nil && !isKnown && v.guarantee.IsPromised(c.current.offer) &&
			c.duel(upTo(p.Script, v), v, c.old, c.current) == won {
			keepFirst(changes.Mended, v)
			changes.MendedCalls[v.call()] = changes.MendedCalls[v.call()] || v.answer != ""
		}
	}
}

// isNew reports whether a violation that was sifted is the new build's own, and no matter of chance.
func (c *comparison) isNew(p *Playback, g *Guarantee) bool {
	if c == nil || c.oldFailure != nil {
		return true
	}
	v := p.violations[g]
	outcome := c.duel(p.upTo(g), v, c.current, c.old)
	switch outcome {
	case shared:
		keepFirst(c.current.changes.Inherited, v)
	case undecided:
		keepFirst(c.current.changes.Untold, v)
	}
	return outcome == won
}

// guardShrunk goes back to a playback if shrinking it has led to a race that the old build has too.
func (c *comparison) guardShrunk(g *Guarantee, p *Playback) {
	if c == nil || c.oldFailure != nil {
		return
	}
	if f := c.current.found[g]; f.script.Concurrent() && c.duel(f.script, f.Violation, c.current, c.old) == shared {
		f.Violation, f.script, f.schedule, f.interleaving = p.violations[g], p.upTo(g), 0, nil
	}
}

// judgeThirdAnswers follows the search.
func (c *comparison) judgeThirdAnswers() error {
	if c == nil {
		return nil
	}
	c.takesThird = true
	third := c.current.changes.Third
	for _, call := range slices.Sorted(maps.Keys(third)) {
		playbacks, err := c.current.method.playOnce(third[call])
		if err != nil {
			return err
		}
		for _, p := range playbacks {
			c.sift(p)
			c.current.shrinkAll(p)
		}
	}
	return nil
}
