package main

import (
	"fmt"
	"testing"

	"github.com/headroom/headroom/internal/testbin"
)

func TestTheCheckFindsTheKnownBugsOnly(t *testing.T) {
	check := "check --plugins yunikorn=" + build(t)
	// Whether stress also loses the race is up to the machine.
	testbin.Headroom(t, 1, check+" --only own-order", `own-order +violated`)
	testbin.Headroom(t, 0, check+" --known known.yaml", `yunikorn held`)
}

// Whatever else was reported of the release would be reported of this build too.
func TestNothingIsFoundOnceTheyAreMended(t *testing.T) {
	plugin := "--plugins mended=" + build(t, rankAfresh, removeSafely)
	testbin.Headroom(t, 0, "check "+plugin, `mended held`)
	testbin.Headroom(t, 0, "bench "+plugin+" --adapt --workload user-churn,node-scan,node-churn,scheduler "+
		"--users 100 --nodes 200 --workers 8 --trials 1 --duration 50ms", `the baseline in 4\.`)
}

func TestTheProfileNamesYuniKornsLocks(t *testing.T) {
	t.Setenv("GOMAXPROCS", "4") // On one processor nothing contends.
	testbin.Headroom(t, 0, "profile --plugins yunikorn="+build(t)+" --known known.yaml --nodes 1000 --trials 1",
		`lock wait .* ugm\.\(\*(UserTracker|Manager)\)\.`, `node-scan: .*; yunikorn: .* profiled trial`)
}

// The race is inherited both ways. This mend is the one whose reverse shows on every machine. It makes a
// change to a node dearer, which the gate rightly fails, so the workload has no such change.
// The threshold is wide, because no test may depend on the speed of its machine.
func TestTheGatePassesAMendAndFailsItsReverse(t *testing.T) {
	const gate = "gate %s %s --workload testdata/untouched.yaml --workers 4 --duration 40ms --threshold 90%% --budget 10m"
	released, mended := "released="+build(t), "mended="+build(t, rankAfresh)
	testbin.Headroom(t, 0, fmt.Sprintf(gate, released, mended), `PASS`, `mends .*own-order`)
	testbin.Headroom(t, 1, fmt.Sprintf(gate, mended, released), `FAIL: the new build violated .*own-order`)
}
