package results

// Kind says which command made a run, and so which of its fields are in use.
type Kind int

// A run is of one of these kinds. A run of headroom profile is a BenchRun.
const (
	CheckRun Kind = iota
	BenchRun
	SimulationRun
	YarnRun
	VerdictRun
	GateRun
)

// Kind works out the run's kind from the fields that are set, because the stored format does not name it.
func (r *Run) Kind() Kind {
	switch {
	case r.Gate != nil:
		return GateRun
	case r.Choice != nil:
		return VerdictRun
	case len(r.Plugins) > 0:
		return BenchRun
	case r.Simulation != nil:
		return SimulationRun
	case r.Yarn != nil:
		return YarnRun
	}
	return CheckRun
}

// A run may have these files beside run.json.
const (
	ReportFile = "report.html"
	// SummaryFile sums up a verdict, a gate or a check against an old build, for a pull request.
	SummaryFile = "summary.md"
	// CheckFile holds what headroom check would have printed, in the run of a verdict or a gate.
	CheckFile = "check.txt"
	// TradeoffFile is a verdict's plot of speed against harm.
	TradeoffFile = "tradeoff.svg"
)

// outputs names what a run may write beside run.json. A counterexample is not
// among them, since it takes a name that is free.
func (r *Run) outputs() []string {
	names := map[Kind][]string{
		BenchRun:   {benchFile, latencyFolder},
		VerdictRun: {benchFile, latencyFolder, CheckFile, SummaryFile, TradeoffFile},
		GateRun:    {CheckFile, SummaryFile},
	}[r.Kind()]
	if r.Kind() == CheckRun && r.Against != "" {
		names = []string{SummaryFile}
	}
	if r.Method.ProfiledTrials > 0 {
		names = append(names, profilesFolder)
	}
	return append([]string{ReportFile}, names...)
}

// AllCells returns the cells of a run of any kind, including those that a gate stores in Gate.Cells.
func (r *Run) AllCells() (cells []*Cell) {
	for i := range r.Cells {
		cells = append(cells, &r.Cells[i])
	}
	if r.Kind() == GateRun {
		for i := range r.Gate.Cells {
			cells = append(cells, &r.Gate.Cells[i].Cell)
		}
	}
	return cells
}
