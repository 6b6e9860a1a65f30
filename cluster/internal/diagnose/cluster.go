// Package diagnose finds why an application waits, and the least change that lets it go on.
//
// A [Cluster] holds the queues and what runs in them, whether a ResourceManager served
// that or an operator described it. A demand is one container that somebody wants. The
// two make a situation, which the rules in causes.go test in order. Each rule's remedy
// changes a copy of the situation until the same test passes, so advice and diagnosis
// cannot disagree. A row of the users' table is such a situation too (standing.go).
// Where a finding speaks of room, a play of the whole scheduler shows who else wants it (rivals.go).
package diagnose

import (
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/settings"
)

// Cluster is a scheduler at one moment.
type Cluster struct {
	Queues   []capacity.Resolved // a parent before its children
	Warnings []string
	// Doubt says why the answers may lack an application that waits, or is empty.
	Doubt string

	settings   *settings.Settings
	calculator capacity.Calculator
	step       capacity.Resource // the minimum allocation
	types      *capacity.Types
	state      *dump.State
	// before is the cluster as it was served, if the operator asks about a changed one. A served
	// figure stays in force unless the change alters what Headroom computes for it.
	before *Cluster

	root             *queue
	byPath           map[string]*queue
	byName           map[string][]*queue    // the leaves
	byNameAndUser    map[[2]string][]*queue // the leaves in which /scheduler shows a user
	partitions       map[string]*partition
	whole            capacity.Resource // of all partitions
	runnable         map[string]int    // applications, by user
	sharedLabels     map[string]bool   // the non-exclusive ones
	showsACLsAtWork  bool
	servesPreemption bool // in any queue
	demands          []application
	judged           map[demand]Finding                                        // each alone
	played           int64                                                     // as mostPlayed counts
	described        struct{ otherQueues, holdings, masters, submission bool } // by hand
}

// amounts holds a resource for each partition.
type amounts map[string]capacity.Resource

func (a amounts) add(label string, amount capacity.Resource) { a[label] = a[label].Add(amount) }

type queue struct {
	*settings.Queue
	parent   *queue
	quotas   capacity.Quotas
	computed capacity.Quotas // where served ones have replaced them
	served   *dump.Queue     // nil if it was not
	isHolder bool            // what it holds is not the sum of its children's

	// These include the queues below.
	used, reserved         amounts
	applications, runnable int

	masters, waitingMasters amounts
	active                  int
	users                   map[string]*user
	sums                    map[string]*sums // by partition, once asked for
}

type user struct {
	held, masters   amounts
	active, pending int // applications
	asks            bool
	servedLimit     capacity.Resource // or zero
}

// New returns a cluster in the given state. A partition that totals lacks is of unknown size.
func New(
	s *settings.Settings, types *capacity.Types, totals map[string]capacity.Resource, state *dump.State, before *Cluster,
) *Cluster {
	c := &Cluster{
		Queues: s.Tree.Resolve(totals), settings: s, calculator: s.Tree.Calculator, step: s.Tree.MinAllocation,
		types: types, state: state, before: before, runnable: map[string]int{},
		byPath: map[string]*queue{}, byName: map[string][]*queue{}, partitions: map[string]*partition{},
		byNameAndUser: map[[2]string][]*queue{}, sharedLabels: map[string]bool{},
	}
	for label, total := range totals {
		c.partitions[label] = &partition{total: total, sized: true}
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
		q.users, q.sums = map[string]*user{}, map[string]*sums{}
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

func (q *queue) charge(label string, used, reserved capacity.Resource) {
	q.isHolder = true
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

// sums are what the limits need of all a leaf's users.
type sums struct {
	capacity.Totals
	inputs ruleInputs // of their rule
	askers int
	// claimants are the users that ask, and those whose every application waits.
	claimants int
	heaviest  float32 // of the weights that are configured
}

func (c *Cluster) sumsOf(q *queue, label string) *sums {
	if known := q.sums[label]; known != nil {
		return known
	}
	quota := q.quotas[label]
	s := &sums{inputs: ruleInputs{q.Users.MULP, q.Users.Factor, quota.Min, quota.Max, c.partition(label).total}}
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

// ruleInputs are those of a leaf's user limit that a remedy may change.
type ruleInputs struct {
	mulp, factor    float32
	min, max, total capacity.Resource
}

func (c *Cluster) rule(leaf *queue, label string, in ruleInputs) *capacity.Rule {
	return c.usersOf(leaf, label, in).Rule(capacity.DefaultPartition)
}

// usersOf has the partition in question as its default one.
func (c *Cluster) usersOf(leaf *queue, label string, in ruleInputs) *capacity.Queue {
	users := *leaf.Users
	users.MULP, users.Factor = in.mulp, in.factor
	users.Calculator, users.MinAllocation = c.calculator, c.step
	if c.settings.Release.RoundsGuaranteeUp() {
		in.min = in.min.RoundUp(c.step)
	}
	if in.min.IsZero() && c.settings.Release.AlwaysCapsByFactor() {
		in.min = c.step
	}
	users.Partitions = map[string]capacity.Partition{
		capacity.DefaultPartition: {Total: in.total, Min: in.min, Max: in.max},
		"others":                  {Total: c.whole.Sub(c.partition(label).total)},
	}
	return &users
}

// Used returns what a queue holds in a partition.
func (c *Cluster) Used(path, label string) capacity.Resource { return c.byPath[path].used[label] }

// Counted drops what the calculator does not count.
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

// lacksVCores holds where the cluster's size was given in memory alone. No real node has none.
func (c *Cluster) lacksVCores() bool { return c.whole.MemoryMB > 0 && c.whole.VCores == 0 }

func (c *Cluster) fits(amount, bound capacity.Resource) bool {
	return c.Counted(amount).Fits(c.Counted(bound))
}

// normalized rounds a request up, as the scheduler does.
func (c *Cluster) normalized(size capacity.Resource) capacity.Resource {
	return size.Most(c.step).RoundUp(c.step)
}
