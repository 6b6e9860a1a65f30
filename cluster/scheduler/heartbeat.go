package scheduler

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/capacity"
)

// nextTurn returns the next heartbeat that could place anything, or noTurn.
// Those before it would only hear the same answers again.
func (s *Scheduler) nextTurn() int64 {
	next := noTurn
	for q := range s.waiting.Scan {
		if !s.couldUse(q, q.room()) {
			continue
		}
		enough := func(free capacity.Resource) bool { return s.scale.fits(q.neededRoom, free) }
		next = min(next, s.nodes.turnWithRoom(s.now, enough))
	}
	return next
}

func (s *Scheduler) couldUse(q *queue, room capacity.Resource) bool {
	return !q.allRefused && s.scale.fits(q.neededRoom, room)
}

// heartbeat fills a node, one container at a time.
func (s *Scheduler) heartbeat(node int) {
	for {
		s.observer.Offering(node)
		u := s.choose(s.queues[0], s.nodes.free(node))
		if u == nil {
			return
		}
		s.launch(u, node)
	}
}

// choose returns the user below q that gets a container, or nil. At each level
// the queue that uses the least of its guarantee goes first.
func (s *Scheduler) choose(q *queue, room capacity.Resource) *user {
	room = room.Least(q.Max.Sub(q.used))
	if q.Leaf != nil {
		return s.chooseUser(q, room)
	}
	asking := make([]*queue, 0, 8)
	for _, child := range q.children {
		if child.askers > 0 {
			asking = append(asking, child)
		}
	}
	slices.SortStableFunc(asking, func(a, b *queue) int {
		return cmp.Compare(s.shareOfGuarantee(a), s.shareOfGuarantee(b))
	})
	for _, child := range asking {
		if u := s.choose(child, room); u != nil {
			return u
		}
	}
	return nil
}

func (s *Scheduler) shareOfGuarantee(q *queue) float64 {
	if guaranteed := s.scale.Amount(q.Min); guaranteed > 0 {
		return float64(s.scale.Amount(q.used)) / float64(guaranteed)
	}
	return math.Inf(1)
}

// chooseUser goes down the line, and only the user limit skips anyone: if the
// first admitted user's container does not fit, those behind it wait too.
func (s *Scheduler) chooseUser(q *queue, room capacity.Resource) (chosen *user) {
	if s.SkipNothing {
		q.neededRoom = q.Leaf.MinAllocation
		q.allRefused = false
	}
	if !s.couldUse(q, room) {
		return nil
	}
	q.allRefused = true
	q.line.Scan(func(u *user) bool {
		r := u.next()
		size := s.Sizes[r.Size]
		fits := s.scale.fits(size, room)
		if !s.manager.Admits(r.job.number, size, fits) {
			return true
		}
		q.neededRoom = size
		q.allRefused = false
		if fits {
			chosen = u
		}
		return false
	})
	s.observer.Walked(q.number, chosen != nil)
	return chosen
}
