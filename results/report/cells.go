package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// dimension is one of the sizes of a cell.
type dimension struct {
	noun string
	of   func(*results.Cell) int
}

var (
	users      = dimension{"user", func(c *results.Cell) int { return c.Users }}
	nodes      = dimension{"node", func(c *results.Cell) int { return c.Nodes }}
	workers    = dimension{"worker", func(c *results.Cell) int { return c.Workers }}
	dimensions = []dimension{users, nodes, workers}
)

// titleWith names a cell's workload, and those of its sizes that are wanted.
func titleWith(cell *results.Cell, wanted func(dimension) bool) string {
	var sizes []string
	for _, d := range dimensions {
		if n := d.of(cell); n > 0 && wanted(d) {
			sizes = append(sizes, display.Plural(n, d.noun))
		}
	}
	if sizes == nil {
		return cell.Workload
	}
	return cell.Workload + " (" + strings.Join(sizes, ", ") + ")"
}

// shortNames gives each cell only the sizes that tell it from others of its workload.
func shortNames(run *results.Run) map[*results.Cell]string {
	names := map[*results.Cell]string{}
	for _, cells := range byWorkload(run) {
		varies := map[string]bool{}
		for _, d := range dimensions {
			varies[d.noun] = slices.ContainsFunc(cells, func(c *results.Cell) bool { return d.of(c) != d.of(cells[0]) })
		}
		for _, cell := range cells {
			names[cell] = titleWith(cell, func(d dimension) bool { return varies[d.noun] })
		}
	}
	return names
}

func titleWithout(cell *results.Cell, varied dimension) string {
	return titleWith(cell, func(d dimension) bool { return d.noun != varied.noun })
}

// groups gathers the cells that have the same key, in the order of the run.
func groups(run *results.Run, key func(*results.Cell) string) (all [][]*results.Cell) {
	index := map[string]int{}
	for _, cell := range run.AllCells() {
		i, known := index[key(cell)]
		if !known {
			i = len(all)
			index[key(cell)] = i
			all = append(all, nil)
		}
		all[i] = append(all[i], cell)
	}
	return all
}

func byWorkload(run *results.Run) [][]*results.Cell {
	return groups(run, func(cell *results.Cell) string { return cell.Workload })
}

// sweeps returns each set of cells that differ in one dimension only, in its order.
func sweeps(run *results.Run, varied dimension) [][]*results.Cell {
	all := groups(run, func(cell *results.Cell) string { return titleWithout(cell, varied) })
	for _, cells := range all {
		slices.SortFunc(cells, func(a, b *results.Cell) int { return cmp.Compare(varied.of(a), varied.of(b)) })
	}
	return slices.DeleteFunc(all, func(cells []*results.Cell) bool { return len(cells) < 2 })
}

// busiest returns each workload's largest cell among those with the most workers.
func busiest(run *results.Run) (cells []*results.Cell) {
	for _, group := range byWorkload(run) {
		cells = append(cells, slices.MaxFunc(group, func(a, b *results.Cell) int {
			return cmp.Or(cmp.Compare(a.Workers, b.Workers), cmp.Compare(a.Users+a.Nodes, b.Users+b.Nodes))
		}))
	}
	return cells
}
