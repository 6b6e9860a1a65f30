// Package engine runs the checks that package properties declares. It knows no property by name.
//
// A check is a series of batches. In each batch, gopter draws cases for the sequential properties, and each search
// generates scripts for as long as one of its properties is still open. A [Playback] runs one script on the
// subject, which is the implementation under test, and on the reference model. It passes what it observes to the
// hooks of each property. A script that violates a property is shrunk, and kept as a [Counterexample].
//
// Under controlled interleavings the subject first plays each script under many schedules. Playbacks then judge a
// recording of each distinct outcome.
//
// Three things have one name in prose and another in Go and in the stored files. A property is a [Guarantee], a
// move of a script is a [script.Step], and [Options.Rounds] counts batches.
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

// Guarantee is a property: one named statement that a check tries to break, with the hooks that judge it.
type Guarantee struct {
	Name      string
	Statement string
	// Rank is the property's place in a report. Lower ranks come first.
	Rank int

	// Promised reports whether a subject with this promise is held to the property. If it is nil, every subject is.
	Promised func(capacity.Promise) bool
	// Lacking names a feature that the check needs and the subject lacks. It returns "" if nothing is missing.
	Lacking func(replay.Declaration) string
	// Vacuous says why the evidence is too thin for a pass, or returns "". It adds to the tests of the evidence
	// that every property gets.
	Vacuous func(*Evidence) string

	// ByDetector is set if the property can be judged only in a subject that has Go's race detector.
	ByDetector bool

	// Searches generate the scripts that test the property. If one of them is cut short, the verdict cannot be
	// Held.
	Searches Searches
	// Fault names a fault in plugins/faulty. The first search must catch it, which proves that the property can
	// fail.
	Fault string
	// Cases, unless it is nil, generates and shrinks values of [generate.Case], with which gopter tests the
	// property too.
	Cases gopter.Gen

	// The hooks below judge the property, and any of them may be nil. If the property is promised, they are called
	// for every script, whichever search generated it.
	//
	// OnAnswer gets each answer that does not depend on a limit, and was given with no write in flight.
	OnAnswer func(Judge, *Answer)
	// OnReading gets each answer that depends on a limit, and was given with no write in flight.
	OnReading func(Judge, *Reading)
	// OnGiven gets each answer whose right value comes from a file of cases.
	OnGiven func(Judge, *Answer)
	// OnOwnOrder gets each answer to the operation best, if the subject ranks nodes in an order of its own.
	OnOwnOrder func(Judge, *Answer)
	// OnScan gets each list of nodes that was read while other workers were writing.
	OnScan func(Judge, *Scan)
	// OnWatch gets the timeline of workers that each change only what they own.
	OnWatch func(Judge, *Timeline)
	// OnRace gets the history of workers that may contend for the same application or node.
	OnRace func(Judge, *History) error
	// OnEnd is called at the end of every playback, with the error that cut it short, or nil.
	OnEnd func(Judge, error)
	// Takes performs the kinds of move that exist for this property alone.
	Takes Steps
}

// Searches is a list of searches.
type Searches = []*generate.Search

// Steps maps a kind of move to the function that performs and judges it.
type Steps = map[script.Kind]func(Judge, script.Step) error

var guarantees []*Guarantee

// Declare adds a property to every check. Call it only while a package is being initialized.
func Declare(g *Guarantee) *Guarantee {
	guarantees = append(guarantees, g)
	slices.SortStableFunc(guarantees, func(a, b *Guarantee) int { return cmp.Compare(a.Rank, b.Rank) })
	return g
}

// All returns the properties in the order of a report.
func All() []*Guarantee { return guarantees }

// Named returns the property of that name, or nil.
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

// Exact reports whether a promise is exact. It can serve as [Guarantee.Promised].
func Exact(p capacity.Promise) bool { return p.Guarantee == capacity.Exact }

// Inexact reports whether a promise allows stale limits. It can serve as [Guarantee.Promised].
func Inexact(p capacity.Promise) bool { return p.Guarantee != capacity.Exact }

// Needs returns a [Guarantee.Lacking] for a property that needs all of these features.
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

// NeedsOneOf returns a [Guarantee.Lacking] for a property that needs at least one of these operations.
func NeedsOneOf(codes ...op.Code) func(replay.Declaration) string {
	return func(offer replay.Declaration) string {
		if slices.ContainsFunc(codes, offer.Offers) {
			return ""
		}
		return offer.Missing(&op.Program{Tapes: []op.Tape{{{Code: codes[0]}}}})
	}
}

// These serve as [Guarantee.Lacking] for a property that reads limits, and for one that needs some write.
var (
	NeedsLimits = NeedsOneOf(op.ActiveLimit, op.AllLimit)
	NeedsWrites = NeedsOneOf(op.Allocate, op.AddNode)
)

// NeedsToSettle serves as [Guarantee.Lacking] for a property that waits many times for limits to become exact. That
// would take too long on the real clock, so a subject with stale limits must support virtual time.
func NeedsToSettle(offer replay.Declaration) string {
	if missing := NeedsOneOf(op.ActiveLimit)(offer); missing != "" || Exact(offer.Promise) {
		return missing
	}
	return Needs(replay.VirtualTime, op.Advance.String())(offer)
}

// NeedsInspecting serves as [Guarantee.Lacking] for a property about the heap or the goroutines of a process.
func NeedsInspecting(offer replay.Declaration) string {
	return cmp.Or(Needs(replay.Inspecting)(offer), NeedsWrites(offer))
}
