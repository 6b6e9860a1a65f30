package faulty

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/locking"
)

// These are the faults of admission.
const (
	checkThenAllocate = "check-then-allocate"
	amountIgnored     = "amount-ignored"
	tornDecision      = "torn-decision"
	checkThenPlace    = "check-then-place"
	memoryOnlyFit     = "memory-only-fit"
)

// plantedInAdmission promises what the sharded design does.
func plantedInAdmission(clock capacity.Clock, fault string) (capacity.Implementation, error) {
	inner := locking.Open(clock, locking.Options{})
	return capacity.Implementation{
		Promise: capacity.Promise{Guarantee: capacity.Bounded, ExactDecisions: true, AtomicDecisions: true},
		NewUsersManager: func(queue capacity.Queue) (capacity.UsersManager, error) {
			m, err := inner.NewUsersManager(queue)
			if err != nil {
				return nil, err
			}
			return admitter{m, m.(capacity.Admitter), fault}, nil
		},
		NewNodeTracker: func(cluster capacity.Cluster) capacity.NodeTracker {
			t := inner.NewNodeTracker(cluster)
			return placer{t, t.(capacity.Placer), fault}
		},
	}, nil
}

// admitter and placer behave as the locking design does, except where they test for their fault.
type admitter struct {
	capacity.UsersManager
	capacity.Admitter
	fault string
}

func (m admitter) TryAllocate(
	user, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	if m.fault != checkThenAllocate && m.fault != amountIgnored || !amount.InRange() {
		return m.Admitter.TryAllocate(user, partition, amount, mode)
	}
	if m.fault == amountIgnored { // The queue need only be within its maximum before the grant.
		decision, err := m.Admitter.TryAllocate(user, partition, capacity.Resource{}, mode)
		if decision != capacity.Granted {
			return decision, err
		}
		return decision, m.Allocate(user, partition, amount)
	}
	// Taking the amount and giving it back stands for a check that records nothing.
	decision, err := m.Admitter.TryAllocate(user, partition, amount, mode)
	if decision != capacity.Granted || m.Release(user, partition, amount) != nil {
		return decision, err
	}
	maybeYield()
	return decision, m.Allocate(user, partition, amount)
}

func (m admitter) MayAssign(user, partition string, mode capacity.Mode) bool {
	allowed := m.UsersManager.MayAssign(user, partition, mode)
	if m.fault != tornDecision {
		return allowed
	}
	// This says no whenever a write changes the limit meanwhile, as a reader that gives up on a sequence lock
	// would.
	before := m.Limit(user, partition, capacity.ActiveUsers, mode)
	maybeYield()
	return allowed && m.Limit(user, partition, capacity.ActiveUsers, mode) == before
}

type placer struct {
	capacity.NodeTracker
	capacity.Placer
	fault string
}

func (t placer) TryPlace(id string, amount capacity.Resource) (bool, error) {
	node := t.Node(id)
	if t.fault != checkThenPlace && t.fault != memoryOnlyFit || node == nil || !amount.InRange() {
		return t.Placer.TryPlace(id, amount)
	}
	sum := node.Allocated.Add(amount)
	fits := sum.Fits(node.Total)
	if t.fault == memoryOnlyFit {
		fits = sum.MemoryMB <= node.Total.MemoryMB
	}
	if !fits {
		return false, nil
	}
	maybeYield()
	return true, t.SetAllocated(id, sum)
}
