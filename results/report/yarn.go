package report

import (
	"fmt"

	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

// yarnRun is a run of headroom yarn.
type yarnRun struct{ *results.Run }

func (y yarnRun) text() string { return y.Yarn.Text() }

func (y yarnRun) content() content {
	sections := yarnSections(y.Yarn)
	return content{findings: yarnFindings(y.Yarn), caveats: y.Notes, details: sections, brief: sections}
}

// yarnFindings lists the differences and the caveats first, and then the speeds that they may spoil.
func yarnFindings(yarn *results.Yarn) (points []string) {
	var speeds []string
	for i := range yarn.Cells {
		cell := &yarn.Cells[i]
		for variant := 1; variant < len(cell.Variants); variant++ {
			if difference := cell.FirstDifference(variant); difference != "" {
				points = append(points, table.OneLine(difference)+".")
			}
			speeds = append(speeds, fmt.Sprintf("On %s, %s against %s: %s.",
				cell.Title(), cell.Variants[variant].Name, cell.Variants[0].Name, cell.Ratio(variant).AsRatio()))
		}
	}
	return append(append(points, yarn.Caveats()...), speeds...)
}

func yarnSections(yarn *results.Yarn) []section {
	sections := []section{{Title: "Hadoop's whole scheduler", Text: yarn.Method(), Tables: []table.Table{yarn.Speeds()}}}
	if profiles := yarn.Profiles(); len(profiles.Rows) > 0 {
		sections = append(sections, section{Title: "Where the time goes", Tables: []table.Table{profiles}, Text: []string{
			"Queues is the parents' search for a leaf. The walk is a leaf's search for an application to serve, " +
				"less its time in the users manager and the ordering. " +
				"Tokens are signed in the masters' calls, and are not counted again under masters.",
		}})
	}
	return sections
}
