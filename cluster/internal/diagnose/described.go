package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
)

// The methods in this file describe a state by hand, or change a served one. They must all be called before
// [Cluster.Findings].

// SetUsed sets what a queue holds, including what the queues below it hold.
func (c *Cluster) SetUsed(path, label string, used capacity.Resource) {
	q := c.byPath[path]
	q.charge(label, used.Sub(q.used[label]), capacity.Resource{})
	c.partition(label).knowsFree = false
	c.described.otherQueues = true
}

// SetHeld sets what a user of a leaf holds, including the user's masters.
func (c *Cluster) SetHeld(path, name, label string, held capacity.Resource) {
	q := c.byPath[path]
	u := q.user(name)
	q.charge(label, held.Sub(u.held[label]), capacity.Resource{})
	u.held[label] = held
	c.described.holdings = true
	c.partition(label).knowsFree = false
}

// AddMasters adds count running applications of a user, each with a master of the given size. The masters are part of
// what the user holds, so that is raised to their sum if it is less.
func (c *Cluster) AddMasters(path, name, label string, count int, size capacity.Resource) {
	q, size := c.byPath[path], c.normalized(size)
	u, all := q.user(name), size.Scale(float64(count))
	q.masters.add(label, all)
	u.masters.add(label, all)
	q.countApplications(count, count)
	q.active += count
	u.active += count
	c.runnable[name] += count
	c.SetHeld(path, name, label, u.held[label].Most(u.masters[label]))
	c.partition(label).batches = append(c.partition(label).batches, containerBatch{int64(count), size})
	c.described.masters = true
}

// Idle says that a user does not ask. If it holds nothing, its applications are taken to wait for admission.
func (c *Cluster) Idle(path, name, label string) {
	u := c.byPath[path].user(name)
	u.asks, c.described.holdings = false, true
	c.demands = slices.DeleteFunc(c.demands, func(a application) bool {
		return a.user == name && a.phase == asking && !a.isLeftOut
	})
	if u.held[label].IsZero() && u.active == 0 {
		u.pending = max(u.pending, 1)
	}
}

// SetContainer says that a leaf's users hold, beside their masters, containers of one size.
func (c *Cluster) SetContainer(path, label string, size capacity.Resource) {
	rounded, p := c.normalized(size), c.partition(label)
	for _, u := range c.byPath[path].users {
		held := c.Counted(u.held[label].Sub(u.masters[label]))
		count := held.MemoryMB / rounded.MemoryMB
		if held.MemoryMB%rounded.MemoryMB != 0 && held.MemoryMB%size.MemoryMB == 0 {
			count = held.MemoryMB / size.MemoryMB // The operator has not rounded the holding up either.
		}
		for i := 1; i < capacity.Dimensions; i++ {
			if held.At(i) > 0 && rounded.At(i) > 0 {
				count = min(count, held.At(i)/rounded.At(i))
			}
		}
		p.batches = append(p.batches, containerBatch{max(count, 0), rounded})
	}
}

// Ask says that a user wants a container. A zero size is the minimum allocation.
func (c *Cluster) Ask(path, name, label string, size capacity.Resource) {
	q := c.byPath[path]
	c.described.holdings = c.described.holdings || !q.user(name).asks
	q.user(name).asks = true
	c.add("", demand{
		user: name, leaf: q, label: label, size: cmp.Or(size, c.minAllocation), sizeAssumed: size.IsZero(), phase: asking,
	})
}

// newApplication stands in for the id of the application that Submit adds.
const newApplication = "new"

// Submit asks whether one more application would start.
func (c *Cluster) Submit(path, name, label string, master capacity.Resource) {
	c.described.submission = true
	c.add(newApplication, demand{user: name, leaf: c.byPath[path], label: label, size: master, phase: submitted})
}

// MasterLabel returns the partition to which a leaf's masters go. The argument named is the label that the application
// names, or "".
func (c *Cluster) MasterLabel(path, named string) string {
	return cmp.Or(c.settings.MasterLabel, named, c.byPath[path].DefaultLabel)
}

// DefaultLabel returns the partition of a leaf's requests that name none.
func (c *Cluster) DefaultLabel(path string) string { return c.byPath[path].DefaultLabel }

// Narrow limits the findings to the demands in one leaf and of some users. An empty path means every leaf, and an
// empty list means every user. The other demands still compete for room.
func (c *Cluster) Narrow(path string, users []string) {
	for i := range c.demands {
		a := &c.demands[i]
		isElsewhere := path != "" && (a.leaf == nil || a.leaf.Path != path)
		a.isLeftOut = isElsewhere || len(users) > 0 && !slices.Contains(users, a.user)
	}
}

// Wants reports whether a user has a demand already.
func (c *Cluster) Wants(name string) bool {
	return slices.ContainsFunc(c.demands, func(a application) bool { return a.user == name && !a.rejected && !a.isLeftOut })
}

// CheckHoldings refuses a description in which the queues hold more than a partition has.
func (c *Cluster) CheckHoldings(label string) error {
	if used, p := c.root.used[label], c.partition(label); p.hasSize && !p.knowsFree && !c.fits(used, p.total) {
		return fmt.Errorf("the queues hold %s, and %s has only %s",
			c.types.Format(used), PartitionName(label), c.types.Format(p.total))
	}
	return nil
}
