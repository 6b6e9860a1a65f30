package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/profiles"
)

// breakdowns has a sentence for each plugin and each way in which it has no figure, or a doubtful one.
func breakdowns(run *results.Run) (points []string) {
	names := shortNames(run)
	for _, way := range []struct {
		sentence string
		cause    func(*results.Series) string
	}{
		{"%s made an accounting error, which voids its speed, in %s: %s.", func(s *results.Series) string {
			return s.Void
		}},
		{"%s gave a wrong answer, which voids its speed, in %s: %s.", func(s *results.Series) string {
			return s.WrongAnswer
		}},
		{"%s had a wrong limit in %s: %s.", func(s *results.Series) string { return s.WrongLimit }},
		{"%s gave a wrong list of nodes in %s: %s.", func(s *results.Series) string { return s.WrongScan }},
		{"%s gave an answer that no state explains in %s: %s.", func(s *results.Series) string { return s.Unexplained }},
		{"%s grows with the number of calls in %s: %s.", func(s *results.Series) string { return s.Growth }},
		{"%s failed in %s: %s.", func(s *results.Series) string { return s.Failure }},
		{"%s made placements that were not within bounds in %s: %s.", func(s *results.Series) string {
			return s.Placing.Excess()
		}},
		{"%s was not played through admission of its own in %s: %s.", withoutAdmission},
		{"%s is unsupported in %s: it lacks %s.", func(s *results.Series) string { return s.Unsupported }},
	} {
		for plugin, p := range run.Plugins {
			var where []string
			var first string
			for i := range run.Cells {
				if cause := way.cause(&run.Cells[i].Series[plugin]); cause != "" {
					where, first = append(where, names[&run.Cells[i]]), cmp.Or(first, cause)
				}
			}
			if where != nil {
				points = append(points, fmt.Sprintf(way.sentence, p.Label, list(where), display.FirstLine(first)))
			}
		}
	}
	return points
}

func withoutAdmission(s *results.Series) string {
	if p := s.Placing; p != nil && (p.Users != results.ByAdmission || p.Nodes != results.ByAdmission) {
		return fmt.Sprintf("for users %q, and for nodes %q", p.Users, p.Nodes)
	}
	return ""
}

// margin is by how much one plugin beat another in a cell.
type margin struct {
	where string
	ratio results.Estimate
}

func (m margin) String() string { return m.ratio.AsRatio() + " in " + m.where }

// contest says how a plugin fared against the baseline.
func contest(run *results.Run, plugin int) (points []string) {
	names := shortNames(run)
	var wins, losses []margin
	var ties, paced []string
	for i := range run.Cells {
		cell := &run.Cells[i]
		own, baseline, where := &cell.Series[plugin], &cell.Series[0], names[cell]
		switch ratio := own.Ratio(baseline); {
		case ratio.N == 0:
		case run.KeptUp(own) && run.KeptUp(baseline):
			paced = append(paced, where)
		case run.Beats(own, baseline):
			wins = append(wins, margin{where, ratio})
		case run.Beats(baseline, own):
			losses = append(losses, margin{where, baseline.Ratio(own)})
		default:
			ties = append(ties, where)
		}
	}
	label, baseline, compared := run.Plugins[plugin].Label, run.Plugins[0].Label, len(wins)+len(losses)+len(ties)+len(paced)
	if wins != nil {
		points = append(points, fmt.Sprintf("%s is faster than %s%s.", label, baseline, margins(wins, compared)))
	}
	if losses != nil {
		points = append(points, fmt.Sprintf("The baseline wins: %s is faster than %s%s.",
			baseline, label, margins(losses, compared)))
	}
	if ties != nil {
		points = append(points, fmt.Sprintf("There is no winner between %s and %s in %s.", label, baseline, list(ties)))
	}
	if paced != nil {
		points = append(points, fmt.Sprintf("%s and %s both keep up with %s steps a second in %s, "+
			"so there is no winner on throughput: see their latency.",
			label, baseline, display.Rate(run.Method.Rate), list(paced)))
	}
	return points
}

func margins(wins []margin, of int) string {
	if of == 1 {
		return ", by " + wins[0].String()
	}
	slices.SortStableFunc(wins, func(a, b margin) int { return cmp.Compare(b.ratio.Median, a.ratio.Median) })
	count := fmt.Sprintf(" in %d of %d cells", len(wins), of)
	if len(wins) > 3 {
		return fmt.Sprintf("%s: by as much as %v, and as little as %v", count, wins[0], wins[len(wins)-1])
	}
	var each []string
	for _, win := range wins {
		each = append(each, "by "+win.String())
	}
	return count + ": " + list(each)
}

// fastest returns the index of the plugin that beats all others in a cell, or -1 if none does. Only a plugin that
// has a figure, has no blemish and is not ruled out takes part.
func (t timings) fastest(cell *results.Cell) int {
	var entrants []int
	run := t.run
	for i, p := range run.Plugins {
		if !p.Floor && !t.ruledOut[i] && len(cell.Series[i].Valid()) > 0 && cell.Series[i].Blemish() == "" {
			entrants = append(entrants, i)
		}
	}
	for _, i := range entrants {
		unbeaten := func(other int) bool { return other != i && !run.Beats(&cell.Series[i], &cell.Series[other]) }
		if len(entrants) > 1 && !slices.ContainsFunc(entrants, unbeaten) {
			return i
		}
	}
	return -1
}

// leaders says in which cells a plugin beat all others. It says nothing if there are only two plugins, because
// contest has then said the same.
func (t timings) leaders() (points []string) {
	run := t.run
	if len(run.Plugins) < 3 || run.Plugins[2].Floor {
		return nil
	}
	names, led := shortNames(run), map[int][]string{}
	for i := range run.Cells {
		leader := t.fastest(&run.Cells[i])
		led[leader] = append(led[leader], names[&run.Cells[i]])
	}
	for i, p := range run.Plugins {
		if led[i] != nil {
			points = append(points, fmt.Sprintf("%s is the %s in %s.", p.Label, t.leader, list(led[i])))
		}
	}
	return points
}

// hottestLocks names each plugin's most contended site, in the cell of each workload that has the most workers.
func hottestLocks(run *results.Run) (points []string) {
	names := shortNames(run)
	for _, cell := range busiest(run) {
		for _, account := range profiles.Explain(run, cell) {
			if account.Verdict != "" {
				points = append(points, fmt.Sprintf("In %s, %s %s.",
					names[cell], run.Plugins[account.Plugin].Label, account.Verdict))
			}
		}
	}
	return points
}

func declaredPromise(label string, p capacity.Promise) string {
	return fmt.Sprintf("%s declares the promise %v:%s.",
		label, p.Guarantee, strings.TrimPrefix(p.String(), p.Guarantee.String()+":"))
}

// mostCaveats bounds the list of caveats. All of them still appear with the figures of their cells.
const mostCaveats = 12

func caveats(run *results.Run) []string {
	names := shortNames(run)
	var order []string
	where := map[string][]string{}
	for i := range run.Cells {
		for _, remark := range remarks(run, &run.Cells[i]) {
			if where[remark] == nil {
				order = append(order, remark)
			}
			where[remark] = append(where[remark], names[&run.Cells[i]])
		}
	}
	points := slices.Clone(run.Notes)
	for _, remark := range order[:min(len(order), mostCaveats)] {
		cells := display.Plural(len(where[remark]), "cell")
		if len(where[remark]) <= 2 {
			cells = list(where[remark])
		}
		points = append(points, fmt.Sprintf("%s. Applies to %s.", display.FirstLine(remark), cells))
	}
	if len(order) > mostCaveats {
		points = append(points, fmt.Sprintf("%d more are with the figures of their cells, in %s.",
			len(order)-mostCaveats, results.ReportFile))
	}
	return points
}

func remarks(run *results.Run, cell *results.Cell) []string {
	all := slices.Clone(cell.Notes)
	for i, series := range cell.Series {
		for _, warning := range series.Warnings {
			all = append(all, run.Plugins[i].Label+": "+warning)
		}
	}
	return all
}
