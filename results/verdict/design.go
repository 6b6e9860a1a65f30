package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/results/eligibility"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/results"
)

// Design is what a run showed of one plugin. A figure that it did not measure is nil.
type Design struct {
	// Plugin names the plugin as it was typed.
	Plugin string `json:"plugin"`
	// Label is the same as Plugin, with a suffix such as "#2" if the plugin is named again.
	Label      string             `json:"label"`
	Eligible   bool               `json:"eligible"`
	Reason     string             `json:"reason"`
	Guarantees results.Guarantees `json:"guarantees"`

	// speed comes from the cell that decides the users manager. It is empty for a design that is not eligible.
	speed
	// Judged counts the design's answers that were compared with the model, in all cells.
	Judged int64 `json:"answers_judged"`
	// NodeSteps is the steps a second in the cell that decides the node tracker.
	NodeSteps *Figure `json:"node_steps_per_second"`

	// Decisions and WrongDecisions are counted in the simulation.
	Decisions      *int64 `json:"decisions"`
	WrongDecisions *int64 `json:"wrong_decisions"`
	// WronglyIdle is the fraction of the cluster that the design wrongly left idle in its worst period.
	WronglyIdle *float64 `json:"wrongly_idle"`
	// Harm is [results.Harm.Share].
	Harm *float64 `json:"harm"`

	// Inherited describes what the design did wrong when it was timed or simulated, and the old build did too.
	Inherited []string `json:"inherited,omitempty"`

	Losses []loss `json:"loses"`

	// number is the design's index in the run's Plugins.
	number    int
	plugin    results.Plugin
	simulated results.SimulationResult
	flaw      eligibility.Flaw
}

// speed says how fast a design places containers.
type speed struct {
	Placements *Figure `json:"placements_per_second"`
	// Ratio compares the speed with that of the baseline under many threads.
	Ratio *Figure `json:"ratio"`
	// Tail is the 99.9th percentile of a step's latency.
	Tail *int64 `json:"p999_ns"`
	// AboveNeed is Placements divided by the placements that the trace needs in its busiest second.
	AboveNeed *float64 `json:"times_needed_rate"`
}

// Figure is a median, with its 95% interval if there were enough trials.
type Figure struct {
	Median   float64     `json:"median"`
	Interval *[2]float64 `json:"interval"`
}

func figureOf(e results.Estimate) *Figure {
	switch {
	case e.N == 0:
		return nil
	case !e.HasInterval():
		return &Figure{Median: e.Median}
	}
	return &Figure{e.Median, &[2]float64{e.Low, e.High}}
}

// loss is a cell in which a design that could be shipped was significantly faster.
type loss struct {
	Cell string `json:"cell"`
	// To is the label of the design that won by most.
	To string `json:"to"`
	// Ratio is this design's speed divided by the winner's.
	Ratio *Figure `json:"ratio"`

	about component
}

func examine(run *results.Run, number int) *Design {
	p := run.Plugins[number]
	d := &Design{
		Plugin:     p.AsTyped(),
		Label:      p.Label,
		Guarantees: run.GuaranteesOf(p.AsTyped()),
		Losses:     []loss{},
		number:     number,
		plugin:     p,
	}
	d.takeHarm(run.SimulationOf(number))
	for _, cell := range run.AllCells() {
		d.Judged += d.in(cell).Judged
	}
	found := eligibility.Of(run, number)
	d.flaw, d.Inherited = found.Flaw, eligibility.Inherited(run, number)
	if reason := cmp.Or(found.Reason, d.unexamined(run)); reason != "" {
		d.Reason = "not eligible: it " + reason
		return d
	}
	d.Eligible = true
	if d.offers(usersManager) {
		d.speed = speedOf(d.in(run.CellNumbered(run.Choice.UsersCell)), neededRate(run))
	}
	d.NodeSteps = figureOf(d.in(run.CellNumbered(run.Choice.NodesCell)).Estimate(results.Trial.Throughput))
	return d
}

// unexamined says why the run did not examine the design fully, or returns "". It keeps a design from passing only
// because nothing looked at it.
func (d *Design) unexamined(run *results.Run) string {
	if gapIn(run) != "" {
		return "was examined only in part"
	}
	cell := run.CellNumbered(run.Choice.UsersCell)
	switch s := d.in(cell); {
	case s.Unsupported != "":
		return fmt.Sprintf("lacks %s, which %s needs, so no excess could be looked for", s.Unsupported, cell.Workload)
	case s.Placing == nil || s.Placing.Watched == 0:
		return "placed nothing in " + cell.Workload + " at this size and with these queues, " +
			"so no excess could be looked for"
	}
	return ""
}

// neededRate returns the placements in the trace's busiest second, under the plugin that made the most.
func neededRate(run *results.Run) (rate int64) {
	for plugin := range run.Plugins {
		if metrics := run.SimulationOf(plugin).SimulationMetrics; metrics != nil {
			rate = max(rate, metrics.PeakPlacements)
		}
	}
	return rate
}

func speedOf(series *results.Series, neededRate int64) speed {
	s := speed{Placements: figureOf(series.Estimate(results.Trial.Throughput))}
	if tail := series.Tail(99.9); tail.N > 0 {
		s.Tail = new(int64(tail.Median))
	}
	if s.Placements != nil && neededRate > 0 {
		s.AboveNeed = new(s.Placements.Median / float64(neededRate))
	}
	return s
}

func (d *Design) takeHarm(simulated results.SimulationResult) {
	d.simulated = simulated
	m := d.simulated.SimulationMetrics
	if m == nil || m.Decisions <= 0 {
		return
	}
	harm := m.Harm()
	d.Decisions, d.WrongDecisions = new(m.Decisions), new(m.WrongDecisions())
	d.WronglyIdle, d.Harm = &harm.WronglyIdle, new(harm.Share())
}

func (d *Design) in(cell *results.Cell) *results.Series { return &cell.Series[d.number] }

// inheritsFaults reports whether the design has faults that do not count because an old build has them too.
func (d *Design) inheritsFaults() bool {
	return len(d.Guarantees.Inherited)+len(d.Guarantees.Untold)+len(d.Inherited) > 0
}

// component is one of the two things to ship.
type component struct{ name, feature, admission, work string }

var (
	usersManager = component{"users manager", "users-manager", "try-allocate", "placing containers"}
	nodeTracker  = component{"node tracker", "node-tracker", "try-place", "scanning nodes"}
)

func (d *Design) offers(c component) bool { return !slices.Contains(d.plugin.Lacks, c.feature) }
func (d *Design) admits(c component) bool { return !slices.Contains(d.plugin.Lacks, c.admission) }

// promise returns what the design declares, or the weakest promise if it never started. For an eligible design, the
// check has tested that promise.
func (d *Design) promise() capacity.Promise {
	if d.plugin.Promise == nil {
		return capacity.Promise{Guarantee: capacity.Eventual}
	}
	return *d.plugin.Promise
}

func (d *Design) isExact() bool { return eligibility.IsExact(d.promise()) }

// beats reports whether a is significantly faster than b in a cell. A plugin never beats a second copy of itself,
// whatever chance made of their trials.
func (v *Verdict) beats(a, b *Design, cell *results.Cell) bool {
	return a.Plugin != b.Plugin && v.run.Beats(a.in(cell), b.in(cell))
}

// compareDesigns gives each eligible design its ratio and its losses. An
// ineligible one has neither, since its speed was not that of right answers.
func (v *Verdict) compareDesigns() {
	for _, d := range v.eligible() {
		for _, cell := range v.run.AllCells() {
			if loss := v.worstLoss(d, cell); loss != nil {
				d.Losses = append(d.Losses, *loss)
			}
		}
	}
	measured := slices.DeleteFunc(v.eligible(), func(d *Design) bool { return d.Placements == nil })
	first := slices.IndexFunc(measured, func(d *Design) bool { return v.couldShip(d, usersManager) })
	if first < 0 {
		return
	}
	v.baseline, v.Baseline = measured[first], measured[first].Label
	placing := v.run.CellNumbered(v.run.Choice.UsersCell)
	for _, d := range measured {
		d.Ratio = figureOf(d.in(placing).Ratio(v.baseline.in(placing)))
	}
	if v.hasLoneCells() {
		alone := v.baseline.in(v.run.CellNumbered(v.run.Choice.UsersAloneCell))
		v.BaselineAlone = new(speedOf(alone, neededRate(v.run)))
		v.BaselineAlone.Ratio = figureOf(alone.Ratio(v.baseline.in(placing)))
	}
}

// couldShip reports whether a design is eligible and offers the component. A users manager must also be within the
// tolerance for harm, unless it was chosen as the least harmful.
func (v *Verdict) couldShip(d *Design, c component) bool {
	return d.Eligible && d.offers(c) && (c == nodeTracker || !v.isTooHarmful(d) || d == v.crowded.users.design)
}

// componentOf returns the component that a cell measures. That is the users manager if the cell has users or places
// containers.
func componentOf(cell *results.Cell) component {
	if cell.Users > 0 || cell.Places {
		return usersManager
	}
	return nodeTracker
}

func (v *Verdict) eligible() []*Design {
	return slices.DeleteFunc(slices.Clone(v.Designs), func(d *Design) bool { return !d.Eligible })
}

func (v *Verdict) worstLoss(d *Design, cell *results.Cell) (worst *loss) {
	for _, rival := range v.Designs {
		if !v.couldShip(rival, componentOf(cell)) || !v.beats(rival, d, cell) {
			continue
		}
		if ratio := figureOf(d.in(cell).Ratio(rival.in(cell))); worst == nil || ratio.Median < worst.Ratio.Median {
			worst = &loss{Cell: v.cellName(cell), To: rival.Label, Ratio: ratio, about: componentOf(cell)}
		}
	}
	return worst
}
