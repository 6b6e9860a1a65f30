// Package engine runs the checks that package properties declares. It knows no
// guarantee by name.
//
// A check is a series of rounds. In each, gopter draws cases for the sequential
// guarantees, and every search that presses an open guarantee makes some scripts.
// A [Playback] runs one script on the subject and on the reference model, and
// shows what it observes to the hooks of each [Guarantee]. A script that breaks
// one is shrunk, and kept as a [Counterexample].
//
// Under controlled interleavings the subject first plays each script under many
// schedules. Playbacks then judge a recording of each different outcome.
package engine

import (
	"cmp"
	"slices"

	"github.com/leanovate/gopter"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

// Guarantee is one named promise, and its judge.
type Guarantee struct {
	Name      string
	Statement string
	Rank      int // orders a report

	// Promised reports whether a promise includes it. Nil means that all do.
	Promised func(capacity.Promise) bool
	// Lacking names what a subject lacks for it to be checked, or is empty.
	Lacking func(replay.Declaration) string
	// Vacuous names a flaw in the evidence besides the common ones, or is empty.
	Vacuous func(*Evidence) string

	// ByDetector says that it is judged only in a subject that has Go's race detector.
	ByDetector bool

	// Searches press it, and it cannot hold if one of them is cut short. The
	// first one must catch the planted Fault, which proves that it can fail.
	Searches Searches
	Fault    string
	// Cases, unless nil, makes it a gopter property too. It generates and shrinks a [generate.Case].
	Cases gopter.Gen

	// The judge is any of these hooks. They hear of every script, whichever
	// search made it, if the guarantee is promised.
	OnAnswer   func(Judge, *Answer)   // with no write in flight, and not about a limit
	OnReading  func(Judge, *Reading)  // with no write in flight, about a limit
	OnGiven    func(Judge, *Answer)   // whose right value comes from a file of cases
	OnOwnOrder func(Judge, *Answer)   // to best, from a subject with an order of its own
	OnScan     func(Judge, *Scan)     // among writers
	OnWatch    func(Judge, *Timeline) // of workers that each own what they change
	OnRace     func(Judge, *History) error
	OnEnd      func(Judge, error) // of the playback, with what cut it short
	// Takes performs the kinds of step that exist for this guarantee alone.
	Takes Steps
}

// Searches is a list of searches.
type Searches = []*generate.Search

// Steps says how to take each kind of step.
type Steps = map[script.Kind]func(Judge, script.Step) error

var guarantees []*Guarantee

// Declare adds a guarantee to every check. It is for a package's initialization.
func Declare(g *Guarantee) *Guarantee {
	guarantees = append(guarantees, g)
	slices.SortStableFunc(guarantees, func(a, b *Guarantee) int { return cmp.Compare(a.Rank, b.Rank) })
	return g
}

// All returns the guarantees in the order of a report.
func All() []*Guarantee { return guarantees }

// Named returns the guarantee of that name, or nil.
func Named(name string) *Guarantee {
	if i := slices.IndexFunc(guarantees, func(g *Guarantee) bool { return g.Name == name }); i >= 0 {
		return guarantees[i]
	}
	return nil
}

// IsPromised reports whether a subject is held to g.
func (g *Guarantee) IsPromised(offer replay.Declaration) bool {
	if g.OnOwnOrder != nil {
		return !offer.Has(replay.StandardBestOrder)
	}
	return g.Promised == nil || g.Promised(offer.Promise)
}

// Lacks names what a subject lacks for g to be checked, or is empty.
func (g *Guarantee) Lacks(offer replay.Declaration) string {
	if g.Lacking == nil {
		return ""
	}
	return g.Lacking(offer)
}

// Exact is the Promised of a guarantee that only exact subjects give.
func Exact(p capacity.Promise) bool { return p.Guarantee == capacity.Exact }

// Inexact is the Promised of a guarantee that all the others give.
func Inexact(p capacity.Promise) bool { return p.Guarantee != capacity.Exact }

// Needs is the Lacking of a guarantee that needs all of some features.
func Needs(features ...string) func(replay.Declaration) string {
	return func(offer replay.Declaration) string {
		for _, feature := range features {
			if !offer.Has(feature) {
				return feature
			}
		}
		return ""
	}
}

// NeedsOneOf is the Lacking of a guarantee that any of some operations can show.
func NeedsOneOf(codes ...op.Code) func(replay.Declaration) string {
	return func(offer replay.Declaration) string {
		if slices.ContainsFunc(codes, offer.Offers) {
			return ""
		}
		return offer.Missing(&op.Program{Tapes: []op.Tape{{{Code: codes[0]}}}})
	}
}

// The Lacking of guarantees that read limits, and of those that need any write.
var (
	NeedsLimits = NeedsOneOf(op.ActiveLimit, op.AllLimit)
	NeedsWrites = NeedsOneOf(op.Allocate, op.AddNode)
)

// NeedsToSettle is the Lacking of a guarantee that waits for limits many times.
func NeedsToSettle(offer replay.Declaration) string {
	if missing := NeedsOneOf(op.ActiveLimit)(offer); missing != "" || Exact(offer.Promise) {
		return missing
	}
	return Needs(replay.VirtualTime, op.Advance.String())(offer)
}

// NeedsInspecting is the Lacking of a guarantee about what a process holds.
func NeedsInspecting(offer replay.Declaration) string {
	return cmp.Or(Needs(replay.Inspecting)(offer), NeedsWrites(offer))
}
