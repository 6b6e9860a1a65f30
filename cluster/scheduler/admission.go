package scheduler

import (
	"slices"

	"github.com/tidwall/btree"
)

// gate is one max-parallel-apps: that of a queue, or that of a user in all queues.
type gate struct {
	limit, running int
	// parked are the jobs that found this gate closed. Others of their gates may be closed too.
	parked *btree.BTreeG[*job]
}

func newGate(limit int) *gate { return &gate{limit: limit, parked: ordered(isOlder)} }

func (g *gate) isClosed() bool { return g.running >= g.limit }

// submitNext takes the first of the jobs that have yet to arrive.
func (s *Scheduler) submitNext() {
	j := s.nextJob()
	switch u := j.user; {
	case u.hasTooMany():
		s.observer.Reached(j.number, Rejected)
	case slices.ContainsFunc(u.gates, func(g *gate) bool { return g.limit <= 0 }):
		s.observer.Reached(j.number, Abandoned)
	default:
		s.countJob(j, 1)
		s.enterOrPark(j)
		s.askForMaster(j)
	}
}

func (s *Scheduler) nextJob() *job {
	arrival := &s.Jobs[s.arrived]
	s.arrived++
	return &job{Job: arrival, number: s.arrived - 1, user: s.users[arrival.User], laterTasks: arrival.Tasks}
}

// hasTooMany reports whether maximum-applications rejects one more job. A parked job counts for its queue, and not yet for its user.
func (u *user) hasTooMany() bool {
	for q := u.queue; q != nil; q = q.parent {
		if q.jobs >= q.MaxJobs {
			return true
		}
	}
	return u.jobs >= u.queue.MaxUserJobs
}

func (s *Scheduler) countJob(j *job, more int) {
	for q := j.user.queue; q != nil; q = q.parent {
		q.jobs += more
	}
}

func (s *Scheduler) enterOrPark(j *job) {
	gates := j.user.gates
	if i := slices.IndexFunc(gates, (*gate).isClosed); i >= 0 {
		gates[i].parked.Set(j)
		return
	}
	for _, g := range gates {
		g.running++
	}
	s.enter(j)
}

// finish ends a job that has started, and lets in the oldest of those for which that makes room.
func (s *Scheduler) finish(j *job) {
	s.leave(j)
	s.countJob(j, -1)
	for _, g := range j.user.gates {
		g.running--
	}
	for next := popOldest(j.user.gates); next != nil; next = popOldest(j.user.gates) {
		s.enterOrPark(next)
	}
}

// popOldest returns the oldest job that is parked at an open gate, or nil.
func popOldest(gates []*gate) (oldest *job) {
	var at *gate
	for _, g := range gates {
		if first, found := g.parked.Min(); found && !g.isClosed() && (oldest == nil || isOlder(first, oldest)) {
			oldest, at = first, g
		}
	}
	if at != nil {
		at.parked.PopMin()
	}
	return oldest
}
