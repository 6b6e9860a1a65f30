package scheduler

import (
	"cmp"
	"time"

	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

// NewExact returns a scheduler that goes by exact limits, and so needs no manager.
//
// It need not ask about a refused user at each search, as it must with a manager that may be wrong. Such a user sleeps
// at the end of its line until it changes or its limit has risen far enough. Among users of one weight, the one that holds
// the least is the first to be admitted again, so a search tests only that one.
func NewExact(scenario *Scenario, observer Observer) *Scheduler {
	s := New(scenario, nil, observer)
	s.manager, s.isExact = exactManager{s}, true
	return s
}

type exactManager struct{ s *Scheduler }

func (m exactManager) Admits(job int, _ capacity.Resource, _ bool) bool { return m.s.Admits(job) }

func (m exactManager) AllUsersLimits(users []int) []capacity.Resource {
	return m.s.exactAllUsersLimits(users)
}

func (exactManager) NextRefresh() (time.Duration, bool) { return Never, false }

// Admits reports whether exact limits let a job's user have another container.
func (s *Scheduler) Admits(job int) bool { return s.isWithinLimit(s.users[s.Jobs[job].User]) }

func (s *Scheduler) isWithinLimit(u *user) bool {
	return u.queue.totals.Rule.Admits(u.used, s.ExactLimit(u.number, capacity.ActiveUsers))
}

func (s *Scheduler) noteAsleep(u *user) {
	q := u.queue
	if q.asleep == nil {
		q.asleep = map[float32]*btree.BTreeG[*user]{}
	}
	if q.asleep[u.weight] == nil {
		q.asleep[u.weight] = ordered(func(a, b *user) bool {
			return cmp.Or(s.scale.Calculator.Compare(s.scale.Total, a.used, b.used), a.number-b.number) < 0
		})
	}
	q.asleep[u.weight].Set(u)
}

// forgetAsleep must come before an edit of what a user holds, which is its key among the sleeping users.
func (u *user) forgetAsleep() {
	if sleepers := u.queue.asleep[u.weight]; sleepers != nil && u.isAsleep {
		sleepers.Delete(u)
	}
}

func (s *Scheduler) wakeAdmitted(q *queue) {
	for _, sleepers := range q.asleep {
		s.work++
		for u, found := sleepers.Min(); found && s.isWithinLimit(u); u, found = sleepers.Min() {
			s.work++
			sleepers.PopMin()
			u.isAsleep = false
			u.moveInLine()
		}
	}
}
