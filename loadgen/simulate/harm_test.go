package simulate_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/loadgen/scenario"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/results"
)

func openUsualConcurrent(clock capacity.Clock) (capacity.Implementation, error) {
	return concurrent.Open(clock, concurrent.DefaultOptions())
}

func harmOf(t *testing.T, open opener, s *scheduler.Scenario) results.Harm {
	t.Helper()
	m := run(t, open, s)
	return m.Harm()
}

func expectAlike(t *testing.T, name string, got, want results.Harm) {
	t.Helper()
	isNear := func(got, want float64) bool { return math.Abs(got-want) <= want/10 }
	if !isNear(got.WronglyIdle, want.WronglyIdle) || !isNear(got.WrongGrants, want.WrongGrants) || want.Share() == 0 {
		t.Errorf("%s turns %+v into %+v", name, want, got)
	}
}

func TestASmallJobFromTheDayBeforeLeavesTheHarm(t *testing.T) {
	t.Parallel()
	const path = "testdata/bursts.sacct.txt"
	bursts, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	longer := file(t, string(bursts), "0|svc|2026-02-28T12:00:00|2026-02-28T12:00:00|2026-03-01T12:50:00|1")
	alone := harmOf(t, openUsualConcurrent, build(t, scenario.Options{Trace: path}))
	beside := harmOf(t, openUsualConcurrent, build(t, scenario.Options{Trace: longer}))
	if math.Abs(alone.Share()-0.065) > 0.001 || math.Abs(beside.Share()-0.065) > 0.001 ||
		!strings.HasPrefix(beside.Period(), "24:00:") {
		t.Errorf("got %+v alone, and %+v beside the service", alone, beside)
	}
}

// burstsAt has two users fight over a queue for about four minutes, at each of the times.
func burstsAt(starts ...int) (jobs []string) {
	for _, at := range starts {
		jobs = append(jobs, job(1, at, 150, 60), job(2, at+20, 120, 40), job(3, at+90, 80, 30))
	}
	return jobs
}

func TestHarmCannotBeDiluted(t *testing.T) {
	const day, year = 86_400, 365 * 86_400
	harm := func(jobs ...[]string) results.Harm {
		return harmOf(t, openConcurrent, build(t, oneNode(t, 200, 10, slices.Concat(jobs...)...)))
	}
	every := func(seconds, count int) (starts []int) {
		for i := range count {
			starts = append(starts, year+i*seconds)
		}
		return starts
	}
	var chatter []string
	for i := range 3000 {
		chatter = append(chatter, job(9, year-1500+i, 1, 1))
	}
	for _, count := range []int{1, 3, 40} { // These last less than an hour, and more.
		bursts := burstsAt(every(400, count)...)
		alone := harm(bursts)
		for name, jobs := range map[string][]string{
			"an early job":           {job(9, 0, 1, 1)},
			"a late job":             {job(9, 2*year, 1, 1)},
			"a service":              {job(9, year-day, 1, 3*day)},
			"a large job on its own": {job(9, year-day, 20, day-100)},
			"many small jobs before": chatter[:1400],
		} {
			expectAlike(t, fmt.Sprintf("%s, beside %d bursts,", name, count), harm(bursts, jobs), alone)
		}
		// These take room that is fought over, and so cause further wrong decisions.
		for name, jobs := range map[string][]string{"a service": {job(9, year+30, 1, year)}, "many small jobs": chatter} {
			if got := harm(bursts, jobs); got.WronglyIdle < 0.9*alone.WronglyIdle || got.WrongGrants < 0.9*alone.WrongGrants {
				t.Errorf("%s amid %d bursts turns %+v into %+v", name, count, alone, got)
			}
		}
		for _, gap := range []int{1000, 3599, day} {
			expectAlike(t, fmt.Sprintf("a gap of %d s between %d bursts", gap, count), harm(burstsAt(every(gap, count)...)), alone)
		}
	}
}

// Beside the lone user of TestLoneUserRampsUp, which leaves 20.25 cluster-seconds idle in its first 45 s.
func TestHarmIsThatOfTheWorstHour(t *testing.T) {
	for _, c := range []struct {
		jobs []string
		want results.Harm
	}{
		{[]string{job(1, 0, 100, 1000)}, results.Harm{To: 1045, Seconds: 1045, WronglyIdle: 20.25 / 1045}},
		{[]string{job(1, 0, 100, 1e9)}, results.Harm{To: 3600, Seconds: 3600, WronglyIdle: 20.25 / 3600}},
		// The clock reads 99,045 s when the short jobs begin. The hour that ends at its
		// next minute after their last refusal has both, whatever the time between them.
		{
			[]string{job(1, 0, 100, 99_000), job(1, 200_000, 100, 55), job(1, 300_000, 100, 9000)},
			results.Harm{From: 95_640, To: 300_095, Seconds: 3600, WronglyIdle: 40.5 / 3600},
		},
	} {
		got := harmOf(t, openConcurrent, build(t, oneNode(t, 100, 10, c.jobs...)))
		if c.want.WronglyIdle = math.Round(c.want.WronglyIdle*1e6) / 1e6; got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.jobs, got, c.want)
		}
	}
}

func TestRightDecisionsElsewhereDoNotDiluteWrongGrants(t *testing.T) {
	open := wrapped(func(m capacity.UsersManager) capacity.UsersManager { return lax{m} })
	harm := func(more ...string) results.Harm {
		options := oneNode(t, 2100, 100, append(more, job(1, 100, 2000, 10))...)
		options.Configs = append(options.Configs, config(t, "root.q.user-limit-factor=0.5")...)
		return harmOf(t, open, build(t, options))
	}
	// The limit of 1,050 admits 1,051 containers.
	alone := harm()
	if alone.Share() != 949.0/2000 {
		t.Errorf("got %+v", alone)
	}
	expectAlike(t, "jobs within their limit", harm(job(2, 0, 1000, 1), job(2, 50, 1000, 1), job(2, 105, 100, 1)), alone)
}

func TestAnExactDesignDoesNoHarm(t *testing.T) {
	m := run(t, openLocking, build(t, oneNode(t, 200, 10, burstsAt(0)...)))
	if m.WorstPeriod != nil || m.Harm().Share() != 0 {
		t.Errorf("got %+v", m.Harm())
	}
}
