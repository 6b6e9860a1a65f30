package engine

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

// A design may be right on the real clock and yet ignore the virtual one: it may refresh by a time.Ticker, for
// example. So before a design with stale limits is blamed for a wrong answer, it gets real time in which to correct
// the answer. The virtual clock stands still meanwhile, so the pause cannot help a design that does follow the
// virtual clock.

// offTheClock is the error for a subject that does not follow the virtual clock. Its text says why. The check then
// starts again without virtual time.
type offTheClock string

func (o offTheClock) Error() string { return string(o) }

const (
	mostClockTests = 3
	longestPause   = 20 * time.Second
)

// testVirtualClock returns an offTheClock error if a pause in real time corrects the subject's wrong answer twice
// in a row. If the pause does not help, the fault is real, and the test is not made again.
func (c *checker) testVirtualClock(p *Playback) error {
	if c.clockTests >= mostClockTests || !Inexact(c.offer.Promise) ||
		!p.Script.Setup.VirtualClock || c.options.Cases != nil {
		return nil
	}
	c.clockTests++
	real := &checker{ctx: c.ctx, start: c.start, options: c.options, offer: c.offer, unjudged: c.unjudged}
	real.method = stress{real}
	defer real.stopSubject()

	s := c.wrongInTurn(c.fit(p.Script.InTurn()))
	if s == nil && !c.explores() {
		s = c.wrongInTurn(generate.Drift.Script(c.options.Seed, 0, generate.Drift.Scripts-1, c.offer))
	}
	if s == nil {
		return nil
	}
	pause := min(2*c.offer.Promise.Deadline+50*time.Millisecond, longestPause)
	for range 2 {
		if real.endsWrongly(s, pause) {
			c.clockTests = mostClockTests
			return nil
		}
	}
	return real.whyOffTheClock(s)
}

// wrongInTurn returns the prefix of a script that ends in its first wrong answer. It returns nil unless that is a
// call of the users manager after an advance of the clock. Under controlled interleavings, every schedule must go
// wrong.
func (c *checker) wrongInTurn(s *script.Script) *script.Script {
	// The error is ignored, because a failure shows nothing about the clock.
	playbacks, _ := c.method.playOnce(s)
	if len(playbacks) == 0 || slices.ContainsFunc(playbacks, func(p *Playback) bool { return len(p.faults) == 0 }) {
		return nil
	}
	v := playbacks[0].faults[0]
	s = upTo(s, v)
	if v.Op == nil || !v.Op.Code.OnUsers() || s.Steps[len(s.Steps)-1].Kind != script.Call || lastAdvance(s) < 0 {
		return nil
	}
	return s
}

func lastAdvance(s *script.Script) int {
	for i, step := range slices.Backward(s.Steps) {
		if step.Kind == script.Call && step.Code == op.Advance {
			return i
		}
	}
	return -1
}

// endsWrongly reports whether a script's last answer is wrong even after a pause in real time.
func (c *checker) endsWrongly(s *script.Script, pause time.Duration) bool {
	if c.startSubject() != nil {
		return true
	}
	p := c.newPlayback(s, c.subject)
	p.keepsAll, p.lastPause = true, pause
	return p.Run() != nil || slices.ContainsFunc(p.faults, func(v *Violation) bool { return v.step == len(s.Steps)-1 })
}

// whyOffTheClock chooses the explanation for the user, by whether the subject ever sets a timer on the virtual
// clock.
func (c *checker) whyOffTheClock(s *script.Script) offTheClock {
	const (
		noTimer = "it sets no timer on the Clock that it is given, and goes by the real one"
		wakes   = "its timer on the Clock returns before the work is done, as one that only wakes a goroutine does"
	)
	var ops []op.Op
	for o := range s.Ops {
		if o.Code == op.Advance {
			ops = append(ops, op.Op{Code: op.Tick})
		}
		ops = append(ops, *o)
	}
	if !c.offer.Offers(op.Tick) || c.subject.Open(c.ctx, s.Setup) != nil {
		return "its work does not follow the Clock that it is given"
	}
	history, err := c.subject.Record(c.ctx, op.Compile(ops))
	for i := range ops {
		if err == nil && ops[i].Code == op.Tick && history[0][i].Count >= 0 {
			return wakes
		}
	}
	return noTimer
}

// withoutVirtualTime returns what a subject that is off the clock is taken to offer.
func withoutVirtualTime(offer replay.Declaration) replay.Declaration {
	offer.Lacks = append(slices.Clone(offer.Lacks), replay.VirtualTime)
	return offer
}
