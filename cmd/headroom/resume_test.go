package main

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/results"
)

// These tests cut a stored run back to what an interruption would have left, so
// that they choose its moment. The tests of supervision resume after real signals.

func requireEqual[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateComparable(capacity.Resource{})); difference != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, difference)
	}
}

// resume stores a run as incomplete, and returns what the command then makes of it.
func resume(t *testing.T, store *results.Store, args []string) *results.Run {
	t.Helper()
	store.Run.Complete = false
	if err := store.Save(); err != nil {
		t.Fatal(err)
	}
	_, resumed := runIn(t, store.Dir, 0, slices.Concat(args, []string{"--resume"})...)
	if !resumed.Run.Complete {
		t.Error("the resumed run is not complete")
	}
	requireEqual(t, "the checks", store.Run.Checks, resumed.Run.Checks)
	return resumed.Run
}

// requireLastTrialResumes requires that one trial, and nothing else, to be measured again.
func requireLastTrialResumes(t *testing.T, store *results.Store, args []string) {
	t.Helper()
	last := len(store.Run.Cells) - 1
	cell := &store.Run.Cells[last]
	kept := len(cell.Series[0].Trials) - 1
	cell.Unfinished, cell.Series[0].Trials = true, cell.Series[0].Trials[:kept]

	run := resume(t, store, args)
	trials := run.Cells[last].Series[0].Trials
	if len(trials) != kept+1 || trials[kept].Round != kept {
		t.Fatalf("%d trials were kept, and it now has %+v", kept, trials)
	}
	run.Cells[last].Unfinished, run.Cells[last].Series[0].Trials = true, trials[:kept]
	// A further trial adds to these fields.
	run.Cells[last].Series[0].Warnings, run.Cells[last].Series[0].Audit = cell.Series[0].Warnings, cell.Series[0].Audit
	run.Cells[last].CacheLine = cell.CacheLine
	requireEqual(t, "the other trials", store.Run.Cells, run.Cells)
	requireEqual(t, "the simulation", store.Run.Simulation, run.Simulation)
}

func requireGateResumes(t *testing.T, store *results.Store, args []string) {
	t.Helper()
	crowded := store.Run.Gate.Cells[1].Series
	kept := len(crowded[0].Trials) - 1
	crowded[0].Trials, crowded[1].Trials = crowded[0].Trials[:kept], crowded[1].Trials[:kept]

	gate := resume(t, store, args).Gate
	for build, series := range gate.Cells[1].Series {
		if len(series.Trials) <= kept || gate.Spent <= store.Run.Gate.Spent {
			t.Fatalf("%d rounds were kept, and it now has %d after %v", kept, len(series.Trials), gate.Spent)
		}
		requireEqual(t, "the earlier rounds", crowded[build].Trials, series.Trials[:kept])
	}
}

func TestResumeOnAnotherMachine(t *testing.T) {
	t.Parallel()
	args := []string{
		"profile", "--plugins", "locking", "--workload", "hot-user", "--users", "5", "--workers", "1,2",
		"--trials", "2", "--duration", "10ms",
	}
	_, store := storeRun(t, 0, args...)
	store.Run.Machines[0].Host = "another"
	begun := &store.Run.Cells[1]
	begun.Unfinished, begun.Series[0].Trials = true, begun.Series[0].Trials[:1]

	run := resume(t, store, args)
	requireEqual(t, "the finished cell", store.Run.Cells[0], run.Cells[0])
	again := run.Cells[1].Series[0]
	if len(run.Machines) != 2 || run.Cells[1].Machine != 1 || len(again.Trials) != 2 || again.Profile.Trials != 1 {
		t.Fatalf("got %+v on %+v", run.Cells[1], run.Machines)
	}
	if again.Trials[0].Started.Before(run.Resumed[0]) {
		t.Error("one cell has trials from two machines")
	}
}
