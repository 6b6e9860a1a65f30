package diagnose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
)

// phase is how far an application has come towards running. It has passed the tests of all the earlier phases.
type phase uint8

const (
	submitted   phase = iota // The scheduler has not accepted it yet.
	nonRunnable              // It is accepted, and max-parallel-apps may be holding it back.
	pending                  // It waits until the limits on masters let it in.
	asking                   // It has been let in, and waits for a container, which may be its master's.
)

// wait is what an application that is not yet running waits for.
type wait uint8

const (
	scheduling   wait = iota
	acceptance        // The ResourceManager has not handed the application to the scheduler yet.
	registration      // Its master has not registered yet, and needs nothing more of the scheduler.
)

// demand is one container that a user wants. Demands that are equal have the same finding as long as nobody competes
// with them, so a demand serves as the key of a cache.
type demand struct {
	user  string
	leaf  *queue // It is nil if the cluster has no such leaf.
	label string
	size  capacity.Resource
	phase phase

	reserved    capacity.Resource // This is reserved for the application, on nodes that have no room yet.
	strict      bool              // The request takes only the nodes or racks that it names.
	sizeAssumed bool              // No answer and no flag gave the size.
	isForMaster bool
	borrows     bool   // The request names no label, and is being tried on a non-exclusive label's nodes.
	isHidden    bool   // ACLs hide the application's requests and diagnostics.
	diagnostics string // This is what Hadoop says of a master that waits, without the figures.
	mayNotAsk   bool   // Nothing shows that it asks, so it gets a finding only if it would be blocked.
	// refusedAt is the limit on one user's masters by which the ResourceManager refused this master. It is zero if the
	// diagnostics report no such refusal.
	refusedAt capacity.Resource

	rejected    bool
	rejectedFor Cause
	message     string // This is the line of the diagnostics that reports the rejection.

	queueName string // It is set only if leaf is nil.
	waitsFor  wait
}

// application is a demand together with the application that makes it. The id is empty if only the user is known.
type application struct {
	id string
	demand
	holds     holding // The application holds this in the demand's partition.
	count     int     // It asks for this many containers. Zero means that the number is not known.
	isLeftOut bool    // It gets no finding, but still competes with the others.
}

func (c *Cluster) add(id string, d demand) {
	c.demands = append(c.demands, application{id: id, demand: d})
	if d.phase == pending && d.leaf != nil {
		d.leaf.waitingMasters.add(d.label, d.size)
	}
}

// takeApplications makes demands of the applications of /apps, which must be sorted with the oldest first.
func (c *Cluster) takeApplications(apps []*dump.Application) {
	phases := c.phasesOf(apps)
	c.demands = slices.Grow(c.demands, len(apps))
	for i, a := range apps {
		d := demand{user: a.User, leaf: c.leafOf(a), phase: phases[i], isHidden: a.IsHidden}
		c.showsACLsAtWork = c.showsACLsAtWork || a.IsHidden
		if d.leaf == nil {
			d.queueName = a.Queue
		}
		switch {
		// An application whose master gives up is FINISHED, so that state can hide a rejection too.
		case a.State == "FAILED" || a.State == "KILLED" || a.State == "FINISHED":
			c.takeRejection(a, d)
		case !a.IsLive():
			d.waitsFor = acceptance
			c.add(a.ID, d)
		default:
			if c.answers.Scheduler == nil && d.leaf != nil {
				c.takeUsage(a, d)
			}
			c.takeRequest(a, d)
		}
	}
}

func holdsAnything(a *dump.Application) bool {
	return slices.ContainsFunc(a.Usages, func(u dump.Usage) bool { return !u.Used.IsZero() })
}

// phasesOf returns the phase of each application, which it reads from the diagnostics where it can. An application
// that max-parallel-apps holds back has no diagnostics, and before Hadoop 2.8 no application has any. The counts of
// /scheduler then tell how many wait, and those are taken to be the newest. For example, if a leaf has 5 applications
// of which 3 are runnable, the newest 2 that are ACCEPTED and show nothing else are non-runnable.
func (c *Cluster) phasesOf(apps []*dump.Application) []phase {
	phases := make([]phase, len(apps))
	nonRunnableSoFar, pendingSoFar := map[*queue]int{}, map[*user]int{}
	for i, a := range slices.Backward(apps) {
		q := c.leafOf(a)
		switch {
		case a.State != "ACCEPTED" || q == nil || holdsAnything(a) || strings.Contains(a.Diagnostics, "is Activated"):
			phases[i] = asking
		case strings.Contains(a.Diagnostics, "not yet activated"):
			phases[i] = pending
			pendingSoFar[q.users[a.User]]++
		case q.served == nil && a.ShowsRequests || nonRunnableSoFar[q] < q.applications-q.runnable:
			phases[i] = nonRunnable
			nonRunnableSoFar[q]++
		case q.served == nil || q.users[a.User] != nil && pendingSoFar[q.users[a.User]] < q.users[a.User].pending:
			phases[i] = pending
			pendingSoFar[q.users[a.User]]++
		default:
			phases[i] = asking
		}
	}
	return phases
}

// takeUsage adds what /apps says of one application to the usage of its queue and its user. It is used where the
// answer of /scheduler, which has those sums, was not given.
func (c *Cluster) takeUsage(a *dump.Application, d demand) {
	q := d.leaf
	if d.phase == nonRunnable {
		q.countApplications(1, 0)
		return
	}
	u := q.user(a.User)
	q.countApplications(1, 1)
	c.runnable[a.User]++
	if d.phase == pending {
		u.pending++
		return
	}
	q.active++
	u.active++
	u.asks = u.asks || a.Request != nil || !a.ShowsRequests
	for _, usage := range a.Usages {
		held := usage.Used.Add(usage.Reserved)
		q.charge(usage.Partition, held, usage.Reserved)
		q.masters.add(usage.Partition, usage.Masters)
		u.held.add(usage.Partition, held)
		u.masters.add(usage.Partition, usage.Masters)
	}
}

var (
	// diagnosticsText matches any text. Its group leaves out the leading time, and everything from the last node or
	// the details on.
	diagnosticsText = regexp.MustCompile(`(?s)^(?:\[[^]]*\])?(.*?)(?:Last Node which was|Details :|$)`)
	masterRequest   = regexp.MustCompile(`AM Partition = (\S+?) ?; AM Resource Request = (<.*?>)`)
	userMasterLimit = regexp.MustCompile(`User AM Resource Limit of the queue = (<.*?>)`)
)

// takeRequest adds the demand of a live application. It adds none if the application runs and asks for nothing.
func (c *Cluster) takeRequest(a *dump.Application, d demand) {
	d.isForMaster = a.State == "ACCEPTED" && !a.Unmanaged
	if d.isForMaster {
		d.diagnostics = strings.TrimSpace(diagnosticsText.FindStringSubmatch(a.Diagnostics)[1])
	}
	wants := slices.IndexFunc(a.Usages, func(u dump.Usage) bool { return !u.Pending.IsZero() })
	switch {
	case a.Request != nil:
		d.size, d.label, d.strict = a.Request.Size, a.Request.Partition, a.Request.Strict
	case a.State == "ACCEPTED" && (d.phase != asking || !holdsAnything(a)) && !a.Unmanaged:
		if match := masterRequest.FindStringSubmatch(a.Diagnostics); match != nil {
			d.label, d.size = dump.Label(match[1]), c.parseResource(match[2])
		} else if d.leaf != nil {
			d = c.masterOf(d, a.MasterLabel)
		}
	// An unmanaged master counts as one minimum allocation.
	case a.State == "ACCEPTED" && d.phase != asking:
		d.size = c.minAllocation
	// Something is pending, but the requests were left out with deSelects, or ACLs hide them.
	case wants >= 0:
		d.size, d.label, d.sizeAssumed = c.minAllocation, a.Usages[wants].Partition, true
	case a.State == "RUNNING" && !a.ShowsRequests && d.leaf != nil && d.leaf.user(a.User).asks:
		d.size, d.label, d.sizeAssumed, d.mayNotAsk = c.minAllocation, d.leaf.DefaultLabel, true, true
	case a.State == "ACCEPTED":
		d.waitsFor = registration
	default:
		return
	}
	for _, usage := range a.Usages {
		if usage.Partition == d.label {
			d.reserved = usage.Reserved
		}
	}
	if strings.Contains(a.Diagnostics, "User's AM resource limit exceeded") {
		if match := userMasterLimit.FindStringSubmatch(a.Diagnostics); match != nil {
			d.refusedAt = c.parseResource(match[1])
		}
	}
	c.add(a.ID, d)
	for _, usage := range a.Usages {
		if added := &c.demands[len(c.demands)-1]; usage.Partition == d.label {
			added.holds = holding{usage.Used, usage.Masters}
			added.count = int(min(usage.Pending.MemoryMB/c.normalized(d.size).MemoryMB, endless))
		}
	}
}

// parseResource reads a resource as Hadoop prints it in diagnostics, and returns zero if it cannot. Some releases also
// print the resource's bounds, which it drops.
func (c *Cluster) parseResource(text string) capacity.Resource {
	types := slices.Clone(*c.types)
	amount, _ := types.Parse(bounds.ReplaceAllString(text, ""))
	return amount
}

var (
	bounds     = regexp.MustCompile(`, max (memory|vCores):\d+`)
	rejections = []struct {
		cause Cause
		signs []string
	}{
		{AboveMaximumAllocation, []string{
			"greater than maximum allowed allocation", "> max configured", "more than the supported max container",
		}},
		{NotAllowed, []string{"cannot submit applications to queue", "does not have permission to submit"}},
		{QueueStopped, []string{"is STOPPED. Cannot accept"}},
		{MaximumApplications, []string{"cannot accept submission of application", "system application limit reached"}},
		{None, []string{
			"to unknown queue", "to non-leaf queue", "to ambiguous queue",
			"Could not auto", "Cannot auto create", "Failed to submit application", "Failed to place application",
			"is prohibited. Verify automatic queue mapping", "already exists under queue",
		}},
	}
	requestedSize   = regexp.MustCompile(`(?:Requested resource=|Resource(?:Request|Reqt): ?)(<.*?>)`)
	requestedMemory = regexp.MustCompile(`requestedMemory=(\d{1,12})`)
)

// takeRejection adds a demand for an application that ended because the scheduler rejected it. It passes over an
// application that ended for any other reason.
func (c *Cluster) takeRejection(a *dump.Application, d demand) {
	for _, rejection := range rejections {
		for line := range strings.Lines(a.Diagnostics) {
			if !slices.ContainsFunc(rejection.signs, func(sign string) bool { return strings.Contains(line, sign) }) {
				continue
			}
			d.phase, d.rejected, d.rejectedFor = submitted, true, rejection.cause
			c.showsACLsAtWork = c.showsACLsAtWork || rejection.cause == NotAllowed
			d.message = strings.TrimSpace(strings.ReplaceAll(line, a.ID, "…"))
			if d.leaf != nil {
				d = c.masterOf(d, a.MasterLabel)
			}
			if match := requestedSize.FindStringSubmatch(a.Diagnostics); match != nil {
				d.size, d.sizeAssumed = c.parseResource(match[1]), false
			} else if match := requestedMemory.FindStringSubmatch(a.Diagnostics); match != nil {
				d.size.MemoryMB, _ = strconv.ParseInt(match[1], 10, 64)
				d.sizeAssumed = false
			}
			c.add(a.ID, d)
			return
		}
	}
}
