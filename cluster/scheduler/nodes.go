package scheduler

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
)

// noTurn comes after every turn.
const noTurn int64 = math.MaxInt64

// nodes knows what is free on each node, and when each heartbeats. Heartbeats
// are numbered as turns: turn t is that of node t mod len(all).
type nodes struct {
	all            []capacity.Node
	hashes         []uint32
	period         time.Duration
	scale          Scale
	step           capacity.Resource
	nextUnusedTurn int64 // This is the turn after the last heartbeat.

	free         []capacity.Resource
	reservations map[int]*container // The key is the node.

	open       roomTree // This has what is free on each node that is not reserved.
	reservable roomTree // This has the size of each open node on which anything is free.
	ripe       roomTree // This marks each reserved node whose next heartbeat will end its reservation.
}

func newNodes(all []capacity.Node, period time.Duration, scale Scale, step capacity.Resource) nodes {
	size := 2 << bits.Len(uint(len(all)))
	c := nodes{
		all: all, period: period, scale: scale, step: step,
		free: make([]capacity.Resource, len(all)), reservations: map[int]*container{},
		open: make(roomTree, size), reservable: make(roomTree, size), ripe: make(roomTree, size),
	}
	for i, node := range all {
		c.hashes = append(c.hashes, nodeHash(node.ID))
		c.setFree(i, node.Total.Sub(node.Allocated))
	}
	return c
}

func (c *nodes) setFree(node int, free capacity.Resource) {
	var open, reservable, ripe capacity.Resource
	switch r := c.reservations[node]; {
	case r == nil && c.scale.fits(c.step, free):
		open, reservable = free, c.all[node].Total
	case r != nil && (r.request.pending == 0 || c.scale.fits(r.Size, free)):
		ripe = c.step
	}
	c.free[node] = free
	c.open.set(node, open)
	c.reservable.set(node, reservable)
	c.ripe.set(node, ripe)
}

// setReservation reserves a node, or frees it if r is nil.
func (c *nodes) setReservation(node int, r *container) {
	if c.reservations[node] = r; r == nil {
		delete(c.reservations, node)
	}
	c.setFree(node, c.free[node])
}

// reserved returns the reservations, the oldest first.
func (c *nodes) reserved() []*container {
	byAge := func(a, b *container) int { return cmp.Compare(a.serial, b.serial) }
	return slices.SortedFunc(maps.Values(c.reservations), byAge)
}

func (c *nodes) timeOf(turn int64) time.Duration {
	n := int64(len(c.all))
	return time.Duration(turn/n)*c.period + time.Duration(turn%n)*c.period/time.Duration(n)
}

// firstTurn returns the first turn that is neither past nor taken.
func (c *nodes) firstTurn(now time.Duration) int64 {
	n, period := int64(len(c.all)), int64(c.period)
	wholePeriods, rest := int64(now)/period, int64(now)%period
	turnsInRest := (rest*n + period - 1) / period // This rounds up.
	return max(c.nextUnusedTurn, wholePeriods*n+turnsInRest)
}

// take marks a turn as done, and returns its node.
func (c *nodes) take(turn int64) int {
	c.nextUnusedTurn = turn + 1
	return int(turn % int64(len(c.all)))
}

// turnWith returns the next turn of a node that has enough in a tree, or noTurn.
func (c *nodes) turnWith(now time.Duration, tree roomTree, enough func(capacity.Resource) bool) int64 {
	if !enough(tree.most()) {
		return noTurn
	}
	turn, n := c.firstTurn(now), int64(len(c.all))
	nextNode := turn % n
	for _, from := range [...]int64{nextNode, 0} {
		if node := tree.search(1, 0, int64(len(tree)/2), from, enough); node >= 0 {
			return turn + (node-nextNode+n)%n
		}
	}
	return noTurn
}

// roomTree is a binary tree with its root at 1. Its second half holds an amount for each node, and each entry
// above those holds the most of its two children, resource by resource.
type roomTree []capacity.Resource

func (t roomTree) most() capacity.Resource { return t[1] }

func (t roomTree) set(node int, amount capacity.Resource) {
	for i := len(t)/2 + node; i > 0 && t[i] != amount; i /= 2 {
		t[i] = amount
		amount = amount.Most(t[i^1])
	}
}

// search returns the first node with enough that is not before from, or -1.
// It looks under entry i, which covers the nodes from low up to high.
func (t roomTree) search(i int, low, high, from int64, enough func(capacity.Resource) bool) int64 {
	switch {
	case high <= from || !enough(t[i]):
		return -1
	case high-low == 1:
		return low
	}
	middle := (low + high) / 2
	if node := t.search(2*i, low, middle, from, enough); node >= 0 {
		return node
	}
	return t.search(2*i+1, middle, high, from, enough)
}
