package scheduler

import "github.com/headroom/headroom/capacity"

// Fair ordering serves a job that holds nothing first. With enough jobs, their
// masters would then fill the queue, and no task could ever start. Hadoop
// prevents that with its limit on masters, and so does a fair queue here.

// limitedMaster returns the size of a job's master, or zero if it counts against no limit.
func (s *Scheduler) limitedMaster(j *job) capacity.Resource {
	if j.user.queue.Ordering == capacity.FIFO || j.Tasks[0].Stage != Master {
		return capacity.Resource{}
	}
	return s.Sizes[j.Tasks[0].Size]
}

// startWhenAllowed starts a job that has been submitted, or holds it back.
func (s *Scheduler) startWhenAllowed(j *job) {
	if s.limitedMaster(j).IsZero() {
		s.start(j)
		return
	}
	q := j.user.queue
	q.heldBack = append(q.heldBack, j)
	s.startHeldBack(q)
}

// startHeldBack starts jobs in the order of submission, while their masters are
// within the limit. One may always run.
func (s *Scheduler) startHeldBack(q *queue) {
	for len(q.heldBack) > 0 {
		j := q.heldBack[0]
		withIt := q.masters.Add(s.limitedMaster(j))
		if !q.masters.IsZero() && !s.scale.fits(withIt, s.masterLimit(q)) {
			return
		}
		q.masters = withIt
		q.heldBack = q.heldBack[1:]
		s.start(j)
	}
}

// masterLimit is a share of what the queue can have now, or of its guarantee if that is more.
func (s *Scheduler) masterLimit(q *queue) capacity.Resource {
	usable := q.used.Add(q.room())
	if !s.scale.fits(q.Min, usable) {
		usable = q.Min
	}
	return usable.Scale(float64(q.MasterShare)).RoundUp(q.Leaf.MinAllocation)
}

func (s *Scheduler) start(j *job) {
	s.observer.Reached(j.number, Started)
	s.beginStage(j)
}
