package properties

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/locking"
)

// fussy lets no user hold anything without an application, and never counts the active ones.
type fussy struct {
	capacity.UsersManager
	mu sync.Mutex
}

func (m *fussy) user(name string) (u capacity.User) {
	users := m.Users()
	if i := slices.IndexFunc(users, func(u capacity.User) bool { return u.Name == name }); i >= 0 {
		return users[i]
	}
	return u
}

func (m *fussy) guarded(name string, write func() error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := write()
	if u := m.user(name); len(u.Used) > 0 && u.Pending+u.Running == 0 {
		return errors.New("no application")
	}
	return err
}

func (m *fussy) Allocate(user, partition string, amount capacity.Resource) error {
	return m.guarded(user, func() error { return m.UsersManager.Allocate(user, partition, amount) })
}

func (m *fussy) Finish(user string, app capacity.AppID) error {
	return m.guarded(user, func() error { return m.UsersManager.Finish(user, app) })
}

func (*fussy) ActiveUsers() int { return 0 }

// forgetful keeps no utilization.
type forgetful struct{ capacity.NodeTracker }

func (t forgetful) Add(node capacity.Node) error {
	node.Utilized = capacity.Resource{}
	return t.NodeTracker.Add(node)
}

func peculiar(lacks ...string) opener {
	return func(clock capacity.Clock) (capacity.Implementation, error) {
		inner := locking.Open(clock, locking.Options{})
		return capacity.Implementation{
			Lacks: lacks,
			NewUsersManager: func(q capacity.Queue) (capacity.UsersManager, error) {
				m, err := inner.NewUsersManager(q)
				return &fussy{UsersManager: m}, err
			},
			NewNodeTracker: func(c capacity.Cluster) capacity.NodeTracker { return forgetful{inner.NewNodeTracker(c)} },
		}, nil
	}
}

func TestEachDeclarationEndsAFalseAlarm(t *testing.T) {
	needed := []string{replay.AllocationWithoutApplication, replay.ExactActiveCount, "set-utilized"}
	only := []string{"minimum-share", "conservation", "linearizability", "node-indexes", "node-views", "no-leak"}
	if report := check(t, peculiar(needed...), Options{Rounds: 1, Only: only}); report.Verdict() != Held {
		t.Error(report)
	}
	for i, missing := range needed {
		options := Options{Rounds: 1, FailFast: true, Only: []string{"users-model", "node-views"}}
		if report := check(t, peculiar(slices.Delete(slices.Clone(needed), i, i+1)...), options); report.Verdict() != Violated {
			t.Errorf("with no word of %s: %v", missing, report)
		}
	}
}

func known(t *testing.T, text string) (*Known, error) {
	path := filepath.Join(t.TempDir(), "known.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadKnown(path)
}

func TestAKnownDepartureHidesNoOther(t *testing.T) {
	list, err := known(t, "\ufeffversion: 1\r\ndepartures:\r\n  - {name: one-a-host, leave-out: [add-node], when: shared-host}\r\n")
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Rounds: 1, FailFast: true, Only: []string{"node-indexes", "node-capacity"}, Known: list}
	report := check(t, planted("erased-host"), options)
	if report.Verdict() != Held || !strings.Contains(report.String(), "known, and not examined: one-a-host (add-node, when shared-host)") {
		t.Error(report)
	}
	if report := check(t, planted("missed-resize"), options); report.Verdict() != Violated {
		t.Error(report)
	}
}

func TestBadListsOfDepartures(t *testing.T) {
	const head = "version: 1\ndepartures:\n  - "
	for text, want := range map[string]string{
		"":                                    "is empty",
		"version: 2":                          "version is 2",
		head + "{name: a}":                    "either leave-out or guarantees",
		head + "{leave-out: [best]}":          "needs a name",
		head + "{name: a, leaveout: [best]}":  "line 3: field leaveout not found",
		head + "{name: a, leave-out: [bets]}": `unknown operation "bets"`,
		head + "{name: a, guarantees: [all]}": `unknown property "all"`,
		head + "{name: a, leave-out: [best], when: ever}":          `unknown condition "ever"`,
		head + "{name: a, leave-out: [best]}\n---\n" + head + "{}": "more than one YAML document",
	} {
		if _, err := known(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	if _, err := ReadKnown("../plugins/hadoop/known.yaml"); err != nil {
		t.Error(err)
	}
}
