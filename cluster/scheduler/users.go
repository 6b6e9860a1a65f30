package scheduler

import (
	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

// user is one user of one leaf queue.
type user struct {
	number  int
	name    string
	queue   *queue
	weight  float32
	ceiling capacity.Resource // Its limit can never be higher than this.
	gates   []*gate

	used, reserved capacity.Resource // What is reserved also counts as used.
	held           []*container

	jobs, started int               // It has so many jobs in its leaf, and so many past the limits on masters.
	masters       capacity.Resource // This is the sum of the masters of the jobs that have started.
	batches       map[int]*batch    // The key is the size of the master.

	// So many jobs make it active, and so many of those have not started. All three are explained in activity.go.
	activeJobs, earlyAskers int
	isForgotten             bool

	asking     bool
	askingJobs *btree.BTreeG[*job] // These are in the order of their ranks.
	pending    map[int]int         // This counts the containers that its jobs ask for, by size.
	wanted     capacity.Resource   // This is the sum of those containers.
	owed       int                 // Preemption has made room for so many containers that it has yet to get.

	isAsleep bool
	position position
}

func newUser(number int, name string, q *queue, own *gate) *user {
	u := &user{
		number:     number,
		name:       name,
		queue:      q,
		weight:     q.Leaf.Weight(name),
		gates:      []*gate{own},
		batches:    map[int]*batch{},
		pending:    map[int]int{},
		askingJobs: ordered(aheadInRank),
	}
	u.ceiling = Ceiling(q.Leaf, q.totals.Rule, u.weight)
	if q.Leaf.Calculator == capacity.DominantCalculator {
		// A lower limit of another shape can be rounded up past the cap.
		u.ceiling = u.ceiling.Add(q.totals.Rule.Limit(q.Leaf.MinAllocation, u.weight))
	}
	for ; q != nil; q = q.parent {
		u.gates = append(u.gates, q.gate)
	}
	return u
}

// Ceiling returns the highest that the limit of a user of that weight can be.
func Ceiling(leaf *capacity.Queue, rule *capacity.Rule, weight float32) capacity.Resource {
	empty := rule.Terms(new(capacity.Usage), new(capacity.Weights), capacity.ActiveUsers, capacity.RespectExclusivity)
	return rule.Limit(empty.Cap.RoundUp(leaf.MinAllocation), weight)
}

// countIn adds the user to its leaf's counts if sign is 1, and takes it out if that is -1.
func (u *user) countIn(sign int) {
	if u.jobs > 0 && u.started == 0 {
		u.queue.usersNotStarted += sign
	}
	if u.activeJobs > 0 {
		u.queue.activeUsers += sign
	}
}

func (u *user) isAboveCeiling() bool { return !u.queue.totals.Rule.Admits(u.used, u.ceiling) }

func byNumber(a, b *user) bool { return a.number < b.number }

// exists is false for a user that adds nothing to the totals, not even its weight.
func (u *user) exists() bool { return u.jobs > 0 || !u.used.IsZero() }

func (u *user) member() capacity.Member {
	return capacity.Member{Weight: u.weight, Active: u.isActive(), Used: u.used}
}

// change is the one way to edit a user. It keeps all that derives from users up
// to date.
func (s *Scheduler) change(u *user, edit func()) {
	q := u.queue
	s.catchUpOnSearches(q)
	u.forgetAsleep()
	before, jobsBefore, heldBefore := u.member(), u.jobs, len(u.held) > 0
	reservedBefore, askedBefore, askedEarly := u.reserved, u.asking, u.asksEarly()
	u.countIn(-1)
	if u.exists() {
		q.totals.Remove(before)
	}

	edit()

	u.isForgotten = u.activeJobs > 0 && (u.isForgotten || u.jobs == 0)
	if u.asksEarly() != askedEarly {
		s.observer.AskingEarly(u.number, !askedEarly)
	}
	u.asking = u.askingJobs.Len() > 0
	if !u.asking {
		u.owed = 0
	}
	u.isAsleep = u.isAsleep && u.isAboveCeiling()
	u.moveInLine()
	if u.asking != askedBefore {
		s.noteWaiting(q)
	}
	switch holds := len(u.held) > 0; {
	case holds && !heldBefore:
		q.holders.Set(u)
	case heldBefore && !holds:
		q.holders.Delete(u)
	}
	q.usersWithJobs += min(u.jobs, 1) - min(jobsBefore, 1)
	u.countIn(1)
	for above := q; above != nil; above = above.parent {
		above.used = above.used.Add(u.used).Sub(before.Used)
		above.reserved = above.reserved.Add(u.reserved).Sub(reservedBefore)
	}
	if u.exists() {
		q.totals.Add(u.member())
	}
	s.forgetAnswers(q)
	s.reclaimer.isDue = true

	demand := Demand{Used: u.used, Reserved: u.reserved, Wanted: u.wanted, Asking: u.asking}
	if u.asking {
		demand.Next = s.Sizes[u.next().Size]
	}
	s.observer.Changed(u.number, demand)
}
