package scheduler

import (
	"cmp"
	"math"
)

// A queue is hopeful if a search could find anything in it. Each parent keeps its hopeful children in order, so that a container costs no time
// for the queues that are idle, refused or full. A search only notes what it changes, and the order is mended before
// the next one.

// queueRank orders siblings: by the part of its guarantee that each uses, and then the larger guarantee first.
// Those with no guarantee come last, by what they use. The rank of a queue that is not hopeful is zero.
type queueRank struct {
	isHopeful bool
	canMove   bool // A search could move a reservation in it even if it had no room.
	filled    float64
	tieBreak  int64
}

func isSearchedBefore(a, b *queue) bool {
	x, y := a.rank, b.rank
	return cmp.Or(cmp.Compare(x.filled, y.filled), cmp.Compare(x.tieBreak, y.tieBreak), a.number-b.number) < 0
}

func (s *Scheduler) isHopeful(q *queue) bool {
	switch {
	case q.isOutOfRoom:
		return false
	case q.Leaf == nil:
		return q.hopeful.Len() > 0
	}
	return q.line.Len() > 0 && (!q.allRefused || s.SkipNothing)
}

func (s *Scheduler) noteChange(leaf *queue) {
	if !leaf.isInChanged {
		leaf.isInChanged, s.changed = true, append(s.changed, leaf)
	}
}

// reorderQueues gives each leaf that has changed its place, and then its ancestors theirs.
func (s *Scheduler) reorderQueues() {
	for _, leaf := range s.changed {
		leaf.isInChanged = false
		for q := leaf; q != nil; q = q.parent {
			q.isOutOfRoom = !s.scale.isBelow(q.used.Sub(q.reserved), q.maximum)
			if rank := s.rankOf(q); q.parent != nil && rank != q.rank {
				q.moveTo(rank)
			}
		}
	}
	s.changed = s.changed[:0]
}

func (s *Scheduler) rankOf(q *queue) queueRank {
	if !s.isHopeful(q) {
		return queueRank{}
	}
	guaranteed, used := s.scale.Amount(q.Min), s.scale.Amount(q.used)
	if guaranteed == 0 {
		return queueRank{true, q.canMove(), math.Inf(1), used}
	}
	return queueRank{true, q.canMove(), float64(used) / float64(guaranteed), -guaranteed}
}

// canMove is false for a leaf whose first job has no reservation, since that job is the barrier when the leaf is full.
func (q *queue) canMove() bool {
	if q.Leaf == nil {
		return q.movable.Len() > 0
	}
	first, _ := q.started.Min()
	return len(first.reservations) > 0
}

func (q *queue) moveTo(rank queueRank) {
	if q.rank.isHopeful {
		q.parent.hopeful.Delete(q)
	}
	if q.rank.canMove {
		q.parent.movable.Delete(q)
	}
	q.rank = rank
	if rank.isHopeful {
		q.parent.hopeful.Set(q)
	}
	if rank.canMove {
		q.parent.movable.Set(q)
	}
}
