//go:build hadoop

// These tests need Java: run them with "make test-java".
package java_test

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/testbin"
	"github.com/headroom/headroom/loadgen/replay"
)

const (
	example = "example/headroom-plugin-example"
	planted = "testdata/headroom-plugin-planted"
	briefly = " --trials 1 --duration 200ms --workers 8 --users 100 --nodes 100"
)

func TestTheExampleKeepsItsPromise(t *testing.T) {
	t.Parallel()
	testbin.Headroom(t, 0, "check --shard 1/3 --plugins "+example,
		`declares eventual, deadline 20ms; lacks headroom`, `users-model +held`, `convergence +held`, `queue-maximum +held`)
}

func TestTheExampleIsBenchmarkedAndItsLockIsNamed(t *testing.T) {
	t.Parallel()
	testbin.Headroom(t, 0, "profile --workload place --trials 1 --plugins "+example,
		`example +atomic +SDK's counterpart .* none in`,
		`lock wait .* RefreshedManager\.\w+ +example/RefreshedManager\.java:\d+`,
		`CPU .* \w+\.\w+ +\w+/\w+\.java`, `allocated .* \w+/\w+\.java:\d+`, `Java blames`)
}

func TestTheManualShowsTheExamplesMain(t *testing.T) {
	source, err := os.ReadFile("example/src/main/java/org/example/Main.java")
	manual, err2 := os.ReadFile("../../docs/plugins.md")
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	if _, class, _ := strings.Cut(string(source), "public final class"); !strings.Contains(string(manual), class) {
		t.Error("docs/plugins.md has another main than the example")
	}
}

func TestTheCounterpartsAndTheFormulaAreExact(t *testing.T) {
	t.Parallel()
	testbin.Headroom(t, 0, "check --shard 1/3 --plugins "+planted, `users-model +held`, `node-views +held`, `linearizability +held`)
	testbin.Headroom(t, 0, "check --cases ../../capacity/testdata/user-limits.jsonl --plugins "+planted, `400 scripts`, `cases +held`)
}

// The example's limits move only when its timer rings, so this needs the virtual clock.
func TestASimulationRunsTheTimers(t *testing.T) {
	t.Parallel()
	output := testbin.Headroom(t, 0, "simulate --trace testdata/lone-user.json --config testdata/queues.txt --json"+
		" --plugins locking,"+planted+",concurrent:refresh=1s,"+example+":refresh=1s")
	wrong := regexp.MustCompile(`"wrong_refusals": *(\d+)`).FindAllStringSubmatch(output, -1)
	if len(wrong) != 4 || wrong[1][1] != "0" || wrong[2][1] == "0" || wrong[3][1] != wrong[2][1] {
		t.Errorf("want no wrong refusals of the exact design, and as many of the example as of concurrent: %q", wrong)
	}
}

func TestPlacementsWithoutAdmissionOrWithOneComponent(t *testing.T) {
	t.Parallel()
	testbin.Headroom(t, 0, "bench --workload place-best"+briefly+
		" --plugins "+planted+":fault=no-admission,"+planted+":fault=no-manager",
		`no-admission +check, then act +check, then act`, `no-manager +SDK's counterpart +atomic .* none in`)
}

func TestAnExcessIsSeen(t *testing.T) {
	t.Parallel()
	testbin.Headroom(t, 0, "bench --workload testdata/tight.yaml --trials 1 --duration 200ms"+
		" --known testdata/unbounded.yaml --plugins "+planted+":fault=unbounded",
		`above a user's cap`, `beyond a node's size`)
}

func TestBadOptionsAreUsageErrors(t *testing.T) {
	t.Parallel()
	testbin.Headroom(t, 2, "check --plugins "+example+":refresh=10", `bad value "10" for option refresh: use a number with a unit`)
	testbin.Headroom(t, 2, "check --plugins "+example+":shards=8", `unknown option "shards": use refresh`)
}

// submit makes one call of a plugin with a planted fault.
func submit(t *testing.T, fault string) error {
	t.Helper()
	specs, err := harness.Find(planted + ":fault=" + fault)
	if err != nil {
		t.Fatal(err)
	}
	plugin, err := harness.Start(t.Context(), specs[0])
	if err != nil {
		t.Fatal(err)
	}
	defer plugin.Stop()
	if err := plugin.Open(t.Context(), replay.Setup{Queues: make([]capacity.Queue, 1)}); err != nil {
		t.Fatal(err)
	}
	return plugin.Apply(t.Context(), op.Compile([]op.Op{{Code: op.Submit, Name: "a"}}))
}

func TestFailuresAreToldApart(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]replay.FaultKind{"throws": replay.Panic, "deadlocks": replay.Deadlock} {
		err := submit(t, name)
		if fault, ok := errors.AsType[*replay.Fault](err); !ok || fault.Kind != kind || !strings.Contains(fault.Dump, "Planted") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	err := submit(t, "refuses")
	if _, ok := errors.AsType[*replay.RefusedError](err); !ok || !strings.Contains(err.Error(), "amount out of range") {
		t.Errorf("a refusal gave %v", err)
	}
	if err := submit(t, "waits-for-timer"); err != nil {
		t.Errorf("a wait for a timer gave %v", err)
	}
}
