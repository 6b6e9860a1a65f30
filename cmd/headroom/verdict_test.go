package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/results"
)

// storeRun runs a command, requires its exit status, and returns its standard output and its run.
func storeRun(t *testing.T, status int, args ...string) (string, *results.Store) {
	t.Helper()
	return runIn(t, filepath.Join(t.TempDir(), "run"), status, args...)
}

func runIn(t *testing.T, out string, status int, args ...string) (string, *results.Store) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := headroom(t, slices.Concat(args, []string{"--out", out})...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), "GOMAXPROCS="), &stdout, &stderr
	if err := command.Run(); command.ProcessState.ExitCode() != status {
		t.Fatalf("%v ended with %v, want status %d:\n%s%s", args, err, status, &stdout, &stderr)
	}
	return stdout.String(), load(t, out)
}

// requireWords ignores where lines are broken.
func requireWords(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("no %q in:\n%.4000s", want, text)
		}
	}
}

func readIn(t *testing.T, store *results.Store, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(store.Dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The checks here cover one property. "make flaws" and the tutorial run whole checks.
var briefly = []string{
	"--only", "exact-decisions", "--workload", "place", "--users", "50", "--nodes", "20", "--trials", "1", "--duration", "10ms",
}

// Under the caller's lock a design with no admission can pass no bound.
func TestVerdictInPartsOnAUsersManagerAlone(t *testing.T) {
	t.Parallel()
	merge := []string{"merge"}
	for _, part := range []string{"1/2", "2/2"} {
		args := []string{"verdict", "--plugins", "faulty:fault=none", "--caller-lock", "--shard", part}
		args = append(args, briefly...)
		stdout, store := storeRun(t, 0, args...)
		requireWords(t, stdout, "There is no verdict, because this is part "+part)
		// Only the part with the simulation has every stage.
		if store.Run.Simulation != nil {
			requireLastTrialResumes(t, store, args)
		}
		merge = append(merge, store.Dir)
	}
	stdout, _ := storeRun(t, 0, merge...)
	requireWords(t, stdout, "Ship faulty:fault=none as the users manager if many", "no plugin offers a node tracker", "no admission to prevent one")
}
