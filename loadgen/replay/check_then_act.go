package replay

import (
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
)

// The types in this file place containers on an implementation that has no admission, as its caller would have to:
// they check, and then act. With one worker they decide as admission does. With more, another worker can come between
// the check and the act, so a bound can be passed, but no container is lost.

// checkThenAllocate gives admission to a users manager that has none. It counts the queue's usage itself, as Hadoop's
// queue does.
type checkThenAllocate struct {
	capacity.UsersManager
	maximum capacity.Resource
	used    [capacity.Dimensions]atomic.Int64
}

func newCheckThenAllocate(manager capacity.UsersManager, queue *capacity.Queue) *checkThenAllocate {
	c := &checkThenAllocate{
		UsersManager: manager,
		maximum:      queue.Maximum(capacity.DefaultPartition, capacity.RespectExclusivity),
	}
	for _, user := range manager.Users() {
		c.add(user.Used[capacity.DefaultPartition])
	}
	return c
}

func (c *checkThenAllocate) add(amount capacity.Resource) {
	for i := range c.used {
		if amount.At(i) != 0 {
			c.used[i].Add(amount.At(i))
		}
	}
}

func (c *checkThenAllocate) TryAllocate(
	user, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	if !c.MayAssign(user, partition, mode) {
		return capacity.OverUserLimit, nil
	}
	for i := range c.used {
		if c.used[i].Load()+amount.At(i) > c.maximum.At(i) {
			return capacity.OverQueueMaximum, nil
		}
	}
	if err := c.Allocate(user, partition, amount); err != nil {
		return capacity.Undecided, err
	}
	c.add(amount)
	return capacity.Granted, nil
}

func (c *checkThenAllocate) Release(user, partition string, amount capacity.Resource) error {
	err := c.UsersManager.Release(user, partition, amount)
	if err == nil {
		c.add(capacity.Resource{}.Sub(amount))
	}
	return err
}

// checkThenSet places containers through a node tracker that is no [capacity.Placer]. It checks for room in the
// tracker's view of a node. SetAllocated overwrites the allocation, so checkThenSet also keeps each node's allocation
// itself, under a lock for that node.
type checkThenSet struct {
	tracker capacity.NodeTracker
	nodes   perNode
}

// perNode holds a worker-side record of each node that was there at the start.
type perNode map[string]*nodeRecord

type nodeRecord struct {
	sync.Mutex
	allocated, total capacity.Resource
}

func recordNodes(tracker capacity.NodeTracker) perNode {
	records := perNode{}
	for node := range tracker.All() {
		records[node.ID] = &nodeRecord{allocated: node.Allocated, total: node.Total}
	}
	return records
}

func newCheckThenSet(tracker capacity.NodeTracker) *checkThenSet {
	return &checkThenSet{tracker, recordNodes(tracker)}
}

func (c *checkThenSet) TryPlace(id string, amount capacity.Resource) (bool, error) {
	node := c.tracker.Node(id)
	if node == nil {
		return false, capacity.ErrUnknownNode
	}
	if !node.Allocated.Add(amount).Fits(node.Total) {
		return false, nil
	}
	return true, c.add(id, amount)
}

func (c *checkThenSet) Vacate(id string, amount capacity.Resource) error {
	return c.add(id, capacity.Resource{}.Sub(amount))
}

func (c *checkThenSet) add(id string, amount capacity.Resource) error {
	record := c.nodes[id]
	if record == nil {
		return capacity.ErrUnknownNode
	}
	record.Lock()
	defer record.Unlock()
	record.allocated = record.allocated.Add(amount)
	return c.tracker.SetAllocated(id, record.allocated)
}
