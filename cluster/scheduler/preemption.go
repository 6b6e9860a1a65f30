package scheduler

import (
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/preempt"
)

// preemptionInterval is the default time between two runs of Hadoop's preemption monitor.
const preemptionInterval = 3 * time.Second

// nextPreemption returns the time of the next run of preemption within queues that could find anything new.
func (s *Scheduler) nextPreemption() time.Duration {
	if s.Policy == nil {
		return Never
	}
	for q := range s.waiting.Scan {
		if q.worthPlanning() {
			return s.firstPlan()
		}
	}
	return Never
}

// firstPlan returns the time of the first run that is neither past nor done.
func (s *Scheduler) firstPlan() time.Duration {
	if s.Policy == nil {
		return Never
	}
	return max(s.nextPlan, roundedUp(s.now, preemptionInterval))
}

// worthPlanning reports whether a plan could differ from the last. It looks at the room too, which other queues change.
func (q *queue) worthPlanning() bool {
	return q.usersWithJobs > 1 && (!q.planned || q.plannedRoom != q.room())
}

func (s *Scheduler) preempt() {
	s.nextPlan = s.now + preemptionInterval
	for _, q := range s.waiting.Items() {
		if q.worthPlanning() || s.SkipNothing {
			q.planned = true
			q.plannedRoom = q.room()
			s.preemptIn(q)
		}
	}
}

// preemptIn kills by the manager's limits, and tells the observer whether exact limits would have killed the same.
func (s *Scheduler) preemptIn(q *queue) {
	users, plan := s.plan(q, s.manager.AllUsersLimits)
	if len(plan.Kill) == 0 {
		return
	}
	rightlyKilled := map[int64]bool{}
	_, exactPlan := s.plan(q, s.exactAllUsersLimits)
	for _, c := range exactPlan.Kill {
		rightlyKilled[c.ID] = true
	}

	running := map[int64]*container{}
	for i, u := range users {
		for _, c := range u.held {
			running[c.serial] = c
		}
		if plan.Gains[i] > u.owed {
			s.change(u, func() { u.owed = plan.Gains[i] })
		}
	}
	for _, victim := range plan.Kill {
		c := running[victim.ID]
		s.observer.Preempted(c.Container, rightlyKilled[victim.ID])
		s.kill(c)
	}
}

// limitSource returns the all-users limit of each user.
type limitSource func(users []int) []capacity.Resource

func (s *Scheduler) exactAllUsersLimits(users []int) []capacity.Resource {
	limits := make([]capacity.Resource, len(users))
	for i, user := range users {
		limits[i] = s.ExactLimit(user, capacity.AllUsers)
	}
	return limits
}

// plan returns a plan for a queue, and the users to whom its gains refer.
//
// The planner serves the line from its head, out of what is free and what the
// holders can lose. Once that is used up, the rest of the line changes nothing.
// So the head is lengthened only until then, and a run costs time for the
// containers that run, however many users wait.
func (s *Scheduler) plan(q *queue, limitsOf limitSource) ([]*user, preempt.Outcome) {
	head := 2
	if s.SkipNothing {
		head = q.line.Len()
	}
	for ; ; head *= 4 {
		users, state := s.preemptionState(q, head, limitsOf)
		if head >= q.line.Len() {
			return users, preempt.Plan(*s.Policy, state)
		}
		spare := preempt.Spare(*s.Policy, state)
		if spare.IsZero() {
			return nil, preempt.Outcome{}
		}
		plan := preempt.Plan(*s.Policy, state)
		unclaimed := spare.Add(state.Free.Most(capacity.Resource{}))
		for i, gain := range plan.Gains {
			unclaimed = unclaimed.Sub(times(state.Users[i].Request, gain))
		}
		if !s.holdsAnyRequest(q, unclaimed) {
			return users, plan
		}
	}
}

func (s *Scheduler) holdsAnyRequest(q *queue, room capacity.Resource) bool {
	for size := range q.pendingSizes {
		if s.scale.fits(s.Sizes[size], room) {
			return true
		}
	}
	return false
}

// preemptionState lists the head of the line, and then the other holders, who claim nothing.
func (s *Scheduler) preemptionState(q *queue, head int, limitsOf limitSource) ([]*user, preempt.State) {
	var claimants []*user
	q.line.Scan(func(u *user) bool {
		claimants = append(claimants, u)
		return len(claimants) < head
	})
	last := claimants[len(claimants)-1]
	others := slices.DeleteFunc(q.holders.Items(), func(u *user) bool { return u.asking && !aheadInLine(last, u) })
	users := slices.Concat(claimants, others)
	numbers := make([]int, len(users))
	for i, u := range users {
		numbers[i] = u.number
	}

	state := preempt.State{Queue: q.Leaf, Partition: capacity.DefaultPartition, Free: q.room()}
	for i, limit := range limitsOf(numbers) {
		u := users[i]
		each := preempt.User{Name: u.name, Containers: s.containersOf(u), Limit: limit}
		// A user that has not taken up what was killed for it claims no more,
		// or one that is always refused would have the same work killed for ever.
		if i < len(claimants) && u.owed == 0 {
			size := u.next().Size
			each.Request = s.Sizes[size]
			each.Pending = u.pending[size]
		}
		state.Users = append(state.Users, each)
	}
	return users, state
}

func (s *Scheduler) containersOf(u *user) []preempt.Container {
	containers := make([]preempt.Container, len(u.held))
	for i, c := range u.held {
		containers[i] = preempt.Container{ID: c.serial, Size: c.Size, Master: c.request.Stage == Master}
	}
	return containers
}
