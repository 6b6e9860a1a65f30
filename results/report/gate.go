package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/gate"
)

// gateRun is a run of headroom gate.
type gateRun struct{ *results.Run }

func (g gateRun) text() string { return gate.Judge(g.Run).Text() }

func (g gateRun) content() content {
	return content{
		subjects: labels(g.Run),
		outcome:  []section{gateSection(g.Run)},
		details:  []section{foldedChecks(g.Run)},
		method:   section{Points: gateMethod(g.Run), Tables: []table.Table{entrants(g.Run)}},
	}
}

// gateSection returns the gate's outcome, in a form that can be posted as a comment on a pull request.
func gateSection(run *results.Run) section {
	r := gate.Judge(run)
	s := section{Title: "Gate", Text: []string{r.Sentence()}, Points: []string{"Old: " + r.Old, "New: " + r.New}}
	if run.Against != "" {
		s.Parts = review(run, r.New, r.Inherited)
	}
	speed := section{Title: "Speed", Text: []string{"It was not timed."}}
	if t := r.Table(); len(t.Rows) > 0 {
		speed.Text, speed.Tables, speed.Below = nil, []table.Table{t}, []string{r.Legend()}
	}
	harm := section{Title: "Harm", Text: []string{cmp.Or(r.Harmed(), "It was not simulated.")}}
	s.Parts = slices.Concat(s.Parts, []section{speed, harm}, warnings(r.Warnings))
	return s
}

func gateMethod(run *results.Run) []string {
	return []string{
		fmt.Sprintf("In each round both builds replayed the same tapes, from seed %d, in fresh processes, "+
			"for %v each after a warm-up of %v.",
			run.Method.Seed, run.Method.Duration, run.Method.Warmup),
		"A loss is the median over the rounds. Its interval assumes no distribution, " +
			"and stays valid though it was looked at after every round.",
		"The properties were checked by a short search, and the answers were audited after the rounds.",
	}
}
