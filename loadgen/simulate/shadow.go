package simulate

import "github.com/headroom/headroom/capacity"

// shadow keeps the exact limits of one leaf queue. It shares nothing with the
// implementations but the formula. Unlike the reference model it keeps running
// totals, since it is read at every decision.
type shadow struct {
	rule    *capacity.Rule
	usage   capacity.Usage
	weights capacity.Weights
}

// standing is all that a user adds to a shadow.
type standing struct {
	weight float32
	used   capacity.Resource
	jobs   int
	asking bool
}

// count adds a user to the totals if sign is 1, and takes it out if it is -1.
func (s *shadow) count(u *standing, sign int64) {
	if u.jobs == 0 && u.used.IsZero() {
		return
	}
	used, weight := signed(u.used, sign), sign*capacity.WeightUnits(u.weight)
	s.usage.All, s.weights.All = s.usage.All.Add(used), s.weights.All.Add(weight)
	s.usage.Shares = s.usage.Shares.Add(sign * s.rule.Share(u.used))
	if u.asking {
		s.usage.Active, s.weights.Active = s.usage.Active.Add(used), s.weights.Active.Add(weight)
	}
}

func (s *shadow) limit(u *standing, scope capacity.Scope) capacity.Resource {
	return s.rule.Limit(s.rule.Base(&s.usage, &s.weights, scope, mode), u.weight)
}

func signed(r capacity.Resource, sign int64) capacity.Resource {
	if sign < 0 {
		return capacity.Resource{}.Sub(r)
	}
	return r
}
