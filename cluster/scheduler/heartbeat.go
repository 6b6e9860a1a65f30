package scheduler

import (
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
)

// stall is what a search that placed nothing has learnt. It stands until something changes.
type stall struct {
	isKnown bool
	// These are the sizes that were admitted and did not fit the node, and those of them that another node could reserve.
	toLaunch, toReserve []int
	starvesAt           time.Duration // when a job may next reserve beyond its need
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
	case !s.queues[0].isHopeful():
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
	if r := s.nodes.reservations[node]; r != nil {
		if s.scale.fits(r.Size, s.nodes.free[node]) {
			s.observer.Offering(node)
			s.fulfil(r, node)
		}
		return
	}
	for placed := 0; s.holdsAnything(s.nodes.free[node]) && (s.PerHeartbeat == 0 || placed < s.PerHeartbeat); placed++ {
		s.observer.Offering(node)
		s.reorderQueues()
		s.stall = stall{isKnown: true, toLaunch: s.stall.toLaunch[:0], toReserve: s.stall.toReserve[:0], starvesAt: Never}
		found := s.search(s.queues[0], node, s.scale.Total)
		switch found.deed {
		case launching:
			s.launch(found.job, node)
		case moving:
			s.fulfil(found.job.reservations[0], node)
		case reserving:
			s.reserve(found.job, node)
			return
		default:
			return
		}
		q := found.job.user.queue
		q.lastReach = s.reach(q)
	}
}

type deed uint8

const (
	noDeed    deed = iota
	launching      // a container
	reserving      // the node, until it has room for the container
	moving         // a reservation that another node has, to launch it here
)

// choice is what a search of a queue has found.
type choice struct {
	deed deed
	job  *job
	// heldBack is room that a queue cannot use, because its next container needs more. The queues after it may not
	// have that either, or they would starve it (YARN-4280).
	heldBack capacity.Resource
}

// search finds who gets a node's room below q. At each level the queue that uses the least of its guarantee goes first.
func (s *Scheduler) search(q *queue, node int, headroom capacity.Resource) (found choice) {
	headroom = headroom.Least(q.ownRoom)
	if !s.holdsAnything(headroom) && q.reserved.IsZero() {
		return found
	}
	if q.Leaf != nil {
		return s.searchLeaf(q, node, headroom)
	}
	var heldBack capacity.Resource
	for child := range q.hopeful.Scan {
		found = s.search(child, node, headroom.Sub(heldBack))
		heldBack = heldBack.Add(found.heldBack)
		if found.deed != noDeed || !s.holdsAnything(headroom.Sub(heldBack)) && q.reserved.IsZero() {
			break
		}
	}
	found.heldBack = heldBack
	return found
}

// answer is what one job makes of a node.
type answer uint8

const (
	accepted      answer = iota
	overLimit            // so the user's other jobs are passed over too
	overRoom             // of its queue, so the jobs behind it wait too
	otherNodeOnly        // so the next job has its turn
)

func (s *Scheduler) searchLeaf(q *queue, node int, headroom capacity.Resource) (found choice) {
	allRefused := true
	q.blocker = nil
	s.walkLine(q, func(j *job) answer {
		deed, answer := s.offer(j, node, headroom)
		allRefused = allRefused && answer == overLimit && len(j.reservations) == 0
		switch answer {
		case accepted:
			found = choice{deed: deed, job: j}
		case overRoom:
			q.blocker = j
			if s.holdsAnything(headroom) {
				found.heldBack = headroom
			}
		}
		return answer
	})
	if allRefused && !s.SkipNothing {
		s.rememberRefusal(q)
	}
	s.observer.Walked(q.number, found.deed != noDeed)
	return found
}

// offer asks the manager unless a reservation decides. To move one changes nobody's usage, so no limit forbids it.
func (s *Scheduler) offer(j *job, node int, headroom capacity.Resource) (deed, answer) {
	r := j.requests[0]
	size, reserved := s.Sizes[r.Size], len(j.reservations)
	fitsNode, fitsQueue := s.scale.fits(size, s.nodes.free[node]), s.scale.fits(size, headroom)
	couldFitNode := s.scale.fits(size, s.Nodes[node].Total)
	starvesAt := s.starvesAt(j)
	if starvesAt > s.now {
		s.stall.starvesAt = min(s.stall.starvesAt, starvesAt)
	}
	isOutOfReach := reserved > 0 && (starvesAt > s.now || !fitsQueue)
	isAdmitted := !isOutOfReach && s.manager.Admits(j.number, size, couldFitNode && fitsQueue)
	switch {
	case !isAdmitted && reserved == 0:
		return noDeed, overLimit
	case !isAdmitted && fitsNode:
		return moving, accepted
	case !isAdmitted:
	case !fitsQueue:
		return noDeed, overRoom
	case fitsNode:
		return launching, accepted
	case couldFitNode:
		return reserving, accepted
	default:
		s.stall.toReserve = withSize(s.stall.toReserve, r.Size)
	}
	s.stall.toLaunch = withSize(s.stall.toLaunch, r.Size)
	return noDeed, otherNodeOnly
}

func withSize(sizes []int, size int) []int {
	if slices.Contains(sizes, size) {
		return sizes
	}
	return append(sizes, size)
}
