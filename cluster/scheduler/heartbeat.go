package scheduler

import (
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
)

// stall is what a search that placed nothing has learnt. It holds until something changes.
//
// Say that the only job that may have a container asks for 4 GiB, and already has a reservation. Then toLaunch has that
// size, and the heartbeats of all nodes with less than 4 GiB free are skipped.
type stall struct {
	isKnown   bool
	toLaunch  []int         // A container of one of these sizes would start on a node that had room for it.
	toReserve []int         // A node that is large enough for one of these sizes would be reserved.
	starvesAt time.Duration // From then on a job may reserve beyond its need.
}

// nextTurn returns the next heartbeat that could place anything, or noTurn.
// Those before it would only hear the same answers again.
func (s *Scheduler) nextTurn() int64 {
	holdsOneOf := func(sizes []int) func(capacity.Resource) bool {
		return func(room capacity.Resource) bool {
			return slices.ContainsFunc(sizes, func(size int) bool { return s.scale.fits(s.Sizes[size], room) })
		}
	}
	n := &s.nodes
	next := n.turnWith(s.now, n.ripe, s.holdsAnything)
	s.reorderQueues()
	switch {
	case !s.isHopeful(s.queues[0]):
		return next
	case !s.stall.isKnown:
		return min(next, n.turnWith(s.now, n.open, s.holdsAnything))
	}
	if s.stall.starvesAt != Never {
		next = min(next, n.turnWith(max(s.now, s.stall.starvesAt), n.open, s.holdsAnything))
	}
	return min(next, n.turnWith(s.now, n.open, holdsOneOf(s.stall.toLaunch)),
		n.turnWith(s.now, n.reservable, holdsOneOf(s.stall.toReserve)))
}

func (s *Scheduler) holdsAnything(room capacity.Resource) bool { return s.scale.fits(s.step, room) }

// heartbeat fills a node, one container at a time. A reserved node serves only its reservation.
func (s *Scheduler) heartbeat(node int) {
	if reservation := s.nodes.reservations[node]; reservation != nil {
		s.settle(reservation)
		return
	}
	for placed := 0; s.holdsAnything(s.nodes.free[node]) && (s.PerHeartbeat == 0 || placed < s.PerHeartbeat); placed++ {
		s.observer.Offering(node)
		s.reorderQueues()
		s.stall = stall{isKnown: true, toLaunch: s.stall.toLaunch[:0], toReserve: s.stall.toReserve[:0], starvesAt: Never}
		switch found := s.search(s.queues[0], node, s.scale.Total); found.answer {
		case launching:
			s.launch(s.newContainer(found.request, node), false)
		case moving:
			s.move(found.request, node)
		case reserving:
			s.reserve(found.request, node)
			return
		default:
			return
		}
	}
}
