package scheduler

import (
	"slices"
	"time"
)

type job struct {
	*Job
	number       int
	user         *user
	laterTasks   []Task     // those of the stages that have not begun
	requests     []*request // with containers pending, in the order of asking
	remaining    int        // the containers of this stage that have yet to end
	master       *container
	reservations []*container  // for its first request
	reservedAt   time.Duration // the last of them
	asksEarly    bool
	hasFailed    bool // with its master, so that another attempt has taken its place

	heldMB, pendingMB int64
	rank              rank
}

// request is a task whose stage has begun.
type request struct {
	*Task
	job     *job
	pending int
}

func (j *job) asking() bool { return len(j.requests) > 0 }

// expiry is when a job with a lifetime is over. Any other job never expires.
func (j *job) expiry() time.Duration {
	if j.Lifetime == 0 {
		return Never
	}
	return j.Submit + j.Lifetime
}

func isOlder(a, b *job) bool { return a.number < b.number }

// beginStage asks for the tasks of a job's next stage, each when it is due.
func (s *Scheduler) beginStage(j *job) {
	stage := j.laterTasks[0].Stage
	if stage != Master && j.Lifetime > 0 {
		s.events.Set(event{at: max(j.expiry(), s.now), serial: s.nextSerial(), expiring: j})
	}
	for len(j.laterTasks) > 0 && j.laterTasks[0].Stage == stage {
		r := &request{Task: &j.laterTasks[0], job: j}
		j.laterTasks = j.laterTasks[1:]
		due := max(s.now, j.Submit+r.NotBefore)
		if stage != Master {
			if due >= j.expiry() {
				continue
			}
			j.remaining += r.Count
		}
		if due > s.now {
			s.events.Set(event{at: due, serial: s.nextSerial(), delayed: r})
		} else {
			s.ask(r, r.Count)
		}
	}
}

// ask adds n containers to what a request asks for.
func (s *Scheduler) ask(r *request, n int) {
	j := r.job
	wasAsking := j.asking()
	s.changeJob(j, func() { s.addPending(r, n) })
	if !wasAsking {
		s.observer.Reached(j.number, Asking)
	}
}

// addPending runs inside changeJob. A negative n takes containers away, and
// only from a job's first request, since no other is ever served.
func (s *Scheduler) addPending(r *request, n int) {
	j, u, q := r.job, r.job.user, r.job.user.queue
	if r.pending == 0 {
		j.requests = append(j.requests, r)
	}
	r.pending += n
	if r.pending == 0 {
		j.requests = j.requests[1:]
	}
	amount := times(s.Sizes[r.Size], n)
	j.pendingMB += amount.MemoryMB
	u.wanted = u.wanted.Add(amount)
	u.pending[r.Size] += n
	count(q.pendingSizes, r.Size, n)
}

// withdraw drops all that a job asks for, and returns how many containers that was.
func (s *Scheduler) withdraw(j *job) (containers int) {
	s.unreserveAll(j)
	for j.asking() {
		r := j.requests[0]
		containers += r.pending
		s.changeJob(j, func() { s.addPending(r, -r.pending) })
	}
	return containers
}

// expire ends a job's lifetime. Its running containers end at this same instant.
func (s *Scheduler) expire(j *job) {
	if j.asking() {
		j.remaining -= s.withdraw(j)
		s.observer.Reached(j.number, Satisfied)
	}
	s.advance(j)
}

// advance takes a job whose stage is over to its next stage, or to its end.
func (s *Scheduler) advance(j *job) {
	switch {
	case j.remaining > 0:
	case len(j.laterTasks) > 0:
		s.beginStage(j)
	default:
		s.observer.Reached(j.number, Completed)
		s.finish(j)
	}
}

// retry ends all that a job holds, since its master is killed. The job then begins again, at the limits on masters.
func (s *Scheduler) retry(j *job) {
	s.withdraw(j)
	for _, c := range slices.Clone(j.user.held) {
		if c.request.job == j && c != j.master {
			s.observer.Preempted(c.Container, true)
			s.events.Delete(c.end())
			s.release(c)
		}
	}
	j.hasFailed = true
	s.leave(j)
	s.enter(&job{Job: j.Job, number: j.number, user: j.user, laterTasks: j.Tasks})
}

// abandonOne ends a standstill, in which jobs ask and no task runs or can start:
// masters may fill a node, or a user's limit. It gives up the first job in line.
func (s *Scheduler) abandonOne() {
	q, _ := s.waiting.Min()
	u, _ := q.line.Min()
	j := u.next().job
	s.observer.Reached(j.number, Abandoned)
	s.withdraw(j)
	s.finish(j)
}
