package loadgen

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/plugins/sharded"
)

// counts are the decisions that one worker got, and how often the limit moved between them.
type counts struct {
	decisions       map[capacity.Decision]float64
	attempts, moves float64
	limit           capacity.Resource
}

type counting struct {
	capacity.UsersManager
	*counts
}

func (m counting) TryAllocate(user, partition string, amount capacity.Resource, mode capacity.Mode) (capacity.Decision, error) {
	if limit := m.Limit("nobody", partition, capacity.ActiveUsers, mode); limit != m.limit {
		m.limit = limit
		m.moves++
	}
	decision, err := m.UsersManager.(capacity.Admitter).TryAllocate(user, partition, amount, mode)
	m.decisions[decision]++
	m.attempts++
	return decision, err
}

func TestStockPlacementsAreRefusedAsTheySay(t *testing.T) {
	for _, name := range []string{"place", "place-full", "place-best", "place-drf"} {
		load, c := build(t, name, 1000, 1000, 1, 1), &counts{decisions: map[capacity.Decision]float64{}}
		h := host(t, load, func(m capacity.UsersManager) capacity.UsersManager { return counting{m, c} })
		if err := h.Apply(t.Context(), load.Tapes); err != nil {
			t.Fatal(err)
		}
		byLimit, byMaximum := c.decisions[capacity.OverUserLimit]/c.attempts, c.decisions[capacity.OverQueueMaximum]/c.attempts
		t.Logf("%s: the limit refuses %.3f and moves at %.4f of the attempts; the maximum refuses %.3f", name, byLimit, c.moves/c.attempts, byMaximum)
		switch {
		case len(load.Notes) > 0 || c.moves < c.attempts/2000:
			t.Errorf("%s: the limit hardly moves: %q", name, load.Notes)
		case name == "place-full" && byMaximum < 0.2:
			t.Errorf("%s: the queue is not full", name)
		case name != "place-full" && (byLimit < 0.2 || byLimit > 0.45):
			t.Errorf("%s: with the nodes' refusals, it must refuse from a fifth to a half", name)
		}
	}
}

func workload(t *testing.T, text string) (*Workload, error) {
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Find(path)
}

func measure(t *testing.T, load *Load, design capacity.Implementation) *replay.Measurement {
	t.Helper()
	h, err := replay.NewHost("test", func(capacity.Clock) (capacity.Implementation, error) { return design, nil })
	if err != nil {
		t.Fatal(err)
	}
	h.PairWith(func(clock capacity.Clock) capacity.Implementation { return locking.Open(clock, locking.Options{}) })
	if missing := load.Needs(h.Declaration()); missing != "" {
		t.Fatal("it lacks", missing)
	}
	if err = h.Open(t.Context(), load.Setup); err == nil {
		err = h.Apply(t.Context(), load.Populate)
	}
	if err != nil {
		t.Fatal(err)
	}
	m, err := h.Measure(t.Context(), load.Tapes, replay.Plan{Duration: 30 * time.Millisecond, SampleEvery: 64, Excess: true})
	if err != nil {
		t.Fatal(err)
	}
	if difference := accountingError(t, load, h, m.Workers); difference != "" {
		t.Fatal(difference)
	}
	// If a worker does not report one of its containers, the audit must find a difference.
	if i := slices.IndexFunc(m.Workers, func(w replay.Progress) bool { return len(w.Held.Containers) > 0 }); i >= 0 {
		m.Workers[i].Held.Containers = m.Workers[i].Held.Containers[1:]
		if accountingError(t, load, h, m.Workers) == "" {
			t.Error("the audit passed with a container unaccounted for")
		}
	}
	return m
}

// These wrappers have no admission, and yield to other workers after each check.
type (
	yieldingUsers struct{ capacity.UsersManager }
	yieldingNodes struct{ capacity.NodeTracker }
)

func (m yieldingUsers) Allocate(user, partition string, amount capacity.Resource) error {
	runtime.Gosched()
	return m.UsersManager.Allocate(user, partition, amount)
}

func (n yieldingNodes) Node(id string) *capacity.Node {
	defer runtime.Gosched()
	return n.NodeTracker.Node(id)
}

func withoutAdmission() capacity.Implementation {
	inner := locking.Open(capacity.RealClock{}, locking.Options{})
	return capacity.Implementation{
		NewUsersManager: func(q capacity.Queue) (capacity.UsersManager, error) {
			m, err := inner.NewUsersManager(q)
			return yieldingUsers{m}, err
		},
		NewNodeTracker: func(c capacity.Cluster) capacity.NodeTracker { return yieldingNodes{inner.NewNodeTracker(c)} },
	}
}

func TestOnlyCheckThenActPassesItsBounds(t *testing.T) {
	const head = "users: 3\nnodes: 2\nfill: 0\nsteps: [{name: place, do: place}]\nqueues:\n  root.queues: a,b\n  minimum-user-limit-percent: 100\n"
	const dominant = "  resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator\nshapes: mixed\n"
	const whole, tenth = "  root.a.capacity: 100\n", "  root.a.capacity: 5\n  root.b.capacity: 95\n  maximum-capacity: 5\n  root.a.maximum-capacity: 5\n"
	aboveCap := func(e replay.Excess) bool { return e.GrantsAboveCap > 0 }
	for bound, c := range map[string]struct {
		queues string
		passed func(replay.Excess) bool
	}{
		"a user's cap":      {whole + "  user-limit-factor: 0.02\n  root.a.user-settings.user-2.weight: 0.5\n", aboveCap},
		"a dominant cap":    {whole + "  user-limit-factor: 0.02\n" + dominant, aboveCap},
		"a queue's maximum": {tenth + "  user-limit-factor: 10\nusers-in: root.a\n", func(e replay.Excess) bool { return e.BeyondQueue.MemoryMB > 0 }},
		"a node's size":     {whole, func(e replay.Excess) bool { return e.BeyondNode.MemoryMB > 0 }},
	} {
		w, err := workload(t, head+c.queues)
		if err != nil {
			t.Fatal(err)
		}
		crowded, alone := w.Build(Size{Users: 3, Nodes: 2, Workers: 64}, 1), w.Build(Size{Users: 3, Nodes: 2, Workers: 1}, 1)
		stale, _ := concurrent.Open(capacity.RealClock{}, concurrent.DefaultOptions())
		stale.Close = nil // The implementation is opened more than once.
		striped, _ := sharded.Open(capacity.RealClock{}, sharded.DefaultOptions())
		usersOnly, nodesOnly := striped, striped
		usersOnly.NewNodeTracker, nodesOnly.NewUsersManager = nil, nil
		for name, m := range map[string]*replay.Measurement{
			"locking": measure(t, crowded, locking.Open(capacity.RealClock{}, locking.Options{})), "concurrent": measure(t, crowded, stale),
			"sharded": measure(t, crowded, striped), "users only": measure(t, crowded, usersOnly), "nodes only": measure(t, crowded, nodesOnly),
			"check, then act, alone": measure(t, alone, withoutAdmission()),
		} {
			if m.Excess != (replay.Excess{}) {
				t.Errorf("%s: %s shows the excess %+v", bound, name, m.Excess)
			}
		}
		for try := 1; !c.passed(measure(t, crowded, withoutAdmission()).Excess); try++ {
			if try == 100 { // A busy machine can leave a window nearly empty, so there are many tries.
				t.Fatalf("check, then act never passed %s", bound)
			}
		}
	}
}

func TestPlacingWorkloadsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"steps: [{name: a, do: [place, resize]}]":                           "cannot also resize",
		"steps: [{name: a, do: place}, {name: b, do: allocate-or-release}]": "cannot also allocate-or-release",
		"steps: [{name: a, do: [place, place-best]}]":                       "only one container",
		"cap: 2\nsteps: [{name: a, do: limit}]":                             "cap is for a workload that places",
		"users-in: default\nsteps: [{name: a, do: place}]":                  "full path of a leaf queue",
		"shapes: odd\nsteps: [{name: a, do: place}]":                        "even or mixed",
	} {
		if _, err := workload(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestALoadThatCanPlaceNothingIsFutile(t *testing.T) {
	w, err := workload(t, "spread: 0\ncap: 0.5\nsteps: [{name: a, do: place}]")
	if err != nil {
		t.Fatal(err)
	}
	if !w.Build(Size{Users: 5, Nodes: 5, Workers: 2}, 1).Futile || build(t, "place", 5, 5, 2, 1).Futile {
		t.Error("only users that start above their cap make a load futile")
	}
}
