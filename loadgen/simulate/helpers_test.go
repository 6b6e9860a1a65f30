package simulate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/loadgen/scenario"
	"github.com/headroom/headroom/loadgen/simulate"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/plugins/sharded"
	"github.com/headroom/headroom/results"
)

type (
	metrics = results.SimulationMetrics
	opener  = func(capacity.Clock) (capacity.Implementation, error)
)

func openModel(clock capacity.Clock) (capacity.Implementation, error) { return model.Open(clock), nil }
func openLocking(clock capacity.Clock) (capacity.Implementation, error) {
	return locking.Open(clock, locking.Options{}), nil
}

func openConcurrent(clock capacity.Clock) (capacity.Implementation, error) {
	return concurrent.Open(clock, concurrent.Options{Refresh: time.Second})
}

// openSharded has ten times the usual slack and refresh.
func openSharded(clock capacity.Clock) (capacity.Implementation, error) {
	return sharded.Open(clock, sharded.Options{Shards: 2})
}

// wrapped is locking, with each users manager passed through wrap.
func wrapped(wrap func(capacity.UsersManager) capacity.UsersManager) opener {
	return func(clock capacity.Clock) (capacity.Implementation, error) {
		inner, err := openLocking(clock)
		outer := inner
		outer.NewUsersManager = func(q capacity.Queue) (capacity.UsersManager, error) {
			manager, err := inner.NewUsersManager(q)
			return wrap(manager), err
		}
		return outer, err
	}
}

func try(t testing.TB, open opener, s *scheduler.Scenario, skipNothing bool) (*metrics, error) {
	t.Helper()
	host, err := replay.NewHost("test", open)
	if err != nil {
		t.Fatal(err)
	}
	return simulate.RunWith(t.Context(), host, s, skipNothing)
}

func run(t testing.TB, open opener, s *scheduler.Scenario) metrics {
	t.Helper()
	m, err := try(t, open, s, false)
	if err != nil {
		t.Fatal(err)
	}
	return *m
}

func file(t testing.TB, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// config takes keys without their prefix.
func config(t testing.TB, settings ...string) []string {
	const prefix = "yarn.scheduler.capacity."
	return []string{file(t, prefix+strings.Join(settings, "\n"+prefix))}
}

// job is an SWF row.
func job(user, submit, containers, seconds int) string {
	return fmt.Sprintf("1 %d -1 %d %d -1 -1 -1 -1 -1 1 %d 1 -1 -1 -1 -1 -1", submit, seconds, containers, user)
}

func build(t testing.TB, options scenario.Options) *scheduler.Scenario {
	t.Helper()
	s, _, err := scenario.Build(options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// oneNode has one queue on one node, which heartbeats on every whole second.
func oneNode(t testing.TB, containers, mulp int, jobs ...string) scenario.Options {
	return scenario.Options{
		Trace: file(t, jobs...),
		NodesFile: file(t, fmt.Sprintf(`{"rack": "r", "nodes": [{"node": "n", "memory-mb": %d, "vcores": %d}]}`,
			containers*1024, containers)),
		Configs: config(t, "root.queues=q", "root.q.capacity=100",
			fmt.Sprint("root.q.minimum-user-limit-percent=", mulp)),
	}
}
