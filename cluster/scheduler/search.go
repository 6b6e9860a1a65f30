package scheduler

import (
	"slices"

	"github.com/headroom/headroom/capacity"
)

// answer is what a job makes of a node that it is offered.
type answer uint8

const (
	// The search of the other queues goes on after each of these.
	declined      answer = iota // The job's leaf is full, so the jobs behind it get no offer.
	overLimit                   // The job's user holds too much.
	overRoom                    // The container is above the leaf's headroom, so the jobs behind it wait too.
	otherNodeOnly               // The container needs another node, so the next job has its turn.

	// Each of these ends the search.
	launching // The container starts on the node.
	reserving // The node is kept for the container until it has room.
	moving    // The container starts on the node, and the job gives up a reservation on another.
	// wasting means that the container passes the search and is refused when it is committed, so that the node gets
	// nothing. The dominant calculator compares limits as wholes: it takes a maximum of 80% of both resources to be below
	// a parent's room of 70% of the memory and all of the vcores, and so the search sees memory that is not there.
	wasting
)

func (a answer) endsSearch() bool { return a >= launching }

// choice is what a search of a queue has found.
type choice struct {
	answer  answer
	request *request
	// heldBack is room that a queue cannot use, because its next container needs more. The queues after it may not
	// have that room either, or they would starve it (YARN-4280).
	heldBack capacity.Resource
}

// search finds who gets a node's room below q, which may hold up to limit beside the other queues. At each level the
// queue that uses the least of its guaranteed capacity goes first.
func (s *Scheduler) search(q *queue, node int, limit capacity.Resource) (found choice) {
	s.work++
	limit = s.scale.Calculator.Min(s.scale.Total, q.maximum, limit)
	switch {
	case !s.scale.isBelow(q.used.Sub(q.reserved), limit):
		return found
	case q.Leaf != nil:
		return s.searchLeaf(q, node, limit)
	case s.HasLabel && !s.scale.isBelow(q.used, limit):
		return found
	}
	return s.searchChildren(q, node, limit.Sub(q.used))
}

// searchChildren offers the room of a parent to its children in turn. Once none is left, a child can only move a
// reservation, so the rest of the search keeps to the children that could.
func (s *Scheduler) searchChildren(q *queue, node int, room capacity.Resource) (found choice) {
	var heldBack capacity.Resource
	goesOn := func(child *queue) bool {
		found = s.search(child, node, child.used.Add(room).Sub(heldBack).RoundDown(s.step))
		heldBack = heldBack.Add(found.heldBack)
		return !found.answer.endsSearch()
	}
	for child := range q.hopeful.Scan {
		if s.scale.Amount(room.Sub(heldBack)) <= 0 {
			q.movable.Ascend(child, goesOn)
			break
		}
		if !goesOn(child) {
			break
		}
	}
	if !found.answer.endsSearch() {
		q.visits++
		return choice{heldBack: heldBack}
	}
	return found
}

func (s *Scheduler) searchLeaf(q *queue, node int, limit capacity.Resource) (found choice) {
	s.wakeAdmitted(q)
	barrier := s.barrier(q, limit)
	if first, _ := q.started.Min(); first != barrier && !q.allRefused {
		q.lastLimit = limit
	}
	q.visits++
	headroom, allRefused := limit.Sub(q.used), true
	q.blocker = nil
	s.walkLine(q, func(j *job) answer {
		found = choice{answer: declined, request: j.requests[0]}
		if barrier == nil || aheadInRank(j, barrier) {
			found.answer = s.offer(j, node, headroom)
		}
		allRefused = allRefused && found.answer == overLimit
		return found.answer
	})
	if found.answer == overRoom {
		q.blocker = found.request.job
		found.heldBack = s.scale.Calculator.Max(s.scale.Total, headroom, capacity.Resource{})
	}
	if allRefused {
		s.rememberRefusal(q)
	}
	s.observer.Walked(q.number, found.answer.endsSearch() && found.answer != wasting)
	return found
}

// barrier returns the job at which the walk of a full leaf ends, or nil. Hadoop goes on only past jobs that could make
// room by giving up their reservations, so in a full FIFO leaf an old job that has none keeps all others from moving theirs.
func (s *Scheduler) barrier(q *queue, limit capacity.Resource) *job {
	if s.scale.isBelow(q.used, limit) {
		return nil
	}
	for j := range q.started.Scan {
		s.work++
		if !s.scale.isBelow(q.used.Sub(j.reserved), limit) {
			return j
		}
	}
	return nil
}

// offer gives a job's answer for its first request.
//
// A job that may not grow can still move a reservation, if that one reservation covers what is lacking. Take a user that
// holds 14 GiB against a limit of 10, with reservations of 4 GiB. It may move one. At 15 GiB it may not.
func (s *Scheduler) offer(j *job, node int, headroom capacity.Resource) answer {
	s.work++
	r, u := j.requests[0], j.user
	size := s.Sizes[r.Size]
	fitsNode, fitsEmptyNode := s.scale.fits(size, s.nodes.free[node]), s.scale.fits(size, s.Nodes[node].Total)
	starvesAt := s.starvesAt(r)
	if starvesAt > s.now {
		s.stall.starvesAt = min(s.stall.starvesAt, starvesAt)
	}
	mayGrow := starvesAt <= s.now && s.scale.fits(size, headroom)
	wouldCommit := s.scale.fits(size, u.queue.room())
	isAdmitted := s.manager.Admits(j.number, size, mayGrow && wouldCommit && fitsEmptyNode)

	lacking := size.Sub(headroom)
	if !isAdmitted {
		if j.reserved.IsZero() {
			return overLimit
		}
		limit := s.ExactLimit(u.number, capacity.ActiveUsers)
		if !u.queue.totals.Rule.Admits(u.used.Sub(j.reserved), limit) {
			return overLimit
		}
		lacking = s.scale.Calculator.Max(s.scale.Total, lacking, u.used.Sub(limit))
	}
	switch grows := isAdmitted && mayGrow; {
	case !s.scale.fits(size, headroom.Add(j.reserved)):
		return overRoom
	case grows && !wouldCommit:
		return wasting
	case grows && fitsNode:
		return launching
	case grows && fitsEmptyNode:
		return reserving
	case grows:
		s.stall.toReserve = withSize(s.stall.toReserve, r.Size)
	case len(r.reservations) == 0 || !s.scale.fits(lacking, size):
		return otherNodeOnly
	case fitsNode:
		return moving
	}
	s.stall.toLaunch = withSize(s.stall.toLaunch, r.Size)
	return otherNodeOnly
}

func withSize(sizes []int, size int) []int {
	if slices.Contains(sizes, size) {
		return sizes
	}
	return append(sizes, size)
}
