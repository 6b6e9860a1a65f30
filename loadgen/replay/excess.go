package replay

import (
	"math"
	"sync"

	"github.com/headroom/headroom/capacity"
)

// excessWatch records the worst excess that placements let through. It counts a container from just after its grant
// until just before its release. So it never counts more than is really held, and an excess that it reports did
// happen. It can miss one that is over in an instant.
type excessWatch struct {
	mu    sync.Mutex
	worst Excess
}

func (p *placing) watchExcess(managers []capacity.UsersManager, queues []capacity.Queue) {
	p.excess = new(excessWatch)
	p.nodes = &watchedNodes{p.nodes, p.excess, recordNodes(p.tracker)}
	for i, manager := range managers {
		w := &watchedQueue{admission: p.queues[i], watch: p.excess, queue: &queues[i], users: map[string]*watchedUser{}}
		w.rule, w.ceiling = w.queue.Rule(capacity.DefaultPartition), ceiling(w.queue)
		for _, user := range manager.Users() {
			w.user(user.Name).used = user.Used[capacity.DefaultPartition]
			w.used = w.used.Add(user.Used[capacity.DefaultPartition])
		}
		p.queues[i] = w
	}
}

// ceiling returns an upper bound on the unweighted user limit in any state of the queue. That is the cap, rounded up.
// The dominant calculator compares only the cap's largest share, so under it every resource may rise to that share.
func ceiling(queue *capacity.Queue) capacity.Resource {
	rule, total := queue.Rule(capacity.DefaultPartition), queue.Partitions[capacity.DefaultPartition].Total
	limit := rule.Terms(new(capacity.Usage), new(capacity.Weights), capacity.ActiveUsers, capacity.RespectExclusivity).Cap
	if queue.Calculator == capacity.DominantCalculator {
		var share float64
		for i := range capacity.Dimensions {
			if total.At(i) > 0 {
				share = max(share, float64(limit.At(i))/float64(total.At(i)))
			}
		}
		for i := range capacity.Dimensions {
			limit = limit.With(i, max(limit.At(i), int64(math.Floor(share*float64(total.At(i))+1e-6))))
		}
	}
	return limit.RoundUp(queue.MinAllocation)
}

func beyond(used, bound capacity.Resource) capacity.Resource {
	return used.Sub(bound).Most(capacity.Resource{})
}

type watchedQueue struct {
	admission
	watch   *excessWatch // Its lock guards used and users.
	queue   *capacity.Queue
	rule    *capacity.Rule
	ceiling capacity.Resource
	used    capacity.Resource
	users   map[string]*watchedUser
}

type watchedUser struct {
	used    capacity.Resource
	granted map[capacity.Resource]int // It counts the user's containers by size.
}

func (w *watchedQueue) user(name string) *watchedUser {
	if w.users[name] == nil {
		w.users[name] = &watchedUser{granted: map[capacity.Resource]int{}}
	}
	return w.users[name]
}

func (w *watchedQueue) TryAllocate(
	name, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	decision, err := w.admission.TryAllocate(name, partition, amount, mode)
	if decision != capacity.Granted || err != nil {
		return decision, err
	}
	w.watch.mu.Lock()
	defer w.watch.mu.Unlock()
	u, worst := w.user(name), &w.watch.worst
	u.used, w.used = u.used.Add(amount), w.used.Add(amount)
	u.granted[amount]++
	worst.BeyondQueue = worst.BeyondQueue.Most(beyond(w.used, w.queue.Maximum(partition, mode)))
	if w.wasAboveCap(name, u) {
		worst.GrantsAboveCap++
	}
	return decision, nil
}

// wasAboveCap reports whether the user was already above its cap before its last grant. Grants may be counted in
// another order than they were made, so it holds only if that is so whichever container came last.
//
// For example, take a cap of 10 GB and a user that now holds 13 GB, of which it was granted one container of 1 GB and
// one of 4 GB. The 4 GB may have come last, when the user held 9, so no excess is counted.
func (w *watchedQueue) wasAboveCap(name string, u *watchedUser) bool {
	limit := w.rule.Limit(w.ceiling, w.queue.Weight(name))
	for size, containers := range u.granted {
		if containers > 0 && w.rule.Admits(u.used.Sub(size), limit) {
			return false
		}
	}
	return true
}

func (w *watchedQueue) Release(name, partition string, amount capacity.Resource) error {
	w.watch.mu.Lock()
	u := w.user(name)
	u.used, w.used = u.used.Sub(amount), w.used.Sub(amount)
	u.granted[amount]--
	w.watch.mu.Unlock()
	return w.admission.Release(name, partition, amount)
}

type watchedNodes struct {
	capacity.Placer
	watch *excessWatch
	nodes perNode
}

func (w *watchedNodes) TryPlace(id string, amount capacity.Resource) (bool, error) {
	placed, err := w.Placer.TryPlace(id, amount)
	if !placed || err != nil {
		return placed, err
	}
	if over := w.add(id, amount); !over.IsZero() {
		w.watch.mu.Lock()
		defer w.watch.mu.Unlock()
		w.watch.worst.BeyondNode = w.watch.worst.BeyondNode.Most(over)
	}
	return true, nil
}

func (w *watchedNodes) Vacate(id string, amount capacity.Resource) error {
	w.add(id, capacity.Resource{}.Sub(amount))
	return w.Placer.Vacate(id, amount)
}

// add changes a node's allocation, and returns how far the node then is beyond its size. It ignores a node that the
// tracker did not list, since the audit reports that.
func (w *watchedNodes) add(id string, amount capacity.Resource) capacity.Resource {
	record := w.nodes[id]
	if record == nil {
		return capacity.Resource{}
	}
	record.Lock()
	defer record.Unlock()
	record.allocated = record.allocated.Add(amount)
	return beyond(record.allocated, record.total)
}
