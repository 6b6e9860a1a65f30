package diagnose

import (
	"slices"

	"github.com/headroom/headroom/capacity"
)

// situation is one demand with every figure that bears on it. A remedy changes a copy.
type situation struct {
	*Cluster
	demand
	asked         capacity.Resource // before rounding; size is what the scheduler would allocate
	maxAllocation capacity.Resource
	holder        user
	member        *capacity.Member  // what holder adds to the leaf's totals; nil if it is new
	total         capacity.Resource // of the partition
	sized         bool              // total is known
	levels        []level           // from the root down to the leaf

	held                           capacity.Resource // by the user
	mulp, factor, weight, fraction float32
	inForce                        inForce
	lifted                         [None]bool // the causes that a remedy has removed without changing any figure
	isIdle                         bool       // the user does not ask, and the demand is only supposed
	grown                          int64      // containers that the user is imagined to have got
}

type level struct {
	*queue
	min, max, used capacity.Resource
}

// inForce holds the limits that the ResourceManager served, where they still apply.
type inForce struct {
	masters, userMasters, user     *capacity.Resource
	applications, userApplications *int
}

func (c *Cluster) situation(d demand) *situation {
	s := c.computed(d)
	if d.leaf.served == nil {
		return s
	}
	before := s
	if c.before != nil {
		d.leaf = c.before.byPath[d.leaf.Path]
		if d.leaf.Users == nil {
			return s
		}
		before = c.before.computed(d)
	}
	s.inForce = s.stillInForce(before)
	return s
}

// computed returns the situation as the settings alone make it.
func (c *Cluster) computed(d demand) *situation {
	p, users := c.partition(d.label), d.leaf.Users
	s := &situation{
		Cluster: c, demand: d, asked: d.size, total: p.total, sized: p.sized,
		mulp: users.MULP, factor: users.Factor, weight: users.Weight(d.user), fraction: d.leaf.MasterFraction(d.label),
	}
	if u := d.leaf.users[d.user]; u != nil {
		s.holder, s.held = *u, u.held[d.label]
		s.member = &capacity.Member{Weight: s.weight, Active: u.asks, Used: s.held}
	}
	s.maxAllocation = s.configuredMaximum().Least(s.largestNode())
	s.size = c.normalized(d.size).Least(s.maxAllocation.Most(d.size)) // rounding up stops at the maximum
	for q := d.leaf; q != nil; q = q.parent {
		s.levels = append(s.levels, level{q, q.quotas[d.label].Min, q.quotas[d.label].Max, q.used[d.label]})
	}
	slices.Reverse(s.levels)
	return s
}

func (s *situation) stillInForce(before *situation) (f inForce) {
	served := s.leaf.served
	sameMasters := s == before || s.fraction == before.fraction && s.masterLimit() == before.masterLimit()
	if limit, known := served.MasterLimits[s.label]; known && sameMasters {
		f.masters = &limit
	}
	sameUser := s == before || s.factor == before.factor && s.userMasterLimit() == before.userMasterLimit()
	if sameMasters && sameUser && !s.refusedAt.IsZero() {
		f.userMasters = &s.refusedAt
	}
	if limit := s.holder.servedLimit; s.trustsServedLimit() && (s == before || s.computedLimit() == before.computedLimit()) {
		f.user = &limit
	}
	if s.stage == submitted && served.MaxApplications >= 0 && served.UserApplications >= 0 &&
		s.leaf.MaxApplications == before.leaf.MaxApplications && s.applicationLimit() == before.applicationLimit() {
		f.applications = &served.MaxApplications
		if s.mulp == before.mulp && s.factor == before.factor {
			f.userApplications = &served.UserApplications
		}
	}
	return f
}

func (s *situation) own() *level { return &s.levels[len(s.levels)-1] }

func (s *situation) copy() *situation {
	twin := *s
	twin.levels = slices.Clone(s.levels)
	return &twin
}

// grow makes s the situation once the user has got so many containers in all.
func (s *situation) grow(containers int64) {
	gain := s.size.Scale(float64(containers)).Sub(s.size.Scale(float64(s.grown)))
	s.inForce.user = nil // the limit moves with the usage
	s.grown, s.held = containers, s.held.Add(gain)
	for i := range s.levels {
		s.levels[i].used = s.levels[i].used.Add(gain)
	}
}
