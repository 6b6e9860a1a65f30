package scheduler

import (
	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

// user is one user of one leaf queue.
type user struct {
	number int
	name   string
	queue  *queue
	weight float32
	used   capacity.Resource
	jobs   int
	asking bool

	askingJobs *btree.BTreeG[*job] // by rank
	pending    map[int]int         // the containers that they ask for, by size
	wanted     capacity.Resource   // their sum
	held       []*container
	owed       int // containers that preemption made room for, and it has yet to get

	position position // in its queue's line
}

func newUser(number int, name string, q *queue) *user {
	return &user{
		number:     number,
		name:       name,
		queue:      q,
		weight:     q.Leaf.Weight(name),
		pending:    map[int]int{},
		askingJobs: ordered(func(a, b *job) bool { return a.rank.before(b.rank) }),
	}
}

func byNumber(a, b *user) bool { return a.number < b.number }

// exists is false for a user that adds nothing to the totals, not even its weight.
func (u *user) exists() bool { return u.jobs > 0 || !u.used.IsZero() }

func (u *user) member() capacity.Member {
	return capacity.Member{Weight: u.weight, Active: u.asking, Used: u.used}
}

// change is the one way to edit a user. It keeps all that derives from users up
// to date.
func (s *Scheduler) change(u *user, edit func()) {
	q := u.queue
	before, jobsBefore, heldBefore := u.member(), u.jobs, len(u.held) > 0
	if u.exists() {
		q.totals.Remove(before)
	}

	edit()

	u.asking = u.askingJobs.Len() > 0
	if !u.asking {
		u.owed = 0
	}
	u.moveInLine()
	if u.asking != before.Active {
		s.countAskers(q)
	}
	switch holds := len(u.held) > 0; {
	case holds && !heldBefore:
		q.holders.Set(u)
	case heldBefore && !holds:
		q.holders.Delete(u)
	}
	q.usersWithJobs += min(u.jobs, 1) - min(jobsBefore, 1)
	for above := q; above != nil; above = above.parent {
		above.used = above.used.Add(u.used).Sub(before.Used)
	}
	if u.exists() {
		q.totals.Add(u.member())
	}
	q.forgetAnswers()

	demand := Demand{Used: u.used, Wanted: u.wanted, Asking: u.asking}
	if u.asking {
		demand.Next = s.Sizes[u.next().Size]
	}
	s.observer.Changed(u.number, demand)
}
