package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/op"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
)

func (c *checker) report() *Report {
	r := &Report{
		Failure: c.failure, Uncontrolled: string(c.uncontrolled),
		heading: c.heading(), notes: c.caveats(), checkpoint: c.checkpoint,
	}
	for _, g := range guarantees {
		if c.reportsOn(g) {
			r.Outcomes = append(r.Outcomes, c.compared(g, c.outcome(g)))
		}
	}
	c.groupByCause(r.Outcomes)
	return r
}

// groupByCause sets SameAs on outcomes that seem to have one cause, so that the report prints only the shortest of
// their counterexamples. Two outcomes are grouped if the wrong answer of one also violates the property of the
// other, and both are about the same call or both about the limit. Each counterexample is still saved to its own
// file.
func (c *checker) groupByCause(outcomes []Outcome) {
	var found []*Outcome
	for i := range outcomes {
		if c.found[Named(outcomes[i].Guarantee)] != nil {
			found = append(found, &outcomes[i])
		}
	}
	slices.SortStableFunc(found, func(a, b *Outcome) int { return a.Counterexample.Steps() - b.Counterexample.Steps() })
	for i, o := range found {
		own := c.found[Named(o.Guarantee)]
		for _, shorter := range found[:i] {
			other := c.found[Named(shorter.Guarantee)]
			isShared := slices.Contains(own.also, shorter.Guarantee) || slices.Contains(other.also, o.Guarantee)
			if isShared && shorter.SameAs == "" && o.SameAs == "" && areAboutOneThing(own.Op, other.Op) {
				o.SameAs, o.Evidence = shorter.Guarantee, o.Evidence+", by an answer like that under "+shorter.Guarantee
			}
		}
	}
}

func areAboutOneThing(a, b *op.Op) bool {
	return a != nil && b != nil && (a.Code == b.Code || a.Code.Spec().ByLimit && b.Code.Spec().ByLimit)
}

// compared adjusts an outcome to say how the property has changed since the old build.
func (c *checker) compared(g *Guarantee, o Outcome) Outcome {
	if c.against == nil || o.Verdict == Unsupported {
		return o
	}
	inherited, mended, untold := c.changes.Inherited[g.Name], c.changes.Mended[g.Name], c.changes.Untold[g.Name]
	var partly string
	if mended != "" {
		partly = "mended in part; "
	}
	switch {
	case o.Verdict == Violated:
		o.Evidence = "new, " + o.Evidence
	case !c.finished || c.failure != nil:
	case inherited != "":
		o.Verdict, o.Evidence = Inherited, partly+"as in the old build, "+inherited
	case untold != "":
		o.Verdict, o.Evidence = Untold, partly+"it went wrong, and may have done so before, "+untold
	case o.Verdict == Inconclusive && c.isBlindInBoth(g):
		o.Verdict, o.Evidence = Untold, "in both builds "+o.Evidence
	case o.Verdict == Held && mended != "":
		o.Verdict, o.Evidence = Mended, "the old build went wrong, "+mended
	}
	return o
}

// isBlindInBoth reports whether the old build would have left a property as unexamined as the new one did.
func (c *checker) isBlindInBoth(g *Guarantee) bool {
	if c.options.FailFast && len(c.found) > 0 {
		return false
	}
	if c.wasCutShort(g) {
		return slices.ContainsFunc(guarantees, func(g *Guarantee) bool {
			return g.OnEnd != nil && c.changes.Inherited[g.Name] != ""
		})
	}
	e := cmp.Or(c.evidence[g], new(Evidence))
	return e.Undecided == 0 && e.flaw() != "" && g.Lacks(c.against.old.offer) == ""
}

func (c *checker) heading() string {
	declared, searched := "declares "+promiseInWords(c.declared.Promise), Count(c.scripts, "script")
	if c.offer.Promise != c.declared.Promise {
		declared += "; held to " + c.options.Require
	}
	if len(c.declared.Lacks) > 0 {
		declared += "; lacks " + strings.Join(c.declared.Lacks, ", ")
	}
	if c.explores() {
		searched += ", " + Count(c.schedules, "schedule")
	}
	if c.batches > 0 {
		searched = fmt.Sprintf("seed %d, %s, %s", c.options.Seed, Count(c.batches, "batch"), searched)
	}
	return fmt.Sprintf("%s (%s)", declared, searched)
}

// caveats returns the notes under the table of a report, which say what the verdicts do not cover.
func (c *checker) caveats() (notes []string) {
	notes = c.scope.Notes()
	if c.uncontrolled != "" {
		notes = append(notes, fmt.Sprintf("uncontrolled: %s. So only the ordinary check ran", c.uncontrolled))
	}
	if c.offTheClock != "" {
		notes = append(notes, fmt.Sprintf("not in virtual time: %s. So limits were judged on the real clock alone",
			c.offTheClock))
	}
	if c.lacksDetector {
		notes = append(notes, "not examined: data races, since go build -race fails here. It needs cgo and a C compiler")
	}
	if len(c.found) == 0 && c.options.Replay == nil {
		notes = append(notes, c.coverage.notes()...)
	}
	if c.deaths.count > 0 {
		notes = append(notes, c.deaths.note())
	}
	if c.against != nil && c.against.oldFailure != nil {
		notes = append(notes, fmt.Sprint("judged by the model alone, as the old build failed: ", c.against.oldFailure))
	}
	if c.options.Replay == nil && c.options.Cases == nil {
		for _, words := range unpromised(c.offer) {
			notes = append(notes, "not promised: "+words)
		}
	}
	return notes
}

// unpromised lists what a caller might expect of the subject, but no property examined because it was not promised.
func unpromised(offer replay.Declaration) (words []string) {
	p := offer.Promise
	if offer.Has(replay.UsersManager) && Inexact(p) {
		switch {
		case p.AtomicDecisions:
		case p.ExactDecisions:
			words = append(words, "that a decision is right while a write is in flight")
		case p.Deadline > 0:
			words = append(words, fmt.Sprintf("that a decision is right within %v of a write, so a user can pass its limit",
				p.Deadline))
		}
		switch {
		case p.AtomicDecisions:
		case p.WholeLimits:
			words = append(words, "anything about a limit that is read while a second write has not settled")
		default:
			words = append(words, "anything about a limit that is read during a write or a refresh: it may be zero, "+
				"or a mixture")
		}
		words = append(words, "that headroom, the list of users or their count is of one instant, "+
			"while writes are in flight")
	}
	if offer.Has(replay.NodeTracker) && !p.HasExactNodes() {
		words = append(words, "that a list of nodes, a count or a capacity is of one instant, while nodes change")
	}
	return words
}

func (c *checker) reportsOn(g *Guarantee) bool {
	switch {
	case c.unjudged[g]:
		return false
	case c.found[g] != nil || c.sequentialCauses[g.Name] != "":
		return true
	case slices.Contains(c.scope.only, g.Name):
		return true
	case g.ByDetector:
		return c.evidence[g] != nil && c.evidence[g].Checks > 0
	case c.options.Replay != nil:
		checked := c.evidence[g] != nil && c.evidence[g].Checks > 0
		return checked || g.Name == c.options.Replay.file.Guarantee && g.IsPromised(c.offer)
	case c.options.Cases != nil:
		return judgesCases(g)
	case c.explores():
		return g.IsPromised(c.offer) && slices.ContainsFunc(g.Searches, func(s *generate.Search) bool {
			return s.Controlled
		})
	}
	return !judgesCases(g) && g.IsPromised(c.offer)
}

func (c *checker) outcome(g *Guarantee) Outcome {
	if f := c.found[g]; f != nil {
		return Outcome{g.Name, Violated, cmp.Or(c.notes[g], "in "+Count(f.script.Len(), "move")), c.counterexample(g, f), ""}
	}
	if cause := Named(c.sequentialCauses[g.Name]); cause != nil {
		example := c.counterexample(cause, c.found[cause])
		return Outcome{g.Name, Violated, "by moves that violate " + cause.Name + " with no race", example, cause.Name}
	}
	if !g.IsPromised(c.offer) {
		return Outcome{Guarantee: g.Name, Verdict: Unsupported, Evidence: "it is not among the plugin's promises"}
	}
	if missing := g.Lacks(c.offer); missing != "" {
		return Outcome{Guarantee: g.Name, Verdict: Unsupported, Evidence: "needs " + missing}
	}
	e := cmp.Or(c.evidence[g], new(Evidence))
	if g.ByDetector && e.Checks == 0 && len(c.found) == 0 {
		return Outcome{Guarantee: g.Name, Verdict: Unsupported, Evidence: "needs a Go plugin that was built with -race"}
	}
	flaw := e.flaw()
	switch {
	case !c.finished || c.failure != nil || c.wasCutShort(g):
		flaw = "the search was cut short"
	case c.options.Replay != nil && e.Checks > 0 && e.Undecided == 0:
		// A replay asks only whether these moves still fail, so thin evidence is enough.
		flaw = ""
	case flaw == "" && g.Vacuous != nil:
		flaw = g.Vacuous(e)
	}
	if flaw != "" {
		return Outcome{Guarantee: g.Name, Verdict: Inconclusive, Evidence: flaw + "; " + e.String()}
	}
	return Outcome{Guarantee: g.Name, Verdict: Held, Evidence: e.String()}
}

// counterexample copies the current state of a finding into its Counterexample, and returns that.
func (c *checker) counterexample(g *Guarantee, f *finding) *Counterexample {
	f.example.file = counterexampleFile{
		Version: formatVersion, Plugin: c.offer.Name, Require: c.options.Require, Guarantee: g.Name,
		Interleave: c.options.Interleave, Schedule: f.schedule,
		Subject: f.Subject, Expected: f.Expected, Actual: f.Actual, Script: *f.script,
	}
	f.example.dump, f.example.picture, f.example.interleaving = f.Dump, f.Picture, f.interleaving
	f.example.call = f.call()
	return f.example
}

// wasCutShort reports whether a search that tests g ended early. Every search tests a property with an OnEnd hook,
// so any abandoned search counts for it.
func (c *checker) wasCutShort(g *Guarantee) bool {
	stopped := c.options.FailFast && len(c.found) > 0
	return stopped || c.cutShort[g] || g.OnEnd != nil && len(c.abandoned) > 0
}

func promiseInWords(p capacity.Promise) string {
	if Exact(p) && p.HasExactNodes() {
		return "exact"
	} else if Exact(p) {
		return "exact, with lists node by node"
	}
	text := fmt.Sprintf("%v, deadline %v", p.Guarantee, p.Deadline)
	if p.Guarantee == capacity.Bounded {
		text += fmt.Sprintf(", slack %v", p.Slack)
	}
	if p.AtomicDecisions {
		text += ", atomic decisions"
	} else if p.ExactDecisions {
		text += ", exact decisions"
	}
	if p.WholeLimits && !p.AtomicDecisions {
		text += ", whole limits"
	}
	if p.HasExactNodes() {
		text += ", exact nodes"
	}
	return text
}
