// Package eligibility says whether a run rules a plugin out. It is the one judge
// of that: a verdict ships only an eligible design, a gate passes only an eligible
// build, and the harness stops timing one that is ruled out.
package eligibility

import (
	"cmp"
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// Flaw is a kind of thing that keeps a plugin from being eligible.
type Flaw int

// The flaws, from the gravest on.
const (
	None      Flaw = iota
	Violation      // it broke a guarantee, or its own promise
	Unfit          // it did what it never promised not to, and what no scheduler can live with
	Breakdown      // it failed, or its check was inconclusive
	Racing         // it has no admission, and its callers passed a bound
)

// Finding is the gravest flaw that a run shows.
type Finding struct {
	Flaw   Flaw
	Reason string // follows the plugin's name, as in "violated no-leak"
}

// Of takes a plugin's number in the run. No flaw is no pass, unless the caller
// also knows that the run examined the plugin.
func Of(run *results.Run, plugin int) Finding {
	e := examined{run, plugin, run.GuaranteesOf(run.Plugins[plugin].AsTyped())}
	for _, f := range []Finding{
		{Violation, e.violation()}, {Unfit, e.unfitness()}, {Breakdown, e.breakdown()}, {Racing, e.racing()},
	} {
		if f.Reason != "" {
			return f
		}
	}
	return Finding{}
}

type examined struct {
	run        *results.Run
	number     int
	guarantees results.Guarantees
}

// inAnyCell returns the first finding, with where it was made.
func (e examined) inAnyCell(find func(*results.Cell, *results.Series) string) string {
	for _, cell := range e.run.AllCells() {
		if finding := find(cell, &cell.Series[e.number]); finding != "" {
			return fmt.Sprintf("%s (in %s)", display.FirstLine(finding), cell.Workload)
		}
	}
	return ""
}

func (e examined) promise() capacity.Promise {
	return *cmp.Or(e.run.Plugins[e.number].Promise, &capacity.Promise{Guarantee: capacity.Eventual})
}

// IsExact reports whether decisions are promised to be right with writes in
// flight, as a busy scheduler nearly always has. Any other design is stale.
func IsExact(promise capacity.Promise) bool {
	return promise.Guarantee == capacity.Exact || promise.AtomicDecisions
}

// violation also holds the benchmark and the simulation to the promise, as they
// reach states that the check's short scripts do not.
func (e examined) violation() string {
	if breach := e.guarantees.Breach(); breach != "" {
		return breach + ", as " + results.CheckFile + " shows"
	}
	if m := e.run.SimulationOf(e.number).SimulationMetrics; m != nil && m.WrongGrants+m.WrongRefusals > 0 && (IsExact(e.promise()) || e.promise().ExactDecisions) {
		return "promises exact decisions, and made " + display.Plural(m.WrongGrants+m.WrongRefusals, "wrong one") + " in the simulation"
	}
	return e.inAnyCell(func(_ *results.Cell, s *results.Series) string {
		switch {
		case s.Voided() != "":
			return s.Voided()
		case s.WrongLimit != "" && (s.LimitStayedWrong || e.promise().Deadline == 0):
			return "had a wrong limit: " + s.WrongLimit
		case e.brokeAdmission(s.Placing):
			return "let through " + s.Placing.Excess() + ", though it offers admission"
		}
		return ""
	})
}

// brokeAdmission reports whether a component passed a bound that its admission must hold.
func (e examined) brokeAdmission(p *results.Placing) bool {
	if p == nil {
		return false
	}
	users := !p.BeyondQueue.IsZero() || p.GrantsAboveCap > 0 && IsExact(e.promise())
	return users && p.Users == results.ByAdmission || !p.BeyondNode.IsZero() && p.Nodes == results.ByAdmission
}

func (e examined) unfitness() string {
	return e.inAnyCell(func(cell *results.Cell, s *results.Series) string {
		switch p := s.Placing; {
		case s.Unexplained != "":
			return "gave an answer that no state explains: " + s.Unexplained
		case s.Growth != "":
			return "grows with the number of calls: " + s.Growth
		case p != nil && p.GrantsAboveCap > 0 && p.Users == results.ByAdmission:
			return "let through " + p.Excess()
		}
		return e.starvation(cell, s)
	})
}

// starvation counts the trials that are still to come, so that it holds for good once it holds.
func (e examined) starvation(cell *results.Cell, s *results.Series) string {
	starved := 0
	for _, trial := range s.Trials {
		if trial.Starved(cell.Workers) {
			starved++
		}
	}
	if 2*starved <= max(len(s.Trials), e.run.TrialsIn(cell.Number), results.MinTrials) {
		return ""
	}
	return fmt.Sprintf("starves workers: in %d of %s, one took under a twentieth of the mean number of steps",
		starved, display.Plural(len(s.Trials), "trial"))
}

func (e examined) racing() string {
	return e.inAnyCell(func(_ *results.Cell, s *results.Series) string {
		if s.Placing.Excess() == "" {
			return ""
		}
		return "lacks admission, and its workers let through " + s.Placing.Excess()
	})
}

func (e examined) breakdown() string {
	failed := func(where, failure string) string {
		if failure == "" {
			return ""
		}
		return "failed" + where + ": " + display.FirstLine(failure)
	}
	var doubt string
	if e.guarantees.Checked() > 0 || e.guarantees.Failure != "" || e.run.Complete {
		doubt = e.guarantees.Doubt()
	}
	return cmp.Or(
		doubt,
		failed(" in the simulation", e.run.SimulationOf(e.number).Failure),
		e.inAnyCell(func(_ *results.Cell, s *results.Series) string { return failed("", s.Failure) }),
	)
}
