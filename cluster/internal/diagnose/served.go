package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/settings"
)

// takeServed fills the cluster with what the ResourceManager's answers show.
func (c *Cluster) takeServed() {
	c.takeNodes()
	c.answers.Scheduler.Walk(c.takeQueue)
	if !c.answers.HasApps {
		c.answers.Scheduler.Walk(func(served *dump.Queue) { c.takeUnlisted(served, listing{}) })
		return
	}
	apps := c.answers.Applications()
	c.takeApplications(apps)
	c.fillGaps(apps)
	c.inferSharedLabels(apps)
}

func (c *Cluster) takeQueue(served *dump.Queue) {
	q := c.byPath[served.Path]
	if q != nil {
		q.served = served
		c.servesPreemption = c.servesPreemption || served.Preemptable
		c.takeQuotas(q)
	}
	if len(served.Children) > 0 {
		return
	}
	// If an overlay has removed the queue, its usage is charged to its nearest ancestor that remains.
	holder := q
	for path := served.Path; holder == nil; holder = c.byPath[path] {
		path = path[:strings.LastIndex(path, ".")]
	}
	for _, usage := range served.Usages {
		holder.charge(usage.Partition, usage.Used, usage.Reserved)
	}
	holder.countApplications(served.Applications, served.Active+served.Pending)
	if q == nil || q.Users == nil {
		if served.Applications > 0 {
			c.warn("%q has applications, and is no leaf in the configuration that is given", served.Path)
		}
		return
	}
	q.active = served.Active
	for _, usage := range served.Usages {
		q.masters[usage.Partition] = usage.Masters
	}
	for _, each := range served.Users {
		u := q.user(each.Name)
		u.active, u.pending, u.servedLimit = each.Active, each.Pending, each.Limit
		byUser := [2]string{q.name(), each.Name}
		c.byNameAndUser[byUser] = append(c.byNameAndUser[byUser], q)
		// Before Hadoop 2.8 the answer does not say who asks.
		u.asks = each.Asks || !each.ShowsAsking && each.Active > 0
		for _, usage := range each.Usages {
			u.held[usage.Partition], u.masters[usage.Partition] = usage.Used, usage.Masters
		}
		c.runnable[each.Name] += u.active + u.pending
	}
}

// takeQuotas replaces a queue's computed quotas with the served ones, except those that the operator's change alters.
func (c *Cluster) takeQuotas(q *queue) {
	for label, served := range q.served.Quotas {
		quota, sized := q.quotas[label]
		if !sized {
			continue
		}
		q.computed[label] = quota
		if c.givesRootALabel(label) {
			continue
		}
		if c.before == nil || c.before.byPath[q.Path].computed[label].Min == quota.Min {
			quota.Min = served.Min
		}
		if c.before == nil || c.before.byPath[q.Path].computed[label].Max == quota.Max {
			quota.Max = served.Max
		}
		q.quotas[label] = quota
	}
}

// givesRootALabel reports whether the operator's change gives the root a capacity for a label for the first time.
// Without one, every queue was served with no quota in that label, so the served quotas no longer apply.
func (c *Cluster) givesRootALabel(label string) bool {
	key := settings.Prefix + "root." + settings.InLabel(label, settings.CapacitySetting)
	return c.before != nil && label != capacity.DefaultPartition && c.settings.Gives(key) && !c.before.settings.Knows(key)
}

// takeUnlisted adds demands for the applications that /apps does not list, from what /scheduler says of each user.
func (c *Cluster) takeUnlisted(served *dump.Queue, listed listing) {
	q := c.byPath[served.Path]
	if q == nil || q.Users == nil {
		return
	}
	label := capacity.DefaultPartition
	if i := slices.IndexFunc(served.Usages, func(u dump.Usage) bool { return !u.Pending.IsZero() }); i >= 0 {
		label = served.Usages[i].Partition
	}
	for _, u := range served.Users {
		if u.Pending > listed.waitingOf[u.Name] {
			c.add("", c.masterOf(demand{user: u.Name, leaf: q, phase: pending}, ""))
		}
		mayLackRequest := u.Active+u.Pending > listed.liveOf[u.Name] || !listed.showsRequest
		if q.users[u.Name].asks && mayLackRequest {
			d := demand{user: u.Name, leaf: q, label: label, size: c.minAllocation, phase: asking, sizeAssumed: true}
			// Hadoop also counts a user as asking if one of its masters waits.
			d.mayNotAsk = !u.ShowsAsking || u.Pending > 0
			if len(served.Users) == 1 {
				d.reserved = q.reserved[label]
			}
			c.add("", d)
		}
	}
	if served.Applications > served.Active+served.Pending+listed.nonRunnable {
		c.add("", c.masterOf(demand{leaf: q, phase: nonRunnable}, ""))
	}
}

// masterOf completes the demand for a master whose request was not served. Its size is taken to be the average of the
// masters that run in the leaf, or the minimum allocation if none does.
func (c *Cluster) masterOf(d demand, label string) demand {
	d.label = cmp.Or(label, c.MasterLabel(d.leaf.Path, ""))
	d.size, d.sizeAssumed = c.minAllocation, true
	if running := d.leaf.masters[d.label]; d.leaf.active > 0 {
		d.size = c.normalized(running.Scale(1 / float64(d.leaf.active)))
	}
	return d
}

// leafOf returns an application's leaf, or nil if it is unknown or ambiguous. Before Hadoop 3.3, /apps gives only the
// last part of the path, so the user decides between leaves of the same name.
func (c *Cluster) leafOf(a *dump.Application) *queue {
	if q := c.byPath[a.Queue]; q != nil && q.Users != nil {
		return q
	}
	leaves := c.byName[a.Queue]
	if len(leaves) > 1 {
		leaves = c.byNameAndUser[[2]string{a.Queue, a.User}]
	}
	if len(leaves) != 1 {
		return nil
	}
	return leaves[0]
}

func (c *Cluster) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
