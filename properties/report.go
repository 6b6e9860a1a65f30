package properties

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/enum"
)

// Verdict says what became of a guarantee. A greater one is worse news.
type Verdict uint8

// The verdicts. Only Held is a pass.
const (
	Unsupported  Verdict = iota // the subject lacks what it takes to check it
	Held                        // in every check, and the checks had something to find
	Inconclusive                // the checks were cut short, or proved nothing
	Violated
)

var verdicts = enum.Of[Verdict]("verdict", "unsupported", "held", "inconclusive", "violated")

func (v Verdict) String() string { return verdicts.Name(v) }

// Report is what [Check] found out about one subject.
type Report struct {
	Outcomes []Outcome
	// Failure is why the check ended early, if the subject failed in a way that
	// is no verdict.
	Failure error

	declared, searched string
}

// Outcome is the verdict on one guarantee.
type Outcome struct {
	Guarantee      string
	Verdict        Verdict
	Evidence       string
	Counterexample *Counterexample // if it was violated
}

// Verdict returns the worst of the outcomes. A report in which nothing could be
// checked is inconclusive.
func (r *Report) Verdict() (worst Verdict) {
	for _, o := range r.Outcomes {
		worst = max(worst, o.Verdict)
	}
	if worst == Unsupported || r.Failure != nil {
		return max(worst, Inconclusive)
	}
	return worst
}

var unsafeInPath = regexp.MustCompile(`[^\w.=-]+`)

// Save writes each counterexample into a folder, under the name of the plugin
// and of the guarantee. It creates nothing if there is none.
func (r *Report) Save(dir, plugin string) error {
	program, options, _ := strings.Cut(plugin, ":")
	prefix := strings.Trim(unsafeInPath.ReplaceAllString(filepath.Base(program)+":"+options, "_"), "_")
	for _, o := range r.Outcomes {
		if c := o.Counterexample; c != nil {
			c.file.Plugin = plugin
			if err := c.save(filepath.Join(dir, prefix+"."+o.Guarantee)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) report(failure error) *Report {
	r := &Report{Failure: failure, declared: "declares " + promiseInWords(c.declared), searched: count(c.scenarios, "scenario")}
	if c.offer.Promise != c.declared {
		r.declared += "; held to " + c.options.Require
	}
	if len(c.offer.Lacks) > 0 {
		r.declared += "; lacks " + strings.Join(c.offer.Lacks, ", ")
	}
	if c.rounds > 0 {
		r.searched = fmt.Sprintf("seed %d, %s, %s", c.options.Seed, count(c.rounds, "round"), r.searched)
	}
	for _, g := range guarantees {
		if c.reportsOn(g) {
			r.Outcomes = append(r.Outcomes, c.outcome(g, failure))
		}
	}
	return r
}

func (c *checker) reportsOn(g *guarantee) bool {
	switch {
	case c.found[g] != nil:
		return true
	case c.options.Replay != nil:
		return c.evidence[g] != nil && c.evidence[g].checks > 0 || g.name == c.options.Replay.file.Guarantee && g.isPromised(c.offer)
	case c.options.Cases != nil:
		return g == givenCases
	}
	return g != givenCases && g.isPromised(c.offer)
}

func (c *checker) outcome(g *guarantee, failure error) Outcome {
	if f := c.found[g]; f != nil {
		return Outcome{g.name, Violated, cmp.Or(c.notes[g], "in "+count(f.scenario.Len(), "step")), &Counterexample{
			file: counterexampleFile{formatVersion, c.offer.Name, c.options.Require, g.name, f.subject, f.expected, f.actual, *f.scenario},
			dump: f.dump, picture: f.picture,
		}}
	}
	if missing := g.lacks(c.offer); missing != "" {
		return Outcome{Guarantee: g.name, Verdict: Unsupported, Evidence: "needs " + missing}
	}
	e := cmp.Or(c.evidence[g], new(evidence))
	flaw := e.flaw()
	switch stopped := c.options.FailFast && len(c.found) > 0; {
	case failure != nil || c.cutShort[g] || stopped || len(c.abandoned) > 0 && slices.Contains(aims(noDeadlock, noPanic), g):
		flaw = "the search was cut short"
	case c.options.Replay != nil && e.checks > 0 && e.undecided == 0:
		flaw = "" // a replay asks only whether these steps still fail
	case flaw == "" && g.vacuous != nil:
		flaw = g.vacuous(e)
	}
	if flaw != "" {
		return Outcome{Guarantee: g.name, Verdict: Inconclusive, Evidence: flaw + "; " + e.String()}
	}
	return Outcome{Guarantee: g.name, Verdict: Held, Evidence: e.String()}
}

func promiseInWords(p capacity.Promise) string {
	if exact(p) {
		return "exact"
	}
	text := fmt.Sprintf("%v, deadline %v", p.Guarantee, p.Deadline)
	if p.Guarantee == capacity.Bounded {
		text += fmt.Sprintf(", slack %v", p.Slack)
	}
	if p.ExactDecisions {
		text += ", exact decisions"
	}
	return text
}
