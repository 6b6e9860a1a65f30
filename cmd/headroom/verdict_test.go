package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/verdict"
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

// The checks are of one guarantee. "make flaws" and the tutorial run whole ones.
var briefly = []string{
	"--only", "exact-decisions", "--workload", "place", "--users", "50", "--nodes", "20", "--trials", "1", "--duration", "10ms",
}

func TestVerdictAmongFlawedPlugins(t *testing.T) {
	t.Parallel()
	yes := testPlugin(t, "planted", "says <yes> | *always*") + ":yes=true"
	stillborn := testPlugin(t, "broken", "headroom-plugin-stillborn")
	typed := []string{yes, "locking", "locking", stillborn}
	stdout, store := storeRun(t, 1, append([]string{"verdict", "--json", "--plugins", strings.Join(typed, ",")}, briefly...)...)

	var got verdict.Verdict
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || got.Version != 1 || len(got.Designs) != len(typed) {
		t.Fatalf("%v in:\n%s", err, stdout)
	}
	requireWords(t, stdout, `"ship": { "users_manager": "locking", "node_tracker": "locking" }`, "no significant winner")
	for i, reason := range []string{"not eligible: it violated", "eligible: it kept", "eligible: it kept", "not eligible: it failed"} {
		d := got.Designs[i]
		if d.Plugin != typed[i] || !strings.HasPrefix(d.Reason, reason) || d.Eligible != (typed[i] == "locking") || d.Eligible != (d.Placements != nil) {
			t.Errorf("design %d is %+v", i, d)
		}
	}
	if wrong := got.Designs[0].WrongDecisions; wrong == nil || *wrong == 0 {
		t.Error("saying yes made no wrong decision in the simulation")
	}
	for _, cell := range store.Run.Cells[:2] {
		if trials := len(cell.Series[1].Trials); trials != 12 || cell.Workers != 64 {
			t.Errorf("%s decides with %d trials", cell.Title(), trials)
		}
		if ruledOut := cell.Series[0]; !ruledOut.Skipped || len(ruledOut.Trials) > 0 {
			t.Errorf("%s timed a plugin that its check had ruled out", cell.Title())
		}
	}

	if alone := got.BaselineAlone; alone == nil || alone.Ratio.Interval == nil || *got.ShipAlone.UsersManager != "locking" {
		t.Errorf("the baseline was not timed on one thread in the same rounds:\n%s", stdout)
	}

	requireWords(t, readIn(t, store, results.CheckFile), "exact-decisions violated")
	requireWords(t, readIn(t, store, "tradeoff.svg"), "Speed against the harm")
	for file, heading := range map[string]string{"report.html": "<h2>Findings", "summary.md": "### Findings"} {
		opening, _, _ := strings.Cut(readIn(t, store, file), heading)
		requireWords(t, opening, "Ship locking as both", "Speed against the harm", "What this run cannot say")
	}
	for line := range strings.Lines(verdict.Of(store.Run).Text()) {
		if display.Width(line) > display.Columns {
			t.Errorf("too wide: %s", line)
		}
	}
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
		if store.Run.Simulation != nil { // the part that has every stage
			requireLastTrialResumes(t, store, args)
		}
		merge = append(merge, store.Dir)
	}
	stdout, _ := storeRun(t, 0, merge...)
	requireWords(t, stdout, "Ship faulty:fault=none as the users manager if many", "no plugin offers a node tracker", "no admission to prevent one")
}
