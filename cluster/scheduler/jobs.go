package scheduler

import (
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
)

// job is one attempt of an application.
type job struct {
	*Job
	number     int
	user       *user
	laterTasks []Task     // These tasks are of the stages that have not begun.
	requests   []*request // These requests have containers pending, and are in the order of asking.
	remaining  int        // So many containers of this stage have yet to end.
	master     *container

	hasStarted bool // It is past the limits on masters.
	isActive   bool // It makes its user active, as activity.go explains.
	hasFailed  bool // Its master was killed, and another attempt has taken its place.

	reservations []*container
	reserved     capacity.Resource

	heldMB, pendingMB int64
	rank              rank
	// The rank goes by rankedMB, which was heldMB when the leaf's count of sortings stood at rerankedAt.
	rankedMB   int64
	rerankedAt int
}

// request is a task whose stage has begun.
type request struct {
	*Task
	job     *job
	pending int

	reservations     []*container
	mostReservations int   // It has had so many at once since it last had none.
	waitsFrom        int64 // This is the first turn since its reservations last changed.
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
	s.changeJob(j, func() { s.addPending(r, n) })
	if r.Stage != Master {
		s.setActive(j, true)
	}
}

// addPending must run inside changeJob. A negative n takes containers away.
func (s *Scheduler) addPending(r *request, n int) {
	j, u, q := r.job, r.job.user, r.job.user.queue
	wasMet := r.pending == 0
	r.pending += n
	if wasMet {
		j.requests = append(j.requests, r)
	} else if r.pending == 0 {
		j.requests = withoutRequest(j.requests, r)
	}
	if wasMet || r.pending == 0 {
		// The reserved nodes must know whether they are still needed.
		for _, reservation := range r.reservations {
			s.nodes.setReservation(reservation.Node, reservation)
		}
	}
	amount := times(s.Sizes[r.Size], n)
	j.pendingMB += amount.MemoryMB
	u.wanted = u.wanted.Add(amount)
	u.pending[r.Size] += n
	count(q.pendingSizes, r.Size, n)
}

// withdraw drops all that a job asks for, and returns how many containers that was.
func (s *Scheduler) withdraw(j *job) (containers int) {
	for j.asking() {
		r := j.requests[0]
		containers += r.pending
		s.changeJob(j, func() { s.addPending(r, -r.pending) })
	}
	s.setActive(j, false)
	return containers
}

// expire ends a job's lifetime. Its running containers end at this same instant.
func (s *Scheduler) expire(j *job) {
	j.remaining -= s.withdraw(j)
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
	attempt := &job{Job: j.Job, number: j.number, user: j.user, laterTasks: j.Tasks}
	s.enter(attempt)
	s.askForMaster(attempt)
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

// withoutRequest takes constant time for the first request, which is nearly always the one that is met.
func withoutRequest(requests []*request, r *request) []*request {
	i := slices.Index(requests, r)
	copy(requests[1:i+1], requests[:i])
	return requests[1:]
}
