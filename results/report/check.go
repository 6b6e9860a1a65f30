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

// foldedChecks returns the table of checks as a folded section. It is for a verdict or a gate, whose outcome a
// hundred lines of checks would bury.
func foldedChecks(run *results.Run) section {
	listing := section{Title: "Each property, with its evidence", Folded: true, Code: run.ChecksTable()}
	return section{Title: "Properties", Parts: []section{listing}}
}
