//go:build flaws

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/headroom/headroom/plugins/faulty"
	"github.com/headroom/headroom/results/verdict"
)

// These tests run whole checks at the stock sizes, so "make flaws" runs them and "make test" does not.

func TestFlawsFailTheGate(t *testing.T) {
	for _, flaw := range faulty.LateFlaws() {
		t.Run(flaw.Name, func(t *testing.T) {
			t.Parallel()
			planted := "faulty:fault=" + flaw.Name
			// No loss of speed can fail it, so only a flaw does.
			stdout, store := storeRun(t, 1, "gate", "faulty:fault=none-late", planted, "--workload", flaw.Workload,
				"--threshold", "99", "--duration", "200ms", "--accept-promise")
			requireWords(t, stdout, "FAIL: the new build", flaw.Says)
			if breach := store.Run.GuaranteesOf(planted).Breach(); breach != "" {
				t.Errorf("the check found that it %s, so the flaw is not a late one", breach)
			}
		})
	}
}

func TestFlawsInAdmissionFailTheGateWithNoFlags(t *testing.T) {
	for flaw, says := range map[string]string{
		"large-grants-all":     "gave a wrong answer",
		"large-slow-admission": "of the speed on place",
	} {
		stdout, _ := storeRun(t, 1, "gate", "sharded", "faulty:fault="+flaw)
		requireWords(t, stdout, says)
	}
}

func TestFlawsAreNotShipped(t *testing.T) {
	flaws := map[string]string{}
	for _, flaw := range faulty.LateFlaws() {
		flaws["faulty:fault="+flaw.Name] = flaw.Says
	}
	plugins := []string{
		"faulty:fault=large-refuses-half", "faulty:fault=large-short-scan", "faulty:fault=large-leaks-memory",
		"faulty:fault=crowded-starves", "locking",
	}
	stdout, store := storeRun(t, 1, "verdict", "--json", "--plugins", strings.Join(plugins, ","), "--workload", "place",
		"--duration", "150ms", "--trials", "1")
	var got verdict.Verdict
	if err := json.Unmarshal([]byte(stdout), &got); err != nil {
		t.Fatal(err)
	}
	requireWords(t, stdout, `"ship": { "users_manager": "locking", "node_tracker": "locking" }`)
	last := store.Run.Cells[len(store.Run.Cells)-1]
	for i, d := range got.Designs[:len(plugins)-1] {
		requireWords(t, d.Reason, "not eligible", flaws[d.Plugin])
		if series := last.Series[i]; !series.Skipped || len(series.Trials) > 0 {
			t.Errorf("%s was still timed in %s", d.Plugin, last.Title())
		}
	}
}
