package properties

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/part"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/faulty"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/properties/internal/scenario"
)

type opener = func(capacity.Clock) (capacity.Implementation, error)

func planted(fault string) opener {
	return func(clock capacity.Clock) (capacity.Implementation, error) { return faulty.Open(clock, fault) }
}

func lacking(features ...string) opener {
	return func(clock capacity.Clock) (capacity.Implementation, error) {
		implementation := locking.Open(clock, locking.Options{})
		implementation.Lacks = features
		return implementation, nil
	}
}

// only narrows the rounds to one search, which runs until g is violated.
func only(t *testing.T, name string, g *guarantee) {
	all := searches
	t.Cleanup(func() { searches = all })
	s := all[slices.IndexFunc(all, func(s search) bool { return s.name == name })]
	s.aims = aims(g)
	searches = []search{s}
}

func check(t *testing.T, open opener, options Options) *Report {
	t.Helper()
	report, err := Check(t.Context(), inProcess("subject", open), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func (r *Report) on(g *guarantee) Outcome {
	return r.Outcomes[slices.IndexFunc(r.Outcomes, func(o Outcome) bool { return o.Guarantee == g.name })]
}

// firstViolation runs one search without shrinking, which is tested elsewhere.
func firstViolation(t *testing.T, open opener, name string, g *guarantee) *violation {
	s := &searches[slices.IndexFunc(searches, func(s search) bool { return s.name == name })]
	for round := range 200 {
		for n := range s.scenarios {
			host, err := replay.NewHost("subject", open)
			if err != nil {
				t.Fatal(err)
			}
			offer := host.Declaration()
			run := &trial{ctx: t.Context(), subject: host, offer: offer, scenario: s.generate(1, round, n, offer), patience: shrinkPatience}
			if err := run.run(); run.violations[g] != nil || err != nil {
				return run.violations[g]
			}
		}
	}
	return nil
}

func TestEveryGuaranteeCanFail(t *testing.T) {
	catches := map[*guarantee]struct {
		search string
		open   opener
	}{
		usersModel: {"user-commands", planted("clamped-release")}, minimumShare: {"user-commands", planted("no-floor")},
		factorCap: {"user-commands", planted("no-cap")}, weightOrder: {"user-commands", planted("inverted-weights")},
		greedyFill: {"greedy", planted("limit-bypass")}, convergence: {"last-writes", planted("missed-last-write")},
		realClockConvergence: {"real-clock", frozen}, boundedStaleness: {"drift", planted("held-activity")},
		exactDecisions: {"near-a-switch", planted("two-corners")}, conservation: {"user-bursts", planted("lost-update")},
		nodeIndexes: {"node-commands", planted("erased-host")}, nodeCapacity: {"node-commands", planted("double-count")},
		maxAllocation: {"node-commands", planted("stale-largest")}, nodeViews: {"node-commands", planted("collapsed-ties")},
		iteration: {"scans", planted("shifting-scan")}, sortedOrder: {"scans", planted("live-sort")},
		linearizability: {"limit-race", planted("torn-read")}, atomicWrites: {"user-race", planted("lost-user")},
		noLeak: {"departing-users", planted("resurrected-user")}, cleanClose: {"closing", planted("leaked-goroutine")},
		noDeadlock: {"user-bursts", planted("lock-order")}, noPanic: {"user-bursts", planted("empty-cache-entry")},
	}
	for _, g := range guarantees {
		catch, listed := catches[g]
		switch {
		case g == givenCases: // it fails in the command's tests
		case !listed:
			t.Errorf("no fault is listed for %s", g.name)
		default:
			if v := firstViolation(t, catch.open, catch.search, g); v == nil || v.expected == v.actual {
				t.Errorf("%s: got the violation %+v", g.name, v)
			}
		}
	}
}

// frozen never refreshes.
func frozen(clock capacity.Clock) (capacity.Implementation, error) {
	implementation, err := concurrent.Open(clock, concurrent.Options{Refresh: time.Hour})
	implementation.Promise.Deadline = time.Millisecond
	return implementation, err
}

func TestEveryGuaranteeAndFaultIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/guarantees.md")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, g := range guarantees {
		names = append(names, g.name)
	}
	for _, fault := range faulty.Faults() {
		names = append(names, fault.Name)
	}
	for _, name := range names {
		if !strings.Contains(string(page), "| `"+name+"` |") {
			t.Errorf("%s has no row", name)
		}
	}
}

func replayed(t *testing.T, open opener, s scenario.Scenario, g *guarantee) *Report {
	t.Helper()
	return check(t, open, Options{Replay: &Counterexample{file: counterexampleFile{Guarantee: g.name, Scenario: s}}})
}

// Four users at MULP 25 end at 26, 26, 26 and 22, so 26 is the lowest ceiling.
func TestTheGreedyCeilingIsTight(t *testing.T) {
	container, size := capacity.Resource{MemoryMB: 1024, VCores: 1}, capacity.Resource{MemoryMB: 102400, VCores: 100}
	setup := replay.Setup{Queues: []capacity.Queue{{
		MinAllocation: container, MULP: 25, Factor: 1, Partitions: map[string]capacity.Partition{"": {Total: size, Min: size, Max: size}},
	}}}
	run := &trial{model: scenario.NewModel(setup)}
	var allocations []op.Op
	for _, user := range []string{"a", "b", "c", "d"} {
		for _, code := range []op.Code{op.Submit, op.Start, op.Ask} {
			run.model.Do(&op.Op{Code: code, Name: user})
		}
		allocations = append(allocations, op.Op{Code: op.Allocate, Name: user, Amount: container})
	}
	_, ceilings := run.ceilings(allocations)
	held := make([]int64, len(allocations))
	for range 100 {
		first := slices.IndexFunc(allocations, func(o op.Op) bool { return run.model.Users(0).MayAssign(o.Name, "", 0) })
		run.model.Do(&allocations[first])
		held[first]++
	}
	if !slices.Equal(held, []int64{26, 26, 26, 22}) || !slices.Equal(ceilings, []int64{26, 26, 26, 26}) {
		t.Errorf("the users hold %v, under ceilings of %v", held, ceilings)
	}
}

func TestIdleEvidenceIsNoPass(t *testing.T) {
	for want, e := range map[string]evidence{
		"it was never put to the test": {},
		"the limit never moved":        {checks: 9, limits: 9, bound: 1},
		"the limit never bound":        {checks: 9, limits: 9, moved: 1},
		"a check ran out of time":      {checks: 9, undecided: 1},
	} {
		c := &checker{evidence: map[*guarantee]*evidence{usersModel: &e}}
		if got := c.outcome(usersModel, nil); got.Verdict != Inconclusive || !strings.HasPrefix(got.Evidence, want) {
			t.Errorf("%s: got %+v", want, got)
		}
	}
}

func TestWhatIsLackingIsUnsupportedAndNeverSent(t *testing.T) {
	// The host refuses a program with an operation that is lacking.
	report := check(t, lacking("may-assign", "headroom", "best", replay.VirtualTime, replay.TypedErrors, replay.Inspecting), Options{Rounds: 1})
	if report.Verdict() != Held || report.on(greedyFill).Verdict != Held ||
		report.on(exactDecisions).Verdict != Unsupported || report.on(noLeak).Verdict != Unsupported {
		t.Error(report)
	}
	if report := check(t, lacking(replay.UsersManager, replay.NodeTracker), Options{Rounds: 1}); report.Verdict() != Inconclusive {
		t.Error(report)
	}
}

func TestNothingRefusedIsSentWithoutTypedErrors(t *testing.T) {
	offer := replay.Declaration{Lacks: []string{replay.TypedErrors, replay.Branch2}}
	for _, s := range searches {
		for n := range min(s.scenarios, 10) {
			generated := s.generate(1, 0, s.scenarios-1-n, offer)
			m := scenario.NewModel(generated.Setup)
			for o := range generated.Ops {
				if !m.Accepts(o) || o.Settings != nil && o.Settings.Formula != capacity.Trunk {
					t.Fatalf("%s: %s", s.name, scenario.Tell(o))
				}
			}
			if err := generated.Validate(); err != nil {
				t.Errorf("%s could not be replayed: %v", s.name, err)
			}
		}
	}
}

func TestShardsSplitTheRounds(t *testing.T) {
	only(t, "greedy", greedyFill)
	rounds := func(shard part.Part) (numbers []int) {
		check(t, lacking(), Options{Rounds: 5, Shard: shard, Progress: func(round int) { numbers = append(numbers, round) }})
		return numbers
	}
	for shard, want := range map[part.Part][]int{{}: {0, 1, 2, 3, 4}, {Index: 2, Count: 2}: {1, 3}, {Index: 8, Count: 8}: {7}} {
		if got := rounds(shard); !slices.Equal(got, want) {
			t.Errorf("shard %v ran rounds %v, want %v", shard, got, want)
		}
	}
}

func TestARaceIsSavedWithItsPictureAndReplays(t *testing.T) {
	only(t, "user-race", linearizability)
	dir := t.TempDir()
	if err := check(t, planted("double-submit"), Options{Rounds: 200}).Save(dir, "../x:a=/b"); err != nil {
		t.Fatal(err)
	}
	stem := filepath.Join(dir, "x_a=_b.linearizability")
	if picture, err := os.ReadFile(stem + ".html"); err != nil || !strings.Contains(string(picture), "submits application") {
		t.Errorf("the picture: %v", err)
	}
	saved, err := ReadCounterexample(stem + ".json")
	if err != nil {
		t.Fatal(err)
	}
	for range 20 { // each replay is bounded by time, which a busy machine eats
		if replayed(t, planted("double-submit"), saved.file.Scenario, linearizability).Verdict() == Violated {
			return
		}
	}
	t.Error("the race did not come back")
}

func FuzzCounterexample(f *testing.F) {
	const head = `{"version":1,"guarantee":"users-model","setup":{"queues":[{"min_allocation":{"memory_mb":1}}],"virtual_clock":true},"steps":`
	for _, steps := range []string{
		`[{"op":"submit","name":"a"},{"op":"all-limit","name":"a"}]}`,
		`[{"kind":"burst","repeat":2,"workers":[[{"op":"submit","name":"a"},{"op":"finish","name":"a"}],[{"op":"users"}]]}]}`,
		`[{"op":"add-node","node":{"id":"n"}},{"kind":"watch","workers":[[{"op":"remove-node","name":"n"}],[{"op":"best","count":1}]]}]}`,
		`[{"kind":"fill","workers":[[{"op":"allocate","name":"a"}]]}]}`, `[{"op":"reconfigure"}]}`, `[{"name":"a"}]}`,
	} {
		f.Add([]byte(head + steps))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var file counterexampleFile
		if file.parse(text) != nil {
			return
		}
		host, _ := replay.NewHost("locking", lacking())
		run := &trial{ctx: t.Context(), subject: host, scenario: &file.Scenario, patience: patience}
		file.Words()
		if err := run.run(); err != nil || len(run.violations) > 0 && run.violations[givenCases] == nil {
			t.Errorf("a file that was accepted gave %v and %v", err, run.violations)
		}
	})
}
