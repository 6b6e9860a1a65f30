package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/results"
)

// obstacles returns what makes two runs unfit to compare at all.
func obstacles(before, after *results.Run) (found []string) {
	switch {
	case len(before.Cells) == 0 || len(after.Cells) == 0:
		return []string{"both must be runs of bench or profile, with at least one cell"}
	case before.Plugins[0].ID != after.Plugins[0].ID:
		found = append(found, fmt.Sprintf("the baseline was %s and is now %s",
			before.Plugins[0].Label, after.Plugins[0].Label))
	}
	if before.Method.CallerLock != after.Method.CallerLock {
		found = append(found, "only one of them used --caller-lock")
	}
	if before.Method.Rate > 0 || after.Method.Rate > 0 {
		found = append(found, "--rate fixes the throughput, so a loss would not show")
	}
	return found
}

// differences describes how two runs differ in ways that a reader should know of, but that still let their ratios be
// compared.
func differences(before, after *results.Run) (notes []string) {
	if before.Method.Seed != after.Method.Seed {
		notes = append(notes, "The seeds differ, so the tapes do too, "+
			"and an edit to a workload or to its queues would go unnoticed.")
	}
	if before.Method.Duration != after.Method.Duration {
		notes = append(notes, fmt.Sprintf("A trial was %v and is now %v.", before.Method.Duration, after.Method.Duration))
	}
	isSliced := func(c results.Cell) bool { return c.Sliced }
	if slices.ContainsFunc(before.Cells, isSliced) != slices.ContainsFunc(after.Cells, isSliced) {
		notes = append(notes, "The plugins took turns in slices in one run only, "+
			"which can move a ratio by a few percent: see --slice.")
	}
	if was, is := processors(before), processors(after); was != is {
		notes = append(notes, fmt.Sprintf("The CPU was %s and is now %s, which can move a ratio.", was, is))
	}
	return notes
}

func processors(run *results.Run) string {
	var names []string
	for _, m := range run.Machines {
		names = append(names, m.CPU)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " and ")
}

// pair is one plugin's number in each run.
type pair struct{ before, after int }

// matchPlugins pairs the plugins of the two runs, other than the baseline and the references. It first pairs those
// with the same program and options, and then those with only the same program.
func (c *Comparison) matchPlugins(before, after *results.Run) (pairs []pair) {
	was, is := rivals(before), rivals(after)
	program := func(id string) string { return strings.Split(id, ":")[0] }
	for _, key := range []func(id string) string{func(id string) string { return id }, program} {
		was = slices.DeleteFunc(was, func(i int) bool {
			at := slices.IndexFunc(is, func(j int) bool { return key(after.Plugins[j].ID) == key(before.Plugins[i].ID) })
			if at >= 0 {
				pairs, is = append(pairs, pair{i, is[at]}), slices.Delete(is, at, at+1)
			}
			return at >= 0
		})
	}
	for _, p := range pairs {
		if old, now := before.Plugins[p.before], after.Plugins[p.after]; old.ID != now.ID {
			c.notes = append(c.notes, fmt.Sprintf("%s is compared with the old run's %s.", now.Label, old.Label))
		}
	}
	for _, i := range was {
		c.doubt("the new run lacks the plugin %s", before.Plugins[i].Label)
	}
	for _, j := range is {
		c.notes = append(c.notes, fmt.Sprintf("%s is new, and has nothing to be compared with.", after.Plugins[j].Label))
	}
	return pairs
}

func rivals(run *results.Run) (numbers []int) {
	for i, p := range run.Plugins {
		if i > 0 && !p.Floor {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// mismatch says why two cells of one name did not measure the same thing, or is empty.
func mismatch(before, after *results.Run, was, is *results.Cell) string {
	if !slices.Equal(was.Steps, is.Steps) || before.Method.Seed == after.Method.Seed && was.Load != is.Load {
		return "its workload or its queues changed"
	}
	if old, now := cores(before, was), cores(after, is); old != now {
		return fmt.Sprintf("its cores went from %d to %d, and contention with them", old, now)
	}
	return ""
}

// cores returns how many cores the baseline could use, which GOMAXPROCS may limit.
func cores(run *results.Run, cell *results.Cell) int {
	if trials := cell.Series[0].Trials; len(trials) > 0 {
		return trials[0].Procs
	}
	return run.Machines[cell.Machine].Cores
}

// breakdown says why a series cannot be judged, or is empty.
func breakdown(s *results.Series) string {
	switch {
	case s.Unsupported != "":
		return "is unsupported"
	case s.Voided() != "":
		return "made an accounting error"
	case s.Failure != "":
		return "failed"
	case len(s.Trials) == 0:
		return "has no trial"
	}
	return ""
}
