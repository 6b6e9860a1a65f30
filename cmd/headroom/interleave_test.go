//go:build long

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headroom/headroom/internal/testbin"
)

// TestLongInterleave runs testdata/interleave in a module of its own, which uses this checkout's SDK.
func TestLongInterleave(t *testing.T) {
	t.Parallel()
	bin := testbin.Dir(t)
	root := filepath.Dir(bin)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/interleave",
		Setup: func(env *testscript.Env) error {
			// The environment is passed on, because the toolchain needs its caches.
			for _, setting := range os.Environ() {
				if name, value, _ := strings.Cut(setting, "="); name == "HOME" || strings.HasPrefix(name, "GO") || strings.HasPrefix(name, "XDG_") {
					env.Setenv(name, value)
				}
			}
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("BIN", bin)
			return writeModule(env.WorkDir, root)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func writeModule(dir, root string) error {
	const headroom = "github.com/headroom/headroom"
	requirements, modErr := os.ReadFile(filepath.Join(root, "go.mod"))
	sums, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	requirements = bytes.Replace(requirements, []byte(headroom), []byte("example.com/mine"), 1)
	requirements = fmt.Appendf(requirements, "require %s v0.0.0\nreplace %[1]s => %q\n", headroom, root)
	// A script need not have this file.
	more, _ := os.ReadFile(filepath.Join(dir, "more.mod"))
	requirements = append(requirements, more...)
	return errors.Join(modErr, sumErr,
		os.WriteFile(filepath.Join(dir, "go.mod"), requirements, 0o666), os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o666))
}
