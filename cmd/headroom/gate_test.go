package main

import (
	"encoding/json"
	"runtime"
	"testing"

	"github.com/headroom/headroom/results/gate"
)

// The losses and thresholds here are gross, so that a busy machine changes no
// outcome. "make calibrate" measures the fine ones.
func TestGate(t *testing.T) {
	t.Parallel()
	// This plugin has no node tracker, so it is quickly checked.
	const sound = "faulty:fault=none"
	// The planted plugin goes without its tracker for the same reason.
	planted := testPlugin(t, "planted", "planted") + ":tracker=false"
	// The checks here cover one property. "make flaws" runs whole checks.
	quick := []string{"--only", "exact-decisions", "--users", "50", "--workers", "4", "--duration", "40ms"}
	small := append([]string{"--workload", "heartbeat", "--budget", "10m"}, quick...)

	t.Run("a build against itself passes", func(t *testing.T) {
		t.Parallel()
		args := append([]string{"gate", sound, sound, "--threshold", "90", "--json"}, small...)
		stdout, store := storeRun(t, 0, args...)
		var result gate.Result
		if err := json.Unmarshal([]byte(stdout), &result); err != nil || result.Outcome != gate.Passed || len(result.Measures) != 4 {
			t.Fatalf("%v in:\n%s", err, stdout)
		}
		if result.Old != sound || result.New != sound || len(result.Guarantees.Held) == 0 || result.Judged == 0 {
			t.Errorf("got %+v", result)
		}
		alone, crowded := store.Run.Gate.Cells[0], store.Run.Gate.Cells[1]
		if procs := alone.Series[1].Trials[0].Procs; runtime.GOOS == "linux" && (!alone.Pinned || procs != 1) {
			t.Errorf("the cost of a step was measured on %d cores", procs)
		}
		if trial := crowded.Series[1].Trials[0]; trial.Paused <= 0 || trial.Procs != runtime.NumCPU() && trial.Procs < 2 {
			t.Errorf("contention was not measured in turns on all cores: %+v", trial)
		}
		requireWords(t, readIn(t, store, "summary.md"), "### Gate PASS:", "| heartbeat | contention |", "headroom gate", sound+" "+sound)
		requireGateResumes(t, store, args)
	})

	t.Run("a dearer step that allocates fails", func(t *testing.T) {
		t.Parallel()
		stdout, _ := storeRun(t, 1, append([]string{"gate", planted, planted + ":spin=2000:allocates=true"}, small...)...)
		requireWords(t, stdout, "FAIL: the new build loses", "with 1 worker and makes 1.00 more allocations a step")
	})

	t.Run("a wrong build fails untimed", func(t *testing.T) {
		t.Parallel()
		stdout, store := storeRun(t, 1, append([]string{"gate", sound, "faulty:fault=limit-bypass"}, small...)...)
		requireWords(t, stdout, "FAIL: the new build violated")
		if trials := store.Run.Gate.Cells[0].Series[1].Trials; len(trials) > 0 {
			t.Errorf("it had %d trials", len(trials))
		}
	})

	t.Run("a short budget cannot tell", func(t *testing.T) {
		t.Parallel()
		stdout, store := storeRun(t, 3, append([]string{"gate", sound, sound, "--budget", "100ms", "--nodes", "20"}, quick...)...)
		requireWords(t, stdout, "INCONCLUSIVE: the budget of 100ms", "node-scan is not gated: the old build lacks node-tracker")
		if cells := store.Run.Gate.Cells; len(cells) != 4 || cells[0].Workload != "place" || cells[3].Workload != "heartbeat" {
			t.Errorf("with no --workload it has the cells %+v", cells)
		}
	})

	t.Run("a lesser promise fails untimed, unless it is accepted", func(t *testing.T) {
		t.Parallel()
		args := append([]string{"gate", sound, planted, "--workload", "heartbeat", "--budget", "100ms"}, quick...)
		stdout, _ := storeRun(t, 1, args...)
		requireWords(t, stdout, "FAIL: the new build promises less", "--accept-promise")
		stdout, _ = storeRun(t, 3, append(args, "--accept-promise")...)
		requireWords(t, stdout, "Warning: The new build promises less")
	})

	t.Run("an old build that crashes is no regression", func(t *testing.T) {
		t.Parallel()
		crashes := testPlugin(t, "broken", "headroom-plugin-crashes")
		stdout, _ := storeRun(t, 3, append([]string{"gate", crashes, sound, "--accept-promise"}, small...)...)
		requireWords(t, stdout, "INCONCLUSIVE: in heartbeat, the old build failed: crash")
	})

	t.Run("bench warns of a starved trial and of an overrun", func(t *testing.T) {
		t.Parallel()
		stdout, _ := storeRun(t, 0, "bench", "--plugins", planted+":sleep=200ms", "--workload", "heartbeat", "--users", "2", "--workers", "1",
			"--trials", "1", "--duration", "20ms")
		requireWords(t, stdout, "Warning: The machine was busy", "% of a core", "Warning: 1 of 1 trial overran", "a trial of 20ms took")
	})
}
