package dump

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// Node is one entry of /nodes.
type Node struct {
	ID, Host, Rack           string
	State, Partition, Health string
	version                  string // This is the version of its NodeManager.
	Total, Free              capacity.Resource
}

var nodeStates = []string{
	"RUNNING", "NEW", "UNHEALTHY", "DECOMMISSIONING", "DECOMMISSIONED", "LOST", "REBOOTED", "SHUTDOWN",
}

// IsSchedulable reports whether the node is part of the cluster's size. Hadoop shrinks
// one that is being decommissioned to what it still holds, and goes on counting that.
func (n Node) IsSchedulable() bool { return n.State == "RUNNING" || n.State == "DECOMMISSIONING" }

func (r *reader) node(e *element) Node {
	n := Node{
		ID: cmp.Or(e.text("id"), e.text("nodeHostName")), Rack: cmp.Or(e.text("rack"), "/default-rack"),
		State: cmp.Or(strings.ToUpper(e.text("state")), "RUNNING"), Partition: e.text("nodeLabels"),
		Health: e.text("healthReport"), version: e.text("version"),
	}
	host, _, _ := strings.Cut(n.ID, ":")
	n.Host = cmp.Or(e.text("nodeHostName"), host)

	used := capacity.Resource{MemoryMB: r.amount(e, "usedMemoryMB"), VCores: r.amount(e, "usedVirtualCores")}
	free := capacity.Resource{MemoryMB: r.amount(e, "availMemoryMB"), VCores: r.amount(e, "availableVirtualCores")}
	showsFree := e.child("usedMemoryMB") != nil && e.child("availMemoryMB") != nil
	if available := e.child("availableResource"); available != nil {
		used, free, showsFree = r.resource(e.child("usedResource")), r.signedResource(available), true
	}
	n.Total = used.Add(free)
	if total := r.resource(e.child("totalResource")); total.MemoryMB > 0 {
		n.Total = total.With(1, cmp.Or(total.VCores, n.Total.VCores))
		if !showsFree {
			free = total.Sub(used)
		}
	}
	n.Free = free.Most(capacity.Resource{})

	switch {
	case !slices.Contains(nodeStates, n.State):
		r.fail("state is %.40q, and must be one of %s", e.text("state"), strings.Join(nodeStates, ", "))
	case n.ID == "" || n.IsSchedulable() && !showsFree && e.child("totalResource") == nil:
		r.fail("a node needs an id, and either totalResource or usedMemoryMB and availMemoryMB")
	case n.IsSchedulable() && !n.Total.InRange():
		r.fail("the node %.60q has a size that is negative or beyond the limit", n.ID)
	}
	return n
}

// Usage is what a queue, a user or an application has in one partition.
type Usage struct {
	Partition string
	// Used includes Reserved in the usage of a queue or a user, but not in that of an application.
	Used, Reserved, Pending, Masters capacity.Resource
}

func (r *reader) usages(resources *element) (usages []Usage) {
	for e := range resources.all("resourceUsagesByPartition") {
		usages = append(usages, Usage{
			Partition: e.text("partitionName"), Used: r.held(e.child("used")), Reserved: r.resource(e.child("reserved")),
			Pending: r.resource(e.child("pending")), Masters: r.resource(e.child("amUsed")),
		})
	}
	return usages
}

// Record is when an application ran, and how much it used. Times are Unix milliseconds, and unknown values are zero.
type Record struct {
	ID, User, Queue, Partition  string
	Submit, Launch              int64
	End                         int64 // If the application has not ended, this is the moment of the answer.
	HasEnded                    bool
	HasTotals                   bool // Hadoop serves the two totals from release 2.6 on.
	MemorySeconds, VCoreSeconds int64
}

func (r *reader) record(e *element) Record {
	record := Record{
		ID: e.text("id"), User: e.text("user"), Queue: e.text("queue"),
		Partition: Label(e.text("appNodeLabelExpression")),
		// Hadoop's startedTime is when it was accepted, and its elapsedTime counts from then.
		Submit: r.total(e, "startedTime"), Launch: r.total(e, "launchTime"), End: r.total(e, "finishedTime"),
		HasTotals:     e.text("memorySeconds") != "" && e.text("vcoreSeconds") != "",
		MemorySeconds: r.total(e, "memorySeconds"), VCoreSeconds: r.total(e, "vcoreSeconds"),
	}
	record.HasEnded = record.End > 0
	if !record.HasEnded {
		record.End = record.Submit + r.total(e, "elapsedTime")
	}
	if record.ID == "" && e.child("startedTime") == nil {
		r.fail("the object has neither id nor startedTime, so it is not of /ws/v1/cluster/apps")
	}
	return record
}

// Application is one entry of /apps.
type Application struct {
	Record
	State, Diagnostics, MasterLabel string
	Unmanaged                       bool
	Usages                          []Usage
	// Request is what the scheduler would serve next, or nil.
	Request *Request
	// ShowsRequests is set if a nil Request means that the application asks for nothing. It is false in Hadoop 2.6,
	// and for a caller whom the ACLs keep out.
	ShowsRequests bool

	// IsHidden is set if ACLs hide the application's requests, diagnostics and times from the caller.
	IsHidden bool

	hasUsages bool // Its usage is served by partition, which old releases do not do.
}

// IsLive reports whether the scheduler has the application.
func (a *Application) IsLive() bool { return a.State == "ACCEPTED" || a.State == "RUNNING" }

// Applications returns the applications, the oldest first. Hadoop 2.7 leaves out the list of requests where it is
// empty. So if any application of such a release shows a request, all count as showing theirs.
func (s *State) Applications() []*Application {
	apps := make([]*Application, len(s.applications))
	for i := range apps {
		apps[i] = &s.applications[i]
	}
	slices.SortStableFunc(apps, func(a, b *Application) int {
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	shown := slices.ContainsFunc(apps, func(a *Application) bool { return a.Request != nil })
	if shown && !slices.ContainsFunc(apps, func(a *Application) bool { return a.hasUsages }) {
		for _, a := range apps {
			a.ShowsRequests = true
		}
	}
	return apps
}

// Request is a container that an application asks for.
type Request struct {
	Size      capacity.Resource
	Partition string
	Strict    bool // The request takes only the nodes or racks that it names.

	priority int64
}

func (r *reader) application(e *element) Application {
	a := Application{
		Record: r.record(e), State: e.text("state"),
		Diagnostics: e.text("diagnostics"), MasterLabel: Label(e.text("amNodeLabelExpression")),
		Unmanaged: e.text("unmanagedApplication") == "true", Usages: r.usages(e.child("resourceInfo")),
		ShowsRequests: e.child("resourceInfo") != nil || e.child("resourceRequests") != nil,
	}
	a.IsHidden = e.text("startedTime") == "0" && e.child("resourceRequests") == nil
	if a.State == "" && a.HasEnded {
		a.State = "FINISHED"
	} else if a.State == "" {
		r.fail("the application %.60q lacks its state, and has not ended", a.ID)
	}
	a.hasUsages = a.Usages != nil
	if !a.hasUsages {
		held := capacity.Resource{MemoryMB: r.amount(e, "allocatedMB"), VCores: r.amount(e, "allocatedVCores")}
		// The row does not say where it holds that, so it is taken to be under the label that the application names.
		label := Label(e.text("appNodeLabelExpression"))
		a.Usages = []Usage{{Partition: label, Used: held.Most(capacity.Resource{})}}
	}
	var requests []Request
	for request := range e.all("resourceRequests") {
		if name := request.text("resourceName"); (name == "*" || name == "") && r.count(request, "numContainers") > 0 {
			requests = append(requests, r.request(request))
		}
	}
	if len(requests) > 0 {
		first := slices.MinFunc(requests, func(a, b Request) int { return cmp.Compare(a.priority, b.priority) })
		a.Request = &first
	}
	return a
}

func (r *reader) request(e *element) Request {
	priority := e
	if nested := e.child("priority"); nested.child("priority") != nil { // Before Hadoop 2.9, the priority is nested.
		priority = nested
	}
	return Request{
		Size: r.resource(e.child("capability")), Partition: Label(e.text("nodeLabelExpression")),
		Strict:   e.text("relaxLocality") == "false" && e.text("resourceName") == "*",
		priority: r.amount(priority, "priority"),
	}
}

// Label returns the partition that Hadoop means by a name that it shows.
func Label(shown string) string {
	if shown == "<DEFAULT_PARTITION>" || shown == "<Not set>" {
		return capacity.DefaultPartition
	}
	return shown
}
