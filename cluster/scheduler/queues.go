package scheduler

import (
	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

// queue is the state of one queue of the tree.
type queue struct {
	*Queue
	number  int
	parent  *queue
	maximum capacity.Resource // This is Max, rounded down to the minimum allocation.
	gate    *gate

	used, reserved capacity.Resource // What is reserved also counts as used.
	jobs           int               // It has accepted so many jobs that have not ended.

	// visits counts how often a search or the monitor has looked at a leaf's jobs, or a search has passed through a parent.
	visits int

	// These four are as of the last call of reorderQueues, and hopeful.go explains them.
	hopeful     *btree.BTreeG[*queue]
	movable     *btree.BTreeG[*queue]
	rank        queueRank
	isOutOfRoom bool

	// Only a leaf uses the rest.
	totals        capacity.Totals                  // The exact limits follow from these totals.
	line          *btree.BTreeG[*user]             // These users ask, and are in the order in which they are served.
	holders       *btree.BTreeG[*user]             // These users hold a container.
	started       *btree.BTreeG[*job]              // These jobs are past the limits on masters, and are in the order of their ranks.
	asleep        map[float32]*btree.BTreeG[*user] // These are the sleeping users of each weight, as exact.go explains.
	usersWithJobs int
	pendingSizes  map[int]int // This counts the containers that are asked for, by size.
	masterState

	// The last search found these two, which hold until forgetAnswers is called.
	allRefused bool
	blocker    *job

	isInChanged, isInRefused bool // These say whether it is in the scheduler's lists of those names.

	// planned is true if nothing in it has changed since preemption last looked at it, when it had plannedRoom.
	planned     bool
	plannedRoom capacity.Resource
}

// buildQueues makes the tree, and then the users of its leaves.
func (s *Scheduler) buildQueues() {
	s.queues = make([]*queue, len(s.Queues))
	for i := range s.queues {
		q := &queue{Queue: &s.Queues[i], number: i, gate: newGate(s.Queues[i].MaxParallel)}
		s.queues[i] = q
		q.maximum = q.Max.RoundDown(s.step)
		if i > 0 {
			q.parent = s.queues[q.Parent]
		}
		if q.Leaf == nil {
			q.hopeful, q.movable = ordered(isSearchedBefore), ordered(isSearchedBefore)
			continue
		}
		q.totals.Rule = q.Leaf.Rule(capacity.DefaultPartition)
		q.line, q.holders, q.heldBack = ordered(aheadInLine), ordered(byNumber), ordered(isOlder)
		q.pendingSizes, q.heldBackSizes = map[int]int{}, map[int]int{}
		q.started = ordered(aheadInRank)
		q.lastLimit = s.limitBesideOthers(q)
	}
	gates := map[string]*gate{}
	for i, each := range s.Users {
		if gates[each.Name] == nil {
			gates[each.Name] = newGate(each.MaxParallel)
		}
		s.users = append(s.users, newUser(i, each.Name, s.queues[each.Queue], gates[each.Name]))
	}
}

// forgetAnswers drops all that rested on the users manager's last answers about a leaf.
func (s *Scheduler) forgetAnswers(q *queue) {
	q.allRefused, q.planned, q.blocker = false, false, nil
	s.stall.isKnown = false
	s.noteChange(q)
}

func (s *Scheduler) forgetAllAnswers() {
	if s.Policy != nil {
		for q := range s.waiting.Scan {
			q.planned = false
		}
	}
	for _, q := range s.refused {
		s.forgetAnswers(q)
		q.isInRefused = false
	}
	s.refused, s.stall.isKnown = s.refused[:0], false
}

func (s *Scheduler) rememberRefusal(q *queue) {
	q.allRefused = true
	s.noteChange(q)
	if !q.isInRefused {
		q.isInRefused, s.refused = true, append(s.refused, q)
	}
}

// room returns what remains below the maximum of a queue and of each queue above it. The
// root's maximum is the cluster.
func (q *queue) room() capacity.Resource {
	room := q.Max.Sub(q.used)
	if q.parent != nil {
		return room.Least(q.parent.room())
	}
	return room
}

// limitBesideOthers returns the most that a leaf could hold while the other queues keep what they have.
func (s *Scheduler) limitBesideOthers(q *queue) capacity.Resource {
	return q.used.Add(q.room()).RoundDown(s.step)
}

func (s *Scheduler) noteWaiting(q *queue) {
	if q.line.Len() > 0 {
		s.waiting.Set(q)
	} else {
		s.waiting.Delete(q)
	}
}
