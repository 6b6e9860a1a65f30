package reclaim_test

import (
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/reclaim"
)

func mb(memory int64) capacity.Resource { return capacity.Resource{MemoryMB: memory} }

func leaf(guarantee, used, pending int64) *reclaim.Queue {
	return &reclaim.Queue{Min: mb(guarantee), Max: mb(1000), Used: mb(used), Pending: mb(pending), Unreserved: mb(pending)}
}

func TestTheExcessOfTheFirstLeaf(t *testing.T) {
	exempt := leaf(250, 1000, 0)
	exempt.Exempt = true
	for _, c := range []struct {
		name     string
		leaves   []*reclaim.Queue
		budget   int64
		balances bool
		want     int64
	}{
		{"no more than the other asks for", []*reclaim.Queue{leaf(250, 1000, 0), leaf(750, 0, 200)}, 1000, false, 200},
		{"no more than the other's guarantee", []*reclaim.Queue{leaf(250, 1000, 0), leaf(250, 0, 900), leaf(500, 0, 0)}, 1000, false, 250},
		{"an even share to balance", []*reclaim.Queue{leaf(250, 1000, 0), leaf(250, 0, 900), leaf(500, 0, 0)}, 1000, true, 500},
		{"the budget", []*reclaim.Queue{leaf(250, 1000, 0), leaf(750, 0, 200)}, 100, false, 100},
		{"the dead zone", []*reclaim.Queue{leaf(500, 550, 0), leaf(500, 450, 200)}, 1000, false, 0},
		{"exempt", []*reclaim.Queue{exempt, leaf(750, 0, 200)}, 1000, false, 0},
	} {
		root := &reclaim.Queue{Min: mb(1000), Max: mb(1000), Used: mb(1000), Children: c.leaves}
		policy := reclaim.Policy{DeadZone: 0.1, Termination: 1}
		policy.SetExcesses(root, reclaim.Pass{Budget: mb(c.budget), Balances: c.balances})
		// The shares are handed out in rounds, each rounded up.
		if got := c.leaves[0].Excess.MemoryMB; got < c.want-2 || got > c.want+2 {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}
