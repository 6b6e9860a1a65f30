// Package compare judges whether a plugin lost speed between two runs. Absolute
// speed differs too much between runs for that, so it compares each plugin's
// ratio to the baseline of its own run.
package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

// Verdict is the outcome of a comparison.
type Verdict int

const (
	// Inconclusive means that no regression was found, but that one could have been missed.
	Inconclusive Verdict = iota
	// Passed means that all of the old run was compared, and every interval rules out a regression.
	Passed
	// Regressed means a significant loss beyond the threshold.
	Regressed
)

// Comparison is the result of [Runs].
type Comparison struct {
	threshold float64
	rows      []*row
	// tested counts the rows that are not the baseline's.
	tested int
	// doubts holds the reasons why the comparison cannot pass, even with no regression.
	doubts   []string
	notes    []string
	warnings []string
}

// row is one plugin in one cell. Its figures are ratios to the baseline, or the
// baseline's own steps a second.
type row struct {
	cell, plugin string
	baseline     bool
	was, is      float64
	p            float64
	// low and high bound the interval of the change. They are infinite if there are too few trials.
	low, high float64
	trials    [2]int
}

func (r *row) change() float64 { return r.is/r.was - 1 }

func (r *row) interval() string {
	if math.IsInf(r.low, 0) {
		return "-"
	}
	return fmt.Sprintf("%+.1f%% to %+.1f%%", 100*r.low, 100*r.high)
}

func (c *Comparison) doubt(format string, args ...any) {
	c.doubts = append(c.doubts, fmt.Sprintf(format, args...))
}

// Runs compares two runs. A loss counts if it is significant and takes more than
// threshold, a fraction, off the ratio.
func Runs(before, after *results.Run, threshold float64) *Comparison {
	c := &Comparison{threshold: threshold}
	if found := obstacles(before, after); found != nil {
		c.doubt("the runs are not comparable: %s", strings.Join(found, "; "))
		return c
	}
	c.notes = differences(before, after)
	if !before.Complete || !after.Complete {
		c.doubt("a run is partial: let it finish, or merge all its parts")
	}
	pairs := c.matchPlugins(before, after)
	unmatched := map[string]*results.Cell{}
	for i := range after.Cells {
		unmatched[after.Cells[i].ID()] = &after.Cells[i]
	}
	for i := range before.Cells {
		was := &before.Cells[i]
		if is := unmatched[was.ID()]; is == nil {
			c.doubt("the runs are not comparable in %s: the new run lacks it", was.Title())
		} else if why := mismatch(before, after, was, is); why != "" {
			c.doubt("the runs are not comparable in %s: %s", was.Title(), why)
		} else {
			c.addCell(after, was, is, pairs)
		}
		delete(unmatched, was.ID())
	}
	if len(unmatched) > 0 {
		c.notes = append(c.notes, fmt.Sprintf("Left out: %s that only the new run has.",
			display.Plural(len(unmatched), "cell")))
	}
	c.judge()
	c.warn(before, after)
	return c
}

func (c *Comparison) addCell(after *results.Run, was, is *results.Cell, pairs []pair) {
	for _, p := range slices.Insert(slices.Clone(pairs), 0, pair{}) {
		old, now := &was.Series[p.before], &is.Series[p.after]
		r := &row{cell: is.Title(), plugin: after.Plugins[p.after].Label, baseline: p == pair{}}
		oldRatios, ratios := old.Ratios(&was.Series[0]), now.Ratios(&is.Series[0])
		switch {
		case old.Unsupported != "":
			c.notes = append(c.notes, fmt.Sprintf("In %s, %s was unsupported in the old run.", r.cell, r.plugin))
		case breakdown(now) != "":
			c.doubt("in %s, %s %s in the new run", r.cell, r.plugin, breakdown(now))
		case breakdown(old) != "":
			c.doubt("in %s, %s %s in the old run", r.cell, r.plugin, breakdown(old))
		case r.baseline:
			r.was, r.is, r.p = rankTest(throughputs(old), throughputs(now))
			c.rows = append(c.rows, r)
			continue
		case len(oldRatios) == 0 || len(ratios) == 0:
			c.doubt("in %s, %s shares no round with the baseline", r.cell, r.plugin)
		default:
			r.was, r.is, r.p = rankTest(oldRatios, ratios)
			r.low, r.high = changeInterval(oldRatios, ratios)
			r.trials = [2]int{len(oldRatios), len(ratios)}
			c.rows, c.tested = append(c.rows, r), c.tested+1
		}
		// If the baseline broke down, the cell has no ratios to compare.
		if r.baseline {
			return
		}
	}
}

func throughputs(s *results.Series) (all []float64) {
	for _, trial := range s.Valid() {
		all = append(all, trial.Throughput())
	}
	return all
}

func (c *Comparison) judge() {
	var losses, gains []*row
	tooFew := false
	for _, r := range c.rows {
		switch {
		case r.baseline:
			continue
		case r.is < r.was:
			losses = append(losses, r)
		default:
			gains = append(gains, r)
		}
		tooFew = tooFew || !c.canBeSignificant(r)
	}
	correct(losses, c.tested)
	correct(gains, c.tested)
	if tooFew {
		c.doubt("there are too few trials ever to reach significance in %s: each run needs --trials %d or more",
			display.Plural(c.tested, "comparison"), trialsNeeded(c.tested))
	} else if c.tested == 0 && c.doubts == nil {
		c.doubt("the runs are not comparable: they share no plugin but the baseline")
	}
	if dearer := c.rowsFound(dearerBaseline); len(dearer) > 0 {
		worst := slices.MinFunc(dearer, byChange)
		c.doubt("the baseline itself got dearer in %s: at worst, %s lost %.1f%% in %s. Either the machine was slower, "+
			"or code that the plugins share is, and ratios hide such a loss. headroom gate tells which",
			display.Plural(len(dearer), "cell"), worst.plugin, -100*worst.change(), worst.cell)
	}
	if open := c.rowsFound(undecided); len(open) > 0 {
		c.doubt("in %d of %s the interval reaches past the threshold of %.4g%%: use more --trials, or headroom gate",
			len(open), display.Plural(c.tested, "comparison"), 100*c.threshold)
	}
}

func (c *Comparison) canBeSignificant(r *row) bool {
	return canBeSignificant(r.trials[0], r.trials[1], c.tested)
}

func (c *Comparison) warn(before, after *results.Run) {
	for _, warning := range before.Disturbances() {
		c.warnings = append(c.warnings, "In the old run: "+warning)
	}
	for _, warning := range after.Disturbances() {
		c.warnings = append(c.warnings, "In the new run: "+warning)
	}
}

// These findings appear in the table, and also decide the verdict.
const (
	regression     = "REGRESSION"
	undecided      = "inconclusive"
	dearerBaseline = "DEARER baseline"
)

func (c *Comparison) rowsFound(finding string) []*row {
	return slices.DeleteFunc(slices.Clone(c.rows), func(r *row) bool { return c.finding(r) != finding })
}

func byChange(a, b *row) int { return cmp.Compare(a.change(), b.change()) }

func (c *Comparison) finding(r *row) string {
	lost := r.p < alpha && -r.change() > c.threshold
	switch {
	case r.baseline && lost:
		return dearerBaseline
	case r.baseline:
		return "baseline"
	case !c.canBeSignificant(r):
		return "too few trials"
	case lost:
		return regression
	case -r.low > c.threshold:
		return undecided
	case r.p >= alpha:
		return "no significant change"
	case r.change() >= 0:
		return "faster"
	}
	return "slower, within the threshold"
}

// Verdict returns the outcome, and a sentence that gives its cause.
func (c *Comparison) Verdict() (Verdict, string) {
	lost := c.rowsFound(regression)
	switch {
	case len(lost) > 0:
		worst := slices.MinFunc(lost, byChange)
		return Regressed, fmt.Sprintf("%s; at worst, %s lost %.1f%% against the baseline in %s",
			display.Plural(len(lost), "regression"), worst.plugin, -100*worst.change(), worst.cell)
	case len(c.doubts) > 1:
		return Inconclusive, fmt.Sprintf("%s (and %s)", c.doubts[0], display.Plural(len(c.doubts)-1, "more cause"))
	case len(c.doubts) == 1:
		return Inconclusive, c.doubts[0]
	}
	return Passed, fmt.Sprintf("No significant loss beyond %.4g%% in %s.",
		100*c.threshold, display.Plural(c.tested, "comparison"))
}

// Text returns the table and its notes, for a terminal.
func (c *Comparison) Text() string {
	var text strings.Builder
	if len(c.rows) > 0 {
		fmt.Fprintln(&text, c.table().Text(""))
		fmt.Fprintf(&text, "Medians of each run's ratios to its baseline. The threshold is %.4g%%. "+
			"p is from a one-sided rank test, corrected for %s.\n",
			100*c.threshold, display.Plural(c.tested, "comparison"))
	}
	for _, note := range c.notes {
		fmt.Fprintln(&text, table.OneLine(note))
	}
	if len(c.rows) > 0 {
		fmt.Fprintln(&text, "Only speed is compared. headroom gate also checks properties and memory.")
	}
	for _, warning := range c.warnings {
		text.WriteString(display.Paragraph("Warning: ", warning))
	}
	for _, doubt := range c.doubts {
		fmt.Fprintf(&text, "Not judged: %s.\n", table.OneLine(doubt))
	}
	return text.String()
}

func (c *Comparison) table() table.Table {
	t := table.Table{Head: []string{"cell", "plugin", "old", "new", "change", "95% interval", "p", "verdict"}}
	for _, r := range c.rows {
		change := fmt.Sprintf("%+.1f%%", 100*r.change())
		if r.baseline {
			t.Add(r.cell, r.plugin, display.Rate(r.was)+"/s", display.Rate(r.is)+"/s", change, "", "", c.finding(r))
		} else {
			was, is := display.Figure(r.was)+"×", display.Figure(r.is)+"×"
			t.Add("", r.plugin, was, is, change, r.interval(), fmt.Sprintf("%.3f", r.p), c.finding(r))
		}
	}
	return t
}
