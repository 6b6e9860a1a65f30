package diagnose

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/display"
)

// wanted returns what a level would hold with the container. The container takes the place of the application's own
// reservation, so that is not counted.
func (s *demandState) wanted(l level) capacity.Resource { return l.used.Sub(s.reserved).Add(s.size) }

// isCapped reports whether the container would take a level past its maximum. It is false for a maximum that is the
// whole partition, because isFull tests that case and allows for reservations.
func (s *demandState) isCapped(l level) bool {
	return l.parent != nil && !s.fits(s.wanted(l), l.max) && !s.fits(s.total, l.max)
}

func (s *demandState) isAtMaximum() bool {
	if s.borrows {
		return false
	}
	return !s.leaf.MayUse(s.label) || s.rootLacksLabel() || s.hasSize && slices.ContainsFunc(s.levels, s.isCapped)
}

func (s *demandState) rootLabelKey() string {
	return settings.Prefix + "root." + settings.InLabel(s.label, settings.CapacitySetting)
}

// rootLacksLabel reports whether the leaf has no quota in a label only because the root has no capacity for it, which
// releases before Hadoop 3.4 require. In a served state, the sign is that the root's child has a maximum of zero in
// the label, whatever is served for the root itself.
func (s *demandState) rootLacksLabel() bool {
	if s.label == capacity.DefaultPartition || !s.settings.Release.NeedsRootLabels() || s.settings.Gives(s.rootLabelKey()) {
		return false
	}
	_, lacksQuota := s.withoutQuota()
	return !lacksQuota && (s.leaf.served == nil || s.levels[1].served.LacksShareOf(s.label))
}

// ceiling is the most that the leaf may hold.
func (s *demandState) ceiling() capacity.Resource {
	if !s.leaf.MayUse(s.label) {
		return capacity.Resource{}
	}
	return s.Counted(s.leafLevel().max.Least(s.total))
}

// roomBesideOthers returns the most that the leaf could hold beside what the other queues hold now.
func (s *demandState) roomBesideOthers() capacity.Resource {
	if !s.leaf.MayUse(s.label) {
		return capacity.Resource{}
	}
	left := s.leafLevel().max
	for _, l := range s.levels {
		left = left.Least(l.max.Sub(l.used).Add(s.leafLevel().used))
	}
	return left.Most(capacity.Resource{})
}

// withoutQuota returns the highest level below the root that has no quota in the partition, or may not use it.
func (s *demandState) withoutQuota() (level, bool) {
	for _, l := range s.levels[1:] {
		if _, configured := l.Quotas[s.label]; !configured || !l.MayUse(s.label) {
			return l, true
		}
	}
	return level{}, false
}

func (s *demandState) whyAtMaximum() string {
	if l, found := s.withoutQuota(); found && !l.MayUse(s.label) {
		return fmt.Sprintf("%s may not use %s.", l.Path, PartitionName(s.label))
	} else if found {
		return fmt.Sprintf("%s has no quota in %s.", l.Path, PartitionName(s.label))
	}
	if s.rootLacksLabel() {
		return fmt.Sprintf("The root has no capacity for the label %s, so before Hadoop 3.4 no queue has any.", s.label)
	}
	var sentences []string
	for _, l := range slices.Backward(s.levels) {
		if s.isCapped(l) {
			sentences = append(sentences, fmt.Sprintf("%s holds %s of its maximum of %s%s.",
				l.Path, s.show(l.used.Sub(s.reserved)), s.show(l.max), s.inPlace()))
		}
	}
	sentences = append(sentences, fmt.Sprintf("The %s needs %s.", s.containerKind(), s.show(s.size)))
	if s.leaf.Kind != settings.Static && s.isCapped(*s.leafLevel()) {
		sentences = append(sentences, "The queue was created on demand, with the settings of a template.")
	}
	return strings.Join(sentences, " ")
}

// pathTree is a queue tree that holds only the queues from the root down to the leaf. A queue's maximum does not
// depend on its siblings, so this small tree gives the same maximums as the whole one, and much faster.
type pathTree struct {
	*demandState
	queues []capacity.TreeQueue
}

func (s *demandState) pathTree() pathTree {
	queues := make([]capacity.TreeQueue, len(s.levels))
	for i, l := range s.levels {
		queues[i] = capacity.TreeQueue{Path: l.Path, Quotas: capacity.Quotas{s.label: l.Quotas[s.label]}}
		if i > 0 {
			queues[i-1].Children = []*capacity.TreeQueue{&queues[i]}
		}
	}
	return pathTree{s, queues}
}

// set configures the maximum of level i, and works out the maximums from there down.
func (c pathTree) set(i int, maximum capacity.Allotment) {
	quota := c.queues[i].Quotas[c.label]
	quota.ConfiguredMax = maximum
	c.queues[i].Quotas[c.label] = quota
	tree := *c.settings.Tree
	tree.Root = &c.queues[0]
	for j, q := range tree.Resolve(map[string]capacity.Resource{c.label: c.total})[i:] {
		c.levels[i+j].max = q.Effective[c.label].Max
	}
}

func (c pathTree) configured(i int) capacity.Allotment {
	return c.queues[i].Quotas[c.label].ConfiguredMax
}

// isAmount reports whether the maximum of level i is written as an absolute amount, and not as a percentage.
func (c pathTree) isAmount(i int) bool {
	if c.settings.Tree.ByVectors {
		return c.configured(i).Unit != capacity.Percentage
	}
	return i > 0 && c.levels[i].Quotas[capacity.DefaultPartition].ConfiguredMin.Unit == capacity.Absolute
}

// raise raises the maximum of level i by the least that makes room at the level whose index is capped. If no value
// does, it raises it to 100%. It returns the new value as an operator would write it.
func (c pathTree) raise(i, capped int) (value string, changed bool) {
	if c.isAmount(i) {
		amount := c.levels[i].max.Most(c.configured(i).Amount).Most(c.Counted(c.wanted(c.levels[capped])))
		c.set(i, capacity.Allotment{Unit: capacity.Absolute, Amount: amount})
		return "[" + c.types.Format(amount) + "]", true
	}
	first := int(math.Floor(float64(c.configured(i).Number))) + 1
	if first > 100 || c.configured(i).Unit != capacity.Percentage {
		return "", false
	}
	least := first + sort.Search(100-first, func(n int) bool {
		c.set(i, capacity.Allotment{Number: float32(first + n)})
		return !c.isCapped(c.levels[capped])
	})
	c.set(i, capacity.Allotment{Number: float32(least)})
	return fmt.Sprint(least), true
}

func (s *demandState) raiseMaximum() (r remedy) {
	if l, found := s.withoutQuota(); found {
		setting, verb := settings.InLabel(s.label, settings.CapacitySetting), "Give a share of it to"
		if !l.MayUse(s.label) {
			setting, verb = settings.AccessSetting, "Add the label to"
		}
		return advise(fmt.Sprintf("%s %s, or have the application ask for another partition.",
			verb, s.settings.Key(l.Queue, setting)))
	}
	if s.rootLacksLabel() {
		return remedy{changes: []change{{s.rootLabelKey(), "100"}}, isOpenEnded: true}
	}
	// Each capped level is raised first, and then its ancestors for as long as it stays capped. Once a parent has
	// room, a child at 100% of it has room too, and only the root's percentage can still be in the way.
	gaps := s.gapsThatWouldBeReserved()
	for i := range s.levels[:len(s.levels)-1] {
		if s.isCapped(s.levels[i]) {
			s.levels[i].used = s.levels[i].used.Add(s.size.Scale(float64(gaps)))
			r.words = gapsAdvice(gaps)
		}
	}
	tree, values := s.pathTree(), make([]string, len(s.levels))
	for capped := range s.levels {
		for i := capped; i >= 0 && s.isCapped(s.levels[capped]); i-- {
			if value, changed := tree.raise(i, capped); changed {
				values[i] = value
			}
		}
	}
	for i, value := range values {
		if value != "" {
			r.changes = append(r.changes, change{s.maximumKey(i), value})
		}
	}
	if s.isAtMaximum() || r.changes == nil {
		return advise("Raise the maximum-capacity of the queue and of its parents.")
	}
	return r
}

// gapsThatWouldBeReserved counts the nodes of a label that have room, but too little for the container. Hadoop reserves
// each such node that heartbeats before one with enough room, and in a label a full parent never lets a reservation move.
// So with 1 GiB free on one node and 8 GiB on another, a container of 2 GiB needs 4 GiB of room below a parent's maximum.
func (s *demandState) gapsThatWouldBeReserved() (nodes int64) {
	if p := s.partition(s.label); s.label != capacity.DefaultPartition && p.knowsFree {
		for free, count := range p.nodesByFree {
			if s.fits(s.minAllocation, free) && !s.fits(s.size, free) {
				nodes += count
			}
		}
	}
	return nodes
}

func gapsAdvice(gaps int64) []string {
	if gaps == 0 {
		return nil
	}
	return []string{fmt.Sprintf("That includes room for %s on nodes with too little free, which Hadoop may make first.",
		display.Plural(int(gaps), "reservation"))}
}

func (s *demandState) maximumKey(level int) string {
	return s.settings.Key(s.levels[level].Queue, settings.InLabel(s.label, settings.MaximumSetting))
}

// restrictingKeys returns the keys of the maximums that keep the leaf from the whole partition, from the root down. It
// tries each maximum alone, with all the others raised to the whole partition.
func (s *demandState) restrictingKeys() (keys []string) {
	asItIs, c := s.pathTree(), s.copy().pathTree()
	lift := func(i int) {
		if asItIs.isAmount(i) {
			c.set(i, capacity.Allotment{Unit: capacity.Absolute, Amount: c.total})
		} else {
			c.set(i, capacity.Allotment{Number: 100})
		}
	}
	for i := range c.levels {
		lift(i)
	}
	whole := c.leafLevel().max
	var inherited capacity.Resource
	for i := range c.levels {
		configured := asItIs.configured(i)
		isOwn := configured.Amount.IsZero() || configured.Amount != inherited || c.settings.Gives(c.maximumKey(i))
		inherited = configured.Amount
		c.set(i, configured)
		if isOwn && !c.fits(whole, c.leafLevel().max) {
			keys = append(keys, c.maximumKey(i))
		}
		lift(i)
	}
	return keys
}
