package scheduler

import (
	"slices"
)

type container struct {
	Container
	serial  int64
	request *request
	index   int // in its user's held
}

func (c *container) end() event {
	at := min(c.Since+c.request.Duration, c.request.job.expiry())
	return event{at: at, serial: c.serial, ending: c}
}

// launch gives a user the container that it asks for first.
func (s *Scheduler) launch(u *user, node int) {
	r := u.next()
	j, size := r.job, s.Sizes[r.Size]
	c := &container{serial: s.nextSerial(), request: r, index: len(u.held)}
	c.Container = Container{Job: j.number, Node: node, Size: size, Since: s.now}
	s.nodes.setFree(node, s.nodes.free(node).Sub(size))
	s.observer.Launched(c.Container)
	if r.Stage == Master {
		j.master = c
		s.beginStage(j) // first, so that the job does not seem satisfied in between
	} else {
		s.events.Set(c.end())
	}
	s.changeJob(j, func() {
		s.addPending(r, -1)
		j.heldMB += size.MemoryMB
		u.used = u.used.Add(size)
		u.held = append(u.held, c)
		u.owed = max(u.owed-1, 0)
	})
	if !j.asking() {
		s.observer.Reached(j.number, Satisfied)
	}
}

// complete ends a container whose time is up.
func (s *Scheduler) complete(c *container) {
	s.release(c)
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
	s.nodes.setFree(c.Node, s.nodes.free(c.Node).Add(size))
	s.observer.Released(c.Container)
	s.changeJob(j, func() {
		last := len(u.held) - 1
		u.held[last].index = c.index
		u.held[c.index] = u.held[last]
		u.held = slices.Delete(u.held, last, last+1)
		u.used = u.used.Sub(size)
		j.heldMB -= size.MemoryMB
	})
}
