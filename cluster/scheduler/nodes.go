package scheduler

import (
	"math"
	"math/bits"
	"time"

	"github.com/headroom/headroom/capacity"
)

// noTurn comes after every turn.
const noTurn int64 = math.MaxInt64

// nodes knows what is free on each node, and when each heartbeats. Heartbeats
// are numbered as turns: turn t is that of node t mod len(all).
type nodes struct {
	all            []capacity.Node
	period         time.Duration
	total          capacity.Resource
	nextUnusedTurn int64 // the turn after the last heartbeat
	// room is a binary tree with its root at 1. Its second half holds what is
	// free on each node, and each entry above the most of its two children.
	room []capacity.Resource
}

func newNodes(all []capacity.Node, period time.Duration) nodes {
	c := nodes{all: all, period: period, room: make([]capacity.Resource, 2<<bits.Len(uint(len(all))))}
	for i, node := range all {
		c.total = c.total.Add(node.Total)
		c.setFree(i, node.Total)
	}
	return c
}

func (c *nodes) free(node int) capacity.Resource { return c.room[len(c.room)/2+node] }

func (c *nodes) setFree(node int, free capacity.Resource) {
	i := len(c.room)/2 + node
	c.room[i] = free
	for i /= 2; i > 0; i /= 2 {
		c.room[i] = c.room[2*i].Most(c.room[2*i+1])
	}
}

func (c *nodes) timeOf(turn int64) time.Duration {
	n := int64(len(c.all))
	return time.Duration(turn/n)*c.period + time.Duration(turn%n)*c.period/time.Duration(n)
}

// firstTurn returns the first turn that is neither past nor taken.
func (c *nodes) firstTurn(now time.Duration) int64 {
	n, period := int64(len(c.all)), int64(c.period)
	wholePeriods, rest := int64(now)/period, int64(now)%period
	turnsInRest := (rest*n + period - 1) / period // rounded up
	return max(c.nextUnusedTurn, wholePeriods*n+turnsInRest)
}

// take marks a turn as done, and returns its node.
func (c *nodes) take(turn int64) int {
	c.nextUnusedTurn = turn + 1
	return int(turn % int64(len(c.all)))
}

// turnWithRoom returns the next turn of a node whose free resources are enough, or noTurn.
func (c *nodes) turnWithRoom(now time.Duration, enough func(free capacity.Resource) bool) int64 {
	turn, n := c.firstTurn(now), int64(len(c.all))
	nextNode := turn % n
	for _, from := range [...]int64{nextNode, 0} {
		if node := c.search(1, 0, int64(len(c.room)/2), from, enough); node >= 0 {
			return turn + (node-nextNode+n)%n
		}
	}
	return noTurn
}

// search returns the first node with enough room that is not before from, or -1.
// It looks under entry i, which covers the nodes from low up to high.
func (c *nodes) search(i int, low, high, from int64, enough func(capacity.Resource) bool) int64 {
	switch {
	case high <= from || low >= int64(len(c.all)) || !enough(c.room[i]):
		return -1
	case high-low == 1:
		return low
	}
	middle := (low + high) / 2
	if node := c.search(2*i, low, middle, from, enough); node >= 0 {
		return node
	}
	return c.search(2*i+1, middle, high, from, enough)
}
