package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

// Starter starts a subject, at first and after each time that it has died.
type Starter = func(context.Context) (subject replay.Subject, stop func(), err error)

// Check holds a subject to its guarantees. An error is one of usage, or the
// context's: a subject that fails is in the report.
func Check(ctx context.Context, start Starter, options Options) (*Report, error) {
	if options.Replay != nil && options.Require == "" {
		options.Require = options.Replay.file.Require
	}
	if err := options.Validate(); err != nil {
		return nil, err
	}
	options.FailFast = options.FailFast || options.Interleave
	c := &checker{ctx: ctx, start: start, options: options, scope: options.Scope()}
	c.unjudged = c.scope.Unjudged()
	defer c.stopSubject()
	if options.Against != nil {
		c.against = &comparison{current: c, old: &checker{ctx: ctx, start: options.Against, options: options, scope: c.scope}}
		defer c.against.old.stopSubject()
	}
	if options.Checkpoint != nil {
		return c.resume()
	}
	err := c.startSubject()
	if _, fault := errors.AsType[*replay.Fault](err); err != nil && !fault {
		return nil, err
	} else if fault {
		return &Report{Failure: err}, nil
	}
	c.meet(c.subject.Declaration())
	return c.finish()
}

// meet readies the checker for a subject that declares this, and forgets all that it has found.
func (c *checker) meet(declared replay.Declaration) {
	c.declared = declared
	c.offer = c.scope.Narrow(declared)
	c.offer.Promise, _ = Require(declared.Promise, c.options.Require)
	if c.offTheClock != "" {
		c.offer = withoutVirtualTime(c.offer)
	}
	c.progress = progress{
		evidence: map[*Guarantee]*Evidence{}, found: map[*Guarantee]*finding{}, notes: map[*Guarantee]string{},
		cutShort: map[*Guarantee]bool{}, abandoned: map[*generate.Search]bool{},
		echoes: map[string]string{}, changes: newChanges(), coverage: coverage{marks: map[uint32]bool{}},
	}
	replaysByStress := c.options.Replay != nil && c.options.Replay.file.Schedule == 0
	c.method = c.newMethod(c.options.Interleave && c.uncontrolled == "" && !replaysByStress)
	if c.options.Interleave && !c.explores() {
		c.stopSubject()
	}
	c.began = awake.Now()
}

func (c *checker) newMethod(explores bool) method {
	if explores {
		return &explorer{checker: c}
	}
	return stress{c}
}

// finish does what is left of the check. It begins again if the subject turns out to need another kind.
func (c *checker) finish() (*Report, error) {
	if err := c.against.meetOld(); err != nil {
		return nil, err
	}
	err := c.check()
	lost, isLost := errors.AsType[uncontrolled](err)
	off, isOff := errors.AsType[offTheClock](err)
	switch {
	case c.ctx.Err() != nil:
		return c.report(), c.ctx.Err()
	case isLost || isOff:
		c.uncontrolled, c.offTheClock = cmp.Or(lost, c.uncontrolled), cmp.Or(off, c.offTheClock)
		c.meet(c.declared)
		return c.finish()
	}
	c.finished, c.failure = true, err
	c.markCounts()
	return c.report(), nil
}

func (c *checker) explores() bool {
	_, explores := c.method.(*explorer)
	return explores
}

func (c *checker) check() error {
	switch {
	case c.options.Replay != nil:
		s := &c.options.Replay.file.Script
		if !s.Suits(c.offer) {
			return fmt.Errorf("it cannot make these moves, as it lacks %s", strings.Join(c.offer.Lacks, ", "))
		}
		return c.method.replay(c.fit(s))
	case c.options.Cases != nil:
		return c.checkCases()
	}
	if err := c.checkRounds(); err != nil {
		return err
	}
	if err := c.against.judgeThirdAnswers(); err != nil || !c.explores() {
		return err
	}
	return c.runDetector()
}

// checker gathers what the playbacks of one subject show.
type checker struct {
	ctx     context.Context
	options Options

	start       Starter
	startAsItIs Starter        // is nil unless start gives a subject with stand-ins
	subject     replay.Subject // nil when it must be started again
	stop        func()
	declared    replay.Declaration
	offer       replay.Declaration // as far as the scope goes, and with the promise that it is held to
	scope       Scope
	unjudged    map[*Guarantee]bool

	against *comparison // nil unless there is an old build

	method       method
	uncontrolled uncontrolled // why the method is stress, though the options ask for interleavings
	offTheClock  offTheClock  // why it has no virtual time, though it declares that
	doubts       int          // about the clock, that were looked into
	// detectsRaces is set if the subject that was last started has Go's race detector,
	// and lacksDetector if the toolchain could not give it one.
	detectsRaces, lacksDetector bool
	progress

	began       awake.Instant // of the search, as if it had never been interrupted
	lastInterim awake.Instant
	finished    bool
	failure     error // that finished it
}

// method is a way to have workers meet: by stress, or under controlled interleavings.
type method interface {
	// observe plays a script whose checks count as evidence.
	observe(*script.Script) (*Playback, error)
	// sample plays a script as the nth try at it, and returns all that went wrong. It counts for nothing.
	sample(s *script.Script, n int) (sample, error)
	// playOnce returns what came of a script, whatever an old build does. It counts for nothing.
	playOnce(*script.Script) ([]*Playback, error)
	// shrink keeps the simplest violation of g that it can get from a playback's.
	shrink(g *Guarantee, p *Playback)
	// replay keeps whatever a counterexample's script still violates.
	replay(*script.Script) error
}

// progress is what a method has done and found.
type progress struct {
	round                      int
	rounds, scripts, schedules int
	marked                     counts // as of the last whole round

	evidence  map[*Guarantee]*Evidence
	found     map[*Guarantee]*finding
	notes     map[*Guarantee]string
	abandoned map[*generate.Search]bool // as the subject died in them
	cutShort  map[*Guarantee]bool       // those that they press
	// echoes names, for a guarantee about workers, the one that shows its violation's cause with no workers at all.
	echoes  map[string]string
	changes changes
	deaths  deaths

	coverage coverage
}

func (c *checker) addEvidence(p *Playback) {
	for g, e := range p.evidence {
		if c.evidence[g] == nil {
			c.evidence[g] = new(Evidence)
		}
		c.evidence[g].add(e)
	}
}

func (c *checker) fit(s *script.Script) *script.Script { return s.Fit(c.offer, c.scope.known.avoid...) }

// startSubject starts the source as it is if that was built with stand-ins, and the method is stress.
func (c *checker) startSubject() error {
	if c.subject != nil {
		return nil
	}
	start := c.start
	if c.startAsItIs != nil && !c.explores() {
		start = c.startAsItIs
	}
	subject, stop, err := start(c.ctx)
	if err != nil {
		return err
	}
	c.subject, c.stop = subject, stop
	d, isDetector := subject.(detector)
	c.detectsRaces = isDetector && d.DetectsRaces()
	if e, isExplorable := subject.(explorable); isExplorable && c.options.Interleave && c.startAsItIs == nil {
		c.startAsItIs = e.StartAsItIs
		if c.method != nil && !c.explores() {
			c.stopSubject()
			return c.startSubject()
		}
	}
	return nil
}

func (c *checker) stopSubject() {
	if c.subject != nil {
		c.stop()
		c.subject = nil
	}
}

// play returns a playback whose violations are those that an old build does not share.
// Its error is that the subject failed in a way that is no verdict.
func (c *checker) play(s *script.Script, patience time.Duration) (*Playback, error) {
	p, err := c.playAlone(s, patience)
	if err == nil {
		c.against.sift(p)
	}
	return p, err
}

func (c *checker) playAlone(s *script.Script, patience time.Duration) (*Playback, error) {
	began := awake.Now()
	if err := c.startSubject(); err != nil {
		return nil, err
	}
	p := c.newPlayback(s, c.subject)
	p.Patience = patience
	if err := p.Run(); err != nil {
		c.stopSubject()
		if !p.died {
			return nil, err
		}
		p.lost = awake.Since(began)
	}
	return p, nil
}

func (c *checker) newPlayback(s *script.Script, subject replay.Subject) *Playback {
	return &Playback{
		Context:      c.ctx,
		Subject:      subject,
		Offer:        c.offer,
		Script:       s,
		DetectsRaces: c.detectsRaces,
		unjudged:     c.unjudged,
		keepsAll:     c.options.Against != nil,
	}
}
