package scheduler

import (
	"math"
	"time"

	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

// MasterRule is the arithmetic of a leaf's two limits on masters, with Hadoop's roundings.
type MasterRule struct {
	Calculator          capacity.Calculator
	Step                capacity.Resource // the minimum allocation
	Share, MULP, Factor float32           // Share is maximum-am-resource-percent
}

// QueueLimit takes the queue's guarantee or, if that is more, what it could hold beside the other queues.
func (r MasterRule) QueueLimit(base capacity.Resource) capacity.Resource {
	return r.part(base, r.Share)
}

// UserPart is a user's part of the queue. Claimants are the users that ask, and those whose every application waits.
func (r MasterRule) UserPart(claimants int, weight float32) float32 {
	return min(max(r.MULP/100, 1/float32(max(claimants, 1)))*weight, 1)
}

// UserLimit is still to be cut to the queue's limit.
func (r MasterRule) UserLimit(guarantee capacity.Resource, userPart float32) capacity.Resource {
	if r.Factor == capacity.NoFactor {
		return r.part(guarantee, r.Share)
	}
	return r.part(guarantee, r.Share*userPart*r.Factor)
}

// part multiplies and rounds up to the minimum allocation, as each calculator does.
func (r MasterRule) part(amount capacity.Resource, fraction float32) (part capacity.Resource) {
	if r.Calculator == capacity.DefaultCalculator {
		// The conversion keeps arm64 from fusing the multiply with the add.
		part.MemoryMB = int64(min(float64(float64(amount.MemoryMB)*float64(fraction))+0.5, 1<<60))
		return part.RoundUp(r.Step)
	}
	for i := range capacity.Dimensions {
		exact := float64(float32(float64(amount.At(i)) * float64(fraction)))
		part = part.With(i, int64(min(math.Ceil(exact), 1<<60)))
	}
	return part.RoundUp(r.Step)
}

// batch holds the jobs of one user whose masters are of one size, and wait for the limits on masters. The limits
// treat them alike, so only the oldest need be looked at.
type batch struct {
	user *user
	size int
	jobs *btree.BTreeG[*job]
}

func (b *batch) oldest() *job {
	first, _ := b.jobs.Min()
	return first
}

// masterSize is zero for a job that has no master, and so counts against no such limit.
func (s *Scheduler) masterSize(j *job) capacity.Resource {
	if j.Tasks[0].Stage != Master {
		return capacity.Resource{}
	}
	return s.Sizes[j.Tasks[0].Size]
}

// enter gives a job to its leaf, which starts it once the limits on masters allow.
func (s *Scheduler) enter(j *job) {
	u, q := j.user, j.user.queue
	q.countWaitingUsers(s.now)
	s.observer.Reached(j.number, Submitted)
	s.change(u, func() { u.jobs++ })
	if s.masterSize(j).IsZero() {
		s.start(j)
		return
	}
	size := j.Tasks[0].Size
	if u.batches[size] == nil {
		u.batches[size] = &batch{u, size, ordered(isOlder)}
	}
	q.editBatch(u.batches[size], func(jobs *btree.BTreeG[*job]) { jobs.Set(j) })
	if u.started > 0 {
		s.askEarly(j)
	}
	s.startHeldBack(q)
}

// askEarly follows Hadoop, where the request for a master that must wait makes its user active if another of its jobs
// runs. The user then stays active, and takes its share of the limits, even once it holds nothing. A users manager
// takes requests only of started applications, so to it the job has started.
func (s *Scheduler) askEarly(j *job) {
	s.observer.Reached(j.number, Started)
	s.observer.Reached(j.number, Asking)
	j.asksEarly = true
	s.change(j.user, func() { j.user.earlyAskers++ })
}

func (q *queue) editBatch(b *batch, edit func(*btree.BTreeG[*job])) {
	if b.jobs.Len() > 0 {
		q.heldBack.Delete(b.oldest())
		count(q.heldBackSizes, b.size, -1)
	}
	edit(b.jobs)
	if b.jobs.Len() > 0 {
		q.heldBack.Set(b.oldest())
		count(q.heldBackSizes, b.size, 1)
	}
}

// startHeldBack starts jobs, oldest first, and passes over those whose masters would exceed a limit. The first
// master of a queue always starts.
func (s *Scheduler) startHeldBack(q *queue) {
	if q.heldBack.Len() == 0 {
		return
	}
	queueLimit, userLimit := s.masterLimits(q)
	mayStart := func(master, ofUser capacity.Resource) bool {
		return q.masters.IsZero() ||
			s.scale.fits(q.masters.Add(master), queueLimit) && s.scale.fits(ofUser.Add(master), userLimit)
	}
	anyMayStart := func() bool {
		for size := range q.heldBackSizes {
			if mayStart(s.Sizes[size], capacity.Resource{}) {
				return true
			}
		}
		return false
	}
	for j, _ := q.heldBack.Min(); j != nil && anyMayStart(); j = after(q.heldBack, j) {
		u, master := j.user, s.masterSize(j)
		if mayStart(master, u.masters) {
			q.editBatch(u.batches[j.Tasks[0].Size], func(jobs *btree.BTreeG[*job]) { jobs.Delete(j) })
			q.masters, u.masters = q.masters.Add(master), u.masters.Add(master)
			s.start(j)
		}
	}
}

// countWaitingUsers comes before a job enters or leaves. Hadoop counts the users whose every job waits only when it works
// out a user limit, so the limits on masters go by a count from before this instant.
func (q *queue) countWaitingUsers(now time.Duration) {
	if q.countedAt < now {
		q.countedNotStarted, q.countedAt = q.usersNotStarted, now
	}
}

// masterLimits gives every user the limit of the first that waits, as Hadoop does.
func (s *Scheduler) masterLimits(q *queue) (queueLimit, userLimit capacity.Resource) {
	rule := MasterRule{q.Leaf.Calculator, q.Leaf.MinAllocation, q.MasterShare, q.Leaf.MULP, q.Leaf.Factor}
	base := q.lastReach
	if q.line.Len() > 0 {
		base = s.reach(q)
	}
	if !s.scale.fits(q.Min, base) {
		base = q.Min
	}
	first, _ := q.heldBack.Min()
	queueLimit = rule.QueueLimit(base)
	userLimit = rule.UserLimit(q.Min, rule.UserPart(q.activeUsers+q.countedNotStarted, first.user.weight))
	return queueLimit, rule.Calculator.Min(s.scale.Total, userLimit, queueLimit)
}

func (s *Scheduler) start(j *job) {
	s.observer.Reached(j.number, Started)
	s.change(j.user, func() {
		j.user.started++
		if j.asksEarly {
			j.user.earlyAskers--
		}
	})
	s.beginStage(j)
}

// leave takes a job that has started out of its leaf.
func (s *Scheduler) leave(j *job) {
	u, q, master := j.user, j.user.queue, s.masterSize(j)
	q.countWaitingUsers(s.now)
	if j.master != nil {
		s.release(j.master)
	}
	s.observer.Reached(j.number, Removed)
	s.change(u, func() { u.jobs, u.started = u.jobs-1, u.started-1 })
	q.masters, u.masters = q.masters.Sub(master), u.masters.Sub(master)
	s.startHeldBack(q)
}
