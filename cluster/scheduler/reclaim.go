package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/reclaim"
)

// reclaimer is the state of preemption between queues.
type reclaimer struct {
	nextRound time.Duration
	isDue     bool // something has changed, or the last round chose a container
	chosenAt  map[*container]time.Duration
	kills     int // since a task last ended by itself
}

// nextReclaim returns the time of the next round that could find anything.
//
// Hadoop can kill the same work for ever, for a queue that cannot use the room. So that a run ends, preemption rests
// once it has killed ten times what runs, until a task ends.
func (s *Scheduler) nextReclaim() time.Duration {
	r := &s.reclaimer
	isFutile := r.kills > 10*(s.running+1)
	if s.Reclaim == nil || s.waiting.Len() == 0 || isFutile || !r.isDue && !s.SkipNothing {
		return Never
	}
	return max(r.nextRound, roundedUp(s.now, s.Reclaim.Interval))
}

// round chooses containers. One is killed if a round chooses it again once its wait is over.
type round struct {
	*Scheduler
	tree   []reclaim.Queue // by number
	budget capacity.Resource
	chosen []*container
	waits  map[*container]time.Duration
}

func (s *Scheduler) reclaimRound() {
	policy, state := s.Reclaim, &s.reclaimer
	r := round{Scheduler: s, tree: s.reclaimTree(), waits: map[*container]time.Duration{}}
	r.budget = s.scale.counted(s.scale.Total).Scale(policy.PerRound)
	if policy.ClearsNodes {
		r.setExcesses(reclaim.Pass{CountsReserved: true})
		r.clearNodes()
	}
	r.setExcesses(reclaim.Pass{CountsReserved: policy.CountsReserved})
	r.takeExcesses(policy.Wait)
	if policy.EverKillsToBalance() {
		r.setExcesses(reclaim.Pass{Balances: true})
		r.takeExcesses(policy.BalanceWait)
	}

	state.nextRound, state.isDue = s.now+policy.Interval, len(r.chosen) > 0
	maps.DeleteFunc(state.chosenAt, func(_ *container, at time.Duration) bool { return !policy.Remembers(s.now - at) })
	for _, c := range r.chosen {
		switch at, isKnown := state.chosenAt[c]; {
		case c.hasEnded: // with its master
		case s.nodes.reservations[c.Node] == c:
			s.unreserve(c)
			state.kills++
		case !isKnown:
			state.chosenAt[c] = s.now
		case at+r.waits[c] <= s.now:
			s.observer.Preempted(c.Container, true)
			s.kill(c)
			state.kills++
		}
	}
}

// reclaimTree goes by exact limits, whatever the manager says.
func (s *Scheduler) reclaimTree() []reclaim.Queue {
	counted, none := s.scale.counted, capacity.Resource{}
	tree := make([]reclaim.Queue, len(s.queues))
	for i, q := range s.queues {
		tree[i] = reclaim.Queue{Min: counted(q.Min), Max: counted(q.Max), Used: counted(q.used), Exempt: q.Exempt}
		if q.parent != nil {
			tree[q.Parent].Children = append(tree[q.Parent].Children, &tree[i])
		}
	}
	for q := range s.waiting.Scan {
		leaf := &tree[q.number]
		for u := range q.line.Scan {
			headroom := counted(s.ExactLimit(u.number, capacity.ActiveUsers).Sub(u.used)).Most(none)
			leaf.Pending = leaf.Pending.Add(headroom.Least(u.wanted))
			leaf.Unreserved = leaf.Unreserved.Add(headroom.Least(u.wanted.Sub(u.reserved).Most(none)))
		}
	}
	return tree
}

// setExcesses leaves out what the round has chosen already.
func (r *round) setExcesses(pass reclaim.Pass) {
	pass.Calculator, pass.Budget = r.scale.Calculator, r.budget
	r.Reclaim.SetExcesses(&r.tree[0], pass)
	for _, c := range r.chosen {
		*r.excessOf(c) = r.excessOf(c).Sub(r.scale.counted(c.Size))
	}
}

func (r *round) excessOf(c *container) *capacity.Resource {
	return &r.tree[c.request.job.user.queue.number].Excess
}

func (r *round) choose(c *container, wait time.Duration) {
	size := r.scale.counted(c.Size)
	*r.excessOf(c), r.budget = r.excessOf(c).Sub(size), r.budget.Sub(size)
	r.chosen, r.waits[c] = append(r.chosen, c), wait
}

// takeExcesses spares masters, unless they hold more than their share of the guarantee.
func (r *round) takeExcesses(wait time.Duration) {
	for _, q := range r.queues {
		isOver := func() bool { return r.scale.Amount(r.tree[q.number].Excess) > 0 }
		if q.Leaf == nil || !isOver() {
			continue
		}
		take := func(c *container) bool {
			_, isChosen := r.waits[c]
			if isChosen || !isOver() || !r.scale.fits(c.Size, r.budget) {
				return false
			}
			r.choose(c, wait)
			return true
		}
		var masters []*container
		var spared capacity.Resource
		for _, c := range r.victimsIn(q) {
			if c == c.request.job.master {
				masters, spared = append(masters, c), spared.Add(c.Size)
			} else if !c.isSpared {
				take(c)
			}
		}
		for _, c := range masters {
			if r.scale.Amount(spared) > r.scale.Amount(q.Min.Scale(float64(q.MasterShare))) && take(c) {
				spared = spared.Sub(c.Size)
			}
		}
	}
}

// victimsIn begins with the job that is served last. A job loses its reservations first, and then its newest containers.
func (r *round) victimsIn(q *queue) (victims []*container) {
	for _, reservation := range r.nodes.reserved() {
		if reservation.request.job.user.queue == q {
			victims = append(victims, reservation)
		}
	}
	for u := range q.holders.Scan {
		victims = append(victims, u.held...)
	}
	lateness := func(c *container) int64 {
		if r.nodes.reservations[c.Node] == c {
			return r.serial + c.serial
		}
		return c.serial
	}
	slices.SortFunc(victims, func(a, b *container) int {
		x, y := a.request.job.rank, b.request.job.rank
		byJob := cmp.Or(cmp.Compare(y.magnitude, x.magnitude), cmp.Compare(y.job, x.job))
		return cmp.Or(byJob, cmp.Compare(lateness(b), lateness(a)))
	})
	return victims
}

// clearNodes makes room for reserved containers, first where that costs the least for their size.
func (r *round) clearNodes() {
	reservations, tasksOn := r.nodes.reserved(), map[int][]*container{}
	for _, u := range r.users {
		for _, c := range u.held {
			if r.nodes.reservations[c.Node] != nil && c != c.request.job.master && !c.isSpared {
				tasksOn[c.Node] = append(tasksOn[c.Node], c)
			}
		}
	}
	costs := map[*container]float64{}
	for _, reservation := range reservations {
		tasks := tasksOn[reservation.Node]
		slices.SortFunc(tasks, func(a, b *container) int { return cmp.Compare(b.serial, a.serial) })
		for _, c := range r.inTheWay(reservation, tasks) {
			costs[reservation] += float64(r.scale.Amount(c.Size)) / float64(r.scale.Amount(reservation.Size))
		}
	}
	slices.SortStableFunc(reservations, func(a, b *container) int { return cmp.Compare(costs[a], costs[b]) })
	for _, reservation := range reservations {
		for _, c := range r.inTheWay(reservation, tasksOn[reservation.Node]) {
			r.choose(c, r.Reclaim.Wait)
		}
	}
}

// inTheWay returns the first of a node's tasks that make room for its reservation, or none if too few may be taken.
func (r *round) inTheWay(reservation *container, tasks []*container) (victims []*container) {
	room, budget := r.nodes.free[reservation.Node], r.budget
	taken := map[*queue]capacity.Resource{}
	for _, c := range tasks {
		q := c.request.job.user.queue
		withIt := taken[q].Add(c.Size)
		if !r.scale.fits(reservation.Size, room) && r.scale.fits(withIt, *r.excessOf(c)) && r.scale.fits(c.Size, budget) {
			victims, taken[q] = append(victims, c), withIt
			room, budget = room.Add(c.Size), budget.Sub(c.Size)
		}
	}
	if !r.scale.fits(reservation.Size, room) {
		return nil
	}
	return victims
}
