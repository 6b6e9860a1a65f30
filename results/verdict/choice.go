package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// pick is the choice of one component.
type pick struct {
	// design is nil if there is none to ship.
	design *Design
	// offered is set if any design offers the component, whether it is eligible or not.
	offered bool
	// why is the reason for the choice, as a clause of the verdict's sentence.
	why string
	// candidates holds the designs that were compared by speed.
	candidates []*Design
}

func (p pick) name() *string {
	if p.design == nil {
		return nil
	}
	return &p.design.Plugin
}

func (p pick) hasNoneToShip() bool { return p.offered && p.design == nil }

// choice holds the picks of both components, either for many calling threads or for one.
type choice struct{ users, nodes pick }

func (c choice) ship() shipment { return shipment{c.users.name(), c.nodes.name()} }

func (v *Verdict) choose(usersCell, nodesCell int) choice {
	trackers := slices.DeleteFunc(v.eligible(), func(d *Design) bool { return d.NodeSteps == nil })
	return choice{
		users: v.chooseUsersManager(v.run.CellNumbered(usersCell)),
		nodes: v.chooseBySpeed(nodeTracker, trackers, v.run.CellNumbered(nodesCell)),
	}
}

// chooseUsersManager lets a stale design compete only if its harm is within the tolerance.
func (v *Verdict) chooseUsersManager(cell *results.Cell) pick {
	measured := slices.DeleteFunc(v.eligible(), func(d *Design) bool { return d.Placements == nil })
	candidates := slices.DeleteFunc(slices.Clone(measured), v.isTooHarmful)
	if len(candidates) == 0 && len(measured) > 0 {
		return v.chooseLeastHarmful(measured)
	}
	p := v.chooseBySpeed(usersManager, candidates, cell)
	if p.design == nil {
		return p
	}
	if len(candidates) == 1 && len(measured) > 1 {
		p.why = p.design.Label + " is the only eligible users manager that is exact or within the tolerance for harm"
	}
	switch {
	case p.design.inheritsFaults():
		p.why += ", though it has faults of " + v.run.Against
	case p.design.isExact():
		p.why += ", with exact limits"
	default:
		p.why += fmt.Sprintf(", and its harm of %s is within the tolerance of %s",
			display.Percent(*p.design.Harm), v.tolerance())
	}
	return p
}

// isTooHarmful reports whether a stale design's harm is beyond the tolerance. A harm that was not measured counts as
// too much.
func (v *Verdict) isTooHarmful(d *Design) bool {
	return !d.isExact() && (d.Harm == nil || *d.Harm > v.Tolerance)
}

func (v *Verdict) tolerance() string { return fmt.Sprintf("%.4g%%", 100*v.Tolerance) }

func (v *Verdict) chooseLeastHarmful(stale []*Design) pick {
	simulated := slices.DeleteFunc(slices.Clone(stale), func(d *Design) bool { return d.Harm == nil })
	p := pick{design: stale[0], offered: true}
	harm := "was not measured"
	if len(simulated) > 0 {
		p.design = slices.MinFunc(simulated, func(a, b *Design) int { return cmp.Compare(*a.Harm, *b.Harm) })
		harm = fmt.Sprintf("of %s is beyond the tolerance of %s", display.Percent(*p.design.Harm), v.tolerance())
	}
	description := "the only eligible one"
	if len(simulated) > 1 {
		description = "the least harmful"
	} else if len(stale) > 1 {
		description = "the best known"
	}
	p.why = fmt.Sprintf("no exact users manager is eligible, and %s is %s, though its harm %s",
		p.design.Label, description, harm)
	return p
}

// chooseBySpeed picks the candidate that beats every other one. If there is no such winner, it picks the simplest of
// those that no other beats.
func (v *Verdict) chooseBySpeed(c component, candidates []*Design, cell *results.Cell) pick {
	p := pick{
		offered:    slices.ContainsFunc(v.Designs, func(d *Design) bool { return d.offers(c) }),
		candidates: candidates,
	}
	switch {
	case !p.offered:
		p.why = "no plugin offers a " + c.name
		return p
	case len(candidates) == 0 && slices.ContainsFunc(v.eligible(), func(d *Design) bool { return d.offers(c) }):
		p.why = fmt.Sprintf("no eligible %s can run %s", c.name, cell.Workload)
		return p
	case len(candidates) == 0:
		p.why = "no " + c.name + " is eligible"
		return p
	case len(candidates) == 1:
		p.design = candidates[0]
		p.why = fmt.Sprintf("%s is the only eligible %s that was measured", p.design.Label, c.name)
		return p
	}

	unbeaten := slices.DeleteFunc(slices.Clone(candidates), func(d *Design) bool {
		return slices.ContainsFunc(candidates, func(rival *Design) bool { return v.beats(rival, d, cell) })
	})
	// Ratios are paired by round, so three designs can beat each other in a circle.
	if len(unbeaten) == 0 {
		unbeaten = candidates
	}
	p.design = slices.MinFunc(unbeaten, func(a, b *Design) int { return bySimplicity(c, a, b) })
	others := slices.DeleteFunc(slices.Clone(candidates), func(d *Design) bool { return d == p.design })
	tied := slices.DeleteFunc(slices.Clone(others), func(d *Design) bool { return v.beats(p.design, d, cell) })
	if len(tied) > 0 {
		p.why = fmt.Sprintf("at %s there is no significant winner between %s, so %s is named as the simplest",
			c.work, display.List(labels(append([]*Design{p.design}, tied...))), p.design.Label)
		return p
	}
	lead := func(d *Design) results.Estimate { return p.design.in(cell).Ratio(d.in(cell)) }
	second := slices.MinFunc(others, func(a, b *Design) int { return cmp.Compare(lead(a).Median, lead(b).Median) })
	p.why = fmt.Sprintf("%s is %s as fast as %s at %s", p.design.Label, lead(second).AsRatio(), second.Label, c.work)
	return p
}

// bySimplicity orders designs by how little their caller must think about:
// admission needs no lock around it, and a stronger promise has fewer
// conditions. Of equals, MinFunc takes the first that was listed.
func bySimplicity(c component, a, b *Design) int {
	rank := func(d *Design) []int64 {
		p := d.promise()
		return []int64{
			oneUnless(d.admits(c)), oneUnless(d.isExact()), int64(p.Guarantee), int64(p.Deadline), oneUnless(p.HasExactNodes()),
		}
	}
	return slices.Compare(rank(a), rank(b))
}

func oneUnless(holds bool) int64 {
	if holds {
		return 0
	}
	return 1
}

func labels(designs []*Design) (names []string) {
	for _, d := range designs {
		names = append(names, d.Label)
	}
	return names
}

// advise returns a paragraph for many threads, one for a single thread, and one if the rounds were disturbed.
func (v *Verdict) advise() []string {
	if v.crowded.users.design == nil && v.crowded.nodes.design == nil {
		return []string{v.crowded.sentence("")}
	}
	paragraphs := []string{v.crowded.sentence(" if many threads call at once")}
	if v.hasLoneCells() {
		paragraphs = append(paragraphs, v.alone.sentence(" if one thread calls, or all take one lock as in Hadoop"))
	}
	if disturbance := v.disturbance(); disturbance != "" {
		paragraphs = append(paragraphs, disturbance)
	}
	return paragraphs
}

func (c choice) sentence(condition string) string {
	var advice string
	switch users, nodes := c.users.design, c.nodes.design; {
	case users == nil && nodes == nil:
		advice = "Ship none of these"
	case users == nodes:
		advice = "Ship " + users.Label + " as both the users manager and the node tracker"
	case nodes == nil:
		advice = "Ship " + users.Label + " as the users manager"
	case users == nil:
		advice = "Ship " + nodes.Label + " as the node tracker"
	default:
		advice = fmt.Sprintf("Ship %s as the users manager and %s as the node tracker", users.Label, nodes.Label)
	}
	return fmt.Sprintf("%s%s: %s; %s.", advice, condition, c.users.why, c.nodes.why)
}

// disturbance says how far other work got in the way of the cells that decide. It returns "" if it did not.
func (v *Verdict) disturbance() string {
	var repeated int
	var still []string
	for _, cell := range v.run.AllCells() {
		if !v.run.Decides(cell.Number) {
			continue
		}
		repeated += cell.Repeated
		if rounds := v.run.DisturbedRounds(cell); rounds > 0 {
			still = append(still, fmt.Sprintf("%d of %d in %s", rounds, v.run.TrialsIn(cell.Number), v.cellName(cell)))
		}
	}
	switch {
	case still != nil:
		return fmt.Sprintf("Measure again on an idle machine: after %s, deciding rounds were still disturbed, %s.",
			display.Plural(repeated, "repeat"), display.List(still))
	case repeated > 0:
		return fmt.Sprintf("Other work disturbed %d of the deciding rounds, and each was repeated.", repeated)
	}
	return ""
}

// eligibleReason returns the Reason of a design that is eligible.
func (v *Verdict) eligibleReason(d *Design) string {
	kept := "eligible: it " + d.Guarantees.Kept() + " and showed no excess"
	if d.inheritsFaults() {
		kept = "eligible: it showed no fault that could be told from those of " + v.run.Against
	}
	if hindrance := v.hindrance(d); hindrance != "" {
		return kept + ", but " + hindrance
	}
	return kept
}

// hindrance says why an eligible design did not compete on speed, or is empty.
func (v *Verdict) hindrance(d *Design) string {
	switch nodes := v.run.CellNumbered(v.run.Choice.NodesCell); {
	case d.offers(usersManager) && v.isTooHarmful(d) && d.Harm == nil:
		why := cmp.Or(d.simulated.Unsupported, "the trace asks for no decision")
		return "its limits can be stale, and their harm could not be simulated: " + why
	case d.offers(usersManager) && v.isTooHarmful(d):
		return fmt.Sprintf("its stale limits do a harm of %s, beyond the --tolerance of %s%s; %s",
			display.Percent(*d.Harm), v.tolerance(), d.simulated.WhenHarmed(), d.causeOfHarm())
	case !d.offers(usersManager):
		return "it has no users manager"
	case !d.offers(nodeTracker):
		return "it has no node tracker"
	case d.NodeSteps == nil:
		return fmt.Sprintf("its node tracker lacks %s, which %s needs", d.in(nodes).Unsupported, nodes.Workload)
	}
	return ""
}

// causeOfHarm tells the reader that the harm was measured at one setting of the design, and that another setting
// would give another figure.
func (d *Design) causeOfHarm() string {
	if refresh, isSet := d.plugin.Options["refresh"]; isSet {
		return "that turns on its setting refresh=" + refresh + ", and a shorter refresh may pass"
	}
	return "that turns on how long it is set to leave a limit stale"
}
