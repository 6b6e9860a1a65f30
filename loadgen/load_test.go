package loadgen

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/locking"
)

func build(t *testing.T, name string, users, nodes, workers int, seed uint64) *Load {
	t.Helper()
	w, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	sizes, err := w.Sizes([]int{users}, []int{nodes}, []int{workers})
	if err != nil {
		t.Fatal(err)
	}
	return w.Build(sizes[0], seed)
}

func host(t *testing.T, load *Load, wrap func(capacity.UsersManager) capacity.UsersManager) *replay.Host {
	t.Helper()
	h, err := replay.NewHost("test", func(clock capacity.Clock) (capacity.Implementation, error) {
		design := locking.Open(clock, locking.Options{})
		plain := design.NewUsersManager
		design.NewUsersManager = func(q capacity.Queue) (capacity.UsersManager, error) {
			m, err := plain(q)
			return wrap(m), err
		}
		return design, nil
	})
	if err == nil {
		err = h.Open(t.Context(), load.Setup)
	}
	if err == nil {
		err = h.Apply(t.Context(), load.Populate)
	}
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func unchanged(m capacity.UsersManager) capacity.UsersManager { return m }

func TestTapesEndAsTheyBegan(t *testing.T) {
	for _, name := range append(StockNames(), "testdata/everything.yaml") {
		load := build(t, name, 5, 3, 7, 1) // There are more workers than users or nodes.
		h := host(t, load, unchanged)
		if err := h.Apply(t.Context(), load.Tapes); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if difference := accountingError(t, load, h, nil); difference != "" {
			t.Errorf("%s: %s", name, difference)
		}
	}
}

func accountingError(t *testing.T, load *Load, h *replay.Host, workers []replay.Progress) string {
	t.Helper()
	state := load.StateAt(workers)
	impossible := state.Hold(workers)
	differences, err := state.AccountingErrors(t.Context(), h, h.Declaration().Under(load.Setup))
	if err != nil {
		t.Fatal(err)
	}
	return impossible + strings.Join(slices.Sorted(maps.Values(differences)), "; ")
}

func TestStepsThereAndBackChangeNothing(t *testing.T) {
	for _, name := range append(StockNames(), "testdata/everything.yaml") {
		load := build(t, name, 50, 30, 256, 1)
		h := host(t, load, unchanged)
		var workers []replay.Progress
		var there, thereAndBack [][]op.Op
		for worker, tape := range load.Tapes.Tapes { // The workers stop all along their tapes, some close to the end.
			cursor := load.Cursor(worker, 0)
			there = append(there, nil)
			for range 1 + 4*worker {
				there[worker] = append(there[worker], cursor.Next()...)
			}
			workers = append(workers, replay.Progress{Position: len(there[worker]) % len(tape)})
			thereAndBack = append(thereAndBack, cursor.ThereAndBack(20))
		}
		for _, lists := range [][][]op.Op{there, thereAndBack, thereAndBack} {
			program := op.Compile(lists...)
			program.Slots = load.Tapes.Slots
			if err := h.Apply(t.Context(), program); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if difference := accountingError(t, load, h, workers); difference != "" {
			t.Errorf("%s: %s", name, difference)
		}
	}
}

func TestSeedDecidesTheLoad(t *testing.T) {
	digest := func(seed uint64) string { return build(t, "scheduler", 50, 20, 3, seed).Digest() }
	if first := digest(1); first != digest(1) || first == digest(2) {
		t.Error("the digest does not follow the seed")
	}
}

func TestHeartbeatHasItsStatedMix(t *testing.T) {
	var steps [3]float64
	for _, tape := range build(t, "heartbeat", 1000, 1, 64, 1).Tapes.Tapes {
		for _, o := range tape {
			steps[o.Ends]++
		}
	}
	if toggles := steps[2] / (steps[1] + steps[2]); toggles < 0.0095 || toggles > 0.0105 || steps[0] != steps[1]+steps[2] {
		t.Errorf("steps by kind: %v", steps)
	}
}

func TestStockLimitsMoveAndBind(t *testing.T) {
	for _, name := range StockNames() {
		load := build(t, name, 1000, 1000, 64, 1)
		if len(load.probes) == 0 || load.Setup.Paired { // Placements have a test of their own.
			continue
		}
		limits, state := map[capacity.Resource]bool{}, load.StateAt(nil)
		var overLimit, probed int
		const slices = 64
		for slice := range slices / 2 {
			for _, tape := range load.Tapes.Tapes {
				state.apply(load.Tapes, tape[len(tape)*slice/slices:len(tape)*(slice+1)/slices])
			}
			limits[state.probedLimits()[0]] = true
			refused, drawn := state.OverLimit()
			overLimit, probed = overLimit+refused, probed+drawn
		}
		if refused := float64(overLimit) / float64(probed); len(limits) < 2 || refused < 0.05 || refused > 0.99 || len(load.Notes) > 0 {
			t.Errorf("%s: %d limits, %.2f refused, notes %q", name, len(limits), refused, load.Notes)
		}
	}
}

func TestSaturatedUsersSitAtTheirLimit(t *testing.T) {
	load := build(t, "saturated", 1000, 1, 64, 1)
	state := load.StateAt(nil)
	for _, tape := range load.Tapes.Tapes {
		state.apply(load.Tapes, tape[:len(tape)/4])
	}
	near := 0
	for i, limit := range state.probedLimits() {
		if gap := limit.MemoryMB - state.managers[0].Used(load.probes[i].name, "").MemoryMB; -1024 <= gap && gap <= 1024 {
			near++
		}
	}
	if near < probeCount/2 {
		t.Errorf("%d of %d users are within a container of their limit", near, probeCount)
	}
}

type losesAWrite struct {
	capacity.UsersManager
	calls int
}

func (m *losesAWrite) Release(user, partition string, amount capacity.Resource) error {
	if m.calls++; m.calls == 1 {
		return nil
	}
	return m.UsersManager.Release(user, partition, amount)
}

func TestALostWriteShowsInTheAccounts(t *testing.T) {
	load := build(t, "heartbeat", 2, 1, 1, 1)
	run := func(wrap func(capacity.UsersManager) capacity.UsersManager) string {
		h := host(t, load, wrap)
		for {
			m, err := h.Measure(t.Context(), load.Tapes, replay.Plan{Duration: 5 * time.Millisecond})
			if err != nil {
				t.Fatal(err)
			}
			if m.Workers[0].Steps < 100 { // The machine was busy.
				h = host(t, load, wrap)
				continue
			}
			if touched := load.UsersTouched(m.Workers); touched != 2 {
				t.Fatalf("%d users touched", touched)
			}
			return accountingError(t, load, h, m.Workers)
		}
	}
	if difference := run(unchanged); difference != "" {
		t.Errorf("a sound manager: %s", difference)
	}
	lossy := func(m capacity.UsersManager) capacity.UsersManager { return &losesAWrite{UsersManager: m} }
	if difference := run(lossy); !strings.HasPrefix(difference, op.Users.String()) {
		t.Errorf("a lost release: %q", difference)
	}
}
