// Package reclaim works out how much preemption between queues takes from each leaf, as Hadoop's
// ProportionalCapacityPreemptionPolicy does. The scheduler then chooses the containers.
//
// Each parent shares its ideal amount among its children. A child first keeps what it holds of its guarantee, and the
// rest goes to the children that want more, by their guarantees. For example, take a cluster of 32 GiB in which a queue
// with a guarantee of 8 holds everything, and one with 24 asks for 5. Their ideals are 27 and 5, so the first has an
// excess of 5. One run of the monitor may take a tenth of the cluster, which is 3.2, and takes a fifth of that.
package reclaim

import (
	"math"
	"time"

	"github.com/headroom/headroom/capacity"
)

// Policy holds the settings below yarn.resourcemanager.monitor.capacity.preemption.
type Policy struct {
	Interval    time.Duration // The monitor runs once in this time.
	Wait        time.Duration // A container is killed this long after it was first chosen.
	PerRound    float64       // One run of the monitor may choose this part of the cluster.
	DeadZone    float64       // A leaf may exceed its guarantee by this part of it, and lose nothing.
	Termination float64       // Only this part of an excess is chosen, since the rest may end by itself.

	ClearsNodes    bool // It makes room on nodes for the containers that are reserved there.
	CountsReserved bool // A request counts as unmet even though a node is reserved for it.
	Balances       bool // It goes on to even out the queues once each has its guarantee.
	BalanceWait    time.Duration
}

// Remembers reports whether the monitor still knows that a container was chosen so long ago.
func (p *Policy) Remembers(age time.Duration) bool { return age-p.Interval <= 2*p.Wait }

// EverKillsToBalance is false at Hadoop's defaults, by which a choice is forgotten after 30 s and due after 300 s.
func (p *Policy) EverKillsToBalance() bool {
	return p.Balances && p.Remembers((p.BalanceWait + p.Interval - 1).Truncate(p.Interval))
}

// Queue is one queue at the start of a run of the monitor. Its amounts have only the resources that the calculator counts.
type Queue struct {
	Children       []*Queue
	Min, Max, Used capacity.Resource
	Exempt         bool
	// Pending is what its users ask for within their limits, and Unreserved the part for which no node is reserved.
	Pending, Unreserved capacity.Resource

	// Excess is what the last pass would take from it.
	Excess capacity.Resource

	ideal, untouchable capacity.Resource
}

// Pass is one of the calculations of a run of the monitor.
type Pass struct {
	Calculator     capacity.Calculator
	Budget         capacity.Resource // The run may still choose this much.
	CountsReserved bool
	Balances       bool
}

// SetExcesses sets the Excess of every leaf.
func (p *Policy) SetExcesses(root *Queue, pass Pass) {
	c := calculation{p, pass, root.Min}
	c.sumUp(root)
	root.ideal = root.Min
	c.shareOut(root)
}

type calculation struct {
	policy *Policy
	Pass
	cluster capacity.Resource
}

var nothing capacity.Resource

// sumUp gives a parent the requests of its children. It returns how much preemption could take from a queue.
func (c calculation) sumUp(q *Queue) (preemptable capacity.Resource) {
	extra := c.Calculator.Max(c.cluster, q.Used.Sub(q.Min), nothing)
	if len(q.Children) > 0 {
		q.Pending, q.Unreserved = nothing, nothing
	} else if !q.Exempt {
		preemptable = extra
	}
	for _, child := range q.Children {
		preemptable = preemptable.Add(c.sumUp(child))
		q.Pending, q.Unreserved = q.Pending.Add(child.Pending), q.Unreserved.Add(child.Unreserved)
	}
	preemptable = c.Calculator.Min(c.cluster, preemptable, extra)
	q.untouchable = extra.Sub(preemptable)
	return preemptable
}

// shareOut divides a queue's ideal among all below it.
func (c calculation) shareOut(parent *Queue) {
	whole := parent.ideal
	var guaranteed, others []*Queue
	for _, q := range parent.Children {
		q.ideal = nothing
		if q.Min.IsZero() {
			others = append(others, q)
		} else {
			guaranteed = append(guaranteed, q)
		}
	}
	if left := c.fill(guaranteed, whole, whole); c.exceeds(whole, left, nothing) {
		c.fill(others, whole, left)
	}

	var needed capacity.Resource
	for _, q := range parent.Children {
		if c.exceeds(whole, q.Used, q.ideal) {
			needed = needed.Add(q.Used.Sub(q.ideal))
		}
	}
	affordable := 1.0
	if c.exceeds(whole, needed, c.Budget) {
		affordable = dominantShare(c.Budget, whole) / dominantShare(needed, whole)
	}
	for _, q := range parent.Children {
		if len(q.Children) > 0 {
			c.shareOut(q)
		} else {
			q.Excess = c.excess(q, whole, affordable)
		}
	}
}

func (c calculation) excess(q *Queue, whole capacity.Resource, affordable float64) capacity.Resource {
	kept := c.Calculator.Max(whole, c.Calculator.Min(whole, q.Used.Add(q.Pending), q.Min), q.ideal)
	isTolerated := !c.exceeds(c.cluster, q.Used, q.Min.Scale(1+c.policy.DeadZone))
	if q.Exempt || isTolerated || !c.exceeds(whole, q.Used, kept) {
		return nothing
	}
	excess := q.Used.Sub(kept).Most(nothing).Scale(affordable)
	if c.CountsReserved {
		return excess
	}
	for i := range capacity.Dimensions {
		excess = excess.With(i, int64(math.Ceil(float64(excess.At(i))*c.policy.Termination)))
	}
	return excess
}

func (c calculation) exceeds(whole, a, b capacity.Resource) bool {
	return c.Calculator.Compare(whole, a, b) > 0
}

func dominantShare(part, whole capacity.Resource) (share float64) {
	for i := range capacity.Dimensions {
		if whole.At(i) > 0 {
			share = max(share, float64(part.At(i))/float64(whole.At(i)))
		}
	}
	return share
}
