package replay

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// probe refuses the user "over", and calls during in every may-assign.
type probe struct {
	capacity.UsersManager
	during func()
}

func (p probe) Close() {}

func (p probe) MayAssign(user, _ string, _ capacity.Mode) bool {
	p.during()
	return user != "over"
}

func measure(t *testing.T, workers int, plan Plan, during func()) *Measurement {
	t.Helper()
	host, _ := NewHost("probe", func(capacity.Clock) (capacity.Implementation, error) {
		return capacity.Implementation{
			NewUsersManager: func(capacity.Queue) (capacity.UsersManager, error) { return probe{during: during}, nil },
		}, nil
	})
	if err := host.Open(t.Context(), Setup{Queues: make([]capacity.Queue, 1)}); err != nil {
		t.Fatal(err)
	}
	tapes := make([][]op.Op, workers)
	for i := range tapes {
		tapes[i] = []op.Op{{Code: op.MayAssign, Name: "over"}, {Code: op.MayAssign}, {Code: op.MayAssign}}
	}
	m, err := host.Measure(t.Context(), op.Compile(tapes...), plan)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEveryStepIsCountedAndASampleIsTimed(t *testing.T) {
	m := measure(t, 4096, Plan{Warmup: 10 * time.Millisecond, Duration: 500 * time.Millisecond, SampleEvery: 8}, func() {})
	var steps int64
	for _, w := range m.Workers {
		steps += w.Steps
	}
	if timed := m.Latencies[0].TotalCount(); m.Asked != steps || timed > steps/7 || timed < steps/9-4096 {
		t.Errorf("%d steps, %d asked, %d timed", steps, m.Asked, timed)
	}
	if off := m.Refused - steps/3; off < -4096 || off > 4096 || steps == 0 {
		t.Errorf("%d of %d were refused, not a third", m.Refused, steps)
	}
}

func TestPacingChargesAStallToEveryStepThatItDelayed(t *testing.T) {
	var calls atomic.Int64
	m := measure(t, 1, Plan{Duration: time.Second, Rate: 1000}, func() {
		if calls.Add(1)%200 == 0 { // It stalls repeatedly, since the warm-up might absorb a single stall.
			time.Sleep(300 * time.Millisecond)
		}
	})
	if steps := m.Workers[0].Steps; steps > m.Elapsed.Milliseconds()+1 {
		t.Errorf("%d steps in %v", steps, m.Elapsed)
	}
	// Of the steps that a stall delays, 200 were due 100 ms or more before it ended.
	if p90 := time.Duration(m.Latencies[0].ValueAtQuantile(90)); p90 < 100*time.Millisecond {
		t.Errorf("p90 is %v", p90)
	}
}

func TestCallerLockLetsOneStepInAtATime(t *testing.T) {
	for _, locked := range []bool{true, false} {
		var inside atomic.Int64
		var overlapped atomic.Bool
		measure(t, 8, Plan{Duration: 200 * time.Millisecond, CallerLock: locked}, func() {
			if inside.Add(1) > 1 {
				overlapped.Store(true)
			}
			time.Sleep(time.Millisecond)
			inside.Add(-1)
		})
		if overlapped.Load() == locked {
			t.Errorf("caller lock %v: steps overlapped: %v", locked, overlapped.Load())
		}
	}
}
