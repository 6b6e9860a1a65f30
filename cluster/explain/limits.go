package explain

import "github.com/headroom/headroom/capacity"

// term is a part of the formula that can bind.
type term string

const (
	evenShare    term = "even-share"
	userMinimum  term = "minimum-user-limit-percent"
	userFactor   term = "user-limit-factor"
	queueMaximum term = "maximum-capacity"
)

// standing is one user's position in one partition.
type standing struct {
	User
	weight                          float32
	activeLimit, allLimit, headroom capacity.Resource
	binding                         term // of activeLimit
	// most is what the user can reach once the others have finished. The even
	// share then stays ahead of its usage, so only the cap and the queue stop it.
	most   capacity.Resource
	advice []string
}

// situation is the leaf queue in one partition.
type situation struct {
	*Report
	label string
	capacity.Partition
	rule     *capacity.Rule
	usage    capacity.Usage
	weights  capacity.Weights
	terms    capacity.Terms
	ceiling  capacity.Resource // the queue's maximum, within the partition
	left     capacity.Resource // what the other queues leave of that
	free     capacity.Resource // of the partition
	users    []User
	asking   int     // of the users
	heaviest float32 // of the weights that the queue configures
}

func (r *Report) situation(label string) *situation {
	queue := &r.leaf.Queue
	s := &situation{Report: r, label: label, Partition: queue.Partitions[label], rule: queue.Rule(label)}
	s.ceiling = r.counted(s.Max.Least(s.Total))
	elsewhere := map[string]capacity.Resource{}
	if r.cluster != nil {
		for _, h := range r.cluster.Holdings(r.leaf.Path, label) {
			elsewhere[h.User] = h.Held
		}
	}
	for _, u := range r.question.Users {
		if label != r.question.Partition {
			u.Holds = elsewhere[u.Name]
		}
		weight := capacity.WeightUnits(queue.Weight(u.Name))
		s.usage.All, s.usage.Shares = s.usage.All.Add(u.Holds), s.usage.Shares.Add(s.rule.Share(u.Holds))
		s.weights.All = s.weights.All.Add(weight)
		if u.Asks {
			s.asking++
			s.usage.Active, s.weights.Active = s.usage.Active.Add(u.Holds), s.weights.Active.Add(weight)
		}
		s.users = append(s.users, u)
	}
	s.left, s.free = s.Max, s.Total.Sub(s.usage.All)
	if r.cluster != nil {
		s.left, s.free = r.cluster.Left(r.leaf.Path, label), s.Total.Sub(r.cluster.Used("root", label))
	}
	for _, weight := range queue.Weights {
		s.heaviest = max(s.heaviest, weight)
	}
	s.terms = s.rule.Terms(&s.usage, &s.weights, capacity.ActiveUsers, capacity.RespectExclusivity)
	return s
}

func (r *Report) standings(label string) (standings []standing) {
	s := r.situation(label)
	active := s.rule.Base(&s.usage, &s.weights, capacity.ActiveUsers, capacity.RespectExclusivity)
	all := s.rule.Base(&s.usage, &s.weights, capacity.AllUsers, capacity.RespectExclusivity)
	for _, user := range s.users {
		u := standing{User: user, weight: r.leaf.Queue.Weight(user.Name)}
		u.activeLimit, u.allLimit = s.rule.Limit(active, u.weight), s.rule.Limit(all, u.weight)
		u.headroom = s.rule.Headroom(u.activeLimit, u.Holds, s.left, s.usage.All, s.free).Most(capacity.Resource{})
		u.binding = s.binding(u.activeLimit)

		capped := s.rule.Limit(s.terms.Cap.RoundUp(r.tree.MinAllocation), u.weight)
		u.most = r.counted(capped.Least(s.ceiling))
		u.advice = []string{s.advice(u.binding, u)}
		if last := s.capTerm(capped); u.binding == evenShare || u.binding == userMinimum {
			if last == userFactor || !s.Total.Fits(s.Max) {
				u.advice = append(u.advice, "Further up, "+s.advice(last, u))
			}
		}
		standings = append(standings, u)
	}
	return standings
}

// room is what the queue can still get.
func (s *situation) room() capacity.Resource {
	return s.ceiling.Least(s.left).Sub(s.counted(s.usage.All)).Most(capacity.Resource{})
}

// binding names the term that sets a limit. On a tie it names the cap, since
// raising the other term would change nothing.
func (s *situation) binding(limit capacity.Resource) term {
	step := s.tree.MinAllocation
	share, floor, cap := s.terms.EvenShare.RoundUp(step), s.terms.Floor.RoundUp(step), s.terms.Cap.RoundUp(step)
	switch {
	case s.reachesCeiling(limit) || s.compare(cap, share) <= 0 || s.compare(cap, floor) <= 0:
		return s.capTerm(limit)
	case s.compare(floor, share) >= 0:
		return userMinimum
	}
	return evenShare
}

// capTerm names what holds a user at a limit that no usage can raise.
func (s *situation) capTerm(limit capacity.Resource) term {
	if s.reachesCeiling(limit) || !s.hasFactor() {
		return queueMaximum
	}
	return userFactor
}

// hasFactor is false where the formula caps a user at the queue's maximum instead.
func (s *situation) hasFactor() bool {
	return s.leaf.Queue.Factor != capacity.NoFactor && !s.Min.IsZero()
}

func (s *situation) reachesCeiling(limit capacity.Resource) bool {
	return s.compare(limit, s.ceiling.RoundDown(s.tree.MinAllocation)) >= 0
}

func (s *situation) compare(a, b capacity.Resource) int {
	return s.tree.Calculator.Compare(s.Total, a, b)
}
