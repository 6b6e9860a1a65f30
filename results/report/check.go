package report

import "github.com/headroom/headroom/results"

// checkRun is a run of headroom check.
type checkRun struct{ *results.Run }

func (c checkRun) text() string { return c.ChecksTable() }

func (c checkRun) content() content {
	if len(c.Checks) == 0 {
		return content{caveats: c.Notes}
	}
	listing := []section{{Title: "Properties", Code: c.ChecksTable()}}
	return content{
		outcome:  reviews(c.Run),
		findings: []string{"The worst verdict on any property is: " + c.WorstVerdict() + "."},
		caveats:  c.Notes, details: listing, brief: listing,
	}
}

// foldedChecks is for a run whose outcome sums up its checks, and which a hundred lines would bury.
func foldedChecks(run *results.Run) section {
	listing := section{Title: "Each property, with its evidence", Folded: true, Code: run.ChecksTable()}
	return section{Title: "Properties", Parts: []section{listing}}
}
