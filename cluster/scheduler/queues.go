package scheduler

import (
	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

type queue struct {
	*Queue
	number   int
	parent   *queue
	children []*queue
	used     capacity.Resource
	askers   int // users that ask, in it or below it

	// The rest is for leaves.
	totals        capacity.Totals      // from which exact limits follow
	line          *btree.BTreeG[*user] // those who ask, in the order in which they are served
	holders       *btree.BTreeG[*user] // those who hold a container
	usersWithJobs int
	pendingSizes  map[int]int // how many containers of each size are asked for, without zeros

	masters  capacity.Resource // of the jobs that have started, if it limits them
	heldBack []*job            // by that limit, oldest first

	// What the last heartbeat found, which stands until forgetAnswers is called.
	neededRoom capacity.Resource // the least that is of any use
	allRefused bool

	planned     bool              // nothing in it has changed since the last round of preemption
	plannedRoom capacity.Resource // its room at that round
}

// buildQueues makes the tree, and then the users of its leaves.
func (s *Scheduler) buildQueues() {
	s.queues = make([]*queue, len(s.Queues))
	for i := range s.queues {
		q := &queue{Queue: &s.Queues[i], number: i}
		s.queues[i] = q
		if i > 0 {
			q.parent = s.queues[q.Parent]
			q.parent.children = append(q.parent.children, q)
		}
		if q.Leaf != nil {
			q.totals.Rule = q.Leaf.Rule(capacity.DefaultPartition)
			q.line = ordered(aheadInLine)
			q.holders = ordered(byNumber)
			q.pendingSizes = map[int]int{}
			s.scale = Scale{q.Leaf.Calculator, s.nodes.total}
		}
	}
	for i, each := range s.Users {
		s.users = append(s.users, newUser(i, each.Name, s.queues[each.Queue]))
	}
}

// forgetAnswers drops all that rested on the users manager's last answers.
func (q *queue) forgetAnswers() {
	q.neededRoom = q.Leaf.MinAllocation
	q.allRefused = false
	q.planned = false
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

// countAskers passes a change in the length of a leaf's line up the tree.
func (s *Scheduler) countAskers(q *queue) {
	more := q.line.Len() - q.askers
	for above := q; above != nil; above = above.parent {
		above.askers += more
	}
	if q.askers > 0 {
		s.waiting.Set(q)
	} else {
		s.waiting.Delete(q)
	}
}
