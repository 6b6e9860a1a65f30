//go:build compat

// Package compat_test builds the latest release from the repository's history. It shows that
// whatever follows that release's manual still works, and that what any release stored still
// opens. "make test-compat" runs it.
package compat_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	release = "55e3ce1"
	// firstRelease is not built. What it stored is in testdata.
	firstRelease = "4595bb7"
	module       = "github.com/headroom/headroom"
)

// build is a source tree, with its programs in bin.
type build struct{ root string }

var (
	released, current build
	// Of the first release, only the workloads are checked out.
	first build
	// mine is a user's own module: the release's example plugin, built against today's code.
	mine string
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "release")
	if err == nil {
		err = buildAll(dir)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func buildAll(dir string) error {
	root, err := filepath.Abs("../..")
	if err != nil {
		return err
	}
	current, released, first = build{root}, build{filepath.Join(dir, release)}, build{filepath.Join(dir, firstRelease)}
	mine = filepath.Join(dir, "mine")
	archive := filepath.Join(dir, "source.tar")
	for _, command := range [][]string{
		{"git", "-C", root, "archive", "--output", archive, "--prefix", release + "/", release},
		{"tar", "-C", dir, "-xf", archive},
		{"git", "-C", root, "archive", "--output", archive, "--prefix", firstRelease + "/", firstRelease, "loadgen"},
		{"tar", "-C", dir, "-xf", archive},
		{"make", "-C", released.root, "build"},
		{"go", "-C", released.root, "build", "-o", "bin/headroom-plugin-example", "./docs/example"},
		{"make", "-C", root, "build"},

		{"cp", "-R", released.path("docs/example"), mine},
		// Starting from Headroom's own requirements spares the test the network.
		{"cp", current.path("go.mod"), current.path("go.sum"), mine},
		{"go", "-C", mine, "mod", "edit", "-module=example.org/mine",
			"-require=" + module + "@v0.0.0", "-replace=" + module + "=" + root},
		{"go", "-C", mine, "build", "-o", "headroom-plugin-mine"},
	} {
		if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s(This test needs a clone with its history.)",
				strings.Join(command, " "), err, output)
		}
	}
	return nil
}

func (b build) path(name string) string { return filepath.Join(b.root, name) }

// plugins returns a value for --plugins that names this build's programs.
func (b build) plugins(names ...string) string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = b.path("bin/headroom-plugin-" + name)
	}
	return strings.Join(paths, ",")
}

// statuses are those with which a program may end.
type statuses []int

var (
	fine     = statuses{0}
	violated = statuses{1}
	// judged suits a command that rules on speed, since trials as brief as these can end either way.
	judged = statuses{0, 1, 3}
)

// headroom runs the build's harness, and returns its standard output.
func (b build) headroom(t *testing.T, want statuses, args ...string) string {
	t.Helper()
	return run(t, t.TempDir(), want, b.path("bin/headroom"), args...)
}

func run(t *testing.T, dir string, want statuses, program string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	if got := command.ProcessState.ExitCode(); !slices.Contains(want, got) {
		t.Fatalf("%v exited %d, want one of %d:\n%s%s", command, got, want, &stdout, &stderr)
	}
	return stdout.String()
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// write makes a file and its folder, and returns its path.
func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

// glob fails if nothing matches, so that no loop over files passes for want of them.
func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	for i, path := range paths {
		paths[i], _ = filepath.Abs(path)
	}
	return paths
}

// matches returns what the first group of a pattern matches.
func matches(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// requireAll fails for each thing that the release had and that is gone.
func requireAll(t *testing.T, what string, before, now []string) {
	t.Helper()
	if len(before) == 0 {
		t.Errorf("found no %s in the release, so nothing was compared", what)
	}
	for _, name := range before {
		if !slices.Contains(now, name) {
			t.Errorf("%s: %s is gone", what, name)
		}
	}
}

var designs = []string{"locking", "concurrent", "sharded"}

// brief are the flags of a small benchmark.
var brief = []string{"--users", "50", "--nodes", "20", "--workers", "4", "--trials", "2", "--duration", "40ms"}
