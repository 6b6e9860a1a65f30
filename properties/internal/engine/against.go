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

// comparison separates a build's new faults from those that an old build has too.
//
// Both builds play every script, and each is judged by the model and by its own promise. Where no other worker ran,
// the two are compared answer by answer:
//
//	old    new                        the answer is
//	right  wrong                      new
//	wrong  the same                   inherited
//	wrong  right                      mended
//	wrong  wrong in another way       a third answer
//
// A third answer counts as new too, so that an old fault hides no new one in the same call. The exception is a call
// that the new build mends elsewhere. The old build may have had two faults in that call, and the third answer may
// come from the one that is left.
//
// Among workers the answers differ from run to run, so there a fault is inherited if the old build also violates
// that property in that call. Either way, chance must not decide, so a fault is new only once it has won a duel.
//
// A check with no old build has a nil comparison, on which the checker may still call methods.
type comparison struct {
	current, old *checker
	// judgesThirdAnswers is set once the search has shown which calls are mended. Until then, third answers are put
	// aside.
	judgesThirdAnswers bool
	// oldFailure, if set, is why the old build takes no further part.
	oldFailure error

	lastScript *script.Script
	lastSample sample
	duels      int
	// duelled is the time spent in duels for each property. The key nil has the duels over mended faults.
	duelled map[*Guarantee]time.Duration
}

// changes is what a comparison has found besides new violations. The first three maps hold one example for each
// property, under its name.
type changes struct {
	Inherited, Mended, Untold map[string]string
	MendedCalls               map[string]bool
	// Third holds, for each kind of call, the shortest script in which the new build gave a third answer.
	Third map[string]*script.Script
}

func newChanges() changes {
	return changes{
		Inherited: map[string]string{}, Mended: map[string]string{}, Untold: map[string]string{},
		MendedCalls: map[string]bool{}, Third: map[string]*script.Script{},
	}
}

// startOld starts the old build and reads its declaration. If the old build itself fails, the check goes on without
// it. Any other error is returned.
func (c *comparison) startOld() error {
	if c == nil {
		return nil
	}
	c.old.unjudged, c.old.uncontrolled = c.current.unjudged, c.current.uncontrolled
	c.duelled = map[*Guarantee]time.Duration{}
	c.judgesThirdAnswers = c.current.options.Replay != nil
	err := c.old.startSubject()
	if _, failed := errors.AsType[*replay.Fault](err); failed {
		c.oldFailure = err
		return nil
	} else if err == nil {
		c.old.reset(c.old.subject.Declaration())
	}
	return err
}

// sampleOld returns the old build's faults in a script. It caches the last result, because several callers ask
// about the same script.
func (c *comparison) sampleOld(s *script.Script) sample {
	if c == nil {
		return sample{}
	}
	if s != c.lastScript {
		c.lastScript, c.lastSample = s, c.sample(c.old, s, 0)
	}
	return c.lastSample
}

// After mostOldFailures failures that no property judges, such as timeouts, the old build takes no further part.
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

// keepOnlyNew removes from a playback's violations all but those that may be new.
func (c *comparison) keepOnlyNew(p *Playback) {
	if c == nil || len(p.faults) == 0 {
		return
	}
	old := c.sampleOld(p.Script)
	clear(p.violations)
	for _, v := range slices.Backward(newSample(p.faults, p.died).beforeDivergence(old)) {
		isThird := old.like(v) != nil
		if !old.died && !old.shares(v) && (!isThird || c.judgesThirdAnswers && !c.current.changes.MendedCalls[v.call()]) {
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

// note records the inherited, mended and undecided faults that a playback of the search shows.
func (c *comparison) note(p *Playback) {
	if c == nil {
		return
	}
	old, own, changes := c.sampleOld(p.Script), newSample(p.faults, p.died), &c.current.changes
	for _, v := range own.beforeDivergence(old) {
		switch shortest := changes.Third[v.call()]; {
		case old.shares(v):
			keepFirst(changes.Inherited, v)
		case old.died:
			keepFirst(changes.Untold, v)
		case old.like(v) != nil:
			// This is a third answer. It stays undecided unless judgeThirdAnswers finds it to be new.
			keepFirst(changes.Untold, v)
			if shortest == nil || v.step < len(shortest.Steps) {
				changes.Third[v.call()] = upTo(p.Script, v)
			}
		}
	}
	if p.died || old.isPartial {
		return
	}
	for _, v := range old.beforeDivergence(own) {
		isKnown := changes.Mended[v.guarantee.Name] != "" && changes.MendedCalls[v.call()]
		// A fault among workers is worth a duel only if its property is not yet known to be mended or inherited.
		if v.answer == "" {
			isKnown = changes.Mended[v.guarantee.Name]+changes.Inherited[v.guarantee.Name] != ""
		}
		if own.like(v) == nil && !isKnown && v.guarantee.IsPromised(c.current.offer) &&
			c.duel(upTo(p.Script, v), v, c.old, c.current) == won {
			keepFirst(changes.Mended, v)
			changes.MendedCalls[v.call()] = changes.MendedCalls[v.call()] || v.answer != ""
		}
	}
}

// isNew reports whether a violation that keepOnlyNew left belongs to the new build alone. A duel rules out chance.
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

// undoShrinkIfShared restores the unshrunk violation if shrinking has led to a race that the old build has too.
func (c *comparison) undoShrinkIfShared(g *Guarantee, p *Playback) {
	if c == nil || c.oldFailure != nil {
		return
	}
	if f := c.current.found[g]; f.script.Concurrent() && c.duel(f.script, f.Violation, c.current, c.old) == shared {
		f.Violation, f.script, f.schedule, f.interleaving = p.violations[g], p.upTo(g), 0, nil
	}
}

// judgeThirdAnswers runs after the search, when the mended calls are known. It plays each script with a third
// answer again, and reports that answer as new unless its call was mended elsewhere.
func (c *comparison) judgeThirdAnswers() error {
	if c == nil {
		return nil
	}
	c.judgesThirdAnswers = true
	third := c.current.changes.Third
	for _, call := range slices.Sorted(maps.Keys(third)) {
		playbacks, err := c.current.method.playOnce(third[call])
		if err != nil {
			return err
		}
		for _, p := range playbacks {
			c.keepOnlyNew(p)
			c.current.shrinkAll(p)
		}
	}
	return nil
}
