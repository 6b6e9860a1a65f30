package simulate

import (
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/internal/op"
)

// The methods here pass what the scheduler does on to the implementation and to the meter.

func (s *simulation) Elapsing(d time.Duration) {
	if d > 0 {
		s.elapse(s.scheduler, s.now, d)
		s.now += d
	}
}

var milestoneCodes = [...]op.Code{
	scheduler.Submitted: op.Submit,
	scheduler.Started:   op.Start,
	scheduler.Asking:    op.Ask,
	scheduler.Satisfied: op.Satisfied,
	scheduler.Removed:   op.Finish,
}

func (s *simulation) Reached(job int, milestone scheduler.Milestone) {
	switch u := s.userOf(job); milestone {
	case scheduler.Completed:
		s.Jobs++
		s.harm.leave(&s.jobs[job].treatment)
		turnaround := (s.now - s.scenario.Jobs[job].Submit).Seconds()
		s.turnarounds.add(turnaround)
		u.leaf.turnarounds.add(turnaround)
		u.leaf.finished++
	case scheduler.Rejected:
		s.RejectedJobs++
	case scheduler.Abandoned:
		s.AbandonedJobs++
		s.harm.leave(&s.jobs[job].treatment)
		u.cameAt = scheduler.Never
	default:
		o := u.op(milestoneCodes[milestone])
		o.App = capacity.AppID(job + 1)
		s.tell(o)
	}
}

// AskingEarly gives the user one more application, which stands for all its masters that wait. A users manager takes
// requests only from applications that have started.
func (s *simulation) AskingEarly(user int, isAsking bool) {
	codes := []op.Code{op.Finish}
	if isAsking {
		codes = []op.Code{op.Submit, op.Start, op.Ask}
	}
	for _, code := range codes {
		o := s.users[user].op(code)
		o.App = capacity.AppID(len(s.scenario.Jobs) + user + 1)
		s.tell(o)
	}
}

func (s *simulation) Changed(user int, demand scheduler.Demand) {
	s.follow(&s.users[user], demand, s.now)
	s.lastWrite = s.now
}

func (s *simulation) Offering(node int) {
	n := &s.scenario.Nodes[node]
	s.expectNode(n.ID, n.Total, s.scheduler.Allocated(node))
}

func (s *simulation) Walked(number int, placed bool) {
	l := &s.leaves[number]
	l.withheld = 0
	delete(s.withholding, l)
	if l.refusedWrongly && !placed {
		for user := range s.scheduler.Line(number) {
			l.withheld += s.grantable(&s.users[user])
		}
		s.withholding[l] = number
	}
	l.refusedWrongly = false
}

func (s *simulation) Reserved(c scheduler.Container) { s.charge(c) }

func (s *simulation) charge(c scheduler.Container) {
	if !s.hasAdmission { // With admission, the decision has already allocated it.
		s.tell(s.userOf(c.Job).chargeOp(op.Allocate, c.Size))
	}
}

func (s *simulation) Unreserved(c scheduler.Container) {
	s.tell(s.userOf(c.Job).chargeOp(op.Release, c.Size))
}

func (s *simulation) Launched(c scheduler.Container, wasReserved bool) {
	if !wasReserved {
		s.charge(c)
	}
	// A tracker would refuse a container that passes the node's size in a resource that the calculator ignores.
	fits := s.scheduler.Allocated(c.Node).Fits(s.scenario.Nodes[c.Node].Total)
	s.tellNode(op.TryPlace, c, s.hasPlacement && fits)
	s.countPlacement(s.now)
	if j := &s.jobs[c.Job]; !j.launched {
		j.launched = true
		wait := (s.now - s.scenario.Jobs[c.Job].Submit).Seconds()
		s.waits.add(wait)
		j.user.leaf.waits.add(wait)
	}
}

func (s *simulation) Preempted(c scheduler.Container, rightly bool) {
	s.SimulationMetrics.Preempted++
	s.WorkLost += float64(s.scale.Amount(c.Size)) * (s.now - c.Since).Seconds()
	if !rightly {
		s.WronglyPreempted++
	}
}

func (s *simulation) Released(c scheduler.Container) {
	s.tell(s.userOf(c.Job).chargeOp(op.Release, c.Size))
	s.tellNode(op.Vacate, c, s.hasPlacement)
}

// tellNode uses the operation of placement if it can, and otherwise sets the node's whole allocation.
func (s *simulation) tellNode(placement op.Code, c scheduler.Container, canUseIt bool) {
	o := op.Op{Code: placement, Name: s.scenario.Nodes[c.Node].ID, Amount: c.Size}
	if !canUseIt {
		o.Code, o.Amount = op.SetAllocated, s.scheduler.Allocated(c.Node)
	}
	s.tell(o)
}
