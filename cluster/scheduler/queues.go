package scheduler

import (
	"time"

	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

type queue struct {
	*Queue
	number         int
	parent         *queue
	used, reserved capacity.Resource // what is reserved counts as used
	jobs           int               // that it has accepted, and that have not ended
	gate           *gate

	// These are as of the last reorderQueues.
	hopeful     *btree.BTreeG[*queue] // the children in which a search could find anything, in the order of searching
	rank        queueRank             // zero if it is not among its parent's hopeful children
	ownRoom     capacity.Resource     // below its own maximum
	isOutOfRoom bool

	// The rest is for leaves.
	totals          capacity.Totals      // from which exact limits follow
	line            *btree.BTreeG[*user] // those who ask, in the order in which they are served
	holders         *btree.BTreeG[*user] // those who hold a container
	usersWithJobs   int
	usersNotStarted int // whose every job waits for the limits on masters
	activeUsers     int
	pendingSizes    map[int]int // how many containers of each size are asked for

	masters           capacity.Resource   // of the jobs that have started
	heldBack          *btree.BTreeG[*job] // the oldest job of each batch
	heldBackSizes     map[int]int         // how many batches have masters of each size
	countedNotStarted int
	countedAt         time.Duration
	// lastReach is its reach when it last got a container. Hadoop looks at a leaf only while somebody in it asks, and the
	// limit on masters follows from what it last saw.
	lastReach capacity.Resource

	// What the last heartbeat found, which stands until forgetAnswers is called.
	allRefused bool
	blocker    *job

	isInChanged, isInRefused bool // the scheduler's two lists

	planned     bool              // nothing in it has changed since the last round of preemption
	plannedRoom capacity.Resource // its room at that round
}

// buildQueues makes the tree, and then the users of its leaves.
func (s *Scheduler) buildQueues() {
	s.queues = make([]*queue, len(s.Queues))
	for i := range s.queues {
		q := &queue{Queue: &s.Queues[i], number: i, gate: newGate(s.Queues[i].MaxParallel)}
		s.queues[i] = q
		if i > 0 {
			q.parent = s.queues[q.Parent]
		}
		if q.Leaf == nil {
			q.hopeful = ordered(isSearchedBefore)
			continue
		}
		q.totals.Rule = q.Leaf.Rule(capacity.DefaultPartition)
		q.line, q.holders, q.heldBack = ordered(aheadInLine), ordered(byNumber), ordered(isOlder)
		q.pendingSizes, q.heldBackSizes = map[int]int{}, map[int]int{}
		q.lastReach = s.reach(q)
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

// room is what remains below the maximum of a queue and of all above it. The
// root's maximum is the cluster.
func (q *queue) room() capacity.Resource {
	room := q.Max.Sub(q.used)
	if q.parent != nil {
		return room.Least(q.parent.room())
	}
	return room
}

// reach is what a leaf could hold beside the other queues.
func (s *Scheduler) reach(q *queue) capacity.Resource { return q.used.Add(q.room()).RoundDown(s.step) }

func (s *Scheduler) noteWaiting(q *queue) {
	if q.line.Len() > 0 {
		s.waiting.Set(q)
	} else {
		s.waiting.Delete(q)
	}
}
