package scheduler

import (
	"time"
)

// The methods here play a scenario on from the middle, so that explain can look ahead from the state of a real cluster.

// Held is a container that was running before time zero.
type Held struct {
	Node, Size int
	IsMaster   bool
	Left       time.Duration // It ends after this time, which may be Never.
}

// Resume starts the next job with no test of any limit, and with containers that it holds already. Their room is not
// taken from the nodes, whose Allocated has it. A job with no tasks asks for nothing.
func (s *Scheduler) Resume(held []Held) {
	j := s.nextJob()
	u, requests := j.user, map[int]*request{}
	s.countJob(j, 1)
	j.remaining = 1 // This keeps the job from ever ending.
	s.changeJob(j, func() {
		j.hasStarted = true
		u.jobs, u.started = u.jobs+1, u.started+1
		for _, each := range held {
			if requests[each.Size] == nil {
				requests[each.Size] = &request{Task: &Task{Size: each.Size, Duration: Horizon}, job: j}
			}
			c := s.newContainer(requests[each.Size], each.Node)
			c.isSpared, c.endsAt = each.IsMaster, each.Left
			s.hold(c)
			j.remaining++
		}
		j.rerank()
	})
	u.queue.started.Set(j)
	if len(j.laterTasks) > 0 {
		s.beginStage(j)
		s.setActive(j, j.asking())
	}
}

// RunUntil does all that happens up to a time, and gives up no job. It stops early, and returns false, once its work
// is above a bound.
func (s *Scheduler) RunUntil(end time.Duration, maxWork int64) bool {
	for a := s.agenda(); a.next() <= end; a = s.agenda() {
		if s.work > maxWork {
			return false
		}
		s.do(a)
	}
	return true
}

// Work counts the queues, users and jobs that searches have looked at so far. It stands for CPU time, and is the same on
// every machine.
func (s *Scheduler) Work() int64 { return s.work }

// Blocker returns the job that ended the last walk of a leaf, because its container is above the leaf's headroom.
func (s *Scheduler) Blocker(leaf int) (job int, found bool) {
	if j := s.queues[leaf].blocker; j != nil {
		return j.number, true
	}
	return 0, false
}
