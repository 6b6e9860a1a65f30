package scheduler

import (
	"math"

	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

// rank orders the jobs of a queue that ask. The least is served first.
//
// Hadoop walks all jobs in this order and passes over those whose user is above
// its limit. It comes to the same to order the users, each by its first job.
type rank struct {
	magnitude float64 // Fair ordering compares this. It is zero under FIFO.
	job       int     // Jobs count from 1, in the order of submission.
}

func (a rank) before(b rank) bool {
	if a.magnitude != b.magnitude {
		return a.magnitude < b.magnitude
	}
	return a.job < b.job
}

// rerank must run inside changeJob. It lets the next rank go by what the job now holds.
func (j *job) rerank() { j.rankedMB, j.rerankedAt = j.heldMB, j.user.queue.sortings() }

// sortings rises whenever Hadoop would have sorted a leaf's jobs, which it does each time that a search comes to the
// leaf. A search that passes through a parent in vain has come to all below it, even to those that this scheduler skips.
func (q *queue) sortings() (sum int) {
	for ; q != nil; q = q.parent {
		sum += q.visits
	}
	return sum
}

// rankNow is the rank that a job should have, given what it holds and asks for.
func (j *job) rankNow() rank {
	r := rank{job: j.number + 1}
	switch j.user.queue.Ordering {
	case capacity.Fair:
		r.magnitude = float64(j.rankedMB)
	case capacity.FairBySize:
		if j.rankedMB > 0 {
			weight := math.Log1p(float64(j.rankedMB+j.pendingMB)) / math.Ln2
			r.magnitude = float64(j.rankedMB) / weight
		}
	}
	return r
}

// changeJob is change for an edit of what one job holds or asks for. It keeps
// the job in its place among its user's asking jobs.
func (s *Scheduler) changeJob(j *job, edit func()) {
	u := j.user
	s.change(u, func() {
		wasAsking := j.asking()
		edit()
		newRank := j.rankNow()
		if j.asking() == wasAsking && newRank == j.rank {
			return
		}
		if wasAsking {
			u.askingJobs.Delete(j)
		}
		if newRank != j.rank {
			_, hasStarted := u.queue.started.Delete(j)
			j.rank = newRank
			if hasStarted {
				u.queue.started.Set(j)
			}
		}
		if j.asking() {
			u.askingJobs.Set(j)
		}
	})
}

// position orders a queue's line: by each user's first job, except that room
// which preemption made goes to those for whom it was made. A sleeping user comes
// last. It is zero for a user that does not ask.
type position struct {
	isAsleep bool
	owed     bool
	firstJob rank
}

func aheadInLine(a, b *user) bool {
	if a.position.isAsleep != b.position.isAsleep {
		return b.position.isAsleep
	}
	if a.position.owed != b.position.owed {
		return a.position.owed
	}
	return a.position.firstJob.before(b.position.firstJob)
}

// moveInLine gives a user that has been edited its position.
func (u *user) moveInLine() {
	var now position
	if u.asking {
		now = position{isAsleep: u.isAsleep, owed: u.owed > 0, firstJob: u.next().job.rank}
	}
	if now == u.position {
		return
	}
	if u.position != (position{}) {
		u.queue.line.Delete(u)
	}
	u.position = now
	if u.asking {
		u.queue.line.Set(u)
	}
}

// next returns what an asking user asks for first.
func (u *user) next() *request {
	first, _ := u.askingJobs.Min()
	return first.requests[0]
}

// walkLine offers a node to a leaf's jobs in their order, until an answer ends the walk.
//
// A user that is refused, and that holds more than its limit can ever be, falls asleep: it is not asked about again until
// it holds less. Otherwise every container of a queue would cost a decision for each user that is at its cap.
func (s *Scheduler) walkLine(q *queue, offer func(*job) answer) {
	var sleepy []*user
	var later *btree.BTreeG[*job] // This has the next job of each user whose turn is not over.
	goesOn := func(j *job) bool {
		u := j.user
		var next *job
		switch offer(j) {
		case overLimit:
			if !u.isAsleep && u.reserved.IsZero() && (s.isExact || u.isAboveCeiling()) {
				sleepy = append(sleepy, u)
			}
			next = u.reservingAfter(j)
		case otherNodeOnly:
			next = after(u.askingJobs, j)
		default:
			return false
		}
		if next != nil {
			if later == nil {
				later = ordered(aheadInRank)
			}
			later.Set(next)
		}
		return true
	}
	// catchUp offers to the later jobs that rank before a job, or to all if that is nil.
	catchUp := func(until *job) bool {
		for later != nil && later.Len() > 0 {
			next, _ := later.Min()
			if until != nil && aheadInRank(until, next) {
				break
			}
			later.PopMin()
			if !goesOn(next) {
				return false
			}
		}
		return true
	}
	isOver := false
	for u := range q.line.Scan {
		if u.isAsleep && !s.SkipNothing {
			break
		}
		first := u.next().job
		if isOver = !catchUp(first) || !goesOn(first); isOver {
			break
		}
	}
	if !isOver {
		catchUp(nil)
	}
	for _, u := range sleepy {
		u.isAsleep = true
		u.moveInLine()
		if s.isExact {
			s.noteAsleep(u)
		}
	}
}

func aheadInRank(a, b *job) bool { return a.rank.before(b.rank) }

// reservingAfter returns the user's next asking job that has a reservation, or nil. Only such a job can do anything
// while its user is over the limit.
func (u *user) reservingAfter(j *job) *job {
	if u.reserved == j.reserved {
		return nil
	}
	next := after(u.askingJobs, j)
	for next != nil && next.reserved.IsZero() {
		next = after(u.askingJobs, next)
	}
	return next
}
