package properties

import (
	"cmp"
	"context"
	"flag"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
)

// Opener is the function that sdk.Serve takes.
type Opener = func(capacity.Clock) (capacity.Implementation, error)

// TestOption changes what [Test] checks.
type TestOption func(*Options) error

// WithSeed sets the seed of all scripts, which is otherwise 1.
func WithSeed(seed uint64) TestOption {
	return func(o *Options) error {
		o.Seed = seed
		return nil
	}
}

// WithBudget makes the search go on for at least that long.
func WithBudget(budget time.Duration) TestOption {
	return func(o *Options) error {
		o.Budget = budget
		return nil
	}
}

// WithOnly examines only these properties, or the component "users-manager" or "node-tracker".
func WithOnly(names ...string) TestOption {
	return func(o *Options) error {
		o.Only = names
		return nil
	}
}

// WithKnown makes the search avoid the accepted departures that a file lists.
func WithKnown(path string) TestOption {
	return func(o *Options) (err error) {
		o.Known, err = ReadKnown(path)
		return err
	}
}

// WithOld makes the test fail only on faults that an old implementation does not have too.
func WithOld(open Opener) TestOption {
	return func(o *Options) error {
		o.Against = inProcess("the old implementation", open)
		return nil
	}
}

// replayVariable names a counterexample that Test runs in place of its search.
const replayVariable = "HEADROOM_REPLAY"

// Test checks an implementation in this process, and fails t unless every property that it promises holds. Under
// -short or -race it runs only one batch of the search.
//
// A counterexample is saved in a temporary folder that outlives the test, or in t.ArtifactDir under "go test
// -artifacts", and is printed with the command that replays it. Do not run Test in parallel with other tests: it
// measures the process's heap, and watches its goroutines for a deadlock.
func Test(t testing.TB, open Opener, with ...TestOption) {
	t.Helper()
	report, err := checkInTest(t, open, with)
	if err == nil && report.Verdict() == Violated {
		err = keepCounterexamples(t, report)
	}
	if err != nil {
		t.Fatal(err)
	}
	if t.Log(report); report.Verdict() >= Inconclusive {
		t.Errorf("the verdict is %v", report.Verdict())
	}
}

func checkInTest(t testing.TB, open Opener, with []TestOption) (report *Report, err error) {
	options := Options{Seed: 1}
	if testing.Short() || buildSetting("-race") == "true" {
		options.Rounds = 1
	}
	for _, option := range with {
		err = cmp.Or(err, option(&options))
	}
	if path := os.Getenv(replayVariable); path != "" && err == nil {
		options.Replay, err = ReadCounterexample(path)
	}
	if err != nil {
		return nil, err
	}
	return Check(t.Context(), inProcess(t.Name(), open), options)
}

func buildSetting(key string) string {
	info, _ := debug.ReadBuildInfo()
	for _, setting := range cmp.Or(info, new(debug.BuildInfo)).Settings {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

func keepCounterexamples(t testing.TB, report *Report) (err error) {
	var dir string
	if artifacts := flag.Lookup("test.artifacts"); artifacts != nil && artifacts.Value.String() == "true" {
		dir = t.ArtifactDir()
	} else if dir, err = os.MkdirTemp("", "headroom-test-"); err != nil {
		return err
	}
	command := thisTest(t)
	for _, o := range report.Outcomes {
		if o.Counterexample != nil {
			o.Counterexample.ReplayBy = func(path string) string {
				return replayVariable + "=" + shellquote.Join(path) + " " + command
			}
		}
	}
	return report.Save(dir, t.Name(), t.Name())
}

// thisTest returns the command that runs t alone, from any folder.
func thisTest(t testing.TB) string {
	var patterns []string
	for name := range strings.SplitSeq(t.Name(), "/") {
		patterns = append(patterns, "^"+regexp.QuoteMeta(name)+"$")
	}
	command := []string{"go", "test", "-C", packageDir, "-count=1", "-run", strings.Join(patterns, "/")}
	if tags := buildSetting("-tags"); tags != "" {
		command = append(command, "-tags", tags)
	}
	if buildSetting("-race") == "true" {
		command = append(command, "-race")
	}
	return shellquote.Join(command...)
}

// packageDir is the folder in which go test started this process. It is read at once, since a test may change
// folders.
var packageDir, _ = os.Getwd()

func inProcess(name string, open Opener) func(context.Context) (replay.Subject, func(), error) {
	return func(context.Context) (replay.Subject, func(), error) {
		host, err := replay.NewHost(name, open)
		return host, func() {}, err
	}
}
