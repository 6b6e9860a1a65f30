package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/digest"
	"github.com/headroom/headroom/internal/part"
	"github.com/headroom/headroom/internal/vectors"
)

// Options say what to check. The zero value is the default search.
type Options struct {
	Seed   uint64
	Rounds int           // the least number, of all shards together; zero is the default
	Budget time.Duration // further rounds begin until it is spent
	Shard  part.Part     // selects rounds, or cases, by their number
	// Require is a promise to hold the subject to besides its own: "exact",
	// "bounded", "exact-decisions", "atomic-decisions" or "whole-limits".
	Require  string
	FailFast bool            // stop at the first violation
	Progress func(round int) // unless nil, it is called as each round begins
	// Interleave explores small scenarios under controlled schedules, until one
	// fails. With a budget it has no least number of rounds. The subject must come from harness.Instrument.
	Interleave bool
	// Only names guarantees, or the components "users-manager" and "node-tracker". None means all.
	Only []string
	// Known, unless nil, lists departures that the search is to keep clear of.
	Known *Known

	// Against, unless nil, starts an old build. Then only what that build does not share is a violation.
	Against Starter

	// Interim, unless nil, gets the report so far: when a violation is found, when
	// it has been shrunk, and about once a second between rounds.
	Interim func(*Report)
	// Checkpoint, unless nil, is from [Report.Checkpoint] under the same options. The check goes on from there.
	Checkpoint json.RawMessage

	// Either of these replaces the search.
	Cases  []vectors.Case
	Replay *Counterexample
}

// Validate returns the error of usage that [Check] would.
func (o Options) Validate() error {
	_, err := Require(capacity.Promise{}, o.Require)
	return cmp.Or(err, validateOnly(o.Only))
}

// Digest is the same for options that ask for the same search, whichever part of it they run.
func (o Options) Digest() string {
	return digest.Of(struct {
		Seed                 uint64
		Rounds               int
		Budget               time.Duration
		Require              string
		FailFast, Interleave bool
		Only, Known          []string
		Cases                []vectors.Case
	}{
		o.Seed, o.Rounds, o.Budget, o.Require, o.FailFast, o.Interleave,
		slices.Sorted(slices.Values(o.Only)), o.Known.Departures(), o.Cases,
	})
}

// Require adds to a promise the one that --require names.
func Require(promise capacity.Promise, more string) (capacity.Promise, error) {
	switch more {
	case "":
	case "exact":
		promise.Guarantee, promise.Nodes = capacity.Exact, capacity.NodesAsGuarantee
	case "bounded":
		if promise.Guarantee == capacity.Eventual {
			promise.Guarantee = capacity.Bounded
		}
	case "exact-decisions":
		promise.ExactDecisions = true
	case "atomic-decisions":
		promise.AtomicDecisions = true
	case "whole-limits":
		promise.WholeLimits = true
	default:
		return promise, fmt.Errorf("cannot require %q: use exact, bounded or exact-decisions, "+
			"or atomic-decisions or whole-limits for writes in flight", more)
	}
	return promise, nil
}
