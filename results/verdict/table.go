package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

// row is a design's name and figures. The baseline has a second row, for one thread.
type row struct {
	design *Design
	// suffix follows the design's name, as in ", 1 thread".
	suffix  string
	figures []string
}

// head holds the two lines of the table's heading.
var head = [2][]string{
	{"placements", "ratio", "p99.9", "times what", "wrong", ""},
	{"a second", "(95% interval)", "latency", "is needed", "decisions", "harm"},
}

// rows returns the table's rows, beginning with the designs whose users manager could be shipped. The other designs
// show no speed, because a reader would take it for a result.
func (v *Verdict) rows() (rows []row) {
	var others []row
	for _, d := range v.Designs {
		if !v.couldShip(d, usersManager) || d.Placements == nil {
			others = append(others, row{design: d, figures: append([]string{v.whyNoSpeed(d), "", "", ""}, d.harm()...)})
			continue
		}
		rows = append(rows, row{design: d, figures: append(d.figures(d == v.baseline), d.harm()...)})
		if d == v.baseline && v.BaselineAlone != nil && v.BaselineAlone.Placements != nil {
			rows = append(rows, row{d, ", 1 thread", append(v.BaselineAlone.figures(false), "", "")})
		}
	}
	return append(rows, others...)
}

func (v *Verdict) whyNoSpeed(d *Design) string {
	switch {
	case !d.Eligible:
		return "not eligible"
	case d.offers(usersManager) && v.isTooHarmful(d):
		return "too stale"
	}
	return "-"
}

// Table has the rows with nothing shortened.
func (v *Verdict) Table() table.Table {
	t := table.Table{Head: []string{"design"}}
	for column := range head[0] {
		t.Head = append(t.Head, strings.TrimSpace(head[0][column]+" "+head[1][column]))
	}
	for _, r := range v.rows() {
		t.Add(append([]string{r.design.Label + r.suffix}, r.figures...)...)
	}
	return t
}

func (s *speed) figures(isBaseline bool) []string {
	ratio, tail, aboveNeed := "-", "-", "-"
	if isBaseline {
		ratio = "baseline"
	} else if s.Ratio != nil {
		ratio = s.Ratio.asRatio()
	}
	if s.Tail != nil {
		tail = display.Nanoseconds(float64(*s.Tail))
	}
	if s.AboveNeed != nil {
		aboveNeed = display.Figure(*s.AboveNeed) + "×"
		// So many digits would not fit the row, so the figure gets a suffix such as M.
		if *s.AboveNeed >= 1e7 {
			aboveNeed = display.Rate(*s.AboveNeed) + "×"
		}
	}
	return []string{display.Rate(s.Placements.Median), ratio, tail, aboveNeed}
}

func (d *Design) harm() []string {
	switch {
	case d.Harm == nil:
		return []string{"-", "-"}
	case *d.Harm > 0 && *d.Harm < 1e-4:
		return []string{display.Count(*d.WrongDecisions), "<0.01%"}
	}
	return []string{display.Count(*d.WrongDecisions), display.Percent(*d.Harm)}
}

func (f *Figure) asRatio() string {
	write := display.Figure
	// So many digits would not fit the row, so the figure is cut to two and may get an exponent.
	if f.Median < 0.01 || f.Median >= 10_000 {
		write = func(x float64) string { return fmt.Sprintf("%.2g", x) }
	}
	text := write(f.Median) + "×"
	if f.Interval != nil {
		text += fmt.Sprintf(" (%s–%s)", write(f.Interval[0]), write(f.Interval[1]))
	}
	return text
}

// cellName gives only the sizes in which a cell differs from its workload's first.
func (v *Verdict) cellName(cell *results.Cell) string {
	first := v.run.Cells[slices.IndexFunc(v.run.Cells, func(c results.Cell) bool { return c.Workload == cell.Workload })]
	var sizes []string
	for _, size := range []struct {
		noun       string
		own, first int
	}{{"user", cell.Users, first.Users}, {"node", cell.Nodes, first.Nodes}, {"worker", cell.Workers, first.Workers}} {
		if size.own != size.first {
			sizes = append(sizes, display.Plural(size.own, size.noun))
		}
	}
	if sizes == nil {
		return cell.Workload
	}
	return cell.Workload + " (" + strings.Join(sizes, ", ") + ")"
}
