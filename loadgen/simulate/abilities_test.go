package simulate_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/loadgen/simulate"
)

func lacking(open opener, features ...string) opener {
	return func(clock capacity.Clock) (capacity.Implementation, error) {
		implementation, err := open(clock)
		implementation.Lacks = features
		return implementation, err
	}
}

func remotely(t *testing.T, open opener, s *scheduler.Scenario) metrics {
	t.Helper()
	host, _ := replay.NewHost("test", open)
	m, err := simulate.RunRemotely(t.Context(), host, s)
	if err != nil {
		t.Fatal(err)
	}
	return *m
}

func TestBothWaysGiveTheSameResult(t *testing.T) {
	for seed := range uint64(3) {
		s := random(t, seed)
		here, there := run(t, openConcurrent, s), remotely(t, openConcurrent, s)
		if !reflect.DeepEqual(here, there) || here.WrongRefusals == 0 {
			t.Errorf("seed %d:\n%+v\n%+v", seed, here, there)
		}
	}
}

func TestAnExactDesignSchedulesAlikeWhateverItLacks(t *testing.T) {
	s := random(t, 2)
	whole := run(t, openLocking, s)
	for _, lacks := range [][]string{{"try-allocate", "try-place"}, {"try-allocate", "may-assign"},
		{replay.NodeTracker}, {replay.VirtualTime}} {
		expect(t, run(t, lacking(openLocking, lacks...), s), whole)
	}
}

// Without tick, a refresh is noticed up to a tenth of the deadline late.
func TestADesignThatCannotTellItsTimersIsPolled(t *testing.T) {
	s := build(t, oneNode(t, 100, 0, job(1, 0, 100, 1000)))
	s.Heartbeat = 10 * time.Millisecond
	told, polled := run(t, openConcurrent, s), remotely(t, lacking(openConcurrent, "tick"), s)
	if told.WronglyIdle == 0 || polled.Seconds < told.Seconds || polled.Seconds-1000 > 1.25*(told.Seconds-1000) {
		t.Errorf("the job took %v s, and %v s with polling", told.Seconds, polled.Seconds)
	}
}

// lax admits everybody, though its may-assign is right.
type lax struct{ capacity.UsersManager }

func (m lax) TryAllocate(user, partition string, amount capacity.Resource, _ capacity.Mode) (capacity.Decision, error) {
	return capacity.Granted, m.Allocate(user, partition, amount)
}

func TestAdmissionDecidesWhereItIsOffered(t *testing.T) {
	s := build(t, oneNode(t, 100, 25, job(1, 0, 100, 10), job(2, 0, 100, 10)))
	open := wrapped(func(m capacity.UsersManager) capacity.UsersManager { return lax{m} })
	with, without := run(t, open, s), run(t, lacking(open, "try-allocate"), s)
	if with.WrongGrants == 0 || without.WrongGrants > 0 {
		t.Errorf("%d wrong grants with admission, and %d without", with.WrongGrants, without.WrongGrants)
	}
}

func TestLacking(t *testing.T) {
	stale := capacity.Promise{Guarantee: capacity.Eventual, Deadline: time.Second}
	needed := []string{replay.UsersManager, replay.VirtualTime, "active-limit"}
	for _, lacks := range append(needed, "headroom", replay.Simulation, replay.NodeTracker, "may-assign") {
		got := simulate.Lacking(replay.Declaration{Promise: stale, Lacks: []string{lacks}})
		if (got == lacks) != slices.Contains(needed, lacks) || got != lacks && got != "" {
			t.Errorf("without %s it lacks %q", lacks, got)
		}
	}
}
