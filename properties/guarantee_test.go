package properties

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/part"
	"github.com/headroom/headroom/internal/vectors"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/faulty"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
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

func check(t *testing.T, open opener, options Options) *Report {
	t.Helper()
	report, err := Check(t.Context(), inProcess("subject", open), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func outcomeOf(r *Report, name string) Outcome {
	return r.Outcomes[slices.IndexFunc(r.Outcomes, func(o Outcome) bool { return o.Guarantee == name })]
}

// checkOnly runs just the searches that test one property.
func checkOnly(t *testing.T, open opener, name string, options Options) *Report {
	t.Helper()
	options.Only = []string{name}
	return check(t, open, options)
}

// firstViolation runs g's first search without shrinking, which is tested elsewhere.
func firstViolation(t *testing.T, g *engine.Guarantee) *engine.Violation {
	search := g.Searches[0]
	for round := range 200 {
		for n := range search.Scripts {
			host, err := replay.NewHost("subject", planted(g.Fault))
			if err != nil {
				t.Fatal(err)
			}
			offer := host.Declaration()
			p := &engine.Playback{Context: t.Context(), Subject: host, Offer: offer, Script: search.Script(1, round, n, offer), Patience: 80 * time.Millisecond}
			if err := p.Run(); p.Violation(g) != nil || err != nil {
				return p.Violation(g)
			}
		}
	}
	return nil
}

func TestEveryGuaranteeCanFail(t *testing.T) {
	cases, err := vectors.Read("../capacity/testdata/user-limits.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range engine.All() {
		// The race detector needs a process of its own, so TestLongInterleave tests this property.
		if g.ByDetector {
			continue
		}
		if g.OnGiven != nil {
			if report := check(t, planted(g.Fault), Options{Cases: cases[:40]}); outcomeOf(report, g.Name).Verdict != Violated {
				t.Error(report)
			}
		} else if v := firstViolation(t, g); v == nil || v.Expected == v.Actual {
			t.Errorf("%s: got the violation %+v", g.Name, v)
		}
	}
}

// An operation that no property listens to would be played and never judged.
func TestAWrongAnswerToAnyOperationIsAViolation(t *testing.T) {
	for _, code := range op.Codes(func(spec *op.Spec) bool { return spec.Component == op.OnUsers || spec.Component == op.OnNodes }) {
		host, err := replay.NewHost("locking", lacking())
		if err != nil {
			t.Fatal(err)
		}
		o := op.Op{Code: code, Name: "a", Settings: &capacity.Queue{}, Node: &capacity.Node{ID: "a"}}
		s := &script.Script{Setup: replay.Setup{Queues: []capacity.Queue{{}}}, Steps: script.Calls(o)}
		p := &engine.Playback{Context: t.Context(), Subject: liar{host}, Offer: host.Declaration(), Script: s}
		if err := p.Run(); err != nil || len(violated(p)) == 0 {
			t.Errorf("a wrong answer to %v passed, with the error %v", code, err)
		}
		if words := script.Tell(&o); strings.Contains(words, "{") {
			t.Errorf("%v is told as %q", code, words)
		}
	}
}

type liar struct{ replay.Subject }

func (l liar) Record(ctx context.Context, program *op.Program) ([][]op.Result, error) {
	history, err := l.Subject.Record(ctx, program)
	history[0][0].Err = "a lie"
	return history, err
}

func violated(p *engine.Playback) (names []string) {
	for _, g := range engine.All() {
		if p.Violation(g) != nil {
			names = append(names, g.Name)
		}
	}
	return names
}

// continuation matches the place where a string literal is continued on the next line.
var continuation = regexp.MustCompile(`" \+\s+"`)

func TestEachFileHoldsOneGuaranteeOfItsName(t *testing.T) {
	for _, g := range engine.All() {
		source, err := os.ReadFile(strings.ReplaceAll(g.Name, "-", "_") + ".go")
		joined := continuation.ReplaceAllString(string(source), "")
		if err != nil || strings.Count(joined, "engine.Declare(") != 1 || !strings.Contains(joined, g.Statement) {
			t.Errorf("%s does not have a file to itself: %v", g.Name, err)
		}
	}
}

func TestEveryGuaranteeAndFaultIsDocumented(t *testing.T) {
	properties, err := os.ReadFile("../docs/check.md")
	faults, errOfFaults := os.ReadFile("../plugins/faulty/README.md")
	if err != nil || errOfFaults != nil {
		t.Fatal(err, errOfFaults)
	}
	page := string(properties) + string(faults)
	var names []string
	for _, g := range engine.All() {
		names = append(names, g.Name)
	}
	for _, fault := range faulty.Faults() {
		names = append(names, fault.Name)
	}
	for _, name := range names {
		if !strings.Contains(page, "| `"+name+"` |") {
			t.Errorf("%s has no row", name)
		}
	}
}

// Four users at MULP 25 end at 26, 26, 26 and 22, so 26 is the lowest ceiling.
func TestTheGreedyCeilingIsTight(t *testing.T) {
	container, size := capacity.Resource{MemoryMB: 1024, VCores: 1}, capacity.Resource{MemoryMB: 102400, VCores: 100}
	setup := replay.Setup{Queues: []capacity.Queue{{
		MinAllocation: container, MULP: 25, Factor: 1, Partitions: map[string]capacity.Partition{"": {Total: size, Min: size, Max: size}},
	}}}
	m := script.NewModel(setup)
	var allocations []op.Op
	for _, user := range []string{"a", "b", "c", "d"} {
		for _, code := range []op.Code{op.Submit, op.Start, op.Ask} {
			m.Do(&op.Op{Code: code, Name: user})
		}
		allocations = append(allocations, op.Op{Code: op.Allocate, Name: user, Amount: container})
	}
	_, ceilings := greedyCeilings(m.Users(0), allocations)
	held := make([]int64, len(allocations))
	for range 100 {
		first := slices.IndexFunc(allocations, func(o op.Op) bool { return m.Users(0).MayAssign(o.Name, "", 0) })
		m.Do(&allocations[first])
		held[first]++
	}
	if !slices.Equal(held, []int64{26, 26, 26, 22}) || !slices.Equal(ceilings, []int64{26, 26, 26, 26}) {
		t.Errorf("the users hold %v, under ceilings of %v", held, ceilings)
	}
}

func TestWhatIsLackingIsUnsupportedAndNeverSent(t *testing.T) {
	// The host refuses a program with an operation that is lacking.
	report := check(t, lacking("may-assign", "headroom", "best", replay.VirtualTime, replay.TypedErrors, replay.Inspecting), Options{Rounds: 1})
	if report.Verdict() != Held || outcomeOf(report, "greedy-fill").Verdict != Held ||
		outcomeOf(report, "exact-decisions").Verdict != Unsupported || outcomeOf(report, "no-leak").Verdict != Unsupported {
		t.Error(report)
	}
	if report := check(t, lacking(replay.UsersManager, replay.NodeTracker), Options{Rounds: 1}); report.Verdict() != Inconclusive {
		t.Error(report)
	}
}

func TestNothingRefusedIsSentWithoutTypedErrors(t *testing.T) {
	offer := replay.Declaration{Lacks: []string{replay.TypedErrors, replay.Branch2}}
	for _, s := range generate.Stock {
		for n := range min(s.Scripts, 10) {
			generated := s.Script(1, 0, s.Scripts-1-n, offer)
			m := script.NewModel(generated.Setup)
			for o := range generated.Ops {
				if !m.Accepts(o) || o.Settings != nil && o.Settings.Formula != capacity.Trunk {
					t.Fatalf("%s: %s", s.Name, script.Tell(o))
				}
			}
			if err := generated.Validate(); err != nil {
				t.Errorf("%s could not be replayed: %v", s.Name, err)
			}
		}
	}
}

func TestShardsSplitTheRounds(t *testing.T) {
	rounds := func(shard part.Part) (numbers []int) {
		checkOnly(t, lacking(), "greedy-fill", Options{Rounds: 5, Shard: shard, Progress: func(round int) { numbers = append(numbers, round) }})
		return numbers
	}
	for shard, want := range map[part.Part][]int{{}: {0, 1, 2, 3, 4}, {Index: 2, Count: 2}: {1, 3}, {Index: 8, Count: 8}: {7}} {
		if got := rounds(shard); !slices.Equal(got, want) {
			t.Errorf("part %v ran batches %v, want %v", shard, got, want)
		}
	}
}

func TestARaceIsSavedWithItsPictureAndReplays(t *testing.T) {
	dir := t.TempDir()
	if err := checkOnly(t, planted("double-submit"), "linearizability", Options{Rounds: 200}).Save(dir, "../x:a=/b", "../x:a=/b"); err != nil {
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
	for range 20 { // Each replay is bounded by time, so on a busy machine one may not be enough.
		if check(t, planted("double-submit"), Options{Replay: saved}).Verdict() == Violated {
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
		path := filepath.Join(t.TempDir(), "file.json")
		if err := os.WriteFile(path, text, 0o666); err != nil {
			t.Fatal(err)
		}
		saved, err := ReadCounterexample(path)
		if err != nil {
			return
		}
		_ = (&Report{Outcomes: []Outcome{{Counterexample: saved}}}).String()
		report := check(t, lacking(), Options{Replay: saved})
		wrong := func(o Outcome) bool { return o.Verdict == Violated && o.Guarantee != "cases" }
		if report.Failure != nil || slices.ContainsFunc(report.Outcomes, wrong) {
			t.Errorf("a file that was accepted gave %v", report)
		}
	})
}

// A wrapper that lies only while a write is in flight is right whenever anybody looks in between.
func TestALieInFlightIsCaughtOnlyIfItBreaksAPromise(t *testing.T) {
	if report := checkOnly(t, planted("lies-in-flight"), "whole-limits", Options{Rounds: 200, FailFast: true}); outcomeOf(report, "whole-limits").Verdict != Violated {
		t.Error(report)
	}
	unpromised := func(clock capacity.Clock) (capacity.Implementation, error) {
		implementation, err := faulty.Open(clock, "lies-in-flight")
		implementation.Promise.WholeLimits = false
		return implementation, err
	}
	report := checkOnly(t, unpromised, "atomic-writes", Options{Rounds: 1})
	if report.Verdict() == Violated || !strings.Contains(report.String(), "not promised: anything about a limit that is read during a write") {
		t.Error(report)
	}
}
