// Package gate judges a new build of a plugin against the old one, from rounds
// in which the two ran together.
//
// Each round gives a [Measure] one loss. [Next] says which cell needs another
// round, and [Judge] what they all come to. Both read only the stored run, so a
// report that is rebuilt later says the same.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/results/eligibility"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// These are the indexes of the two builds in a run's Plugins.
const (
	oldBuild = iota
	newBuild
)

// Outcome is the result of a whole gate, or of one measure.
type Outcome string

// A gate or a measure has one of these outcomes.
const (
	Passed    Outcome = "pass"
	Failed    Outcome = "fail"
	Undecided Outcome = "inconclusive"
)

// Result is what headroom gate prints.
type Result struct {
	Version int `json:"version"`
	// Old and New name the builds as they were typed.
	Old     string  `json:"old"`
	New     string  `json:"new"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	// Guarantees lists the new build's properties by verdict.
	Guarantees results.Guarantees `json:"guarantees"`
	// Judged counts the new build's answers that were compared with the model after its rounds.
	Judged int64 `json:"answers_judged"`
	// Inherited describes what both builds did wrong when they were timed or simulated. What the check found is in
	// Guarantees.
	Inherited []string `json:"inherited"`
	// Harm has the old build's figures and then the new one's. It is empty unless both were simulated.
	Harm     []Harm    `json:"harm"`
	Measures []Measure `json:"measures"`
	Warnings []string  `json:"warnings"`
	Seconds  float64   `json:"seconds"`

	// distance is a sentence on how far apart the cores were.
	distance string
}

// Harm is what a build's wrong decisions cost in the simulation. It is shown, and not gated.
type Harm struct {
	Decisions      int64   `json:"decisions"`
	WrongDecisions int64   `json:"wrong_decisions"`
	Share          float64 `json:"harm"`
}

func harms(run *results.Run) []Harm {
	all := []Harm{}
	for _, build := range []int{oldBuild, newBuild} {
		m := run.SimulationOf(build).SimulationMetrics
		if m == nil {
			return []Harm{}
		}
		all = append(all, Harm{m.Decisions, m.WrongDecisions(), m.Harm().Share()})
	}
	return all
}

// Judge returns the result of a gate. The run's Gate must not be nil.
func Judge(run *results.Run) *Result {
	r := &Result{
		Version: 1, Old: run.Plugins[oldBuild].AsTyped(), New: run.Plugins[newBuild].AsTyped(),
		Measures: []Measure{}, Warnings: warnings(run), Seconds: run.Gate.Spent.Seconds(),
	}
	r.Inherited, r.Harm = append([]string{}, eligibility.Inherited(run, newBuild)...), harms(run)
	r.distance = results.CoreDistance(run.AllCells()...)
	r.Guarantees = run.GuaranteesOf(r.New)
	for i := range run.Gate.Cells {
		r.Measures = append(r.Measures, measures(run.Gate, &run.Gate.Cells[i])...)
		r.Judged += run.Gate.Cells[i].Series[newBuild].Judged
	}
	r.Outcome, r.Reason = r.decide(run)
	return r
}

func (r *Result) decide(run *results.Run) (Outcome, string) {
	if reason := disqualification(run); reason != "" {
		return Failed, reason
	}
	if !run.Complete {
		return Undecided, "the run was cut short"
	}
	if failed := r.inWords(Failed); failed != nil {
		return Failed, "the new build " + display.List(failed)
	}
	if found := eligibility.Of(run, newBuild); found.Flaw == eligibility.Breakdown {
		return Undecided, "the new build " + found.Reason
	}
	if len(run.Gate.Cells) == 0 {
		return Undecided, "the two builds can run none of the stock workloads that it tried; choose another --workload"
	}
	for _, cell := range run.Gate.Cells {
		if why := obstacle(&cell); why != "" {
			return Undecided, fmt.Sprintf("in %s, %s", cell.Workload, why)
		}
	}
	if open := r.inWords(Undecided); open != nil {
		return Undecided, fmt.Sprintf("the budget of %v left open whether the new build loses too much in %s; "+
			"give a longer --budget",
			run.Gate.Budget, display.List(open))
	}
	kept := "the new build " + r.Guarantees.Kept()
	switch {
	case len(r.Guarantees.Inherited)+len(r.Guarantees.Untold)+len(r.Inherited) > 0:
		kept = "nothing that was examined is newly broken, though the new build is not free of faults"
	case r.Judged > 0:
		kept += ", " + display.Plural(r.Judged, "answer") + " after its rounds agreed with the model"
	}
	return Passed, kept + ", and every interval rules out a loss beyond its threshold"
}

// disqualification says why the new build fails whatever its speed, or is empty.
func disqualification(run *results.Run) string {
	if found := eligibility.Of(run, newBuild); found.Flaw != eligibility.None && found.Flaw != eligibility.Breakdown {
		return "the new build " + found.Reason
	}
	if weaker := weakenings(run.Plugins[oldBuild], run.Plugins[newBuild]); weaker != nil && run.Gate.GuardsPromise {
		return "the new build " + strings.Join(weaker, ", and it ") + "; if that is meant, give --accept-promise"
	}
	return ""
}

// inWords has a phrase for each measure with that outcome.
func (r *Result) inWords(outcome Outcome) (phrases []string) {
	for _, m := range r.Measures {
		switch {
		case m.Outcome != outcome:
		case outcome == Undecided:
			phrases = append(phrases, fmt.Sprintf("%s on %s", m.Kind, m.Workload))
		case m.Kind == Memory:
			phrases = append(phrases, fmt.Sprintf("retains %sB more memory on %s", display.Rate(m.Loss), m.Workload))
		case m.Kind == Allocations:
			phrases = append(phrases, fmt.Sprintf("makes %s more allocations a step on %s",
				display.Figure(m.Loss), m.Workload))
		default:
			phrases = append(phrases, fmt.Sprintf("loses %.1f%% of the speed on %s with %s",
				100*m.Loss, m.Workload, display.Plural(m.Workers, "worker")))
		}
	}
	return phrases
}

// obstacle says why a cell can have no further round, or is empty.
func obstacle(cell *results.GateCell) string {
	for build, name := range []string{oldBuild: "the old build", newBuild: "the new build"} {
		switch s := &cell.Series[build]; {
		case s.Failure != "":
			return name + " failed: " + display.FirstLine(s.Failure)
		case s.Unsupported != "":
			return name + " lacks " + s.Unsupported + "; choose another --workload"
		case s.Voided() != "":
			return name + " " + display.FirstLine(s.Voided()) + "; that voids its speed"
		}
	}
	return ""
}

func warnings(run *results.Run) []string {
	all := slices.Concat(run.Disturbances(), run.Notes)
	warn := func(warning string) {
		if !slices.Contains(all, warning) {
			all = append(all, warning)
		}
	}
	for _, weakening := range weakenings(run.Plugins[oldBuild], run.Plugins[newBuild]) {
		if !run.Gate.GuardsPromise {
			warn("The new build " + weakening + ".")
		}
	}
	if run.Scope != nil {
		warn("The scope was narrowed, for the check and the audits: " + strings.Join(run.Scope, "; ") + ".")
	}
	for _, cell := range run.Gate.Cells {
		if blemish := cell.Series[oldBuild].Blemish(); blemish != "" {
			warn(fmt.Sprintf("In %s, the old build %s.", cell.Workload, blemish))
		}
		if is := cell.Series[newBuild]; is.WrongLimit != "" && !is.LimitStayedWrong && is.Judged > 0 {
			warn(fmt.Sprintf("In %s, the new build had a late limit: %s.", cell.Workload, is.WrongLimit))
		}
		if !cell.Contended && !isWeighed(&cell) {
			warn("Retained memory is not gated, because a build does not offer inspect.")
		}
		for _, remark := range slices.Concat(cell.Notes, cell.Series[oldBuild].Warnings, cell.Series[newBuild].Warnings) {
			warn(fmt.Sprintf("In %s, %s.", cell.Workload, remark))
		}
		if !countsAllocations(&cell) {
			warn("Allocations are not gated, because a build's runtime does not count them.")
		}
		if !cell.Contended && oneBuildWaits(&cell) {
			warn(fmt.Sprintf("In %s, one build left its core idle, as by sleeping, "+
				"so the cost of a step is by the clock and not by CPU time.", cell.Workload))
		}
		trials, machine := cell.Series[newBuild].Trials, run.Machines[cell.Machine]
		if cell.Contended && len(trials) > 0 && min(trials[0].Procs, machine.Cores) < 2 {
			warn("The workers had one core, on which locks hardly contend, so a loss under contention would not show.")
		} else if cell.Contended && len(trials) > 0 && machine.Usable() < 2 {
			warn(fmt.Sprintf("A control group held the workers to %.3g of the machine's %d cores, "+
				"so a loss under contention may not show.", machine.Quota, machine.Cores))
		}
	}
	return append([]string{}, all...)
}
