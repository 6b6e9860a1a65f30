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

// The flaws after None are listed with the gravest first.
const (
	None Flaw = iota
	// Violation means that the plugin violated a property or broke its own promise.
	Violation
	// Unfit means that the plugin broke no promise, but did something that no scheduler can live with, such as
	// growing without bound or starving a worker.
	Unfit
	// Breakdown means that the plugin failed, or that its check was inconclusive.
	Breakdown
	// Racing means that the plugin has no admission, and its callers passed a cap, a maximum or a node's size.
	Racing
)

// Finding is the gravest flaw that a run shows.
type Finding struct {
	Flaw Flaw
	// Reason completes a sentence that begins with the plugin's name, as in "violated no-leak".
	Reason string
}

// Of returns the gravest flaw of the plugin with the given index in run.Plugins. A result of None is a pass only if
// the caller also knows that the run examined the plugin.
//
// In a run against an old build, a flaw that the old build shows too does not count: see [Inherited].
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

// Inherited describes each flaw that would have ruled a plugin out, had the old build not shown it too. Each phrase
// completes a sentence that begins with the plugin's name. Violated properties are not among them, because
// [results.Guarantees] lists those.
func Inherited(run *results.Run, plugin int) []string {
	e := examine(run, plugin)
	// Each of these calls adds the flaws that it finds inherited to e.inherited. Their results are not needed.
	_, _, _, _ = e.violation(), e.unfitness(), e.breakdown(), e.racing()
	// told counts the departures that have been listed for each workload. Further cells of a workload mostly hold
	// other examples of the same departures, so a cell is listed only if it has more.
	told := map[string]int{}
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
	run    *results.Run
	number int
	// old is the old build's index in the run's Plugins, or -1 if there is none.
	old        int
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

// inAnyCell returns the first finding that is not inherited, with the workload in which it was made. The function
// isShared reports whether the old build's series in that cell has the same flaw. If it is nil, no finding is
// inherited.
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

// IsExact reports whether a plugin promises decisions that equal the model's even while writes are in flight, as
// they nearly always are in a busy scheduler. Any other design counts as stale.
func IsExact(promise capacity.Promise) bool {
	return promise.Guarantee == capacity.Exact || promise.AtomicDecisions
}

// violation describes a violated property or a broken promise, or returns "". It looks at the benchmark and the
// simulation as well as the check, because they reach states that the check's short scripts do not.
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
	// The harness has already set aside the departures that an audit found in the old build too. But a plugin that
	// refuses a valid write ends its window with nothing to audit, so that case is compared here.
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

// starvation describes a cell in which more than half of the trials starved a worker, or returns "". The half is of
// all planned trials, such as 7 of 12, so later trials cannot undo the finding. It is inherited if the old build
// starved a worker in at least a third as many trials.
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

// racing describes excess that a plugin let through for want of admission, or returns "". The flaw is inherited if
// the plugin has all the admission that the old build has. The change is then not to blame, and whether the callers
// pass a bound in one trial is down to chance.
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
