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
	nextRun  time.Duration
	isDue    bool // Something has changed, or the last run chose a container.
	chosenAt map[*container]time.Duration
	kills    int // It has killed so many containers since a task last ended by itself.
}

// nextReclaim returns the time of the next run of the monitor that could find anything.
//
// Hadoop can kill the same work for ever, for a queue that cannot use the room. So that a run ends, preemption rests
// once it has killed ten times what runs, until a task ends.
func (s *Scheduler) nextReclaim() time.Duration {
	r := &s.reclaimer
	isFutile := r.kills > 10*(s.running+1)
	if s.Reclaim == nil || s.waiting.Len() == 0 || isFutile || !r.isDue && !s.SkipNothing {
		return Never
	}
	return max(r.nextRun, roundedUp(s.now, s.Reclaim.Interval))
}

// monitorRun is one run of Hadoop's preemption monitor, which chooses containers. A container is killed if a run chooses
// it again once its wait is over. With the defaults, one that is chosen at 3 s and again at 18 s is killed at 18 s.
type monitorRun struct {
	*Scheduler
	tree    []reclaim.Queue // The index is the queue's number.
	budget  capacity.Resource
	chosen  []*container
	waits   map[*container]time.Duration
	dropped []*container // These reservations end at once, with no wait.
}

func (s *Scheduler) runMonitor() {
	policy := s.Reclaim
	r := monitorRun{Scheduler: s, tree: s.reclaimTree(), waits: map[*container]time.Duration{}}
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
	r.carryOut()
}

func (r *monitorRun) carryOut() {
	state := &r.reclaimer
	state.nextRun, state.isDue = r.now+r.Reclaim.Interval, len(r.chosen) > 0
	maps.DeleteFunc(state.chosenAt, func(_ *container, at time.Duration) bool { return !r.Reclaim.Remembers(r.now - at) })
	for _, reservation := range r.dropped {
		if !reservation.hasEnded {
			r.unreserve(reservation)
			state.kills++
		}
	}
	for _, c := range r.chosen {
		switch at, isKnown := state.chosenAt[c]; {
		case c.hasEnded: // It was a reservation, or its master has just been killed.
		case !isKnown:
			state.chosenAt[c] = r.now
		case at+r.waits[c] <= r.now:
			r.observer.Preempted(c.Container, true)
			r.kill(c)
			state.kills++
		}
	}
}

// reclaimTree describes the queues to package reclaim. It goes by exact limits, whatever the manager says.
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

// setExcesses takes what the run has chosen already off each excess. Like Hadoop, it takes off only a container that is
// smaller than the excess. So an excess of 3 GiB stays whole when a container of 4 GiB was chosen, and costs another.
func (r *monitorRun) setExcesses(pass reclaim.Pass) {
	pass.Calculator, pass.Budget = r.scale.Calculator, r.budget
	r.Reclaim.SetExcesses(&r.tree[0], pass)
	for _, c := range r.chosen {
		if excess, size := r.excessOf(c), r.scale.counted(c.Size); r.scale.isBelow(size, *excess) {
			*excess = excess.Sub(size)
		}
	}
}

func (r *monitorRun) excessOf(c *container) *capacity.Resource {
	return &r.tree[c.request.job.user.queue.number].Excess
}

func (r *monitorRun) choose(c *container, wait time.Duration) {
	size := r.scale.counted(c.Size)
	*r.excessOf(c), r.budget = r.excessOf(c).Sub(size), r.budget.Sub(size)
	r.chosen, r.waits[c] = append(r.chosen, c), wait
}

// takeExcesses chooses containers until each leaf's excess is covered. It spares a leaf's masters, unless they hold
// more than their share of the guarantee.
func (r *monitorRun) takeExcesses(wait time.Duration) {
	for _, q := range r.queues {
		if q.Leaf != nil && !q.Exempt {
			q.visits++
		}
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
			switch {
			case c == c.request.job.master:
				masters, spared = append(masters, c), spared.Add(c.Size)
			case r.nodes.reservations[c.Node] == c && isOver():
				take(c)
				r.dropped = append(r.dropped, c) // Hadoop drops it even if the budget has no room for it.
			case !c.isSpared:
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

// victimsIn lists a leaf's containers in the order in which they are taken. The job that is served last comes first.
// A job loses its reservations first, and then its newest containers.
func (r *monitorRun) victimsIn(q *queue) (victims []*container) {
	held := map[*job][]*container{}
	for u := range q.holders.Scan {
		for _, c := range u.held {
			held[c.request.job] = append(held[c.request.job], c)
		}
	}
	for j := range q.started.Reverse {
		victims = append(victims, slices.SortedStableFunc(slices.Values(j.reservations), r.hashOrder)...)
		victims = append(victims, slices.SortedFunc(slices.Values(held[j]), newestFirst)...)
	}
	return victims
}

func newestFirst(a, b *container) int { return cmp.Compare(b.serial, a.serial) }

// clearNodes makes room for reserved containers, first where that costs the least for their size.
func (r *monitorRun) clearNodes() {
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
		slices.SortFunc(tasks, func(a, b *container) int { return cmp.Or(cmp.Compare(b.Job, a.Job), newestFirst(a, b)) })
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
func (r *monitorRun) inTheWay(reservation *container, tasks []*container) (victims []*container) {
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
