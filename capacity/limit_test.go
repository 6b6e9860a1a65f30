package capacity_test

import (
	"errors"
	"math"
	"testing"

	. "github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/vectors"
)

func containers(n int64) Resource { return Resource{MemoryMB: n * 1024, VCores: n} }

func wholeCluster(size Resource, mulp float32) Queue {
	return Queue{
		MinAllocation: containers(1), MULP: mulp, Factor: 1,
		Partitions: map[string]Partition{"": {Total: size, Min: size, Max: size}},
	}
}

func populated(t *testing.T, queue Queue, users ...vectors.User) *model.UsersManager {
	t.Helper()
	m := model.NewUsersManager(queue)
	for _, u := range users {
		err := errors.Join(m.Submit(u.Name, 1), m.Start(u.Name, 1), m.Allocate(u.Name, "", u.Used))
		if u.Active {
			err = errors.Join(err, m.Ask(u.Name, 1))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func TestFormulaMatchesHadoop(t *testing.T) {
	cases, err := vectors.Read("testdata/user-limits.jsonl")
	if err != nil || len(cases) != 400 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		m := populated(t, c.Queue, c.Users...)
		for _, u := range c.Users {
			for scope, want := range u.Limits {
				if got := m.Limit(u.Name, "", Scope(scope), c.Mode); got != want {
					t.Errorf("%s: %s, scope %d: got %v, want %v", c.ID, u.Name, scope, got, want)
				}
			}
		}
	}
}

func TestBranch2PoolsIdleUsersToo(t *testing.T) {
	queue := wholeCluster(containers(100), 10)
	for formula, want := range map[Formula]int64{Trunk: 21, Branch2: 61} {
		queue.Formula = formula
		m := populated(t, queue, vectors.User{Name: "a", Active: true, Used: containers(20)}, vectors.User{Name: "b", Used: containers(40)})
		if got := m.Limit("a", "", ActiveUsers, RespectExclusivity).MemoryMB / 1024; got != want {
			t.Errorf("%v: limit of %d containers, want %d", formula, got, want)
		}
	}
}

func TestUserMayOvershootByOneContainer(t *testing.T) {
	for held, want := range map[int64]bool{25: true, 26: false} {
		m := populated(t, wholeCluster(containers(100), 25),
			vectors.User{Name: "a", Active: true, Used: containers(held)}, vectors.User{Name: "b", Active: true})
		if got := m.MayAssign("a", "", RespectExclusivity); got != want {
			t.Errorf("holding %d of a limit of 25: may-assign is %v", held, got)
		}
	}
}

func TestHeadroomIsTheTightestOfThree(t *testing.T) {
	queue := wholeCluster(containers(100), 50)
	queue.Calculator = DominantCalculator
	m := populated(t, queue, vectors.User{Name: "a", Active: true, Used: containers(10)}, vectors.User{Name: "b", Used: containers(30)})
	for _, c := range []struct{ queueLimit, free, want int64 }{{100, 60, 40}, {55, 60, 15}, {100, 7, 7}, {30, 60, 0}} {
		if got := m.Headroom("a", "", containers(c.queueLimit), containers(c.free)); got != containers(c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestUnknownPartitionHasNoQuota(t *testing.T) {
	for _, calculator := range []Calculator{DefaultCalculator, DominantCalculator} {
		queue := wholeCluster(containers(100), 50)
		queue.Calculator = calculator
		m := populated(t, queue, vectors.User{Name: "a", Active: true})
		for _, mode := range []Mode{RespectExclusivity, IgnoreExclusivity} {
			if got := m.Limit("a", "gpu", ActiveUsers, mode); !got.IsZero() {
				t.Errorf("%v, %v: limit %v", calculator, mode, got)
			}
		}
	}
}

func TestHugeInputsSaturate(t *testing.T) {
	queue := wholeCluster(containers(1), math.MaxFloat32)
	queue.Factor, queue.Weights = math.MaxFloat32, map[string]float32{"a": 1 << 30}
	var users []vectors.User
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		users = append(users, vectors.User{Name: name, Active: true, Used: Resource{MemoryMB: MaxAmount - 1}})
	}
	if got := populated(t, queue, users...).Limit("a", "", AllUsers, RespectExclusivity); got.MemoryMB != 1<<61 {
		t.Errorf("limit %v, want 2^61 MiB", got)
	}
}

func TestValidateRefusesWhatTheFormulaCannotUse(t *testing.T) {
	for name, spoil := range map[string]func(*Queue){
		"NaN MULP":        func(q *Queue) { q.MULP = float32(math.NaN()) },
		"negative factor": func(q *Queue) { q.Factor = -2 },
		"negative weight": func(q *Queue) { q.Weights = map[string]float32{"a": -1} },
		"negative total":  func(q *Queue) { q.Partitions["x"] = Partition{Total: containers(-1)} },
		"calculator":      func(q *Queue) { q.Calculator = 9 },
	} {
		queue := wholeCluster(containers(100), 10)
		spoil(&queue)
		if err := queue.Validate(); !errors.Is(err, ErrBadSettings) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
