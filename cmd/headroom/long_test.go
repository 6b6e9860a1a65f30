//go:build long

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/verdict"
)

// These tests take many rounds of fresh processes, so "make test-long" runs them and "make test" does not.

func TestLongScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/long")
}

func TestLongVerdictAmongFlawedPlugins(t *testing.T) {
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
