//go:build hadoop

package hadoop_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/headroom/headroom/internal/testbin"
)

var headroom = testbin.Headroom

func TestForcedRefreshPassesTheVectors(t *testing.T) {
	t.Parallel()
	headroom(t, 0, "check --plugins hadoop:refresh=force --cases ../../capacity/testdata/user-limits.jsonl", `400 scripts`, `cases +held`)
}

func TestDeparturesReplay(t *testing.T) {
	t.Parallel()
	// Forcing a refresh has no bearing on nodes.
	departures := map[string]struct{ forced, actual string }{
		"pending-user-arrives":   {"held", "memory=100Gi"},
		"pending-user-leaves":    {"held", "memory=50Gi"},
		"pending-user-uncounted": {"held", "0"},
		"ratio-drifts":           {"held", "memory=13Gi"},
		"ratio-infinite":         {"violated", "memory=10Gi"},
		"user-forgotten":         {"violated", ".*memory=-40Gi"},
		"user-left-behind":       {"violated", "memory=50Gi"},
		"shared-host":            {"", "none"},
		"ties-collapse":          {"", "1 in common, then none"},
		"resize-gap":             {"", "a list without it"},
		"live-nodes":             {"", "n1 .*allocated memory=100Gi"},
	}
	if files, _ := filepath.Glob("departures/*"); len(files) != len(departures) {
		t.Errorf("there are %d files for %d departures", len(files), len(departures))
	}
	for name, want := range departures {
		plugins, verdicts := "locking,hadoop", "locking held, hadoop violated"
		if want.forced != "" {
			plugins, verdicts = plugins+",hadoop:refresh=force", verdicts+", hadoop:refresh=force "+want.forced
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := "check --plugins " + plugins + " --replay departures/" + name + ".json"
			headroom(t, 1, command, "Actual: +"+want.actual, verdicts)
		})
	}
}

func TestCheckFindsDeparturesByItself(t *testing.T) {
	t.Parallel()
	headroom(t, 1, "check --plugins hadoop",
		`users-model +violated +in \d moves`, `node-indexes +violated +in \d moves`, `node-views +violated +in \d moves`,
		`max-allocation +held`, `no-deadlock +held`, `node-size +held`, `clean-close +held`)
}

func TestBenchLeavesHadoopsAccountsExact(t *testing.T) {
	t.Parallel()
	output := headroom(t, 0, "bench --plugins hadoop,locking --workload user-churn,node-churn,scheduler --workers 4 --users 100 --nodes 100 --trials 1")
	if rows := regexp.MustCompile(`(?m)^ +hadoop( \[[\d, ]+\])* +[\d.]+[kM]? `).FindAllString(output, -1); len(rows) != 3 {
		t.Errorf("hadoop has a speed in %d of 3 workloads:\n%s", len(rows), output)
	}
}

func TestNothingButTheKnownDeparturesIsFound(t *testing.T) {
	t.Parallel()
	headroom(t, 0, "check --plugins hadoop --known known.yaml --shard 1/3 --only users-model,conservation,node-indexes,node-views",
		`users-model +held`, `node-indexes +held`, `node-views +held`)
}
