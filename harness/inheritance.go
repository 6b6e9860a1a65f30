package harness

import (
	"context"
	"slices"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/audit"
	"github.com/headroom/headroom/results"
)

// inheritance tells the departures that an audit finds in a plugin from those of an old build.
//
// The two builds stop at different points of their tapes, so their answers cannot be compared one
// by one. A departure is inherited if the old build shows the same kind in the same cell. So that
// this hides no new fault in the same call, two fresh processes then play the same steps as twins.
type inheritance struct {
	old    *contestant
	number int // of the old build, among the run's plugins
	run    *results.Run

	cells map[int]*legacy // by number
}

// legacy is what the old build has shown in one cell.
type legacy struct {
	kinds   []audit.Kind
	audits  int          // that were thorough
	twinned map[int]bool // by plugin
}

// A departure may come only now and then, so the old build gets further chances to show it. If that
// build has other flaws, the plugin must also repeat the departure within as many audits.
const (
	auditsOfACleanBuild  = 2
	auditsOfAFlawedBuild = 6
	fewestRepeats        = 2
)

// inheritFrom makes one of the contestants the old build of all.
func inheritFrom(old int, contestants []contestant, run *results.Run) {
	run.Against, run.Plugins[old].Old = contestants[old].plugin.Label, true
	shared := &inheritance{old: &contestants[old], number: old, run: run, cells: map[int]*legacy{}}
	for i := range contestants {
		contestants[i].inheritance = shared
	}
}

func (in *inheritance) legacyIn(cell *results.Cell) *legacy {
	if in.cells[cell.Number] == nil {
		in.cells[cell.Number] = &legacy{twinned: map[int]bool{}}
	}
	return in.cells[cell.Number]
}

func (l *legacy) learn(a *attempt) {
	if a.depth == audit.Thorough {
		l.audits++
	}
	for _, departure := range a.findings.Departures {
		if !slices.Contains(l.kinds, departure.Kind) {
			l.kinds = append(l.kinds, departure.Kind)
		}
	}
}

func (l *legacy) explains(d audit.Departure) bool {
	return slices.ContainsFunc(l.kinds, func(kind audit.Kind) bool { return kind.Explains(d.Kind) })
}

// sift leaves in a heat's attempts only the departures that are new. It does nothing on nil.
func (in *inheritance) sift(ctx context.Context, h heat, attempts []*attempt) error {
	if in == nil {
		return nil
	}
	for _, a := range attempts {
		if a.number == in.number {
			in.legacyIn(a.cell).learn(a)
		}
	}
	for _, a := range attempts {
		if err := in.siftOne(ctx, h, a); err != nil {
			return err
		}
	}
	return nil
}

func (in *inheritance) siftOne(ctx context.Context, h heat, a *attempt) error {
	l, old := in.legacyIn(a.cell), entry{in.old, in.number, a.cell, a.load}
	isNew := func(d audit.Departure) bool { return !l.explains(d) }
	chances := auditsOfACleanBuild
	if in.isFlawed() {
		chances = auditsOfAFlawedBuild
	}
	for slices.ContainsFunc(a.findings.Departures, isNew) && l.audits < chances && !isOut(old.series()) {
		probe, err := h.probe(ctx, old)
		if err != nil {
			return err
		}
		l.learn(probe)
	}
	if slices.ContainsFunc(a.findings.Departures, isNew) && in.isFlawed() {
		if err := l.forgiveUnlessRepeated(ctx, h, a); err != nil {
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
	if a.inherited == nil || fresh != nil || a.spec.Text == in.old.spec.Text || l.twinned[a.number] {
		return nil
	}
	l.twinned[a.number] = true
	a.findings.Departures = playAsTwins(ctx, a, old)
	return ctx.Err()
}

func (in *inheritance) isFlawed() bool {
	isFlawed := slices.ContainsFunc(in.run.Checks, func(c results.Check) bool { return c.Verdict == "inherited" })
	for _, l := range in.cells {
		isFlawed = isFlawed || l.kinds != nil
	}
	return isFlawed
}

// forgiveUnlessRepeated takes departures that are too rare to be told from the old build's for its own.
func (l *legacy) forgiveUnlessRepeated(ctx context.Context, h heat, a *attempt) error {
	isNew, repeats := func(d audit.Departure) bool { return !l.explains(d) }, 0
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
			l.kinds = append(l.kinds, departure.Kind)
		}
	}
	return nil
}

// probe runs a trial like the heat's only for its audit, which is thorough.
func (h heat) probe(ctx context.Context, e entry) (*attempt, error) {
	attempts, err := heat{entries: []entry{e}, stage: timedStage(1), method: h.method, core: h.core, isProbe: true}.try(ctx)
	if err != nil {
		return nil, err
	}
	return attempts[0], nil
}

// playAsTwins returns the answers of a lone worker that are neither the model's nor the
// old build's. It has none if either process fails, which their trials will show.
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
