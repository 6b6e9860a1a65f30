package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// Text returns the run for a terminal.
func (y *Yarn) Text() string {
	var text strings.Builder
	fmt.Fprintln(&text, y.Speeds().Text(""))
	if profiles := y.Profiles(); len(profiles.Rows) > 0 {
		fmt.Fprintln(&text, profiles.Text(""))
	}
	for _, line := range slices.Concat(y.Caveats(), y.Method()) {
		fmt.Fprintln(&text, line)
	}
	return display.Text(text.String())
}

// Speeds has a row for each variant in each cell.
func (y *Yarn) Speeds() table.Table {
	t := table.Table{Head: append(y.head(), "containers/CPU s", "95% interval", "ratio", "allocations")}
	if y.Async {
		t.Head = append(t.Head, "containers/s", "ratio by the clock")
	}
	for i := range y.Cells {
		cell := &y.Cells[i]
		for k := range cell.Variants {
			v := &cell.Variants[k]
			speed, interval := v.estimate(YarnTrial.perCPUSecond), "-"
			if speed.HasInterval() {
				interval = display.Rate(speed.Low) + "–" + display.Rate(speed.High)
			}
			row := append(y.labels(cell, v), display.Rate(speed.Median), interval, cell.ratioText(k, YarnTrial.perCPUSecond),
				y.allocations(cell, k))
			if y.Async {
				row = append(row, display.Rate(v.estimate(YarnTrial.perSecond).Median), cell.ratioText(k, YarnTrial.perSecond))
			}
			t.Add(row...)
		}
	}
	return t
}

// hasShapes reports whether any cell has several applications for each user, or generated queues. The table then
// needs more columns.
func (y *Yarn) hasShapes() bool {
	return slices.ContainsFunc(y.Cells, func(c YarnCell) bool { return c.Apps > 1 || c.Queues != "" })
}

func (y *Yarn) head() []string {
	if y.hasShapes() {
		return []string{"load", "ordering", "users", "apps each", "queues", "nodes", "variant"}
	}
	return []string{"load", "ordering", "users", "variant"}
}

func (y *Yarn) labels(c *YarnCell, v *YarnVariant) []string {
	labels := []string{c.Load, c.Ordering, display.Count(c.Users)}
	if y.hasShapes() {
		labels = append(labels, display.Count(max(c.Apps, 1)), cmp.Or(c.Queues, "-"), display.Count(c.Nodes))
	}
	return append(labels, v.Name)
}

func (c *YarnCell) ratioText(variant int, measure func(YarnTrial) float64) string {
	if variant == 0 {
		return "baseline"
	}
	return c.ratio(variant, measure).AsRatio()
}

func (y *Yarn) allocations(cell *YarnCell, variant int) string {
	switch same := y.sameAllocations(cell, variant); {
	case variant == 0:
		return "-"
	case same == nil:
		return "not compared"
	case *same:
		return "all " + display.Count(cell.Variants[variant].Compared) + " identical"
	}
	return "DIFFERENT"
}

// sameAllocations reports whether a variant allocated as the baseline did. It returns nil if there was nothing to
// compare.
func (y *Yarn) sameAllocations(cell *YarnCell, variant int) *bool {
	if y.Async || len(cell.Variants) == 1 {
		return nil
	}
	return new(cell.Variants[variant].Difference == nil)
}

// profileParts are the keys of a profile, in the order of the table.
var profileParts = []string{
	"users_manager", "tracker", "queues", "walk", "ordering", "commit", "release", "tokens", "masters", "other",
}

// Profiles has a row for each variant that was profiled.
func (y *Yarn) Profiles() table.Table {
	t := table.Table{Head: y.head()}
	for _, part := range profileParts {
		t.Head = append(t.Head, strings.ReplaceAll(part, "_", " "))
	}
	t.Head = append(t.Head, "samples")
	for i := range y.Cells {
		for _, v := range y.Cells[i].Variants {
			shares, samples := v.shares()
			if samples == 0 {
				continue
			}
			row := y.labels(&y.Cells[i], &v)
			for _, part := range profileParts {
				row = append(row, fmt.Sprintf("%.0f%%", 100*shares[part]))
			}
			t.Add(append(row, display.Count(samples))...)
		}
	}
	return t
}

func (v *YarnVariant) shares() (shares map[string]float64, samples int) {
	for _, count := range v.Profile {
		samples += count
	}
	if samples == 0 {
		return nil, 0
	}
	shares = map[string]float64{}
	for _, part := range profileParts {
		shares[part] = float64(v.Profile[part]) / float64(samples)
	}
	return shares, samples
}

// Caveats returns what makes a figure doubtful.
func (y *Yarn) Caveats() (lines []string) {
	for i := range y.Cells {
		if cell := &y.Cells[i]; !cell.Settled {
			lines = append(lines, fmt.Sprintf("The compiler had not settled on %s: "+
				"it worked for %.0f%% of the trials' time. A longer --warmup may help.",
				cell.Title(), 100*cell.Compiling))
		}
		if share := y.Cells[i].Variants[0].coreShare(); share < leastShare {
			lines = append(lines, fmt.Sprintf("The machine was busy on %s: the baseline had %.0f%% of a core.",
				y.Cells[i].Title(), 100*share))
		}
	}
	if len(y.Cells) > 0 && len(y.Cells[0].Variants[0].Trials) < MinTrials {
		lines = append(lines, fmt.Sprintf("With fewer than %d trials there is no interval, and so no winner.", MinTrials))
	}
	return lines
}

// Method says how the figures were taken.
func (y *Yarn) Method() []string {
	if len(y.Cells) == 0 {
		return nil
	}
	counted := "CPU time counts the scheduling thread and the masters' calls, and not RPC, " +
		"logging or the garbage collector. " +
		"Every allocation and headroom is compared with the baseline's."
	if y.Async {
		counted = "Scheduling was asynchronous, so allocations do not repeat. CPU time counts the scheduler's threads, " +
			"which also work when there is nothing to allocate."
	}
	return []string{
		fmt.Sprintf("Medians of %s, paired: the variants take the same heartbeats in turn. %s.",
			display.Plural(len(y.Cells[0].Variants[0].Trials), "trial"), y.Runtime),
		counted,
	}
}
