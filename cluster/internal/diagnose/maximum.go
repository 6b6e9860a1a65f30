package diagnose

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

// wanted is what a level would hold with the container. The application's own reservation gives way to it.
func (s *situation) wanted(l level) capacity.Resource { return l.used.Sub(s.reserved).Add(s.size) }

// isCapped leaves a maximum of the whole partition to isFull, which knows of reservations.
func (s *situation) isCapped(l level) bool {
	return l.parent != nil && !s.fits(s.wanted(l), l.max) && !s.fits(s.total, l.max)
}

func (s *situation) isAtMaximum() bool {
	if s.borrows {
		return false
	}
	return !s.leaf.MayUse(s.label) || s.rootLacksLabel() || s.sized && slices.ContainsFunc(s.levels, s.isCapped)
}

func (s *situation) rootLabelKey() string {
	return settings.Prefix + "root." + settings.InLabel(s.label, settings.CapacitySetting)
}

// rootLacksLabel holds in a release that gives no queue any of a label until the root has a capacity for it.
// A served state shows that as a maximum of nothing, whatever the release says of the root.
func (s *situation) rootLacksLabel() bool {
	if s.label == capacity.DefaultPartition || !s.settings.Release.NeedsRootLabels() || s.settings.Gives(s.rootLabelKey()) {
		return false
	}
	_, lacksQuota := s.withoutQuota()
	return !lacksQuota && (s.leaf.served == nil || s.levels[1].served.LacksShareOf(s.label))
}

// ceiling is the most that the leaf may hold.
func (s *situation) ceiling() capacity.Resource {
	if !s.leaf.MayUse(s.label) {
		return capacity.Resource{}
	}
	return s.Counted(s.own().max.Least(s.total))
}

// left returns the most that the leaf could hold beside what the other queues hold now.
func (s *situation) left() capacity.Resource {
	if !s.leaf.MayUse(s.label) {
		return capacity.Resource{}
	}
	left := s.own().max
	for _, l := range s.levels {
		left = left.Least(l.max.Sub(l.used).Add(s.own().used))
	}
	return left.Most(capacity.Resource{})
}

// withoutQuota returns the highest level that has no key for the partition.
func (s *situation) withoutQuota() (level, bool) {
	for _, l := range s.levels[1:] {
		if _, configured := l.Quotas[s.label]; !configured || !l.MayUse(s.label) {
			return l, true
		}
	}
	return level{}, false
}

func (s *situation) whyAtMaximum() string {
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
	sentences = append(sentences, fmt.Sprintf("The %s needs %s.", s.thing(), s.show(s.size)))
	if s.leaf.Kind != settings.Static && s.isCapped(*s.own()) {
		sentences = append(sentences, "The queue was created on demand, with the settings of a template.")
	}
	return strings.Join(sentences, " ")
}

// chain is the lineage as a tree of its own. A maximum does not depend on the siblings, so this gives it quickly.
type chain struct {
	*situation
	queues []capacity.TreeQueue
}

func (s *situation) chain() chain {
	queues := make([]capacity.TreeQueue, len(s.levels))
	for i, l := range s.levels {
		queues[i] = capacity.TreeQueue{Path: l.Path, Quotas: capacity.Quotas{s.label: l.Quotas[s.label]}}
		if i > 0 {
			queues[i-1].Children = []*capacity.TreeQueue{&queues[i]}
		}
	}
	return chain{s, queues}
}

// set configures the maximum of level i, and works out the maximums from there down.
func (c chain) set(i int, maximum capacity.Allotment) {
	quota := c.queues[i].Quotas[c.label]
	quota.ConfiguredMax = maximum
	c.queues[i].Quotas[c.label] = quota
	tree := *c.settings.Tree
	tree.Root = &c.queues[0]
	for j, q := range tree.Resolve(map[string]capacity.Resource{c.label: c.total})[i:] {
		c.levels[i+j].max = q.Effective[c.label].Max
	}
}

func (c chain) configured(i int) capacity.Allotment { return c.queues[i].Quotas[c.label].ConfiguredMax }

func (c chain) isAmount(i int) bool {
	if c.settings.Tree.ByVectors {
		return c.configured(i).Unit != capacity.Percentage
	}
	return i > 0 && c.levels[i].Quotas[capacity.DefaultPartition].ConfiguredMin.Unit == capacity.Absolute
}

// raise changes level i as little as makes room at level capped, or else as far as it goes.
func (c chain) raise(i, capped int) (value string, changed bool) {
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

func (s *situation) raiseMaximum() (r remedy) {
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
	// Once a parent has room, a child at 100% of it has too. Only the root's percentage can still be in the way.
	chain, values := s.chain(), make([]string, len(s.levels))
	for capped := range s.levels {
		for i := capped; i >= 0 && s.isCapped(s.levels[capped]); i-- {
			if value, changed := chain.raise(i, capped); changed {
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

func (s *situation) maximumKey(level int) string {
	return s.settings.Key(s.levels[level].Queue, settings.InLabel(s.label, settings.MaximumSetting))
}

// restrictingKeys returns the maximums that keep the leaf from the whole partition, from the root
// down. Each is tried alone, with all the others lifted.
func (s *situation) restrictingKeys() (keys []string) {
	asItIs, c := s.chain(), s.copy().chain()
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
	whole := c.own().max
	var inherited capacity.Resource
	for i := range c.levels {
		configured := asItIs.configured(i)
		isOwn := configured.Amount.IsZero() || configured.Amount != inherited || c.settings.Gives(c.maximumKey(i))
		inherited = configured.Amount
		c.set(i, configured)
		if isOwn && !c.fits(whole, c.own().max) {
			keys = append(keys, c.maximumKey(i))
		}
		lift(i)
	}
	return keys
}
