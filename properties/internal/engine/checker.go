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

// Starter starts a subject, which is the implementation under test. It is called at the start of a check, and again
// whenever the check needs a fresh process.
type Starter = func(context.Context) (subject replay.Subject, stop func(), err error)

// Check tests a subject against every property that it promises. It returns an error only for bad options or a
// cancelled context. A failure of the subject is in the report.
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
	c.reset(c.subject.Declaration())
	return c.finish()
}

// reset prepares the checker for a subject with this declaration, and discards everything found so far.
func (c *checker) reset(declared replay.Declaration) {
	c.declared = declared
	c.offer = c.scope.Narrow(declared)
	c.offer.Promise, _ = Require(declared.Promise, c.options.Require)
	if c.offTheClock != "" {
		c.offer = withoutVirtualTime(c.offer)
	}
	c.progress = progress{
		evidence: map[*Guarantee]*Evidence{}, found: map[*Guarantee]*finding{}, notes: map[*Guarantee]string{},
		cutShort: map[*Guarantee]bool{}, abandoned: map[*generate.Search]bool{},
		sequentialCauses: map[string]string{}, changes: newChanges(), coverage: coverage{marks: map[uint32]bool{}},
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

// finish runs what is left of the check. If the subject turns out to escape the scheduler, or to ignore the virtual
// clock, the check starts again without controlled interleavings, or without virtual time.
func (c *checker) finish() (*Report, error) {
	if err := c.against.startOld(); err != nil {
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
		c.reset(c.declared)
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
	if err := c.checkBatches(); err != nil {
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

	start Starter
	// startAsItIs starts a build with no stand-ins. It is nil unless start gives a build that has them.
	startAsItIs Starter
	// subject is nil while no process is running. The next playback then starts one.
	subject  replay.Subject
	stop     func()
	declared replay.Declaration
	// offer is the declaration that the check goes by. It lacks whatever is outside the scope, and its promise
	// includes what Options.Require adds.
	offer    replay.Declaration
	scope    Scope
	unjudged map[*Guarantee]bool

	// against is nil unless the subject is compared with an old build.
	against *comparison

	method method
	// uncontrolled, if set, says why the check fell back from controlled interleavings to stress.
	uncontrolled uncontrolled
	// offTheClock, if set, says why the check uses no virtual time, though the subject declares that it can.
	offTheClock offTheClock
	// clockTests counts the violations for which the check has tested whether the subject ignores the virtual
	// clock.
	clockTests int
	// detectsRaces is set if the subject that was last started has Go's race detector,
	// and lacksDetector if the toolchain could not give it one.
	detectsRaces, lacksDetector bool
	progress

	// began is when the search started. A resumed check sets it back by the time that was already spent.
	began       awake.Instant
	lastInterim awake.Instant
	finished    bool
	// failure is the error that ended the check early, if one did.
	failure error
}

// method is a way to run the workers of a script. There are two: stress leaves their order to the machine, and
// explorer controls it.
type method interface {
	// observe plays a script, and counts its checks as evidence.
	observe(*script.Script) (*Playback, error)
	// sample plays a script and returns every fault in it. The number n tells repeated tries apart, so that each
	// can use other schedules. Nothing is counted as evidence.
	sample(s *script.Script, n int) (sample, error)
	// playOnce returns the playbacks of a script, with their violations even if an old build shares them. Nothing
	// is counted as evidence.
	playOnce(*script.Script) ([]*Playback, error)
	// shrink simplifies a playback's violation of g as far as it can, and records the result as a finding.
	shrink(g *Guarantee, p *Playback)
	// replay plays a counterexample's script, and records whatever it still violates.
	replay(*script.Script) error
}

// progress is what a method has done and found.
type progress struct {
	// batch is the number of the current batch.
	batch                       int
	batches, scripts, schedules int
	// marked holds the counts as they were after the last complete batch. A checkpoint stores these.
	marked counts

	evidence map[*Guarantee]*Evidence
	found    map[*Guarantee]*finding
	notes    map[*Guarantee]string
	// abandoned holds the searches that were given up because the subject kept dying in them.
	abandoned map[*generate.Search]bool
	// cutShort holds the properties that lost a search in that way, and so cannot be said to hold.
	cutShort map[*Guarantee]bool
	// sequentialCauses maps the name of a property that was violated among workers to the name of the property
	// whose counterexample shows the same fault with no workers.
	sequentialCauses map[string]string
	changes          changes
	deaths           deaths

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

// startSubject starts the subject unless it is running. Under stress, a subject that was built with stand-ins is
// replaced by the build of the same source without them.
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

// play plays a script, and keeps only the violations that an old build does not share. It returns an error if the
// subject failed in a way that no property judges, such as a timeout.
func (c *checker) play(s *script.Script, patience time.Duration) (*Playback, error) {
	p, err := c.playAlone(s, patience)
	if err == nil {
		c.against.keepOnlyNew(p)
	}
	return p, err
}

// playAlone is like play, but keeps every violation, whatever an old build does.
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
