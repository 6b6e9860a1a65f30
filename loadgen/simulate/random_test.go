package simulate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/preempt"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/loadgen/scenario"
	"github.com/headroom/headroom/plugins/concurrent"
)

var policies = []*preempt.Policy{nil, new(preempt.Minimum), new(preempt.Balance)}

// random has nested queues, weights, either calculator, each ordering, and jobs
// of each kind, with masters, stages and containers of several shapes.
func random(t *testing.T, seed uint64) *scheduler.Scenario {
	r := rand.New(rand.NewPCG(seed, 0))
	var jobs []string
	for range 40 {
		task := func(kind string) string {
			return fmt.Sprintf(`{"container.type": %q, "count": %d, "container.duration.ms": %d, "container.request.delay": %d,
				"container.memory-mb": %d, "container.vcores": %d}`,
				kind, 1+r.IntN(30), 1+r.IntN(30_000), r.IntN(2)*r.IntN(3000), 1+r.IntN(3000), 1+r.IntN(3))
		}
		start, kind := r.IntN(300_000), []string{"mapreduce", "mapreduce", "dag", "dag", "stream"}[r.IntN(5)]
		jobs = append(jobs, fmt.Sprintf(`{"job.start.ms": %d, "job.end.ms": %d, "yarn.sls.am.type": %q,
			"job.user": "u%d", "job.tasks": [%s, %s]}`,
			start, start+1+r.IntN(30_000), kind, r.IntN(8), task("map"), task("reduce")))
	}
	return build(t, scenario.Options{
		Trace: file(t, jobs...), Cluster: fmt.Sprintf("memory=%dGi,vcores=%d", 60+r.IntN(200), 60+r.IntN(200)),
		Policy: policies[seed%3],
		Configs: append(config(t, "root.queues=a,b", "root.a.capacity=70", "root.b.capacity=30", "root.a.maximum-capacity=80",
			"root.a.queues=x,y", "root.a.x.capacity=60", "root.a.y.capacity=40", "root.user-settings.u1.weight=2",
			"root.user-settings.u2.weight=0.5",
			"root.a.y.ordering-policy=fair", "root.b.ordering-policy=fair",
			"root.b.ordering-policy.fair.enable-size-based-weight=true",
			fmt.Sprint("minimum-user-limit-percent=", r.IntN(50)),
			fmt.Sprint("user-limit-factor=", []float64{-1, 0.5, 1, 3}[r.IntN(4)]),
			"resource-calculator=org.apache.hadoop.yarn.util.resource."+[]string{"Default",
				"Dominant"}[seed%2]+"ResourceCalculator",
			fmt.Sprint("maximum-am-resource-percent=", []float64{0.05, 0.1, 0.5}[r.IntN(3)]),
			fmt.Sprint("root.a.max-parallel-apps=", 3+r.IntN(20)), fmt.Sprint("user.max-parallel-apps=", 1+r.IntN(8))),
			file(t, fmt.Sprint(settings.PreemptionKey, "=", r.IntN(2) == 0), fmt.Sprint(settings.ClearsNodesKey, "=", r.IntN(2) == 0),
				fmt.Sprint(settings.BalanceKey, "enabled=", r.IntN(2) == 0), settings.BalanceKey+"max-wait-before-kill=20000")),
	})
}

func expectExact(t *testing.T, name string, m metrics) {
	t.Helper()
	if m.Decisions == 0 || m.WrongGrants+m.WrongRefusals > 0 || m.OvershootMax+m.WronglyIdle > 0 {
		t.Errorf("%s: %+v", name, m)
	}
}

func expectExactDesigns(t *testing.T, s *scheduler.Scenario) (locking, sharded metrics) {
	t.Helper()
	locking, sharded = run(t, openLocking, s), run(t, openSharded, s)
	expectExact(t, "locking", locking)
	expectExact(t, "sharded", sharded)
	if locking.LimitErrorMax > 0 || locking.WronglyPreempted > 0 || locking.Jobs+locking.AbandonedJobs != len(s.Jobs) {
		t.Errorf("locking: %+v", locking)
	}
	// Only balance reads the published limit. A standstill ends later if a refresh is due.
	if (s.Policy == nil || *s.Policy != preempt.Balance) && locking.AbandonedJobs == 0 {
		expect(t, sharded, locking, "Decisions", "LimitErrorMax", "LimitErrorP99")
	}
	return locking, sharded
}

func TestRandomScenarios(t *testing.T) {
	var grants, refusals, preempted int64
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := random(t, seed)
			locking, sharded := expectExactDesigns(t, s)
			if sharded.LimitErrorMax > 0 {
				t.Errorf("a limit of sharded was off by %v", sharded.LimitErrorMax)
			}
			// As the implementation, the reference model checks the simulator's running totals.
			expect(t, run(t, openModel, s), locking)

			lazy := run(t, openConcurrent, s)
			expect(t, run(t, openConcurrent, s), lazy)
			every, err := try(t, openConcurrent, s, true)
			if err != nil {
				t.Fatal(err)
			}
			// More heartbeats hear the same answers more often, and change no schedule.
			expect(t, *every, lazy, "Decisions", "WrongGrants", "WrongRefusals", "LimitErrorP99", "WronglyIdle")
			grants, refusals, preempted = grants+lazy.WrongGrants, refusals+lazy.WrongRefusals, preempted+lazy.WronglyPreempted
		})
	}
	if grants == 0 || refusals == 0 || preempted == 0 {
		t.Errorf("stale limits caused %d wrong grants, %d wrong refusals and %d wrong kills: the scenarios are too easy", grants, refusals, preempted)
	}
}

// Forty users wait in one queue, so a plan from the head of the line leaves most of them out.
func TestPreemptionPlansAsIfItReadTheWholeLine(t *testing.T) {
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 1))
		var jobs []string
		for user := range 40 {
			jobs = append(jobs, fmt.Sprintf(`{"job.start.ms": %d, "job.user": %d,
				"job.tasks": [{"count": %d, "duration.ms": %d, "container.memory-mb": %d}]}`,
				min(user, 1+r.IntN(20))*1000, user, 1+r.IntN(60), 5000+r.IntN(30_000), 1024<<r.IntN(3)))
		}
		options := oneNode(t, 150, 2+r.IntN(8), jobs...)
		options.Policy = policies[1+seed%2]
		s := build(t, options)
		lazy := run(t, openConcurrent, s)
		whole, err := try(t, openConcurrent, s, true)
		if err != nil || lazy.Preempted == 0 {
			t.Fatalf("seed %d: %d were preempted: %v", seed, lazy.Preempted, err)
		}
		expect(t, lazy, *whole, "Decisions", "WrongGrants", "WrongRefusals", "LimitErrorP99", "WronglyIdle")
	}
}

func TestAllWorkIsDoneOrLost(t *testing.T) {
	s := build(t, scenario.Options{Policy: new(preempt.Balance)})
	m, _ := expectExactDesigns(t, s)
	work := m.WorkLost
	for _, j := range s.Jobs {
		work += float64(j.Tasks[0].Count) * j.Tasks[0].Duration.Seconds() / 2000
	}
	if used := m.Utilization * m.Seconds; m.Preempted == 0 || math.Abs(used-work) > 0.01 {
		t.Errorf("%v cluster-seconds were used for %v of work, with %d preempted", used, work, m.Preempted)
	}
}

func TestPublicTraces(t *testing.T) {
	const dir = "../../../shared/inputs/traces"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the public traces are absent")
	}
	for name, jobs := range map[string]int{
		"KTH-SP2-1996-2.1-cln.swf.gz": 28_476 - 9, "NASA-iPSC-1993-3.1-cln.swf.gz": 18_239 - 173,
		"HPC2N-2002-excerpt.swf.gz": 3170 - 25,
		"sls-two-jobs.json":         2, "sls-dag.json": 2, "sls-doc-with-comments.json": 2,
	} {
		t.Run(name, func(t *testing.T) {
			if m, _ := expectExactDesigns(t, build(t,
				scenario.Options{Trace: filepath.Join(dir, name), Speedup: 10})); m.Jobs != jobs {
				t.Errorf("%d jobs finished, want %d", m.Jobs, jobs)
			}
		})
	}
}

// BenchmarkJobs repeats the built-in trace. Its ns/job should not grow.
func BenchmarkJobs(b *testing.B) {
	for _, copies := range []int{1, 10} {
		b.Run(fmt.Sprint("copies=", copies), func(b *testing.B) {
			s := build(b, scenario.Options{})
			hour := len(s.Jobs)
			s.Jobs = slices.Repeat(s.Jobs, copies)
			for i := range s.Jobs {
				s.Jobs[i].Submit += time.Duration(i/hour) * 2 * time.Hour
			}
			for b.Loop() {
				run(b, openConcurrent, s)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(s.Jobs)), "ns/job")
		})
	}
}

// BenchmarkWaitingUsers has all users come at once. Its ns/user should not grow.
func BenchmarkWaitingUsers(b *testing.B) {
	open := func(clock capacity.Clock) (capacity.Implementation, error) {
		return concurrent.Open(clock, concurrent.DefaultOptions())
	}
	for i, name := range []string{"off", "minimum", "balance"} {
		for _, users := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("preemption=%s/users=%d", name, users), func(b *testing.B) {
				rows := []string{"; MaxProcs: 5000"}
				for user := range users {
					rows = append(rows, job(user, 0, 50, 60+user%7))
				}
				s := build(b, scenario.Options{Trace: file(b, rows...), Policy: policies[i]})
				for b.Loop() {
					run(b, open, s)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*users), "ns/user")
			})
		}
	}
}
