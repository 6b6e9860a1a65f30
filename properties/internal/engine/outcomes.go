package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
)

func (c *checker) report() *Report {
	r := &Report{Failure: c.failure, heading: c.heading(), notes: c.caveats(), checkpoint: c.checkpoint}
	for _, g := range guarantees {
		if c.reportsOn(g) {
			r.Outcomes = append(r.Outcomes, c.outcome(g))
		}
	}
	return r
}

func (c *checker) heading() string {
	declared, searched := "declares "+promiseInWords(c.declared.Promise), Count(c.scripts, "scenario")
	if c.offer.Promise != c.declared.Promise {
		declared += "; held to " + c.options.Require
	}
	if len(c.declared.Lacks) > 0 {
		declared += "; lacks " + strings.Join(c.declared.Lacks, ", ")
	}
	if c.explores() {
		searched += ", " + Count(c.schedules, "schedule")
	}
	if c.rounds > 0 {
		searched = fmt.Sprintf("seed %d, %s, %s", c.options.Seed, Count(c.rounds, "round"), searched)
	}
	return fmt.Sprintf("%s (%s)", declared, searched)
}

func (c *checker) caveats() (notes []string) {
	notes = c.scope.Notes()
	if c.uncontrolled != "" {
		notes = append(notes, fmt.Sprintf("uncontrolled: %s. So the ordinary check ran, "+
			"with stand-ins that yield at locks and atomics", c.uncontrolled))
	}
	if c.options.Replay == nil && c.options.Cases == nil {
		for _, words := range unpromised(c.offer) {
			notes = append(notes, "not promised: "+words)
		}
	}
	return notes
}

// unpromised tells what a caller might expect, and no guarantee has examined.
func unpromised(offer replay.Declaration) (words []string) {
	p := offer.Promise
	if Exact(p) {
		return nil
	}
	if offer.Has(replay.UsersManager) {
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
	if offer.Has(replay.NodeTracker) {
		words = append(words, "that a list of nodes, a count or a capacity is of one instant, while nodes change")
	}
	return words
}

func (c *checker) reportsOn(g *Guarantee) bool {
	switch {
	case c.unjudged[g]:
		return false
	case c.found[g] != nil:
		return true
	case slices.Contains(c.scope.only, g.Name):
		return true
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
		return Outcome{g.Name, Violated, cmp.Or(c.notes[g], "in "+Count(f.script.Len(), "step")), c.counterexample(g, f)}
	}
	if !g.IsPromised(c.offer) {
		return Outcome{Guarantee: g.Name, Verdict: Unsupported, Evidence: "it is not among the plugin's promises"}
	}
	if missing := g.Lacks(c.offer); missing != "" {
		return Outcome{Guarantee: g.Name, Verdict: Unsupported, Evidence: "needs " + missing}
	}
	e := cmp.Or(c.evidence[g], new(Evidence))
	flaw := e.flaw()
	switch {
	case !c.finished || c.failure != nil || c.wasCutShort(g):
		flaw = "the search was cut short"
	case c.options.Replay != nil && e.Checks > 0 && e.Undecided == 0:
		flaw = "" // a replay asks only whether these steps still fail
	case flaw == "" && g.Vacuous != nil:
		flaw = g.Vacuous(e)
	}
	if flaw != "" {
		return Outcome{Guarantee: g.Name, Verdict: Inconclusive, Evidence: flaw + "; " + e.String()}
	}
	return Outcome{Guarantee: g.Name, Verdict: Held, Evidence: e.String()}
}

// counterexample brings that of a finding up to date.
func (c *checker) counterexample(g *Guarantee, f *finding) *Counterexample {
	f.example.file = counterexampleFile{
		Version: formatVersion, Plugin: c.offer.Name, Require: c.options.Require, Guarantee: g.Name,
		Interleave: c.options.Interleave, Schedule: f.schedule,
		Subject: f.Subject, Expected: f.Expected, Actual: f.Actual, Script: *f.script,
	}
	f.example.dump, f.example.picture, f.example.interleaving = f.Dump, f.Picture, f.interleaving
	return f.example
}

// wasCutShort counts every search for a guarantee about how playbacks end.
func (c *checker) wasCutShort(g *Guarantee) bool {
	stopped := c.options.FailFast && len(c.found) > 0
	return stopped || c.cutShort[g] || g.OnEnd != nil && len(c.abandoned) > 0
}

func promiseInWords(p capacity.Promise) string {
	if Exact(p) {
		return "exact"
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
	return text
}
