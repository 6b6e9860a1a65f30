package report

import (
	"fmt"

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
		outcome:  []section{gateSection(gate.Judge(g.Run))},
		details:  []section{foldedChecks(g.Run)},
		method:   section{Points: gateMethod(g.Run), Tables: []table.Table{entrants(g.Run)}},
	}
}

func gateSection(r *gate.Result) section {
	s := section{
		Title:  "Gate",
		Text:   []string{r.Sentence()},
		Points: []string{"Old: " + r.Old, "New: " + r.New},
		Parts:  warnings(r.Warnings),
	}
	if t := r.Table(); len(t.Rows) > 0 {
		s.Tables, s.Below = []table.Table{t}, []string{r.Legend()}
	}
	return s
}

func gateMethod(run *results.Run) []string {
	return []string{
		fmt.Sprintf("In each round both builds replayed the same tapes, from seed %d, in fresh processes, "+
			"for %v each after a warm-up of %v.",
			run.Method.Seed, run.Method.Duration, run.Method.Warmup),
		"A loss is the median over the rounds. Its interval assumes no distribution, " +
			"and stays valid though it was looked at after every round.",
		"Only the new build's guarantees were checked, by a short search. The answers of both were audited after the rounds.",
	}
}
