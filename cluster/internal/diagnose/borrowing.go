package diagnose

import (
	"fmt"
	"maps"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
)

// A request for the default partition may also get the idle nodes of a non-exclusive label, unless it is for a master.
// This file calls that borrowing. No queue's maximum and no user-limit-factor applies on those nodes, so only the size
// of the partition and the even share limit a user there.

// ShareLabel says that a label is non-exclusive.
func (c *Cluster) ShareLabel(label string) { c.sharedLabels[label] = true }

// inferSharedLabels takes a label to be non-exclusive if an application asks only for the default partition, and yet
// has more than its master on the label's nodes and nothing elsewhere. /get-node-labels says it outright.
func (c *Cluster) inferSharedLabels(apps []*dump.Application) {
	for _, a := range apps {
		var held []dump.Usage
		asksOnlyForDefault := a.Request != nil && a.Request.Partition == capacity.DefaultPartition
		for _, usage := range a.Usages {
			asksOnlyForDefault = asksOnlyForDefault && (usage.Pending.IsZero() || usage.Partition == capacity.DefaultPartition)
			if usage.Used.MemoryMB > usage.Masters.MemoryMB {
				held = append(held, usage)
			}
		}
		if !asksOnlyForDefault || len(held) != 1 || held[0].Partition == capacity.DefaultPartition {
			continue
		}
		label := held[0].Partition
		if _, isServed := c.answers.Exclusive[label]; !isServed && !c.sharedLabels[label] {
			c.ShareLabel(label)
			c.warn("the label %s is taken to be non-exclusive, since %s runs there and asks for the default partition: "+
				"the answer of /get-node-labels would tell", label, a.ID)
		}
	}
}

// bestPartition returns the demand's state in the partition where it has the best chance, which is its own or that of
// a non-exclusive label. The remark says what holds in the other partitions that were tried.
func (s *demandState) bestPartition() (best *demandState, remark string) {
	if s.label != capacity.DefaultPartition || s.phase != asking || s.isForMaster {
		return s, ""
	}
	own := s.cause()
	if own == None || own == AboveMaximumAllocation {
		return s, ""
	}
	best = s
	for _, label := range slices.Sorted(maps.Keys(s.sharedLabels)) {
		borrowed := s.borrowing(label)
		switch cause := borrowed.cause(); {
		case cause == NoNodes:
		case cause == None:
			return borrowed, fmt.Sprintf(" In the default partition %v holds, but it may use the idle nodes of the "+
				"non-exclusive label %s.", own, label)
		case own == NoNodes && best == s:
			best = borrowed
			remark += fmt.Sprintf(" It asks for the default partition, which has no nodes, and so runs on those of the "+
				"non-exclusive label %s.", label)
		default:
			remark += fmt.Sprintf(" On the nodes of the non-exclusive label %s, %v holds.", label, cause)
		}
	}
	return best, remark
}

// borrowing returns the state that the demand would have on the nodes of a non-exclusive label.
func (s *demandState) borrowing(label string) *demandState {
	d := s.demand
	d.label, d.reserved, d.borrows = label, capacity.Resource{}, true
	borrowed := s.computedStateOf(d)
	for i := range borrowed.levels {
		borrowed.levels[i].max = borrowed.total
	}
	return borrowed
}

func (s *demandState) mode() capacity.Mode {
	if s.borrows {
		return capacity.IgnoreExclusivity
	}
	return capacity.RespectExclusivity
}
