package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/eligibility"
)

// Notes say why a design was passed over, where the chosen ones lose, and how the table was measured.
func (v *Verdict) Notes() []string { return v.notes(func(d *Design) string { return d.Label }) }

func (v *Verdict) notes(name func(*Design) string) (all []string) {
	isWhole := gapIn(v.run) == ""
	for _, d := range v.Designs {
		switch {
		case !d.Eligible && (isWhole || d.flaw != eligibility.None):
			all = append(all, fmt.Sprintf("%s is %s.", name(d), d.Reason))
		case d.Eligible && v.hindrance(d) != "":
			all = append(all, fmt.Sprintf("%s is eligible, but %s.", name(d), v.hindrance(d)))
		}
		if changes := d.Guarantees.Changes(); changes != nil {
			all = append(all, fmt.Sprintf("Against %s, %s %s.", v.run.Against, name(d), strings.Join(changes, "; it ")))
		}
		for _, flaw := range d.Inherited {
			all = append(all, fmt.Sprintf("Like %s, %s %s.", v.run.Against, name(d), flaw))
		}
	}
	if !isWhole {
		return all
	}
	for _, d := range v.Designs {
		all = append(all, v.losses(d, name)...)
	}
	return append(all, v.method()...)
}

// losses returns a sentence for each rival that beats a design in some cell. It looks only at the cells of the
// components for which the design was chosen under many threads.
func (v *Verdict) losses(d *Design, name func(*Design) string) (all []string) {
	won := map[component]bool{usersManager: d == v.crowded.users.design, nodeTracker: d == v.crowded.nodes.design}
	for _, rival := range v.Designs {
		var cells []string
		for _, loss := range d.Losses {
			if loss.To == rival.Label && won[loss.about] {
				cells = append(cells, fmt.Sprintf("%s× in %s", display.Figure(loss.Ratio.Median), loss.Cell))
			}
		}
		if cells != nil {
			all = append(all, fmt.Sprintf("%s is slower than %s at times: it has a speed of %s.",
				name(d), name(rival), display.List(cells)))
		}
	}
	return all
}

func (v *Verdict) method() []string {
	placing := v.run.CellNumbered(v.run.Choice.UsersCell)
	table := fmt.Sprintf("The table is from %d rounds of the workload %s, with %s.",
		v.run.Choice.Trials, placing.Workload, display.Plural(placing.Workers, "thread"))
	if needed := neededRate(v.run); needed > 0 {
		table += fmt.Sprintf(" What is needed is %s, in the busiest second of the simulated jobs.",
			display.Plural(needed, "placement"))
	}
	var judged int64
	for _, d := range v.eligible() {
		judged += d.Judged
	}
	all := []string{table, results.CoreDistance(placing)}
	if judged > 0 && !slices.ContainsFunc(v.eligible(), (*Design).inheritsFaults) {
		all = append(all, fmt.Sprintf("Each eligible design kept every property that it was checked for, "+
			"and their %s after the trials agreed with the model as far as each promises.", display.Plural(judged, "answer")))
	}
	return slices.DeleteFunc(all, func(note string) bool { return note == "" })
}
