package account

import (
	"errors"
	"testing"

	"github.com/headroom/headroom/capacity"
)

func containers(n int64) capacity.Resource { return capacity.Resource{MemoryMB: 1024 * n, VCores: n} }

func TestAnApplicationsLifeSetsTheStatus(t *testing.T) {
	var (
		absent  = Status{}
		pending = Status{Exists: true, Counted: true}
		idle    = Status{Exists: true}
		asking  = Status{Exists: true, Active: true, Counted: true}
	)
	var account Account
	for i, step := range []struct {
		event   Event
		refusal error
		want    Status
	}{
		{Start, capacity.ErrUnknownApplication, absent},
		{Submit, nil, pending},
		{Submit, capacity.ErrDuplicateApplication, pending},
		{Ask, capacity.ErrNotStarted, pending},
		{Start, nil, idle},
		{Ask, nil, asking},
		{Ask, nil, asking},
		{Start, nil, asking},
		{Satisfied, nil, idle},
		{Ask, nil, asking},
		{Finish, nil, absent},
	} {
		if err := account.Apply(step.event, 7); !errors.Is(err, step.refusal) || account.Status() != step.want {
			t.Errorf("step %d: got %v and %+v, want %v and %+v", i, err, account.Status(), step.refusal, step.want)
		}
	}
}

func TestAUserExistsWhileItHoldsAnything(t *testing.T) {
	var account Account
	for i, step := range []struct {
		direction Direction
		partition string
		amount    capacity.Resource
		refusal   error
		exists    bool
	}{
		{Allocate, "gpu", containers(-1), capacity.ErrBadAmount, false},
		{Allocate, "gpu", containers(2), nil, true},
		{Allocate, "gpu", capacity.Resource{VCores: capacity.MaxAmount - 1}, capacity.ErrBadAmount, true},
		{Release, capacity.DefaultPartition, containers(1), capacity.ErrOverRelease, true},
		{Release, "gpu", containers(3), capacity.ErrOverRelease, true},
		{Release, "gpu", containers(2), nil, false},
	} {
		err := account.Charge(step.direction, step.partition, step.amount, new(Change))
		if !errors.Is(err, step.refusal) || account.Exists() != step.exists {
			t.Errorf("step %d: got %v, and the user exists: %t", i, err, account.Exists())
		}
	}
}
