package scheduler

import (
	"math"
	"slices"
	"time"
)

// reserve keeps a node for a container that does not fit there yet. As in Hadoop, the container counts at once for its
// user and its queue, and is still asked for.
func (s *Scheduler) reserve(r *request, node int) {
	j, reservation := r.job, s.newContainer(r, node)
	s.nodes.setReservation(node, reservation)
	s.observer.Reserved(reservation.Container)
	s.changeJob(j, func() {
		j.reservations = append(j.reservations, reservation)
		r.reservations = append(r.reservations, reservation)
		r.mostReservations = max(r.mostReservations, len(r.reservations))
		s.countReservation(r, 1)
		j.rerank()
	})
}

// countReservation must run inside [Scheduler.change].
func (s *Scheduler) countReservation(r *request, more int) {
	j, u, amount := r.job, r.job.user, times(s.Sizes[r.Size], more)
	if len(r.reservations) == 0 {
		r.mostReservations = 0
	}
	r.waitsFrom = s.nodes.firstTurn(s.now)
	j.reserved = j.reserved.Add(amount)
	u.used, u.reserved = u.used.Add(amount), u.reserved.Add(amount)
}

// settle is the heartbeat of a reserved node. A reservation that is no longer needed keeps its node until then.
func (s *Scheduler) settle(reservation *container) {
	switch r, node := reservation.request, reservation.Node; {
	case r.pending == 0:
		s.unreserve(reservation)
	case s.scale.fits(reservation.Size, s.nodes.free[node]):
		s.observer.Offering(node)
		// Hadoop does not rank a job again for a container that starts on its reserved node. The container counts only if
		// an earlier change has marked the job, and the leaf has not been sorted since.
		j := r.job
		isAboutToBeRanked := j.rerankedAt == j.user.queue.sortings()
		s.forget(reservation)
		c := s.newContainer(r, node)
		c.serial = reservation.serial // Preemption takes it to be as old as its reservation.
		s.launch(c, true)
		if isAboutToBeRanked {
			s.changeJob(j, j.rerank)
		}
	}
}

// move launches a container on a node that has room sooner than those that are reserved for it.
func (s *Scheduler) move(r *request, node int) {
	j := r.job
	s.forget(slices.MinFunc(r.reservations, s.hashOrder))
	s.launch(s.newContainer(r, node), true)
	s.changeJob(j, j.rerank)
}

// starvesAt returns from when a request may have one more container or reservation without giving up a reservation.
//
// Once it has as many reservations as it needs, Hadoop lets it have more the longer it waits, and the sooner the smaller
// they are. With a maximum allocation of 8 GiB, a request for 4 GiB gets a spare one once each of its nodes has had two
// heartbeats, and the next after four more.
func (s *Scheduler) starvesAt(r *request) time.Duration {
	spare := len(r.reservations) - r.pending
	if spare < 0 {
		return 0
	}
	largest := r.job.user.queue.MaxAllocation.Most(s.step)
	eagerness := 1 - min(s.scale.ratio(s.Sizes[r.Size], largest), s.scale.ratio(largest.Sub(s.step), largest))
	heartbeats := int(math.Ceil(float64((spare+1)*len(r.reservations)) / eagerness))
	return s.nthHeartbeat(r, heartbeats)
}

// nthHeartbeat returns when the nodes that are reserved for a request will have had n heartbeats between them, since it
// began to wait. Until the period in which that happens it returns the start of that period, which costs no sorting.
func (s *Scheduler) nthHeartbeat(r *request, n int) time.Duration {
	nodes := int64(len(s.Nodes))
	lastPeriod := r.waitsFrom + int64((n-1)/len(r.reservations))*nodes
	if start := s.nodes.timeOf(lastPeriod); start > s.now {
		return start
	}
	var turns []int64
	for _, c := range r.reservations {
		turns = append(turns, lastPeriod+(int64(c.Node)+nodes-lastPeriod%nodes)%nodes)
	}
	slices.Sort(turns)
	return s.nodes.timeOf(turns[(n-1)%len(r.reservations)])
}

func (s *Scheduler) unreserve(reservation *container) {
	s.observer.Unreserved(reservation.Container)
	s.forget(reservation)
	j := reservation.request.job
	s.changeJob(j, j.rerank)
}

func (s *Scheduler) forget(reservation *container) {
	r, j := reservation.request, reservation.request.job
	reservation.hasEnded = true
	s.nodes.setReservation(reservation.Node, nil)
	s.change(j.user, func() {
		isIt := func(each *container) bool { return each == reservation }
		j.reservations, r.reservations = slices.DeleteFunc(j.reservations, isIt), slices.DeleteFunc(r.reservations, isIt)
		s.countReservation(r, -1)
	})
}
