package diagnose

import (
	"slices"

	"github.com/headroom/headroom/capacity"
)

// demandState is one demand with every figure that bears on it. The rules read it, and a remedy changes a copy of it.
type demandState struct {
	*Cluster
	demand
	asked         capacity.Resource // This is the size as requested. The field size has it as the scheduler rounds it.
	maxAllocation capacity.Resource
	leafUser      user
	member        *capacity.Member  // This is what the user adds to the leaf's totals. It is nil for a new user.
	total         capacity.Resource // This is the size of the partition.
	hasSize       bool              // It is set if total is known.
	levels        []level           // They run from the root down to the leaf.

	held                              capacity.Resource // The user holds this in the partition.
	mulp, factor, weight, masterShare float32
	inForce                           inForce
	isRemoved                         [None]bool // It marks the causes that a remedy has removed, which cause then skips.
	isIdle                            bool       // The user does not ask, and the demand is only supposed.
	grown                             int64      // The user is imagined to have got this many more containers.
}

// level is one queue on the path to the leaf, with its figures in the demand's partition.
type level struct {
	*queue
	min, max, used capacity.Resource
}

// inForce holds the limits that the ResourceManager served, where they still apply.
type inForce struct {
	masters, userMasters, user     *capacity.Resource
	applications, userApplications *int
}

// stateOf returns the state of a demand, with those of the served limits that still apply.
func (c *Cluster) stateOf(d demand) *demandState {
	s := c.computedStateOf(d)
	if d.leaf.served == nil {
		return s
	}
	before := s
	if c.before != nil {
		d.leaf = c.before.byPath[d.leaf.Path]
		if d.leaf.Users == nil {
			return s
		}
		before = c.before.computedStateOf(d)
	}
	s.inForce = s.stillInForce(before)
	return s
}

// computedStateOf returns the state of a demand with every limit computed from the settings, and none as it was
// served.
func (c *Cluster) computedStateOf(d demand) *demandState {
	p, users := c.partition(d.label), d.leaf.Users
	s := &demandState{
		Cluster: c, demand: d, asked: d.size, total: p.total, hasSize: p.hasSize,
		mulp: users.MULP, factor: users.Factor, weight: users.Weight(d.user), masterShare: d.leaf.MasterFraction(d.label),
	}
	if u := d.leaf.users[d.user]; u != nil {
		s.leafUser, s.held = *u, u.held[d.label]
		s.member = &capacity.Member{Weight: s.weight, Active: u.asks, Used: s.held}
	}
	s.maxAllocation = s.configuredMaximum().Least(s.largestNode())
	s.size = c.normalized(d.size).Least(s.maxAllocation.Most(d.size)) // Rounding up stops at the maximum allocation.
	for q := d.leaf; q != nil; q = q.parent {
		s.levels = append(s.levels, level{q, q.quotas[d.label].Min, q.quotas[d.label].Max, q.used[d.label]})
	}
	slices.Reverse(s.levels)
	return s
}

// stillInForce returns the served limits that the operator's change leaves alone. The argument is the same demand's
// state before the change, or s itself if nothing is changed.
func (s *demandState) stillInForce(before *demandState) (f inForce) {
	served := s.leaf.served
	sameMasters := s == before || s.masterShare == before.masterShare && s.masterLimit() == before.masterLimit()
	if limit, known := served.MasterLimits[s.label]; known && sameMasters {
		f.masters = &limit
	}
	sameUser := s == before || s.factor == before.factor && s.userMasterLimit() == before.userMasterLimit()
	if sameMasters && sameUser && !s.refusedAt.IsZero() {
		f.userMasters = &s.refusedAt
	}
	if s.trustsServedLimit() && (s == before || s.computedLimit() == before.computedLimit()) {
		f.user = new(s.leafUser.servedLimit)
	}
	if s.phase == submitted && served.MaxApplications >= 0 && served.UserApplications >= 0 &&
		s.leaf.MaxApplications == before.leaf.MaxApplications && s.applicationLimit() == before.applicationLimit() {
		f.applications = &served.MaxApplications
		if s.mulp == before.mulp && s.factor == before.factor {
			f.userApplications = &served.UserApplications
		}
	}
	return f
}

func (s *demandState) leafLevel() *level { return &s.levels[len(s.levels)-1] }

func (s *demandState) copy() *demandState {
	twin := *s
	twin.levels = slices.Clone(s.levels)
	return &twin
}

// grow changes s to the state in which the user has got the given number of containers more than it really holds.
// Calls do not add up: grow(5) and then grow(3) leaves the user with 3 more.
func (s *demandState) grow(containers int64) {
	gain := s.size.Scale(float64(containers)).Sub(s.size.Scale(float64(s.grown)))
	s.inForce.user = nil // The limit moves with the usage, so the served one no longer applies.
	s.grown, s.held = containers, s.held.Add(gain)
	for i := range s.levels {
		s.levels[i].used = s.levels[i].used.Add(gain)
	}
}
