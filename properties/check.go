// Package properties holds an implementation to its guarantees.
//
// Generators make scenarios. A trial runs one on the implementation and on the
// reference model, and lays each wrong answer at a named guarantee, each in a
// file of its own. A scenario that fails is shrunk, and can be replayed.
//
// An author of an implementation needs only [Test]. The command "headroom
// check" calls [Check].
package properties

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/part"
	"github.com/headroom/headroom/internal/vectors"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/scenario"
)

// Options say what to check. The zero value is the default search.
type Options struct {
	Seed   uint64
	Rounds int           // the least number, of all shards together; zero is the default
	Budget time.Duration // further rounds begin until it is spent
	Shard  part.Part     // selects rounds, or cases, by their number
	// Require is a promise to hold the subject to besides its own: "exact",
	// "bounded" or "exact-decisions".
	Require  string
	FailFast bool            // stop at the first violation
	Progress func(round int) // unless nil, it is called as each round begins

	// Either of these replaces the search.
	Cases  []vectors.Case
	Replay *Counterexample
}

// Check holds a subject to its guarantees. It calls start again after the
// subject has panicked or deadlocked. An error is one of usage, or the
// context's: a subject that fails is in the report.
func Check(ctx context.Context, start func(context.Context) (subject replay.Subject, stop func(), err error), options Options) (*Report, error) {
	if options.Replay != nil && options.Require == "" {
		options.Require = options.Replay.file.Require
	}
	if _, err := require(capacity.Promise{}, options.Require); err != nil {
		return nil, err
	}
	c := &checker{
		ctx: ctx, start: start, options: options, evidence: map[*guarantee]*evidence{}, found: map[*guarantee]*finding{},
		notes: map[*guarantee]string{}, cutShort: map[*guarantee]bool{}, abandoned: map[*search]bool{},
	}
	defer c.stopSubject()
	err := c.startSubject()
	if _, fault := errors.AsType[*replay.Fault](err); err != nil && !fault {
		return nil, err
	} else if fault {
		return &Report{Failure: err}, nil
	}
	c.offer = c.subject.Declaration()
	c.declared = c.offer.Promise
	c.offer.Promise, _ = require(c.declared, options.Require)

	switch {
	case options.Replay != nil:
		err = c.replay()
	case options.Cases != nil:
		err = c.checkCases()
	default:
		err = c.checkRounds()
	}
	return c.report(err), ctx.Err()
}

func require(promise capacity.Promise, more string) (capacity.Promise, error) {
	switch more {
	case "":
	case "exact":
		promise.Guarantee = capacity.Exact
	case "bounded":
		promise.Guarantee = min(promise.Guarantee, capacity.Bounded)
	case exactDecisions.name:
		promise.ExactDecisions = true
	default:
		return promise, fmt.Errorf("cannot require %q: use exact, bounded or %s", more, exactDecisions.name)
	}
	return promise, nil
}

// checker gathers what the trials of one subject show.
type checker struct {
	ctx     context.Context
	options Options

	start    func(context.Context) (replay.Subject, func(), error)
	subject  replay.Subject // nil when it must be started again
	stop     func()
	declared capacity.Promise
	offer    replay.Declaration // with the promise that it is held to

	rounds, scenarios int
	evidence          map[*guarantee]*evidence
	found             map[*guarantee]*finding
	notes             map[*guarantee]string
	abandoned         map[*search]bool    // as the subject died in them
	cutShort          map[*guarantee]bool // the aims of those
}

func (c *checker) startSubject() error {
	if c.subject != nil {
		return nil
	}
	subject, stop, err := c.start(c.ctx)
	if err == nil {
		c.subject, c.stop = subject, stop
	}
	return err
}

func (c *checker) stopSubject() {
	if c.subject != nil {
		c.stop()
		c.subject = nil
	}
}

// run returns an error if the subject failed in a way that is no verdict.
func (c *checker) run(s *scenario.Scenario, patience time.Duration) (*trial, error) {
	if err := c.startSubject(); err != nil {
		return nil, err
	}
	t := &trial{ctx: c.ctx, subject: c.subject, offer: c.offer, scenario: s, patience: patience}
	if err := t.run(); err != nil {
		if c.stopSubject(); !t.died() {
			return nil, err
		}
	}
	return t, nil
}

const (
	patience = time.Second
	// A busy machine can hold up a refresh, so a late one gets further chances.
	realClockTries = 4
)

// observe runs a scenario whose checks count as evidence.
func (c *checker) observe(s *scenario.Scenario) (*trial, error) {
	t, err := c.run(s, patience)
	for try := 1; err == nil && try < realClockTries && t.wasLate(); try++ {
		t, err = c.run(s, patience)
	}
	if err != nil {
		return nil, err
	}
	c.scenarios++
	for g, e := range t.evidence {
		if c.evidence[g] == nil {
			c.evidence[g] = new(evidence)
		}
		c.evidence[g].add(e)
	}
	return t, nil
}
