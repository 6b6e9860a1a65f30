// Package properties tests an implementation against the properties that follow from its promise.
//
// An author of an implementation needs only [Test] and its options, which are the supported names here. The rest is
// for the command "headroom check".
//
// Each file but this one and test.go declares one property: its statement, the searches that test it, and its
// judge. The engine that generates scripts, plays them beside the reference model and shrinks those that fail is
// under internal.
package properties

import (
	"context"

	"github.com/headroom/headroom/properties/internal/engine"
)

// The harness cannot import the engine, so it knows the engine's types by these names.
type (
	Options        = engine.Options
	Report         = engine.Report
	Outcome        = engine.Outcome
	Verdict        = engine.Verdict
	Counterexample = engine.Counterexample
	Known          = engine.Known
)

// These are the verdicts on a property. Package engine says what each means.
const (
	Unsupported  = engine.Unsupported
	Held         = engine.Held
	Mended       = engine.Mended
	Inherited    = engine.Inherited
	Untold       = engine.Untold
	Inconclusive = engine.Inconclusive
	Violated     = engine.Violated
)

// ReadKnown reads a list of accepted departures, whose format is in docs/check.md.
func ReadKnown(path string) (*Known, error) { return engine.ReadKnown(path) }

// DraftKnown returns a list of accepted departures under which a check that gave this report passes.
func DraftKnown(ctx context.Context, start engine.Starter, options Options, report *Report) ([]byte, error) {
	return engine.DraftKnown(ctx, start, options, report)
}

// ReadCounterexample reads a file that a report saved.
func ReadCounterexample(path string) (*Counterexample, error) { return engine.ReadCounterexample(path) }

// Check tests a subject against every property that it promises. It calls start again after the subject has
// panicked or deadlocked. It returns an error for bad options, or for a cancelled context, in which case it also
// returns the report so far. A failure of the subject is in the report.
func Check(ctx context.Context, start engine.Starter, options Options) (*Report, error) {
	return engine.Check(ctx, start, options)
}
