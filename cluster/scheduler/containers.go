package scheduler

import (
	"slices"
	"time"
)

// container is a container that runs, or one that a node is reserved for.
type container struct {
	Container
	serial   int64
	request  *request
	index    int // This is its place among the containers that its user holds.
	endsAt   time.Duration
	isSpared bool // Preemption may not take it, since it is a master that the scenario cannot start again.
	hasEnded bool
}

func (c *container) end() event { return event{at: c.endsAt, serial: c.serial, ending: c} }

func (s *Scheduler) newContainer(r *request, node int) *container {
	return &container{
		Container: Container{Job: r.job.number, Node: node, Size: s.Sizes[r.Size], Since: s.now},
		serial:    s.nextSerial(), request: r, endsAt: Never,
	}
}

// launch starts a container on its node.
func (s *Scheduler) launch(c *container, wasReserved bool) {
	r, j, node := c.request, c.request.job, c.Node
	s.nodes.setFree(node, s.nodes.free[node].Sub(c.Size))
	s.observer.Launched(c.Container, wasReserved)
	if r.Stage == Master {
		j.master = c
	} else {
		c.endsAt = min(s.now+r.Duration, j.expiry())
	}
	s.changeJob(j, func() {
		s.addPending(r, -1)
		s.hold(c)
		if !wasReserved {
			j.rerank()
		}
		j.user.owed = max(j.user.owed-1, 0)
	})
	if !j.asking() {
		s.setActive(j, false)
	}
	if r.Stage == Master {
		// The master asks for its tasks once the heartbeat is over.
		s.events.Set(event{at: s.now, serial: s.nextSerial(), begun: j})
	}
}

// hold must run inside changeJob.
func (s *Scheduler) hold(c *container) {
	j, u := c.request.job, c.request.job.user
	if c.endsAt != Never {
		s.events.Set(c.end())
	}
	c.index, u.held = len(u.held), append(u.held, c)
	u.used = u.used.Add(c.Size)
	j.heldMB += c.Size.MemoryMB
	s.running++
}

// complete ends a container whose time is up.
func (s *Scheduler) complete(c *container) {
	s.release(c)
	s.reclaimer.kills = 0
	j := c.request.job
	if j.Lifetime > 0 && s.now < j.expiry() {
		s.ask(c.request, 1)
		return
	}
	j.remaining--
	s.advance(j)
}

func (s *Scheduler) release(c *container) {
	j, size := c.request.job, c.Size
	u := j.user
	s.nodes.setFree(c.Node, s.nodes.free[c.Node].Add(size))
	c.hasEnded = true
	s.running--
	s.observer.Released(c.Container)
	s.changeJob(j, func() {
		last := len(u.held) - 1
		u.held[last].index = c.index
		u.held[c.index] = u.held[last]
		u.held = slices.Delete(u.held, last, last+1)
		u.used = u.used.Sub(size)
		j.heldMB -= size.MemoryMB
		j.rerank()
	})
}

// kill ends a container, which its job then asks for again.
func (s *Scheduler) kill(c *container) {
	if j := c.request.job; c == j.master {
		s.retry(j)
		return
	}
	s.events.Delete(c.end())
	s.ask(c.request, 1)
	s.release(c)
}
