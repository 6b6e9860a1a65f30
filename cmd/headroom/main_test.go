package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headroom/headroom/internal/testbin"
	"github.com/headroom/headroom/results"
)

// testPlugins is the folder of the plugins under testdata, which are built once for all tests.
var testPlugins string

func TestMain(m *testing.M) {
	var err error
	if testPlugins, err = os.MkdirTemp("", "headroom-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(testPlugins)
	// The tests wait for other processes, which spend much of their time waiting
	// for each other. One test for each core would leave the cores half idle.
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	// Hundreds of short processes would spend a sixth of their time collecting small heaps.
	if err := os.Setenv("GOGC", "400"); err != nil {
		panic(err)
	}
	m.Run()
}

var buildTestPlugins = sync.OnceValues(func() ([]byte, error) {
	const planted, broken = "./testdata/planted", "../../plugins/sdk/testdata/broken"
	return exec.Command("go", "build", "-ldflags=-w", "-o", testPlugins, planted, broken).CombinedOutput()
})

// testPlugin returns the path of "planted" or "broken", under the given name.
func testPlugin(t *testing.T, program, name string) string {
	t.Helper()
	if output, err := buildTestPlugins(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	path := filepath.Join(t.TempDir(), name)
	if err := os.Symlink(filepath.Join(testPlugins, program), path); err != nil {
		t.Fatal(err)
	}
	return path
}

func headroom(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), filepath.Join(testbin.Dir(t), "headroom"), args...)
}

func load(t *testing.T, dir string) *results.Store {
	t.Helper()
	store, err := results.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/script")
}

// runScripts runs a folder of test scripts against the real programs. $ROOT is the repository, and $INPUTS is the
// folder of public inputs if the condition [inputs] holds.
func runScripts(t *testing.T, dir string) {
	bin := testbin.Dir(t)
	root, _ := filepath.Abs("../..")
	inputs := filepath.Join(root, "../shared/inputs")
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("GOGC", os.Getenv("GOGC"))
			env.Setenv("ROOT", root)
			env.Setenv("INPUTS", inputs)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "inputs" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			_, err := os.Stat(inputs)
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits STATUS PROGRAM ARGS... runs a program and requires its exit status.
func exits(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	script.Check(err)
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}
