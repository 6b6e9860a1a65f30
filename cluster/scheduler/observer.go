package scheduler

import (
	"iter"
	"time"

	"github.com/headroom/headroom/capacity"
)

// Manager answers for the user limits. Here and in [Observer], a job, a user, a
// queue or a node is its index in the [Scenario].
type Manager interface {
	// Admits reports whether a job's user may have another container. If the
	// container fits and the user is admitted, it is launched or reserved at once.
	Admits(job int, size capacity.Resource, fits bool) bool
	// AllUsersLimits returns the limit by which preemption goes, for each user.
	AllUsersLimits(users []int) []capacity.Resource
	// NextRefresh returns when the manager next wants the clock to stop, or [Never],
	// and whether an answer may then change with no write.
	NextRefresh() (at time.Duration, mayAlterAnswers bool)
}

// Observer hears of all that happens, in order.
type Observer interface {
	// Elapsing comes before time passes in which nothing changes.
	Elapsing(time.Duration)
	Reached(job int, milestone Milestone)
	Changed(user int, now Demand)
	// AskingEarly says whether a job that has not started now makes its user active.
	AskingEarly(user int, isAsking bool)
	// Offering comes before each search for a container that a node has room for.
	Offering(node int)
	// Walked comes once the manager has been asked about a leaf's line.
	Walked(leaf int, placed bool)
	// Reserved comes for a container that was admitted and did not fit. From then on its user is charged with it.
	Reserved(Container)
	Unreserved(Container)
	Launched(c Container, wasReserved bool)
	// Preempted comes before the container is released. Rightly says that exact limits would have killed it too.
	Preempted(c Container, rightly bool)
	Released(Container)
}

// Milestone is a point in the life of a job.
type Milestone uint8

// A job is Asking and Satisfied by turns. It is Completed or Abandoned, and then Removed. One whose master is
// killed is Removed and Submitted again. One that no limit will ever let in is only Rejected or Abandoned.
const (
	Submitted Milestone = iota
	Started
	Asking
	Satisfied
	Completed
	Abandoned
	Removed
	Rejected
)

// Demand is what a user holds and asks for.
type Demand struct {
	Used, Wanted capacity.Resource
	Reserved     capacity.Resource // What is reserved is part of Used.
	Asking       bool
	Next         capacity.Resource // This is the container that it would get first.
}

// Container is a container that runs, or one that a node is reserved for.
type Container struct {
	Job, Node int
	Size      capacity.Resource
	Since     time.Duration
}

// Scale returns the measure of the scenario's cluster.
func (s *Scheduler) Scale() Scale { return s.scale }

// ExactLimit returns the limit that a user has in the present state, whatever the manager says.
func (s *Scheduler) ExactLimit(user int, scope capacity.Scope) capacity.Resource {
	u := s.users[user]
	return u.queue.totals.Limit(u.weight, scope, capacity.RespectExclusivity)
}

// Allocated returns what a node's containers hold.
func (s *Scheduler) Allocated(node int) capacity.Resource {
	return s.Nodes[node].Total.Sub(s.nodes.free[node])
}

// Room returns what remains below the maximum of a queue and of all above it.
func (s *Scheduler) Room(queue int) capacity.Resource { return s.queues[queue].room() }

// Line yields the users that ask in a leaf, in the order in which they are served. It leaves out the sleeping ones.
func (s *Scheduler) Line(leaf int) iter.Seq[int] {
	return func(yield func(int) bool) {
		s.queues[leaf].line.Scan(func(u *user) bool { return !u.isAsleep && yield(u.number) })
	}
}
