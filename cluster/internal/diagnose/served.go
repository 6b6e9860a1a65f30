package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
)

func (c *Cluster) takeServed() {
	c.takeNodes()
	c.state.Scheduler.Walk(c.takeQueue)
	if c.state.HasApps {
		c.takeApplications(c.state.Applications())
	} else {
		c.state.Scheduler.Walk(c.takeUsersDemands)
	}
}

func (c *Cluster) takeQueue(served *dump.Queue) {
	q := c.byPath[served.Path]
	if q != nil {
		q.served = served
		c.takeQuotas(q)
	}
	if len(served.Children) > 0 {
		return
	}
	holder := q
	for path := served.Path; holder == nil; holder = c.byPath[path] { // an overlay has removed the queue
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
		u.active, u.pending = each.Active, each.Pending
		// Before Hadoop 2.8 the answer does not say who asks.
		u.asks = each.Asks || !each.ShowsAsking && each.Active > 0
		for _, usage := range each.Usages {
			u.held[usage.Partition], u.masters[usage.Partition] = usage.Used, usage.Masters
		}
		c.runnable[each.Name] += u.active + u.pending
	}
}

func (c *Cluster) takeQuotas(q *queue) {
	for label, served := range q.served.Quotas {
		quota, sized := q.quotas[label]
		if !sized {
			continue
		}
		q.computed[label] = quota
		if c.before == nil || c.before.byPath[q.Path].computed[label].Min == quota.Min {
			quota.Min = served.Min
		}
		if c.before == nil || c.before.byPath[q.Path].computed[label].Max == quota.Max {
			quota.Max = served.Max
		}
		q.quotas[label] = quota
	}
}

// takeUsersDemands stands in for /apps with what /scheduler says of each user.
func (c *Cluster) takeUsersDemands(served *dump.Queue) {
	q := c.byPath[served.Path]
	if q == nil || q.Users == nil {
		return
	}
	label := capacity.DefaultPartition
	if i := slices.IndexFunc(served.Usages, func(u dump.Usage) bool { return !u.Pending.IsZero() }); i >= 0 {
		label = served.Usages[i].Partition
	}
	for _, u := range served.Users {
		if u.Pending > 0 {
			c.add("", c.masterOf(demand{user: u.Name, leaf: q, stage: pending}, ""))
		}
		if q.users[u.Name].asks {
			d := demand{user: u.Name, leaf: q, label: label, size: c.step, stage: asking, sizeAssumed: true}
			d.mayBeContent = !u.ShowsAsking || u.Pending > 0 // a master that waits is a request too
			if len(served.Users) == 1 {
				d.reserved = q.reserved[label]
			}
			c.add("", d)
		}
	}
	if served.Applications > served.Active+served.Pending {
		c.add("", c.masterOf(demand{leaf: q, stage: parked}, ""))
	}
}

// masterOf completes the demand for a master whose request was not served. It is taken to be like those that run.
func (c *Cluster) masterOf(d demand, label string) demand {
	d.label = cmp.Or(label, c.MasterLabel(d.leaf.Path, ""))
	d.size, d.sizeAssumed = c.step, true
	if running := d.leaf.masters[d.label]; d.leaf.active > 0 {
		d.size = c.normalized(running.Scale(1 / float64(d.leaf.active)))
	}
	return d
}

// leafOf finds an application's queue. Before Hadoop 3.3 it has only the last part of the path.
func (c *Cluster) leafOf(a *dump.Application) *queue {
	if q := c.byPath[a.Queue]; q != nil && q.Users != nil {
		return q
	}
	leaves := c.byName[a.Queue]
	if len(leaves) > 1 {
		leaves = slices.DeleteFunc(slices.Clone(leaves), func(q *queue) bool { return q.users[a.User] == nil })
	}
	if len(leaves) != 1 {
		return nil
	}
	return leaves[0]
}

func (c *Cluster) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
