package scheduler

import "slices"

// reserve keeps a node for a job's next container, which does not fit there yet. As in Hadoop, the container counts
// at once for its user and its queue, and is still asked for.
func (s *Scheduler) reserve(j *job, node int) {
	r := s.newContainer(j.requests[0], node)
	s.nodes.setReservation(node, r)
	s.observer.Reserved(r.Container)
	s.change(j.user, func() {
		j.reservations = append(j.reservations, r)
		j.user.used, j.user.reserved = j.user.used.Add(r.Size), j.user.reserved.Add(r.Size)
	})
}

// fulfil launches a reserved container, on its own node or on another that had room sooner.
func (s *Scheduler) fulfil(r *container, node int) {
	s.forget(r)
	s.place(r.request.job, node, true)
}

func (s *Scheduler) unreserve(r *container) {
	s.observer.Unreserved(r.Container)
	s.forget(r)
}

func (s *Scheduler) forget(r *container) {
	j := r.request.job
	r.hasEnded = true
	s.nodes.setReservation(r.Node, nil)
	s.change(j.user, func() {
		j.reservations = slices.DeleteFunc(j.reservations, func(each *container) bool { return each == r })
		j.user.used, j.user.reserved = j.user.used.Sub(r.Size), j.user.reserved.Sub(r.Size)
	})
}
