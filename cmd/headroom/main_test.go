package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headroom/headroom/internal/testbin"
)

// TestScripts runs testdata/script against the real programs. $ROOT is the
// repository, and $INPUTS the folder of public inputs, if [inputs] holds.
func TestScripts(t *testing.T) {
	bin := testbin.Dir(t)
	root, _ := filepath.Abs("../..")
	inputs := filepath.Join(root, "../shared/inputs")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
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
