package preempt

import (
	"math"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/enum"
)

// Policy says up to what amount preemption serves a user that asks, and how much the other users keep.
type Policy uint8

const (
	// Minimum raises an asking user to its weighted minimum, which is MULP times its weight. It takes no user
	// below that user's own minimum.
	Minimum Policy = iota
	// Balance is Hadoop's userlimit_first. It raises an asking user to its all-users limit, and leaves each
	// victim strictly above the victim's own limit.
	Balance
)

var policies = enum.Of[Policy]("preemption policy", "minimum", "balance")

func (p Policy) String() string { return policies.Name(p) }

// MarshalText writes "minimum" or "balance".
func (p Policy) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (p *Policy) UnmarshalText(text []byte) error { return policies.Parse(text, p) }

// A planner works out one plan. Its amounts have only the components that the queue's calculator counts.
type planner struct {
	State
	policy                  Policy
	rule                    *capacity.Rule
	total, guaranteed, free capacity.Resource
	used                    []capacity.Resource // It is indexed like State.Users.
	// size is what the queue holds and can still get. Carrying out a plan leaves
	// it unchanged, so the minimums stay put and no further plan follows.
	// floor is 100 times the minimum of a user of weight 1. The division by 100 comes after the weight is
	// applied, so that the result is not rounded early.
	size  capacity.Resource
	floor capacity.Resource // This is 100 times the minimum at weight 1, so that it needs no rounding.
	// cap is the cap on a user of weight 1.
	cap capacity.Resource
}

func newPlanner(policy Policy, s State) *planner {
	p := &planner{
		State:  s,
		policy: policy,
		rule:   s.Queue.Rule(s.Partition),
		used:   make([]capacity.Resource, len(s.Users)),
	}
	partition := s.Queue.Partitions[s.Partition]
	p.total, p.guaranteed = p.counted(partition.Total), p.counted(partition.Min)
	p.free = p.counted(s.Free).Most(capacity.Resource{})
	p.size = p.free
	for i, u := range s.Users {
		for _, c := range u.Containers {
			p.used[i] = p.used[i].Add(c.Size)
		}
		p.used[i] = p.counted(p.used[i])
		p.size = p.size.Add(p.used[i])
	}
	current := s.Queue.Calculator.Max(p.total, p.guaranteed, p.evenPart(p.size))
	p.floor = current.Scale(float64(s.Queue.MULP))
	terms := p.rule.Terms(&capacity.Usage{}, &capacity.Weights{}, capacity.AllUsers, capacity.RespectExclusivity)
	p.cap = terms.Cap.RoundUp(s.Queue.MinAllocation)
	return p
}

// evenPart cuts r down to the same share of every resource, so that a resource which lies idle does not inflate
// the minimums. For example, 80% of the memory and 30% of the vcores become 30% of each.
func (p *planner) evenPart(r capacity.Resource) (even capacity.Resource) {
	share := math.Inf(1)
	for i := range capacity.Dimensions {
		if p.total.At(i) > 0 {
			share = min(share, float64(r.At(i))/float64(p.total.At(i)))
		}
	}
	for i := range capacity.Dimensions {
		if p.total.At(i) > 0 {
			even = even.With(i, int64(math.Round(share*float64(p.total.At(i)))))
		}
	}
	return even
}

// applies reports whether the policy preempts at all. Like Hadoop, Balance does nothing while the queue's size
// is below half of its guarantee.
func (p *planner) applies() bool {
	return p.policy != Balance || p.compare(p.size.Add(p.size), p.guaranteed) >= 0
}

// kept returns the amount below which preemption may not take a user.
func (p *planner) kept(u User) capacity.Resource {
	if p.policy == Balance {
		return p.counted(u.Limit)
	}
	hundredfold := p.floor.Scale(float64(p.Queue.Weight(u.Name)))
	var minimum capacity.Resource
	for i := range capacity.Dimensions {
		minimum = minimum.With(i, hundredfold.At(i)/100)
	}
	return minimum
}

// target returns the most that preemption may raise a user to. It is never above the user's cap. Killing for
// more than the user may be assigned would hand the space back to the victim, over and over (YARN-3769).
func (p *planner) target(u User) capacity.Resource {
	if p.policy == Balance {
		return p.kept(u)
	}
	return p.Queue.Calculator.Min(p.total, p.kept(u), p.counted(p.rule.Limit(p.cap, p.Queue.Weight(u.Name))))
}

func (p *planner) compare(a, b capacity.Resource) int {
	return p.Queue.Calculator.Compare(p.total, a, b)
}

func (p *planner) counted(r capacity.Resource) capacity.Resource {
	if p.Queue.Calculator == capacity.DefaultCalculator {
		return capacity.Resource{MemoryMB: r.MemoryMB}
	}
	return r
}
