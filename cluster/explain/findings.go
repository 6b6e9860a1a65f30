package explain

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// The text shows at most maxGroups groups of findings, and at most maxNames names in each. The JSON has them all.
const (
	maxGroups = 40
	maxNames  = 3
)

// group is a set of findings that differ only in their applications and users.
type group struct {
	diagnose.Finding
	applications, users []string
}

func groupsOf(findings []diagnose.Finding) (groups []*group) {
	type key struct {
		cause                 diagnose.Cause
		queue, reason, advice string
		isNew                 bool
	}
	byKey := map[key]*group{}
	for _, f := range findings {
		k := key{f.Cause, f.Queue, f.Reason, strings.Join(f.Advice, "\n"), f.Application == "new"}
		if byKey[k] == nil {
			byKey[k] = &group{Finding: f}
			groups = append(groups, byKey[k])
		}
		g := byKey[k]
		if f.Application != "" {
			g.applications = append(g.applications, f.Application)
		}
		if f.User != "" {
			g.users = append(g.users, f.User)
		}
	}
	return groups
}

func (r *Report) writeFindings(w io.Writer) {
	if len(r.findings) == 0 {
		fmt.Fprint(w, r.withoutFindings())
		return
	}
	groups := groupsOf(r.findings)
	if len(groups) > maxGroups {
		fmt.Fprintf(w, "%s\n\n", summary(r.findings))
		slices.SortStableFunc(groups, func(a, b *group) int { return len(b.users) - len(a.users) })
	}
	for _, g := range groups[:min(len(groups), maxGroups)] {
		fmt.Fprintf(w, "%v: %s\n", g.Cause, table.OneLine(g.subject()))
		for _, text := range append([]string{g.Reason}, g.Advice...) {
			fmt.Fprintf(w, "  %s\n", strings.ReplaceAll(table.OneLine(text), ". ", ".\n  "))
		}
		fmt.Fprintln(w)
	}
	if more := len(groups) - maxGroups; more > 0 {
		fmt.Fprintf(w, "Those are the %d largest groups, and %s more are left out: narrow them with --queue, or "+
			"use --json.\n\n",
			maxGroups, display.Count(more))
	}
}

// withoutFindings returns the text for a report with no findings. It claims no more than the answers can show.
func (r *Report) withoutFindings() string {
	switch {
	case !r.isServed:
		return ""
	case r.cluster.Doubt != "":
		return "Nothing that is listed waits, but that may not be all: " + r.cluster.Doubt + ".\n\n"
	case !r.hasScheduler:
		return "Nothing that /apps lists waits, but without /scheduler it cannot be told whether that is all.\n\n"
	case !r.isSized():
		return "Nothing is shown to wait, but without the size of the cluster no limit on containers was checked.\n\n"
	}
	return "No findings: the answers show no application that waits, is starved or was rejected.\n\n"
}

func summary(findings []diagnose.Finding) string {
	var counts [diagnose.RefreshRefused + 1]int
	for _, f := range findings {
		counts[f.Cause]++
	}
	var parts []string
	for cause, count := range counts {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%s %v", display.Count(count), diagnose.Cause(cause)))
		}
	}
	return fmt.Sprintf("%s: %s.", display.Plural(len(findings), "finding"), display.List(parts))
}

func (g *group) subject() string {
	who := some(slices.Compact(slices.Sorted(slices.Values(g.users))))
	switch {
	case g.Cause == diagnose.RefreshRefused:
		return "the change to " + g.Queue
	case slices.Equal(g.applications, []string{"new"}):
		who = "a new application of " + who
	case len(g.applications) > 0:
		who = some(g.applications) + " of " + who
	case who == "":
		who = "an application"
	}
	return who + " in " + g.Queue
}

func some(names []string) string {
	if len(names) > maxNames {
		names = append(slices.Clone(names[:maxNames]), display.Count(len(names)-maxNames)+" more")
	}
	return display.List(names)
}
