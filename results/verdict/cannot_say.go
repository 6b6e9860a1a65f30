package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// cannotSay returns the questions that the run leaves open.
func (v *Verdict) cannotSay() []string {
	all := []string{v.aboutTheMachine()}
	if simulation := v.run.Simulation; simulation != nil {
		all = append(all, fmt.Sprintf("What harm stale limits do on another trace than %s, or in other queues: "+
			"try --trace and --config.", traceName(simulation.Scenario.Trace)))
	}
	all = append(all, "That a design is always right: the check and the audits are short searches, and no proof.")
	if v.run.Scope != nil {
		all = append(all, "Anything beyond its scope: "+strings.Join(v.run.Scope, "; ")+".")
	}
	if rate := v.run.Method.Rate; rate > 0 {
		all = append(all, fmt.Sprintf("Which design is faster beyond --rate, at %s steps a second.", display.Rate(rate)))
	}
	users, nodes := v.crowded.users.design, v.crowded.nodes.design
	if users != nil && nodes != nil && users.Plugin != nodes.Plugin {
		all = append(all, "How the two do together: each was measured within its own plugin.")
	}
	for _, d := range v.eligible() {
		all = append(all, v.aboutDesign(d)...)
	}
	return all
}

func traceName(trace string) string {
	if trace == "built-in" {
		return "the built-in one"
	}
	return trace
}

func (v *Verdict) aboutTheMachine() string {
	cell := v.run.CellNumbered(v.run.Choice.UsersCell)
	cores := max(int(v.run.Machines[cell.Machine].Usable()), 1)
	for _, series := range cell.Series {
		if len(series.Trials) > 0 {
			// GOMAXPROCS may have held the plugin to fewer cores than the machine has.
			cores = min(cores, series.Trials[0].Procs)
		}
	}
	caller := "under a caller's lock itself (try --caller-lock)"
	if v.run.Method.CallerLock {
		caller = "without the caller's lock"
	}
	return fmt.Sprintf("Anything about more than %s, or about speed %s.", display.Plural(cores, "core"), caller)
}

func (v *Verdict) aboutDesign(d *Design) (all []string) {
	if d.offers(usersManager) && !d.offers(nodeTracker) && len(v.crowded.users.candidates) > 1 {
		all = append(all, fmt.Sprintf("How fast %s places with a better node tracker: it was lent that of locking.",
			d.Label))
	}
	if !v.isNamed(d) {
		return all
	}
	if slices.Contains(d.plugin.Lacks, "inspect") {
		all = append(all, fmt.Sprintf("Whether the memory of %s grows with its calls: it does not offer inspect.", d.Label))
	}
	if d == v.crowded.users.design && !d.admits(usersManager) || d == v.crowded.nodes.design && !d.admits(nodeTracker) {
		all = append(all, fmt.Sprintf("That %s never passes a bound: no excess was seen, "+
			"but it has no admission to prevent one.", d.Label))
	}
	if d == v.crowded.users.design && !d.isExact() {
		all = append(all, fmt.Sprintf("How often %s decides wrongly among concurrent writes: "+
			"the simulation has one thread.", d.Label))
	}
	if deadline := d.promise().Deadline; d == v.crowded.users.design && deadline > v.run.Method.Duration {
		all = append(all, fmt.Sprintf("What the refreshes of %s cost: a trial is shorter than its deadline of %v, "+
			"so try a longer --duration.", d.Label, deadline))
	}
	if slices.ContainsFunc(v.run.Cells, func(c results.Cell) bool { return d.in(&c).WrongLimit != "" }) {
		all = append(all, fmt.Sprintf("That %s meets its deadline under load: a limit was late after a trial.",
			d.Label))
	}
	if unsupported := d.Guarantees.Unsupported; len(unsupported) > 0 && d.offers(usersManager) && d.offers(nodeTracker) {
		all = append(all, fmt.Sprintf("Whether %s keeps %s: it lacks what checking them needs.",
			d.Label, display.List(unsupported)))
	}
	return all
}

func (v *Verdict) isNamed(d *Design) bool {
	named := []*Design{v.crowded.users.design, v.crowded.nodes.design, v.alone.users.design, v.alone.nodes.design}
	return slices.Contains(named, d)
}
