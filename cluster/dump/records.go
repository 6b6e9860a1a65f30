package dump

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/capacity"
)

// Node is one entry of /nodes.
type Node struct {
	State, Partition, Health string
	Total, Free              capacity.Resource
}

// IsSchedulable reports whether the scheduler counts the node.
func (n Node) IsSchedulable() bool { return n.State == "RUNNING" || n.State == "DECOMMISSIONING" }

func (r *reader) node(e *element) Node {
	used, free := r.resource(e.child("usedResource")), r.signedResource(e.child("availableResource"))
	if e.child("availableResource") == nil {
		used = capacity.Resource{MemoryMB: r.amount(e, "usedMemoryMB"), VCores: r.amount(e, "usedVirtualCores")}
		free = capacity.Resource{MemoryMB: r.amount(e, "availMemoryMB"), VCores: r.amount(e, "availableVirtualCores")}
	}
	n := Node{
		State: e.text("state"), Partition: e.text("nodeLabels"), Health: e.text("healthReport"),
		Total: used.Add(free).Most(capacity.Resource{}), Free: free.Most(capacity.Resource{}),
	}
	if n.State == "" || n.IsSchedulable() && e.child("availableResource") == nil && e.child("availMemoryMB") == nil {
		r.fail("the node %.60q lacks its state or its size", e.text("id"))
	}
	return n
}

// Usage is what a queue, a user or an application has in one partition.
type Usage struct {
	Partition string
	// Used includes Reserved, but for an application.
	Used, Reserved, Pending, Masters capacity.Resource
}

func (r *reader) usages(resources *element) (usages []Usage) {
	for e := range resources.all("resourceUsagesByPartition") {
		usages = append(usages, Usage{
			Partition: e.text("partitionName"), Used: r.resource(e.child("used")), Reserved: r.resource(e.child("reserved")),
			Pending: r.resource(e.child("pending")), Masters: r.resource(e.child("amUsed")),
		})
	}
	return usages
}

// Application is one entry of /apps.
type Application struct {
	ID, User, Queue, State, Diagnostics string
	MasterLabel                         string
	Unmanaged                           bool
	Usages                              []Usage
	// Request is what the scheduler would serve next, or nil.
	Request *Request
	// ShowsRequests is false where a nil Request says nothing, as in Hadoop 2.6 or to a caller whom the ACLs keep out.
	ShowsRequests bool

	hasUsages bool // by partition, as every later Hadoop serves them
}

// IsLive reports whether the scheduler has the application.
func (a *Application) IsLive() bool { return a.State == "ACCEPTED" || a.State == "RUNNING" }

// settleApplications puts the oldest first. Hadoop 2.7 leaves out the requests of an
// application that has none, so if any shows them, all do.
func (s *State) settleApplications() {
	slices.SortFunc(s.Applications, func(a, b Application) int {
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	shown := slices.ContainsFunc(s.Applications, func(a Application) bool { return a.Request != nil })
	if shown && !slices.ContainsFunc(s.Applications, func(a Application) bool { return a.hasUsages }) {
		for i := range s.Applications {
			s.Applications[i].ShowsRequests = true
		}
	}
}

// Request is a container that an application asks for.
type Request struct {
	Size      capacity.Resource
	Partition string
	Strict    bool // it will take only the nodes or racks that it names

	priority int64
}

func (r *reader) application(e *element) Application {
	a := Application{
		ID: e.text("id"), User: e.text("user"), Queue: e.text("queue"), State: e.text("state"),
		Diagnostics: e.text("diagnostics"), MasterLabel: Label(e.text("amNodeLabelExpression")),
		Unmanaged: e.text("unmanagedApplication") == "true", Usages: r.usages(e.child("resourceInfo")),
		ShowsRequests: e.child("resourceInfo") != nil || e.child("resourceRequests") != nil,
	}
	if a.State == "" {
		r.fail("the application %.60q lacks its state", a.ID)
	}
	a.hasUsages = a.Usages != nil
	if !a.hasUsages {
		held := capacity.Resource{MemoryMB: r.amount(e, "allocatedMB"), VCores: r.amount(e, "allocatedVCores")}
		a.Usages = []Usage{{Used: held.Most(capacity.Resource{})}}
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
	if nested := e.child("priority"); nested.child("priority") != nil { // as it is before Hadoop 2.9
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
