package scheduler

import (
	"time"

	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

// masterState is what a leaf needs to hold jobs to its limits on masters.
type masterState struct {
	masters       capacity.Resource   // This is the sum of the masters of the jobs that have started.
	heldBack      *btree.BTreeG[*job] // This has the oldest job of each batch.
	heldBackSizes map[int]int         // This counts the batches by the size of their masters.

	// A user's part of the limit goes by activeUsers and by the users whose every job is held back. There are
	// usersNotStarted of those, but Hadoop goes by countedNotStarted, which is their number before the instant countedAt.
	activeUsers, usersNotStarted, countedNotStarted int
	countedAt                                       time.Duration

	// lastLimit is the most that the leaf could have held when a search last came to it. Hadoop takes the limit on masters
	// from that, however old it is. With a share of 0.1, a leaf that was last searched in an empty cluster of 200 GiB
	// starts 20 GiB of masters, although the other queues have filled the cluster since.
	lastLimit capacity.Resource
	changedAt time.Duration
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

// masterSize is zero for a job that has no master. The limits on masters do not apply to such a job.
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
	s.startHeldBack(q)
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

// catchUpOnSearches comes before a leaf changes. Hadoop searches every leaf in which anybody asks, even if only held-back
// masters or refused users do. This scheduler skips such a leaf, so it takes it that a search has just been there if any
// node has room.
func (s *Scheduler) catchUpOnSearches(q *queue) {
	if q.changedAt == s.now {
		return
	}
	q.changedAt = s.now
	hasWaitingMasters := q.jobs > q.started.Len()
	isSkipped := q.allRefused || q.line.Len() == 0 && hasWaitingMasters
	if !isSkipped || q.started.Len() == 0 || !s.holdsAnything(s.nodes.open.most()) {
		return
	}
	if limit := s.limitBesideOthers(q); s.scale.isBelow(q.used, limit) {
		q.lastLimit = limit
	}
}

// masterLimits gives every user the limit of the first that waits, as Hadoop does.
func (s *Scheduler) masterLimits(q *queue) (queueLimit, userLimit capacity.Resource) {
	rule := MasterRule{q.Leaf.Calculator, q.Leaf.MinAllocation, q.MasterShare, q.Leaf.MULP, q.Leaf.Factor}
	base := q.lastLimit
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
	if j.isActive && !j.user.isForgotten {
		s.observer.Reached(j.number, Asking)
	}
	s.change(j.user, func() {
		j.hasStarted = true
		j.user.started++
		if j.isActive {
			j.user.earlyAskers--
		}
	})
	j.user.queue.started.Set(j)
	s.beginStage(j)
}

// leave takes a job that has started out of its leaf.
func (s *Scheduler) leave(j *job) {
	u, q, master := j.user, j.user.queue, s.masterSize(j)
	q.countWaitingUsers(s.now)
	for len(j.reservations) > 0 {
		s.unreserve(j.reservations[0])
	}
	if j.master != nil {
		s.release(j.master)
	}
	s.observer.Reached(j.number, Removed)
	s.change(u, func() { u.jobs, u.started = u.jobs-1, u.started-1 })
	q.started.Delete(j)
	q.masters, u.masters = q.masters.Sub(master), u.masters.Sub(master)
	s.startHeldBack(q)
}
