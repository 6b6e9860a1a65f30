package harness

import (
	"context"
	"slices"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/audit"
	"github.com/headroom/headroom/results"
)

// inheritance separates the departures that are new in a plugin from those that an old build has too. A departure is
// an answer that an audit finds to differ from the model's.
//
// The two builds stop at different points of their tapes, so their answers cannot be compared one by one. A
// departure counts as inherited if the old build shows the same kind in the same cell. That could hide a new fault
// in the same call, so a fresh process of each build then plays the same steps: see playAsTwins.
type inheritance struct {
	old *contestant
	// number is the old build's index in the run's Plugins.
	number int
	run    *results.Run

	// cells holds what the old build has shown, by the cell's number.
	cells map[int]*oldFindings
}

// oldFindings is what the audits of the old build have shown in one cell.
type oldFindings struct {
	kinds []audit.Kind
	// audits counts the thorough audits of the old build.
	audits int
	// twinned marks, by number, the plugins that playAsTwins has already compared with the old build.
	twinned map[int]bool
}

// A departure may show only now and then, so the old build gets up to 2 thorough audits to show it too. If the old
// build is known to have other flaws it gets 6, and the departure then counts as new only if the plugin repeats it
// in 2 of 6 further audits.
const (
	auditsOfACleanBuild  = 2
	auditsOfAFlawedBuild = 6
	fewestRepeats        = 2
)

// inheritFrom makes the contestant at index old the build that all contestants are compared against.
func inheritFrom(old int, contestants []contestant, run *results.Run) {
	run.Against, run.Plugins[old].Old = contestants[old].plugin.Label, true
	shared := &inheritance{old: &contestants[old], number: old, run: run, cells: map[int]*oldFindings{}}
	for i := range contestants {
		contestants[i].inheritance = shared
	}
}

func (in *inheritance) oldFindingsIn(cell *results.Cell) *oldFindings {
	if in.cells[cell.Number] == nil {
		in.cells[cell.Number] = &oldFindings{twinned: map[int]bool{}}
	}
	return in.cells[cell.Number]
}

func (shown *oldFindings) learn(a *attempt) {
	if a.depth == audit.Thorough {
		shown.audits++
	}
	for _, departure := range a.findings.Departures {
		if !slices.Contains(shown.kinds, departure.Kind) {
			shown.kinds = append(shown.kinds, departure.Kind)
		}
	}
}

func (shown *oldFindings) explains(d audit.Departure) bool {
	return slices.ContainsFunc(shown.kinds, func(kind audit.Kind) bool { return kind.Explains(d.Kind) })
}

// dropInherited leaves only the new departures in the findings of a heat's attempts. It does nothing if the receiver
// is nil.
func (in *inheritance) dropInherited(ctx context.Context, h heat, attempts []*attempt) error {
	if in == nil {
		return nil
	}
	for _, a := range attempts {
		if a.number == in.number {
			in.oldFindingsIn(a.cell).learn(a)
		}
	}
	for _, a := range attempts {
		if err := in.dropInheritedOf(ctx, h, a); err != nil {
			return err
		}
	}
	return nil
}

func (in *inheritance) dropInheritedOf(ctx context.Context, h heat, a *attempt) error {
	shown, old := in.oldFindingsIn(a.cell), entry{in.old, in.number, a.cell, a.load}
	isNew := func(d audit.Departure) bool { return !shown.explains(d) }
	chances := auditsOfACleanBuild
	if in.isFlawed() {
		chances = auditsOfAFlawedBuild
	}
	for slices.ContainsFunc(a.findings.Departures, isNew) && shown.audits < chances && !isOut(old.series()) {
		probe, err := h.probe(ctx, old)
		if err != nil {
			return err
		}
		shown.learn(probe)
	}
	if slices.ContainsFunc(a.findings.Departures, isNew) && in.isFlawed() {
		if err := shown.forgiveUnlessRepeated(ctx, h, a); err != nil {
			return err
		}
	}

	var fresh []audit.Departure
	for _, departure := range a.findings.Departures {
		if isNew(departure) {
			fresh = append(fresh, departure)
		} else {
			a.inherited = append(a.inherited, departure)
		}
	}
	a.findings.Departures = fresh
	if a.inherited == nil || fresh != nil || a.spec.Text == in.old.spec.Text || shown.twinned[a.number] {
		return nil
	}
	shown.twinned[a.number] = true
	a.findings.Departures = playAsTwins(ctx, a, old)
	return ctx.Err()
}

func (in *inheritance) isFlawed() bool {
	isFlawed := slices.ContainsFunc(in.run.Checks, func(c results.Check) bool { return c.Verdict == "inherited" })
	for _, shown := range in.cells {
		isFlawed = isFlawed || shown.kinds != nil
	}
	return isFlawed
}

// forgiveUnlessRepeated audits the plugin again. If its new departures do not repeat, they are too rare to be told
// from the old build's, and they count as inherited from then on.
func (shown *oldFindings) forgiveUnlessRepeated(ctx context.Context, h heat, a *attempt) error {
	isNew, repeats := func(d audit.Departure) bool { return !shown.explains(d) }, 0
	for range auditsOfAFlawedBuild {
		probe, err := h.probe(ctx, a.entry)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(probe.findings.Departures, isNew) {
			repeats++
		}
		if repeats == fewestRepeats {
			return nil
		}
	}
	for i, departure := range a.findings.Departures {
		if isNew(departure) {
			a.findings.Departures[i].Detail += " (too seldom to tell whether the old build does)"
			shown.kinds = append(shown.kinds, departure.Kind)
		}
	}
	return nil
}

// probe runs one extra trial of an entry, by the heat's method, only to audit it thoroughly.
func (h heat) probe(ctx context.Context, e entry) (*attempt, error) {
	attempts, err := heat{entries: []entry{e}, stage: timedStage(1), method: h.method, core: h.core, isProbe: true}.try(ctx)
	if err != nil {
		return nil, err
	}
	return attempts[0], nil
}

// playAsTwins has one worker play the same steps on a fresh process of each build. It returns the plugin's answers
// that match neither the model's nor the old build's. It returns none if either process fails, because the ordinary
// trials report that.
func playAsTwins(ctx context.Context, timed *attempt, old entry) []audit.Departure {
	twins := []*attempt{{entry: timed.entry}, {entry: old}}
	for _, twin := range twins {
		if twin.begin(ctx); twin.process != nil {
			defer twin.process.Stop()
		}
		if twin.err != nil {
			return nil
		}
	}
	var atTheStart []replay.Progress
	for _, worker := range timed.measurement.Workers {
		atTheStart = append(atTheStart, replay.Progress{Steps: worker.Steps})
	}
	findings, err := audit.Run(ctx, audit.Trial{
		Subject: twins[0].process, Twin: twins[1].process, Load: timed.load, Workers: atTheStart,
		Options: timed.scope, Depth: audit.Thorough, GoesOn: true,
	})
	if err != nil {
		return nil
	}
	return findings.Departures
}
