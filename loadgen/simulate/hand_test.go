package simulate_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/preempt"
	"github.com/headroom/headroom/loadgen/replay"
)

// Every expected value in this file is derived in its comment.

func expect(t *testing.T, got, want metrics, ignored ...string) {
	t.Helper()
	ignore := cmpopts.IgnoreFields(metrics{}, append(ignored, "Shares", "Queues", "WorstPeriod", "PeakPlacements")...)
	if diff := cmp.Diff(want, got, ignore, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestLoneUserRampsUp(t *testing.T) {
	s := build(t, oneNode(t, 100, 10, job(1, 0, 100, 1000)))

	// The exact limit is always one container above the user, so all 100 come at once.
	atOnce := metrics{Jobs: 1, Seconds: 1000, Decisions: 100, TurnaroundP50: 1000, TurnaroundP99: 1000, Utilization: 1,
		JainIndex: 1}
	expect(t, run(t, openLocking, s), atOnce)
	expect(t, run(t, openSharded, s), atOnce, "LimitErrorMax", "LimitErrorP99")

	// The first limit, 10, admits 11 containers, and each refresh two more. So
	// at second k the user holds 11 + 2k and is refused, until second 45.
	// Idle: 89 + 87 + … + 1 = 45² container-seconds. At a refusal the limit is
	// 2 too low: of 12 at first, then of 14.
	expect(t, run(t, openConcurrent, s), metrics{
		Jobs: 1, Seconds: 1045, Decisions: 145, WrongRefusals: 45, LimitErrorMax: 2.0 / 12, LimitErrorP99: 2.0 / 14,
		WronglyIdle: 20.25, TurnaroundP50: 1045, TurnaroundP99: 1045, Utilization: 1000.0 / 1045, JainIndex: 1,
	})
}

// Exact limits place all 100 in the first second. Stale ones place 11 in it, and 2 in each later one.
func TestPeakPlacements(t *testing.T) {
	s := build(t, oneNode(t, 100, 10, job(1, 0, 100, 1000)))
	if exact, stale := run(t, openLocking, s).PeakPlacements, run(t, openConcurrent, s).PeakPlacements; exact != 100 || stale != 11 {
		t.Errorf("the busiest seconds had %d and %d placements", exact, stale)
	}
}

func TestRoomBeyondTheCapIsNotWronglyIdle(t *testing.T) {
	options := oneNode(t, 100, 10, job(1, 0, 100, 1000))
	options.Configs = append(options.Configs, config(t, "root.q.user-limit-factor=0.2")...)
	s := build(t, options)
	s.Jobs[0].Tasks[0].Count = 22
	// Exact limits stop at 21, so 10 + 8 + 6 + 4 + 2 container-seconds are lost.
	if m := run(t, openConcurrent, s); m.WronglyIdle != 0.3 || m.WrongRefusals != 5 {
		t.Errorf("%v cluster-seconds were idle after %d wrong refusals, want 0.3 after 5", m.WronglyIdle,
			m.WrongRefusals)
	}
}

// User 1 holds 3 containers at second 0 and 5 at second 1, wrongly refused each
// time with 7 and 5 free. At second 2 the refresh publishes 6 just before user 2
// comes and halves the exact limit to 3: user 1 wrongly gets 2 more. User 2 gets
// its 2, and user 1, alone again, is wrongly refused the last until second 3.
// Its final 2 run from second 100. Decisions: 4 + 3 + 7 + 1 + 2.
func TestStaleLimitFavoursTheIncumbent(t *testing.T) {
	expect(t, run(t, openConcurrent, build(t, oneNode(t, 10, 20, job(1, 0, 10, 100), job(2, 2, 2, 100)))), metrics{
		Jobs: 2, Seconds: 200, Decisions: 17, WrongGrants: 2, WrongRefusals: 3, LimitErrorMax: 1, LimitErrorP99: 1,
		OvershootMax: 2.0 / 3,
		WronglyIdle:  1.3, TurnaroundP50: 100, TurnaroundP99: 200, Utilization: 0.6, JainIndex: 1,
	})
}

// User 1 fills 10 containers for 100 s. At second 10 user 2, whose minimum is 5,
// asks for 5 for 10 s. The next round of preemption is at second 12.
func TestNewcomerInAFullQueue(t *testing.T) {
	options := oneNode(t, 10, 50, job(1, 0, 10, 100), job(2, 10, 5, 10))

	// It lacks half the cluster for 90 s.
	expect(t, run(t, openLocking, build(t, options)), metrics{
		Jobs: 2, Seconds: 110, Decisions: 15, BelowMinimum: 45, WaitP99: 90, TimeToMinimumP99: 90,
		TurnaroundP50: 100, TurnaroundP99: 100, Utilization: 1050.0 / 1100, JainIndex: 1,
	})

	// Five containers die after 12 s, and run again from second 22.
	options.Policy = new(preempt.Minimum)
	expect(t, run(t, openLocking, build(t, options)), metrics{
		Jobs: 2, Seconds: 122, Decisions: 20, BelowMinimum: 1, WaitP99: 2, TimeToMinimumP99: 2,
		TurnaroundP50: 12, TurnaroundP99: 122, Utilization: 1110.0 / 1220, JainIndex: 1, Preempted: 5, WorkLost: 6,
	})

	// The all-users limit is 11/2, rounded up, and user 1 stays above it: 3 die.
	// Both ask at 7 and 3 until second 22, when user 1 is skipped twice for
	// user 2's last two and then gets one. It gets the others at second 32.
	options.Policy = new(preempt.Balance)
	expect(t, run(t, openLocking, build(t, options)), metrics{
		Jobs: 2, Seconds: 132, Decisions: 20, BelowMinimum: 0.5*2 + 0.2*10, WaitP99: 2, TimeToMinimumP99: 12,
		TurnaroundP50: 22, TurnaroundP99: 132, Utilization: 1086.0 / 1320, JainIndex: 100.0 / (2 * (49 + 9)),
		Preempted: 3, WorkLost: 3.6,
	})

	// With a limit of 5 in place of 6, one more dies.
	low := wrapped(func(m capacity.UsersManager) capacity.UsersManager { return lowForAll{m} })
	if m := run(t, low, build(t, options)); m.Preempted != 4 || m.WronglyPreempted != 1 || m.WorkLost != 4.8 {
		t.Errorf("%d preempted, %d wrongly, losing %v; want 4, 1 and 4.8", m.Preempted, m.WronglyPreempted, m.WorkLost)
	}
}

type lowForAll struct{ capacity.UsersManager }

func (m lowForAll) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	if scope == capacity.AllUsers {
		return capacity.Resource{MemoryMB: 5 * 1024}
	}
	return m.UsersManager.Limit(user, partition, scope, mode)
}

// With MULP 100 nobody is skipped, so the older job takes all although the other
// user has nothing. With MULP 10 they share.
func TestOrderComesBeforeTheLimit(t *testing.T) {
	for mulp, wait := range map[int]float64{100: 50, 10: 0} {
		s := build(t, oneNode(t, 10, mulp, job(1, 0, 10, 50), job(2, 0, 10, 50)))
		if m := run(t, openLocking, s); m.WaitP99 != wait {
			t.Errorf("with MULP %d the second job waited %v s, want %v", mulp, m.WaitP99, wait)
		}
	}
}

func TestMostUnderservedQueueGoesFirst(t *testing.T) {
	options := oneNode(t, 20, 100, job(1, 0, 20, 64), job(2, 0, 20, 64))
	options.Configs = config(t, "root.queues=a,b", "root.a.capacity=25", "root.b.capacity=75", "user-limit-factor=4")
	shares := run(t, openLocking, build(t, options)).Shares
	// They hold 5 and 15 for 64 s, then the other 15 and 5. 128 s make 256 half-seconds.
	for i, share := range []float64{0.25, 0.75} {
		u, half := shares.Users[i], func(x float64) []float64 { return slices.Repeat([]float64{x}, 128) }
		if shares.StepSeconds != 0.5 || u.Minimum != share ||
			!slices.Equal(u.Share, append(half(share), half(1-share)...)) ||
			!slices.Equal(u.Asking, append(half(1), half(0)...)) {
			t.Errorf("in steps of %v s: %+v", shares.StepSeconds, u)
		}
	}
}

// The master starts at 0, and the maps a heartbeat later. The longer map ends at 16, and the reduce
// runs until 36. Work: 36 + 10 + 15 + 2 × 20 container-seconds.
func TestStagesOfAMapReduceJob(t *testing.T) {
	m := run(t, openLocking, build(t, oneNode(t, 10, 100, `{"job.tasks": [
		{"container.type": "reduce", "container.duration.ms": 20000, "container.memory-mb": 1500},
		{"container.duration.ms": 10000}, {"container.duration.ms": 15000}]}`)))
	expect(t, m, metrics{
		Jobs: 1, Seconds: 36, Decisions: 4, TurnaroundP50: 36, TurnaroundP99: 36, Utilization: 101.0 / 360,
		JainIndex: 1, BelowMinimum: 0.2,
	})
}

// A job fills the node until second 21. The second one's master starts then, and its task of 10 s a heartbeat later.
func TestOnlyADAGIsDelayedAndFromItsSubmission(t *testing.T) {
	const first = `{"job.tasks": [{"duration.ms": 20000}]}`
	const second = `{"yarn.sls.am.type": %q, "job.tasks": [{"duration.ms": 10000, "container.request.delay": %d}]}`
	for _, c := range []struct {
		kind  string
		delay int
		want  float64
	}{{"mapreduce", 100_000, 32}, {"dag", 100_000, 110}, {"dag", 15_000, 32}} {
		s := build(t, oneNode(t, 2, 100, first, fmt.Sprintf(second, c.kind, c.delay)))
		if m := run(t, openLocking, s); m.Seconds != c.want {
			t.Errorf("%+v: it ended at second %v", c, m.Seconds)
		}
	}
}

func TestAStreamJobLastsUntilItsEnd(t *testing.T) {
	stream := func(containers, endSecond int) string {
		return fmt.Sprintf(`{"yarn.sls.am.type": "stream", "job.end.ms": %d,
			"job.tasks": [{"count": %d, "duration.ms": 10000}]}`, endSecond*1000, containers)
	}
	// From a heartbeat after the master, two containers start every 10 s, and the last two are cut short.
	expect(t, run(t, openLocking, build(t, oneNode(t, 10, 100, stream(2, 595)))), metrics{
		Jobs: 1, Seconds: 595, Decisions: 1 + 2*60, TurnaroundP50: 595, TurnaroundP99: 595, Utilization: (595 + 2*594.0) / 5950,
		JainIndex: 1, BelowMinimum: 0.2,
	})
	// The first never gets all that it asks for. The second's master starts only
	// after its end, so it ends at once.
	expect(t, run(t, openLocking, build(t, oneNode(t, 3, 100, stream(5, 25), stream(1, 5)))), metrics{
		Jobs: 2, Seconds: 25, Decisions: 1 + 2*3 + 1, WaitP99: 25, TurnaroundP50: 25, TurnaroundP99: 25,
		Utilization: (25 + 2*24.0) / 75, JainIndex: 1, BelowMinimum: 2.0 / 3,
	})
}

// Both masters start before any task is asked for, and fill the node.
func TestStandstillAbandonsOneJob(t *testing.T) {
	options := oneNode(t, 2, 100, `{"job.count": 2, "yarn.sls.am.type": "dag",
		"job.tasks": [{"container.duration.ms": 1000, "container.request.delay": 1000}]}`)
	options.Configs = append(options.Configs, config(t, "maximum-am-resource-percent=1")...)
	m := run(t, openConcurrent, build(t, options))
	if m.Jobs != 1 || m.AbandonedJobs != 1 {
		t.Errorf("%d jobs finished and %d were abandoned, want 1 and 1", m.Jobs, m.AbandonedJobs)
	}
}

type refusing struct{ capacity.UsersManager }

func (refusing) MayAssign(user, _ string, _ capacity.Mode) bool { return user != "user2" }

func TestRefusingForEverEndsTheRun(t *testing.T) {
	open := func(clock capacity.Clock) (capacity.Implementation, error) {
		var tick func()
		tick = func() { clock.AfterFunc(100*time.Millisecond, tick) }
		tick()
		return wrapped(func(m capacity.UsersManager) capacity.UsersManager { return refusing{m} })(clock)
	}
	options := oneNode(t, 10, 50, job(1, 0, 10, 100), job(2, 10, 5, 10))
	options.Policy = new(preempt.Minimum)
	m := run(t, open, build(t, options))
	if m.Jobs != 1 || m.AbandonedJobs != 1 || m.WrongRefusals == 0 || m.Preempted != 5 {
		t.Errorf("got %+v", m)
	}
}

type forgetful struct{ capacity.UsersManager }

func (forgetful) Allocate(string, string, capacity.Resource) error { return nil }

type panicking struct{ capacity.UsersManager }

func (panicking) Finish(string, capacity.AppID) error { panic("lost") }

func TestBrokenImplementationIsAnError(t *testing.T) {
	s := build(t, oneNode(t, 10, 100, job(1, 0, 1, 7)))
	_, err := try(t, wrapped(func(m capacity.UsersManager) capacity.UsersManager { return forgetful{m} }), s, false)
	if err == nil || !strings.Contains(err.Error(), `at 7s, release of "user1" was refused`) {
		t.Errorf("a lost allocation gave %v", err)
	}
	_, err = try(t, wrapped(func(m capacity.UsersManager) capacity.UsersManager { return panicking{m} }), s, false)
	if fault, ok := errors.AsType[*replay.Fault](err); !ok || fault.Kind != replay.Panic {
		t.Errorf("a panic gave %v", err)
	}
}
