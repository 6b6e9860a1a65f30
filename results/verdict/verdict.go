// Package verdict says which users manager and which node tracker to ship.
//
// It reads only a stored run, so a report that is rebuilt later says the same.
// It works in three stages, with a file for each:
//
//  1. design.go gathers what the check, the simulation and the benchmark showed
//     of each plugin, and package eligibility judges whether it may be shipped.
//  2. choice.go picks among the eligible ones, by one cell for each component. It
//     does so for many calling threads, and again for one.
//  3. cannot_say.go lists what the run cannot say.
package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/results/eligibility"

	"github.com/headroom/headroom/results"
)

// Verdict is what headroom verdict prints.
type Verdict struct {
	Version int `json:"version"`
	// Ship is the choice if many threads call at once.
	Ship shipment `json:"ship"`
	// ShipAlone is the choice if one thread calls, or if all callers take one lock.
	ShipAlone shipment `json:"ship_one_thread"`
	Sentence  string   `json:"reason"`
	Tolerance float64  `json:"tolerance"`
	// Baseline is the label of the design that ratios are to.
	Baseline string `json:"baseline,omitempty"`
	// BaselineAlone is the baseline's speed with one worker, measured in the same rounds.
	BaselineAlone *speed `json:"baseline_one_thread,omitempty"`
	// CacheLine is how far apart the cores were, before and after the rounds that decide the users manager.
	CacheLine results.CacheLine `json:"cache_line,omitzero"`
	// Designs is in the order of --plugins, and leaves out the reference plugins.
	Designs   []*Design `json:"designs"`
	CannotSay []string  `json:"cannot_say"`
	Warnings  []string  `json:"warnings"`
	// Advice holds the text of Sentence, split into paragraphs.
	Advice []string `json:"-"`

	run            *results.Run
	baseline       *Design
	crowded, alone choice
}

// shipment names plugins as they were typed. Nil means that none can be named.
type shipment struct {
	UsersManager *string `json:"users_manager"`
	NodeTracker  *string `json:"node_tracker"`
}

// Of returns the verdict of a run. The run's Choice must not be nil.
func Of(run *results.Run) *Verdict {
	v := &Verdict{
		Version: 1, Tolerance: run.Choice.Tolerance, Designs: []*Design{}, CannotSay: []string{},
		Warnings: append([]string{}, run.Disturbances()...), run: run,
	}
	for i, p := range run.Plugins {
		if !p.Floor && !p.Added {
			v.Designs = append(v.Designs, examine(run, i))
		}
	}
	if gap := gapIn(run); gap != "" {
		v.Sentence = "There is no verdict, because " + gap + "."
		v.Advice = []string{v.Sentence}
		return v
	}
	v.crowded = v.choose(run.Choice.UsersCell, run.Choice.NodesCell)
	if v.hasLoneCells() {
		v.alone = v.choose(run.Choice.UsersAloneCell, run.Choice.NodesAloneCell)
	}
	v.compareDesigns()
	v.Ship, v.ShipAlone, v.Advice = v.crowded.ship(), v.alone.ship(), v.advise()
	v.Sentence, v.CacheLine = strings.Join(v.Advice, " "), run.CellNumbered(run.Choice.UsersCell).CacheLine
	for _, d := range v.Designs {
		if d.Eligible {
			d.Reason = v.eligibleReason(d)
		}
	}
	v.CannotSay = v.cannotSay()
	return v
}

// gapIn says why a run is not whole, or is empty.
func gapIn(run *results.Run) string {
	switch {
	case !run.Complete:
		return "the run is partial"
	case run.Part.Count > 1:
		return fmt.Sprintf("this is part %v of a run: join the parts with headroom merge", run.Part)
	case run.CellNumbered(run.Choice.UsersCell) == nil || run.CellNumbered(run.Choice.NodesCell) == nil:
		return "the run lacks a cell that decides"
	}
	return ""
}

func (v *Verdict) hasLoneCells() bool {
	c := v.run.Choice
	return c.UsersAloneCell > 0 && v.run.CellNumbered(c.UsersAloneCell) != nil && v.run.CellNumbered(c.NodesAloneCell) != nil
}

// Violated reports whether any design violated a property or broke its promise.
func (v *Verdict) Violated() bool {
	return slices.ContainsFunc(v.Designs, func(d *Design) bool { return d.flaw == eligibility.Violation })
}

// Inconclusive reports whether a design could not be judged, or a component
// that some design offers has none to ship.
func (v *Verdict) Inconclusive() bool {
	return !v.run.Complete || v.crowded.users.hasNoneToShip() || v.crowded.nodes.hasNoneToShip() ||
		slices.ContainsFunc(v.Designs, func(d *Design) bool { return d.flaw == eligibility.Breakdown })
}
