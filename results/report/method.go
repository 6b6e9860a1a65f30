package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

// machines describes each kind of machine once.
func machines(run *results.Run) (kinds []string) {
	for _, m := range run.Machines {
		if !slices.Contains(kinds, m.String()) {
			kinds = append(kinds, m.String())
		}
	}
	return kinds
}

// method adds the machine and the command to what a kind of run says of its method.
func method(run *results.Run, s section) section {
	s.Title = "Method"
	machine := "The machine: " + machines(run)[0] + "."
	if len(run.Machines) > 1 && len(run.Resumed) > 0 {
		machine = fmt.Sprintf("The run moved between machines: %s. All plugins of a cell ran on one machine.",
			strings.Join(machines(run), "; "))
	} else if len(run.Machines) > 1 {
		machine = fmt.Sprintf("The run was merged from %d parts, measured on: %s. "+
			"All plugins of a cell ran on one machine, so ratios hold, but absolute figures can differ between parts.",
			len(run.Machines), strings.Join(machines(run), "; "))
	}
	s.Points = append(s.Points, machine)
	if distance := results.CoreDistance(run.AllCells()...); distance != "" {
		s.Points = append(s.Points, distance)
	}
	if n := len(run.Resumed); n > 0 {
		s.Points = append(s.Points, fmt.Sprintf("It was interrupted and resumed %s.", display.Plural(n, "time")))
	}
	s.Parts = []section{
		{Title: "To repeat it", Text: []string{"With Headroom " + run.Version + ":"},
			Code: shellquote.Join(run.Command...)},
	}
	return s
}

func entrants(run *results.Run) table.Table {
	t := table.Table{Head: []string{"plugin", "runtime", "options"}}
	for _, p := range run.Plugins {
		var options []string
		for _, option := range slices.Sorted(maps.Keys(p.Options)) {
			options = append(options, option+"="+p.Options[option])
		}
		t.Add(p.Name(), p.Runtime, strings.Join(options, " "))
	}
	return t
}
