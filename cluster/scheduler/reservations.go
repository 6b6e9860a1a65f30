package scheduler

import (
	"math"
	"slices"
	"time"
)

// reserve keeps a node for a job's next container, which does not fit there yet. As in Hadoop, the container counts
// at once for its user and its queue, and is still asked for.
func (s *Scheduler) reserve(j *job, node int) {
	r := s.newContainer(j.requests[0], node)
	s.nodes.setReservation(node, r)
	j.reservedAt = s.now
	s.observer.Reserved(r.Container)
	s.change(j.user, func() {
		j.reservations = append(j.reservations, r)
		j.user.used, j.user.reserved = j.user.used.Add(r.Size), j.user.reserved.Add(r.Size)
	})
}

// starvesAt returns from when a job may have one more container or reservation without giving up a reservation.
//
// Once it has as many reservations as it needs, Hadoop lets it have more the longer it waits, and the sooner the smaller
// they are. With a maximum allocation of 8 GiB, a job gets a spare one of 4 GiB after two heartbeats, and the next
// after four more.
func (s *Scheduler) starvesAt(j *job) time.Duration {
	r := j.requests[0]
	spare := len(j.reservations) - r.pending
	if spare < 0 {
		return 0
	}
	largest := float64(max(j.user.queue.MaxAllocationMB, s.step.MemoryMB))
	eagerness := max(largest-float64(s.Sizes[r.Size].MemoryMB), float64(s.step.MemoryMB)) / largest
	return j.reservedAt + time.Duration(math.Ceil(float64(spare+1)/eagerness))*s.Heartbeat
}

// fulfil launches a reserved container, on its own node or on another that had room sooner.
func (s *Scheduler) fulfil(r *container, node int) {
	s.forget(r)
	s.place(r.request.job, node, true)
}

func (s *Scheduler) unreserveAll(j *job) {
	for len(j.reservations) > 0 {
		s.unreserve(j.reservations[0])
	}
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
