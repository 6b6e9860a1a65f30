package dump

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

// Queue is one queue of /scheduler.
type Queue struct {
	Path     string
	Children []*Queue
	Quotas   map[string]Quota // It has an entry for each partition whose effective quotas are served.
	Usages   []Usage

	// The fields from here to ShowsPreemption are set only in a leaf.
	isLeaf       bool
	Users        []User
	MasterLimits map[string]capacity.Resource // It has an entry for each partition whose limit is served.
	// Applications also counts those that max-parallel-apps holds back.
	Applications, Active, Pending     int
	MaxApplications, UserApplications int
	// Hadoop 2.6.0 limits the number of masters, and not their size.
	MaxActive, UserActive int
	Preemptable           bool
	// These say whether preemptionDisabled and maxParallelApps are served, which older releases do not do.
	ShowsPreemption, ShowsParallel bool

	kind          settings.Creation
	values        []settings.Value
	usedFraction  float64            // This much of the default partition is used. It is set only in the root.
	maximumShare  float64            // This is the maximum, as a percentage of the default partition.
	maximumShares map[string]float64 // These are the same percentages for each partition that the queue has.
	maxAllocation capacity.Resource
	units         unitSet
	servedBy      settings.Release // The queue's fields suggest this release.
}

// Quota is a queue's effective minimum and maximum.
type Quota struct{ Min, Max capacity.Resource }

// User is one user of a leaf queue.
type User struct {
	Name            string
	Usages          []Usage
	Active, Pending int // These count the user's applications.
	Asks            bool
	ShowsAsking     bool

	// Limit is the user limit that Hadoop last worked out for the user, in whichever partition. It is zero if none is
	// served.
	Limit  capacity.Resource
	weight float64
}

func (r *reader) scheduler(info *element) *Queue {
	switch kind := info.text("type"); {
	case kind != "" && kind != "capacityScheduler":
		r.fail("the ResourceManager runs the %.40q, and only the Capacity Scheduler is modelled", kind)
	case info.child("queueName") == nil:
		r.fail("it names no root queue, so it is not the Capacity Scheduler's answer")
	}
	root := r.queue(info, "root", parentInfo{maximumShares: map[string]float64{}})
	root.usedFraction = r.number(info, "usedCapacity") / 100
	return root
}

// parentInfo is what the reading of a queue needs from its parent.
type parentInfo struct {
	parent        *Queue
	maximumShares map[string]float64 // It holds the parent's absolute maximum capacity, by partition.
}

func (r *reader) queue(e *element, path string, at parentInfo) *Queue {
	q := &Queue{
		Path: path, Quotas: map[string]Quota{}, Usages: r.usages(e.child("resources")),
		isLeaf:        e.child("userLimit") != nil || e.text("type") == "capacitySchedulerLeafQueueInfo",
		maximumShare:  r.number(e, "absoluteMaxCapacity"),
		ShowsParallel: e.child("maxParallelApps") != nil, servedBy: releaseThatServes(e),
	}
	if q.Usages == nil && e.child("resourcesUsed") != nil {
		q.Usages = []Usage{{Used: r.held(e.child("resourcesUsed")), Masters: r.resource(e.child("usedAMResource"))}}
	}
	for part := range e.child("capacities").all("queueCapacitiesByPartition") {
		if minimum := part.child("effectiveMinResource"); minimum != nil {
			q.Quotas[part.text("partitionName")] = Quota{r.resource(minimum), r.resource(part.child("effectiveMaxResource"))}
		}
	}
	if q.isLeaf {
		r.leaf(e, q)
	}
	q.maximumShares = r.readSettings(e, q, at)
	below := parentInfo{parent: q, maximumShares: q.maximumShares}
	names := map[string]bool{}
	for child := range e.child("queues").all("queue") {
		// Hadoop 3.3.0 gives the whole path as the name.
		name := child.text("queueName")
		name = name[strings.LastIndex(name, ".")+1:]
		if name == "" || names[name] || len(path)+len(name) > maxPathBytes {
			r.fail("a queue in %.200q has no name, a sibling's, or a path of more than %d bytes", path, maxPathBytes)
			break
		}
		names[name] = true
		q.Children = append(q.Children, r.queue(child, path+"."+name, below))
	}
	return q
}

const maxPathBytes = 1024

func (r *reader) leaf(e *element, q *Queue) {
	q.Active, q.Pending = max(r.count(e, "numActiveApplications"), 0), max(r.count(e, "numPendingApplications"), 0)
	q.Applications = max(r.count(e, "numApplications"), q.Active+q.Pending)
	q.MaxApplications, q.UserApplications = r.count(e, "maxApplications"), r.count(e, "maxApplicationsPerUser")
	q.MaxActive, q.UserActive = r.count(e, "maxActiveApplications"), r.count(e, "maxActiveApplicationsPerUser")
	q.Preemptable = e.text("preemptionDisabled") == "false"
	q.ShowsPreemption = e.child("preemptionDisabled") != nil

	q.MasterLimits = map[string]capacity.Resource{}
	if limit := e.child("AMResourceLimit"); limit != nil {
		q.MasterLimits[capacity.DefaultPartition] = r.resource(limit)
	}
	for part := range e.child("resources").all("resourceUsagesByPartition") {
		if limit := part.child("amLimit"); limit != nil {
			q.MasterLimits[part.text("partitionName")] = r.resource(limit)
		}
	}
	var active, pending int
	if i, err := strconv.ParseUint(e.text("users"), 10, 31); err == nil && int(i) < len(r.usersOfLeaves) {
		q.Users = r.usersOfLeaves[i]
	}
	for _, u := range q.Users {
		active, pending = active+u.Active, pending+u.Pending
		if u.weight != 1 && !math.IsNaN(u.weight) {
			q.set(settings.WeightSetting(u.Name), decimal(u.weight))
		}
	}
	q.Active, q.Pending = max(q.Active, active), max(q.Pending, pending)
	q.Applications = max(q.Applications, q.Active+q.Pending)
}

func (r *reader) user(e *element) User {
	u := User{
		Name: e.text("username"), Usages: r.usages(e.child("resources")),
		Active: max(r.count(e, "numActiveApplications"), 0), Pending: max(r.count(e, "numPendingApplications"), 0),
		Asks: e.text("isActive") == "true", ShowsAsking: e.child("isActive") != nil,
		Limit: r.resource(e.child("userResourceLimit")), weight: r.number(e, "userWeight"),
	}
	if u.Usages == nil {
		u.Usages = []Usage{{Used: r.held(e.child("resourcesUsed")), Masters: r.resource(e.child("AMResourceUsed"))}}
	}
	return u
}

// LacksShareOf reports whether the queue is served with no part of a partition, not even as its maximum.
func (q *Queue) LacksShareOf(label string) bool { return q != nil && !(q.maximumShares[label] > 0) }

// HasPending reports whether the queue is shown to have a request in any partition.
func (q *Queue) HasPending() bool {
	return slices.ContainsFunc(q.Usages, func(u Usage) bool { return !u.Pending.IsZero() })
}

// Walk visits q and all below it, each parent first.
func (q *Queue) Walk(visit func(*Queue)) {
	if q == nil {
		return
	}
	visit(q)
	for _, child := range q.Children {
		child.Walk(visit)
	}
}
