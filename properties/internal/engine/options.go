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
	Seed uint64
	// Rounds is the least number of batches, for all parts of the check together. Zero means the default.
	Rounds int
	// Further batches begin until Budget is spent.
	Budget time.Duration
	// Shard is the part of the check to run. It selects batches, or cases, by their number.
	Shard part.Part
	// Require is a promise to hold the subject to besides its own: "exact",
	// "bounded", "exact-decisions", "atomic-decisions" or "whole-limits".
	Require string
	// FailFast stops the check at the first violation.
	FailFast bool
	// Progress, unless it is nil, is called as each batch begins.
	Progress func(batch int)
	// Interleave plays small scripts under controlled schedules, until one fails. If there is a budget, the default
	// number of batches does not apply. The subject must come from harness.Instrument.
	Interleave bool
	// Only names the properties to check, or the component "users-manager" or "node-tracker". If it is empty,
	// everything is checked.
	Only []string
	// Known, unless nil, lists departures that the search is to keep clear of.
	Known *Known

	// Against, unless nil, starts an old build. Then only what that build does not share is a violation.
	Against Starter

	// Interim, unless nil, gets the report so far: when a violation is found, when
	// it has been shrunk, and about once a second between batches.
	Interim func(*Report)
	// Checkpoint, unless nil, is from [Report.Checkpoint] under the same options. The check goes on from there.
	Checkpoint json.RawMessage

	// Either of these replaces the search.
	Cases  []vectors.Case
	Replay *Counterexample
}

// Validate returns the error that [Check] would return for bad options, or nil.
func (o Options) Validate() error {
	_, err := Require(capacity.Promise{}, o.Require)
	return cmp.Or(err, validateOnly(o.Only))
}

// Digest returns a hash that is the same for options that ask for the same search, whichever part of it they run.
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

// Require returns a promise, strengthened by the one that --require names.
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
