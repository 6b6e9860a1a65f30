package diagnose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
)

// stage is how far an application has come. It has passed the tests of the earlier ones.
type stage uint8

const (
	submitted stage = iota
	parked          // accepted, and perhaps held back by max-parallel-apps
	pending         // waiting to be let in by the limits on masters
	asking          // let in, and waiting for a container, which may be its master's
)

// wait is what an application that is not yet running waits for.
type wait uint8

const (
	scheduling   wait = iota
	acceptance        // by the ResourceManager, before the scheduler sees it
	registration      // of its master, which needs nothing more of the scheduler
)

// demand is one container that a user wants. Equal demands have equal findings.
type demand struct {
	user  string
	leaf  *queue // nil if the cluster has no such leaf
	label string
	size  capacity.Resource
	stage stage

	reserved     capacity.Resource // for this application, on nodes that have no room yet
	strict       bool              // it takes only the nodes that it names
	sizeAssumed  bool
	isForMaster  bool
	borrows      bool   // it names no label, and is tried on the nodes of a non-exclusive one
	isHidden     bool   // by ACLs
	diagnostics  string // what Hadoop says of a master that waits, without its figures
	mayBeContent bool   // nothing shows that it asks, so it has a finding only if it is blocked
	// refusedAt is the user's limit by which the ResourceManager refused the master, or zero.
	refusedAt capacity.Resource

	rejected    bool
	rejectedFor Cause
	message     string // of the rejection

	queueName string // if leaf is nil
	waitsFor  wait
}

// application is a demand with a name, which is empty for a user's.
type application struct {
	id string
	demand
	holds     holding // in the demand's partition
	count     int     // of the containers that it asks for, or 0 if that is not known
	isLeftOut bool    // of the findings, though it still competes
}

func (c *Cluster) add(id string, d demand) {
	c.demands = append(c.demands, application{id: id, demand: d})
	if d.stage == pending && d.leaf != nil {
		d.leaf.waitingMasters.add(d.label, d.size)
	}
}

// takeApplications expects the oldest first.
func (c *Cluster) takeApplications(apps []*dump.Application) {
	stages := c.stagesOf(apps)
	c.demands = slices.Grow(c.demands, len(apps))
	for i, a := range apps {
		d := demand{user: a.User, leaf: c.leafOf(a), stage: stages[i], isHidden: a.IsHidden}
		c.showsACLsAtWork = c.showsACLsAtWork || a.IsHidden
		if d.leaf == nil {
			d.queueName = a.Queue
		}
		switch {
		case a.State == "FAILED" || a.State == "KILLED" || a.State == "FINISHED": // a master that gives up has finished
			c.takeRejection(a, d)
		case !a.IsLive():
			d.waitsFor = acceptance
			c.add(a.ID, d)
		default:
			if c.state.Scheduler == nil && d.leaf != nil {
				c.takeUsage(a, d)
			}
			c.takeRequest(a, d)
		}
	}
}

func holdsAnything(a *dump.Application) bool {
	return slices.ContainsFunc(a.Usages, func(u dump.Usage) bool { return !u.Used.IsZero() })
}

// stagesOf reads each stage from the diagnostics. An application that max-parallel-apps holds back has
// none, nor has any before Hadoop 2.8. The scheduler's counts then tell, and the newest are the ones that wait.
func (c *Cluster) stagesOf(apps []*dump.Application) []stage {
	stages := make([]stage, len(apps))
	parkedSoFar, pendingSoFar := map[*queue]int{}, map[*user]int{}
	for i, a := range slices.Backward(apps) {
		q := c.leafOf(a)
		switch {
		case a.State != "ACCEPTED" || q == nil || holdsAnything(a) || strings.Contains(a.Diagnostics, "is Activated"):
			stages[i] = asking
		case strings.Contains(a.Diagnostics, "not yet activated"):
			stages[i] = pending
			pendingSoFar[q.users[a.User]]++
		case q.served == nil && a.ShowsRequests || parkedSoFar[q] < q.applications-q.runnable:
			stages[i] = parked
			parkedSoFar[q]++
		case q.served == nil || q.users[a.User] != nil && pendingSoFar[q.users[a.User]] < q.users[a.User].pending:
			stages[i] = pending
			pendingSoFar[q.users[a.User]]++
		default:
			stages[i] = asking
		}
	}
	return stages
}

// takeUsage stands in for /scheduler with what /apps says of one application.
func (c *Cluster) takeUsage(a *dump.Application, d demand) {
	q := d.leaf
	if d.stage == parked {
		q.countApplications(1, 0)
		return
	}
	u := q.user(a.User)
	q.countApplications(1, 1)
	c.runnable[a.User]++
	if d.stage == pending {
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
	// It matches any text. What it leaves out is the time, and all from the node or the details on.
	diagnosticsText = regexp.MustCompile(`(?s)^(?:\[[^]]*\])?(.*?)(?:Last Node which was|Details :|$)`)
	masterRequest   = regexp.MustCompile(`AM Partition = (\S+?) ?; AM Resource Request = (<.*?>)`)
	userMasterLimit = regexp.MustCompile(`User AM Resource Limit of the queue = (<.*?>)`)
)

func (c *Cluster) takeRequest(a *dump.Application, d demand) {
	d.isForMaster = a.State == "ACCEPTED" && !a.Unmanaged
	if d.isForMaster {
		d.diagnostics = strings.TrimSpace(diagnosticsText.FindStringSubmatch(a.Diagnostics)[1])
	}
	wants := slices.IndexFunc(a.Usages, func(u dump.Usage) bool { return !u.Pending.IsZero() })
	switch {
	case a.Request != nil:
		d.size, d.label, d.strict = a.Request.Size, a.Request.Partition, a.Request.Strict
	case a.State == "ACCEPTED" && (d.stage != asking || !holdsAnything(a)) && !a.Unmanaged:
		if match := masterRequest.FindStringSubmatch(a.Diagnostics); match != nil {
			d.label, d.size = dump.Label(match[1]), c.shown(match[2])
		} else if d.leaf != nil {
			d = c.masterOf(d, a.MasterLabel)
		}
	case a.State == "ACCEPTED" && d.stage != asking: // an unmanaged master counts as the smallest
		d.size = c.step
	case wants >= 0: // the requests were left out with deSelects, or ACLs hide them
		d.size, d.label, d.sizeAssumed = c.step, a.Usages[wants].Partition, true
	case a.State == "RUNNING" && !a.ShowsRequests && d.leaf != nil && d.leaf.user(a.User).asks:
		d.size, d.label, d.sizeAssumed, d.mayBeContent = c.step, d.leaf.DefaultLabel, true, true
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
			d.refusedAt = c.shown(match[1])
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

// shown reads a resource as Hadoop prints it, or gives zero. Some releases add the resource's bounds.
func (c *Cluster) shown(text string) capacity.Resource {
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

// takeRejection passes over an application that failed for reasons of its own.
func (c *Cluster) takeRejection(a *dump.Application, d demand) {
	for _, rejection := range rejections {
		for line := range strings.Lines(a.Diagnostics) {
			if !slices.ContainsFunc(rejection.signs, func(sign string) bool { return strings.Contains(line, sign) }) {
				continue
			}
			d.stage, d.rejected, d.rejectedFor = submitted, true, rejection.cause
			c.showsACLsAtWork = c.showsACLsAtWork || rejection.cause == NotAllowed
			d.message = strings.TrimSpace(strings.ReplaceAll(line, a.ID, "…"))
			if d.leaf != nil {
				d = c.masterOf(d, a.MasterLabel)
			}
			if match := requestedSize.FindStringSubmatch(a.Diagnostics); match != nil {
				d.size, d.sizeAssumed = c.shown(match[1]), false
			} else if match := requestedMemory.FindStringSubmatch(a.Diagnostics); match != nil {
				d.size.MemoryMB, _ = strconv.ParseInt(match[1], 10, 64)
				d.sizeAssumed = false
			}
			c.add(a.ID, d)
			return
		}
	}
}
