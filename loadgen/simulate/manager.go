package simulate

import (
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/internal/op"
)

// An implementation that cannot tell when it will refresh is asked again this often within its deadline.
const pollsPerDeadline = 10

// Admits asks the implementation, and has the meter judge its answers. Where the
// container fits, admission decides, and allocates what it grants.
func (s *simulation) Admits(job int, size capacity.Resource, fits bool) bool {
	u := s.userOf(job)
	// The limit is read first, because deciding may refresh it.
	read := u.op(op.ActiveLimit)
	d := decision{fits: fits, exact: s.scheduler.ExactLimit(u.number, capacity.ActiveUsers)}
	var answers []op.Result
	switch {
	case s.hasAdmission && fits:
		answers = s.query(read, u.chargeOp(op.TryAllocate, size))
		d.granted = answers[1].Decision == capacity.Granted
	case s.hasMayAssign:
		answers = s.query(read, u.op(op.MayAssign))
		d.granted = answers[1].Granted
	default:
		answers = s.query(read)
		d.granted = u.leaf.rule.Admits(u.Used, answers[0].Amount)
	}
	d.published = answers[0].Amount
	s.judge(job, d, s.now)
	return d.granted && s.err == nil
}

// AllUsersLimits returns the limits that the implementation publishes.
func (s *simulation) AllUsersLimits(users []int) []capacity.Resource {
	reads := make([]op.Op, len(users))
	for i, user := range users {
		reads[i] = s.users[user].op(op.AllLimit)
	}
	limits := make([]capacity.Resource, len(users))
	for i, answer := range s.query(reads...)[:len(users)] {
		limits[i] = answer.Amount
	}
	return limits
}

// NextRefresh is when an answer may next change with no write: as a timer of the
// implementation runs, and at the latest by its deadline. Without this a refused
// user would wait for the next write, and so far too long. It gives up on a refresh
// long after the last write, since some implementation's timer may run for ever.
func (s *simulation) NextRefresh() (at time.Duration, mayAlterAnswers bool) {
	at = s.nextTimer()
	if exactBy := s.lastWrite + s.deadline; s.now < exactBy && s.askers > 0 {
		if poll := s.deadline / pollsPerDeadline; !s.hasTick && poll > 0 {
			at = s.now.Truncate(poll) + poll
		}
		at = min(at, exactBy)
	}
	return at, at != scheduler.Never && at-s.lastWrite <= max(s.deadline, time.Minute)
}

// op returns an operation about the user.
func (u *user) op(code op.Code) op.Op { return op.Op{Code: code, Queue: u.leaf.number, Name: u.name} }

// chargeOp returns an operation that adds to what the user holds, or takes from it.
func (u *user) chargeOp(code op.Code, amount capacity.Resource) op.Op {
	o := u.op(code)
	o.Amount = amount
	return o
}
