package properties

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/locking"
)

// quirks are the ways in which one build of a users manager departs from the model.
type quirks struct {
	generous        bool // Every limit is one container too high.
	heavyDoubled    bool // The limit of a user whose weight is above 1 is doubled.
	dominantTripled bool // Limits are tripled under the dominant calculator.
	headroomPanic   bool
	racyRelease     bool // A release first takes the amount and puts it back.
	zeroRefused     bool // An allocation of nothing is an error.
}

type quirky struct {
	capacity.UsersManager
	quirks
	queue capacity.Queue
}

func (q quirks) open(clock capacity.Clock) (capacity.Implementation, error) {
	inner := locking.Open(clock, locking.Options{})
	return capacity.Implementation{
		Lacks: []string{"reconfigure"},
		NewUsersManager: func(queue capacity.Queue) (capacity.UsersManager, error) {
			m, err := inner.NewUsersManager(queue)
			return &quirky{m, q, queue}, err
		},
	}, nil
}

func (m *quirky) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	limit := m.UsersManager.Limit(user, partition, scope, mode)
	if m.generous {
		limit.MemoryMB += 1024
	}
	if m.heavyDoubled && m.queue.Weight(user) > 1 {
		limit.MemoryMB *= 2
	}
	if m.dominantTripled && m.queue.Calculator == capacity.DominantCalculator {
		limit.MemoryMB *= 3
	}
	return limit
}

func (m *quirky) Headroom(user, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	if m.headroomPanic {
		panic("no headroom")
	}
	return m.UsersManager.Headroom(user, partition, queueLimit, free)
}

func (m *quirky) Allocate(user, partition string, amount capacity.Resource) error {
	if m.zeroRefused && amount.IsZero() {
		return capacity.ErrBadAmount
	}
	return m.UsersManager.Allocate(user, partition, amount)
}

func (m *quirky) Release(user, partition string, amount capacity.Resource) error {
	if m.racyRelease && m.UsersManager.Release(user, partition, amount) == nil {
		runtime.Gosched()
		_ = m.UsersManager.Allocate(user, partition, amount)
		runtime.Gosched()
	}
	return m.UsersManager.Release(user, partition, amount)
}

func TestOnlyWhatIsNewIsAViolation(t *testing.T) {
	const model, races = "users-model", "linearizability"
	generous := quirks{generous: true}
	for name, c := range map[string]struct {
		was, is   quirks
		guarantee string
		want      Verdict
		says      string
	}{
		"a new fault":                   {quirks{}, generous, model, Violated, "new, in"},
		"a mended one":                  {generous, quirks{}, model, Mended, "the old build went wrong"},
		"rules of its own":              {generous, generous, model, Inherited, "as in the old build"},
		"and so its histories":          {generous, generous, races, Inherited, "as in the old build"},
		"a new fault in the same call":  {generous, quirks{generous: true, heavyDoubled: true}, model, Violated, "new, in"},
		"a new race behind those rules": {generous, quirks{generous: true, racyRelease: true}, races, Violated, "new, in"},
		"a race that both have":         {quirks{racyRelease: true}, quirks{racyRelease: true}, races, Inherited, ""},
		"one of two faults is mended": {
			quirks{dominantTripled: true, heavyDoubled: true}, quirks{heavyDoubled: true}, model, Inherited, "mended in part",
		},
		"a new fault behind a panic": {
			quirks{headroomPanic: true}, quirks{headroomPanic: true, heavyDoubled: true}, model, Violated, "new, in",
		},
	} {
		t.Run(name, func(t *testing.T) {
			only := []string{c.guarantee}
			if c.is.headroomPanic {
				only = append(only, "no-panic")
			}
			report := check(t, c.is.open, Options{Seed: 1, Rounds: 1, Only: only, Against: inProcess("old", c.was.open)})
			if o := outcomeOf(report, c.guarantee); o.Verdict != c.want || !strings.Contains(o.Evidence, c.says) {
				t.Errorf("want %v and %q:\n%v", c.want, c.says, report)
			}
		})
	}
}

func TestTheSearchGoesOnAfterAPanic(t *testing.T) {
	faulty := quirks{headroomPanic: true, heavyDoubled: true}
	report := check(t, faulty.open, Options{Seed: 1, Rounds: 1, Only: []string{"no-panic", "users-model", "exact-decisions"}})
	for guarantee, want := range map[string]Verdict{"no-panic": Violated, "users-model": Violated, "exact-decisions": Held} {
		if outcomeOf(report, guarantee).Verdict != want {
			t.Errorf("%s is not %v:\n%v", guarantee, want, report)
		}
	}
}

func TestOneCauseIsReportedOnce(t *testing.T) {
	only := []string{"users-model", "factor-cap", "conservation", "linearizability"}
	report := check(t, quirks{generous: true}.open, Options{Seed: 1, Rounds: 1, Only: only})
	for _, o := range report.Outcomes {
		if o.Verdict != Violated || o.Counterexample.Steps() > 3 {
			t.Errorf("%s has no short counterexample:\n%v", o.Guarantee, report)
		}
	}
	if printed := strings.Count(report.String(), "Expected:"); printed != 1 {
		t.Errorf("it is told %d times:\n%v", printed, report)
	}
}

func TestADraftOfKnownDeparturesIsNarrow(t *testing.T) {
	faulty, options := quirks{dominantTripled: true, zeroRefused: true}, Options{Seed: 1, Rounds: 1, Only: []string{"users-model"}}
	draft, err := DraftKnown(t.Context(), inProcess("faulty", faulty.open), options, check(t, faulty.open, options))
	path := filepath.Join(t.TempDir(), "known.yaml")
	if err == nil {
		err = os.WriteFile(path, draft, 0o666)
	}
	if err == nil {
		options.Known, err = ReadKnown(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	if report := check(t, faulty.open, options); report.Verdict() != Held {
		t.Errorf("under\n%s\n%v", draft, report)
	}
	faulty.heavyDoubled = true
	if report := check(t, faulty.open, options); report.Verdict() != Violated || !strings.Contains(string(draft), "dominant-calculator") {
		t.Errorf("the draft hides a further fault:\n%s", draft)
	}
}

// TestOfAnAuthor is run by the next test, in a process of its own.
func TestOfAnAuthor(t *testing.T) {
	switch os.Getenv("AUTHOR_HAS") {
	case "a fault":
		Test(t, quirks{heavyDoubled: true}.open, WithOnly("users-model"), WithSeed(3))
	case "mended it":
		Test(t, quirks{}.open, WithOnly("users-model"))
	default:
		Test(t, quirks{generous: true}.open, WithOnly("users-model"), WithOld(quirks{generous: true}.open))
	}
}

func TestAFailedTestLeavesItsCounterexample(t *testing.T) {
	run := func(env ...string) (string, error) {
		test := exec.Command(os.Args[0], "-test.run", "^TestOfAnAuthor$", "-test.short")
		test.Env = append(append(os.Environ(), "TMPDIR="+t.TempDir()), env...)
		output, err := test.CombinedOutput()
		return string(output), err
	}
	output, _ := run("AUTHOR_HAS=a fault")
	replay := regexp.MustCompile(`Replay: +(HEADROOM_REPLAY=\S+) go test -C \S+ -count=1 -run \S*TestOfAnAuthor`).FindStringSubmatch(output)
	if replay == nil {
		t.Fatalf("no command in:\n%s", output)
	}
	if output, err := run("AUTHOR_HAS=a fault", replay[1]); err == nil || !strings.Contains(output, "(1 script)") {
		t.Errorf("the replay did not fail:\n%s", output)
	}
	if output, err := run("AUTHOR_HAS=mended it", replay[1]); err != nil {
		t.Errorf("the replay fails on the mended code:\n%s", output)
	}
}
