// Package eligibility says whether a run rules a plugin out. It is the one judge
// of that: a verdict ships only an eligible design, a gate passes only an eligible
// build, and the harness stops timing one that is ruled out.
package eligibility

import (
	"cmp"
	"fmt"
	"slices"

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
//
// In a run against an old build, a flaw that the old build shows too is no flaw: see [Inherited].
func Of(run *results.Run, plugin int) Finding {
	e := examine(run, plugin)
	for _, f := range []Finding{
		{Violation, e.violation()}, {Unfit, e.unfitness()}, {Breakdown, e.breakdown()}, {Racing, e.racing()},
	} {
		if f.Reason != "" {
			return f
		}
	}
	return Finding{}
}

// Inherited tells of each flaw that would have ruled a plugin out, had the old build not shown it
// too. Each follows the plugin's name. The guarantees of the check are not among them.
func Inherited(run *results.Run, plugin int) []string {
	e := examine(run, plugin)
	_, _, _, _ = e.violation(), e.unfitness(), e.breakdown(), e.racing()
	told := map[string]int{} // by workload, whose cells mostly have other examples of the same departures
	for _, cell := range run.AllCells() {
		departures := cell.Series[plugin].Inherited
		if len(departures) <= told[cell.Workload] {
			continue
		}
		told[cell.Workload] = len(departures)
		for _, departure := range departures {
			e.inherit(fmt.Sprintf("departs from the model: %s (in %s)", departure, cell.Workload))
		}
	}
	return e.inherited
}

type examined struct {
	run        *results.Run
	number     int
	old        int // the number of the old build, or -1
	guarantees results.Guarantees
	inherited  []string
}

func examine(run *results.Run, plugin int) *examined {
	old := slices.IndexFunc(run.Plugins, func(p results.Plugin) bool { return p.Old })
	return &examined{run: run, number: plugin, old: old, guarantees: run.GuaranteesOf(run.Plugins[plugin].AsTyped())}
}

func (e *examined) inherit(flaw string) { e.inherited = append(e.inherited, flaw) }

// unlessInherited returns a flaw, unless the old build shares it.
func (e *examined) unlessInherited(flaw string, isShared func(old int) bool) string {
	if flaw != "" && e.old >= 0 && isShared(e.old) {
		e.inherit(flaw)
		return ""
	}
	return flaw
}

// inAnyCell returns the first finding, with where it was made. IsShared, unless nil, says
// whether the old build's series in that cell has the same flaw.
func (e *examined) inAnyCell(find func(*results.Series) string, isShared func(own, old *results.Series) bool) string {
	for _, cell := range e.run.AllCells() {
		own := &cell.Series[e.number]
		finding := find(own)
		if finding == "" {
			continue
		}
		finding = e.unlessInherited(fmt.Sprintf("%s (in %s)", display.FirstLine(finding), cell.Workload),
			func(old int) bool { return isShared != nil && isShared(own, &cell.Series[old]) })
		if finding != "" {
			return finding
		}
	}
	return ""
}

func (e *examined) promise() capacity.Promise {
	return *cmp.Or(e.run.Plugins[e.number].Promise, &capacity.Promise{Guarantee: capacity.Eventual})
}

// IsExact reports whether decisions are promised to be right with writes in
// flight, as a busy scheduler nearly always has. Any other design is stale.
func IsExact(promise capacity.Promise) bool {
	return promise.Guarantee == capacity.Exact || promise.AtomicDecisions
}

// violation also holds the benchmark and the simulation to the promise, as they
// reach states that the check's short scripts do not.
func (e *examined) violation() string {
	if breach := e.guarantees.Breach(); breach != "" {
		return breach + ", as " + results.CheckFile + " shows"
	}
	var simulated string
	if broken := e.run.SimulationOf(e.number).BrokenPromise(); broken != "" {
		simulated = e.unlessInherited(broken+" in the simulation", func(old int) bool {
			metrics := e.run.SimulationOf(old).SimulationMetrics
			return metrics != nil && metrics.WrongDecisions() > 0 && e.run.Plugins[old].Promise != nil &&
				IsExact(*e.run.Plugins[old].Promise) == IsExact(e.promise())
		})
	}
	// The harness has already set aside what an audit found in the old build too. But a
	// valid write that is refused ends the window, and then there is nothing to audit.
	bothRefused := func(own, old *results.Series) bool { return own.Void != "" && old.Void != "" }
	wrongRead := func(s *results.Series) string {
		switch {
		case s.WrongScan != "":
			return "gave a wrong list of nodes: " + s.WrongScan
		case s.WrongLimit != "" && (s.LimitStayedWrong || e.promise().Deadline == 0):
			return "had a wrong limit: " + s.WrongLimit
		}
		return ""
	}
	excess := func(s *results.Series) string {
		if e.brokeAdmission(s.Placing) {
			return "let through " + s.Placing.Excess() + ", though it offers admission"
		}
		return ""
	}
	return cmp.Or(simulated, e.inAnyCell((*results.Series).Voided, bothRefused), e.inAnyCell(wrongRead, nil),
		e.inAnyCell(excess, bothExceed))
}

// bothExceed reports whether the old build passed each kind of bound that the plugin did.
func bothExceed(own, old *results.Series) bool {
	is, was := own.Placing, old.Placing
	return was != nil && (is.GrantsAboveCap == 0 || was.GrantsAboveCap > 0) &&
		(is.BeyondQueue.IsZero() || !was.BeyondQueue.IsZero()) && (is.BeyondNode.IsZero() || !was.BeyondNode.IsZero())
}

// brokeAdmission reports whether a component passed a bound that its admission must hold.
func (e *examined) brokeAdmission(p *results.Placing) bool {
	if p == nil {
		return false
	}
	users := !p.BeyondQueue.IsZero() || p.GrantsAboveCap > 0 && IsExact(e.promise())
	return users && p.Users == results.ByAdmission || !p.BeyondNode.IsZero() && p.Nodes == results.ByAdmission
}

func (e *examined) unfitness() string {
	audited := func(s *results.Series) string {
		switch {
		case s.Unexplained != "":
			return "gave an answer that no state explains: " + s.Unexplained
		case s.Growth != "":
			return "grows with the number of calls: " + s.Growth
		}
		return ""
	}
	aboveCap := func(s *results.Series) string {
		if p := s.Placing; p != nil && p.GrantsAboveCap > 0 && p.Users == results.ByAdmission && !e.brokeAdmission(p) {
			return "let through " + p.Excess()
		}
		return ""
	}
	return cmp.Or(e.inAnyCell(audited, nil), e.inAnyCell(aboveCap, bothExceed), e.starvation())
}

// starvation counts the trials that are still to come, so that it holds for good once it holds.
func (e *examined) starvation() string {
	for _, cell := range e.run.AllCells() {
		starved := func(plugin int) (trials int) {
			for _, trial := range cell.Series[plugin].Trials {
				if e.run.Starved(cell, trial) {
					trials++
				}
			}
			return trials
		}
		own, trials := starved(e.number), len(cell.Series[e.number].Trials)
		if 2*own <= max(trials, e.run.TrialsIn(cell.Number), results.MinTrials) {
			continue
		}
		flaw := fmt.Sprintf("starves workers: in %d of %s, one took under a twentieth of the mean number of steps (in %s)",
			own, display.Plural(trials, "trial"), cell.Workload)
		if flaw = e.unlessInherited(flaw, func(old int) bool { return 3*starved(old) >= own }); flaw != "" {
			return flaw
		}
	}
	return ""
}

// racing is inherited if the plugin has all the admission that the old build has. Whether its
// callers pass a bound is then no doing of the change, and is down to chance in a single trial.
func (e *examined) racing() string {
	return e.inAnyCell(func(s *results.Series) string {
		p := s.Placing
		if p.Excess() == "" || p.Users != results.ByCheckThenAct && p.Nodes != results.ByCheckThenAct {
			return ""
		}
		return "lacks admission, and its workers let through " + p.Excess()
	}, func(own, old *results.Series) bool {
		lost := func(was, is results.Way) bool { return is == results.ByCheckThenAct && was != is }
		is, was := own.Placing, old.Placing
		return was != nil && !lost(was.Users, is.Users) && !lost(was.Nodes, is.Nodes)
	})
}

func (e *examined) breakdown() string {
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
		e.unlessInherited(failed(" in the simulation", e.run.SimulationOf(e.number).Failure),
			func(old int) bool { return e.run.SimulationOf(old).Failure != "" }),
		e.inAnyCell(func(s *results.Series) string { return failed("", s.Failure) }, nil),
	)
}
