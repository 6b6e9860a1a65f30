// Package diagnose finds why an application waits, and the least change that lets it go on.
//
// A [Cluster] holds the queues and what runs in them, whether a ResourceManager served that or an operator described
// it. A demand is one container that somebody wants. A demandState joins one demand with every figure of the cluster
// that bears on it, and the rules in causes.go test that state in order. Each rule's remedy changes a copy of the
// state until the same test passes, so the advice and the diagnosis cannot disagree. A row of the users' table comes
// from such a state too (users.go).
//
// The rules judge each demand as if nobody else asked. Where a finding speaks of free room, a forecast runs the model
// of the whole scheduler to show who else would get that room (forecast.go and rivals.go).
package diagnose

import (
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/settings"
)

// Cluster is a scheduler at one moment.
type Cluster struct {
	Queues   []capacity.Resolved // A parent comes before its children.
	Warnings []string
	// Doubt says why the answers may lack an application that waits, or is empty.
	Doubt string

	settings      *settings.Settings
	calculator    capacity.Calculator
	minAllocation capacity.Resource
	types         *capacity.Types
	answers       *dump.State
	// before is the cluster as it was served, if the operator asks about a changed one, and is otherwise nil. A figure
	// that was served stays in force unless Headroom computes different values for it before and after the change.
	before *Cluster

	root   *queue
	byPath map[string]*queue
	// byName holds the leaves by the last part of their paths. byNameAndUser holds them by that name and by each user
	// that /scheduler shows in them.
	byName           map[string][]*queue
	byNameAndUser    map[[2]string][]*queue
	partitions       map[string]*partition
	whole            capacity.Resource // This is the sum of all partitions.
	runnable         map[string]int    // It counts each user's runnable applications in all queues.
	sharedLabels     map[string]bool   // It holds the non-exclusive labels.
	showsACLsAtWork  bool              // An answer shows that an ACL hid or rejected an application.
	servesPreemption bool              // /scheduler shows preemption to be on in at least one queue.
	demands          []application
	// aloneFindings caches the finding that each demand has if nobody competes with it.
	aloneFindings map[demand]Finding
	// forecastWork is the work of all the forecasts so far, in the units of maxForecastWork.
	forecastWork int64
	// searchWork is the same in the units of maxSearchWork.
	searchWork int64
	// described records which parts of the state the operator has given by hand.
	described struct{ otherQueues, holdings, masters, submission bool }
}

// amounts holds a resource for each partition.
type amounts map[string]capacity.Resource

func (a amounts) add(label string, amount capacity.Resource) { a[label] = a[label].Add(amount) }

type queue struct {
	*settings.Queue
	parent      *queue
	quotas      capacity.Quotas
	computed    capacity.Quotas // These are the quotas by the settings alone, in the partitions that have served ones.
	served      *dump.Queue     // It is nil if /scheduler does not show the queue.
	hasOwnUsage bool            // Usage was charged to this queue itself, and not only to queues below it.

	// These four fields include the queues below this one.
	used, reserved         amounts
	applications, runnable int

	masters, waitingMasters amounts
	active                  int
	users                   map[string]*user
	sums                    map[string]*userSums // It is a cache, by partition, that sumsOf fills.
}

type user struct {
	held, masters   amounts
	active, pending int // These count the user's applications.
	asks            bool
	servedLimit     capacity.Resource // It is zero if /scheduler shows no limit for the user.
}

// New returns a cluster in the given state. A partition that totals lacks is of unknown size.
func New(
	s *settings.Settings, types *capacity.Types, totals map[string]capacity.Resource, state *dump.State, before *Cluster,
) *Cluster {
	c := &Cluster{
		Queues: s.Tree.Resolve(totals), settings: s, calculator: s.Tree.Calculator, minAllocation: s.Tree.MinAllocation,
		types: types, answers: state, before: before, runnable: map[string]int{},
		byPath: map[string]*queue{}, byName: map[string][]*queue{}, partitions: map[string]*partition{},
		byNameAndUser: map[[2]string][]*queue{}, sharedLabels: map[string]bool{},
	}
	for label, total := range totals {
		c.partitions[label] = &partition{total: total, hasSize: true}
		c.whole = c.whole.Add(total)
	}
	for _, resolved := range c.Queues {
		c.addQueue(resolved)
	}
	c.root = c.byPath["root"]
	for label, isExclusive := range state.Exclusive {
		if !isExclusive {
			c.ShareLabel(label)
		}
	}
	c.takeServed()
	return c
}

func (c *Cluster) addQueue(resolved capacity.Resolved) {
	q := &queue{
		Queue: c.settings.Queues[resolved.Path], quotas: resolved.Effective, computed: capacity.Quotas{},
		used: amounts{}, reserved: amounts{}, masters: amounts{}, waitingMasters: amounts{},
	}
	if q.Parent != nil {
		q.parent = c.byPath[q.Parent.Path]
	}
	c.byPath[q.Path] = q
	if q.Users != nil {
		q.users, q.sums = map[string]*user{}, map[string]*userSums{}
		c.byName[q.name()] = append(c.byName[q.name()], q)
	}
}

func (q *queue) name() string { return q.Path[strings.LastIndex(q.Path, ".")+1:] }

// user returns a leaf's user, and adds it if it is new.
func (q *queue) user(name string) *user {
	if q.users[name] == nil {
		q.users[name] = &user{held: amounts{}, masters: amounts{}}
	}
	return q.users[name]
}

// charge adds usage to q and to all its ancestors.
func (q *queue) charge(label string, used, reserved capacity.Resource) {
	q.hasOwnUsage = true
	for ; q != nil; q = q.parent {
		q.used.add(label, used)
		q.reserved.add(label, reserved)
	}
}

func (q *queue) countApplications(all, runnable int) {
	for ; q != nil; q = q.parent {
		q.applications += all
		q.runnable += runnable
	}
}

// userSums are the sums over a leaf's users in one partition, from which the limits are computed.
type userSums struct {
	capacity.Totals
	inputs ruleInputs // Totals.Rule was built from these inputs.
	askers int
	// claimants counts the users that ask, and those whose applications are all pending.
	claimants int
	heaviest  float32 // This is the largest weight that is configured for any user.
}

func (c *Cluster) sumsOf(q *queue, label string) *userSums {
	if known := q.sums[label]; known != nil {
		return known
	}
	quota := q.quotas[label]
	s := &userSums{inputs: ruleInputs{q.Users.MULP, q.Users.Factor, quota.Min, quota.Max, c.partition(label).total}}
	s.Rule = c.rule(q, label, s.inputs)
	for name, u := range q.users {
		s.Add(capacity.Member{Weight: q.Users.Weight(name), Active: u.asks, Used: u.held[label]})
		if u.asks {
			s.askers++
		}
		if u.asks || u.pending > 0 && u.active == 0 {
			s.claimants++
		}
	}
	for _, weight := range q.Users.Weights {
		s.heaviest = max(s.heaviest, weight)
	}
	q.sums[label] = s
	return s
}

// ruleInputs are the inputs of a leaf's user limit that a remedy may change.
type ruleInputs struct {
	mulp, factor    float32
	min, max, total capacity.Resource
}

func (c *Cluster) rule(leaf *queue, label string, in ruleInputs) *capacity.Rule {
	return c.usersOf(leaf, label, in).Rule(capacity.DefaultPartition)
}

// usersOf returns a leaf's settings for the user limit, with the given inputs and the quirks of the release. In the
// result, the partition in question is the default one, and one other partition stands for the rest of the cluster.
func (c *Cluster) usersOf(leaf *queue, label string, in ruleInputs) *capacity.Queue {
	users := *leaf.Users
	users.MULP, users.Factor = in.mulp, in.factor
	users.Calculator, users.MinAllocation = c.calculator, c.minAllocation
	if c.settings.Release.RoundsGuaranteeUp() {
		in.min = in.min.RoundUp(c.minAllocation)
	}
	if in.min.IsZero() && c.settings.Release.AlwaysCapsByFactor() {
		in.min = c.minAllocation
	}
	users.Partitions = map[string]capacity.Partition{
		capacity.DefaultPartition: {Total: in.total, Min: in.min, Max: in.max},
		"others":                  {Total: c.whole.Sub(c.partition(label).total)},
	}
	return &users
}

// Used returns what a queue holds in a partition.
func (c *Cluster) Used(path, label string) capacity.Resource { return c.byPath[path].used[label] }

// Counted returns amount without the resources that the calculator does not count.
func (c *Cluster) Counted(amount capacity.Resource) capacity.Resource {
	if c.calculator == capacity.DefaultCalculator {
		return capacity.Resource{MemoryMB: amount.MemoryMB}
	}
	if c.lacksVCores() {
		amount.VCores = 0
	}
	return amount
}

// Share returns the largest part of total that amount takes in any resource that is counted.
func (c *Cluster) Share(amount, total capacity.Resource) (share float64) {
	for i := range capacity.Dimensions {
		if total.At(i) > 0 {
			share = max(share, float64(c.Counted(amount).At(i))/float64(total.At(i)))
		}
	}
	return share
}

// lacksVCores reports whether the cluster's size was given in memory alone. Every real node has vcores, so a total of
// zero means that they are not known.
func (c *Cluster) lacksVCores() bool { return c.whole.MemoryMB > 0 && c.whole.VCores == 0 }

func (c *Cluster) fits(amount, bound capacity.Resource) bool {
	return c.Counted(amount).Fits(c.Counted(bound))
}

// normalized rounds a request up, as the scheduler does.
func (c *Cluster) normalized(size capacity.Resource) capacity.Resource {
	return size.Most(c.minAllocation).RoundUp(c.minAllocation)
}
