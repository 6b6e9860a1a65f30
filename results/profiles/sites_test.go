package profiles

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/headroom/headroom/results"
)

// mutexProfile has one sample, whose stack is "function file" from the leaf up.
func mutexProfile(delay int64, stack ...string) *profile.Profile {
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "contentions", Unit: "count"}, {Type: "delay", Unit: "nanoseconds"}},
		Sample:     []*profile.Sample{{Value: []int64{1, delay}}},
	}
	for i, frame := range stack {
		name, file, _ := strings.Cut(frame, " ")
		f := &profile.Function{ID: uint64(i + 1), Name: name, Filename: file}
		p.Function, p.Location = append(p.Function, f), append(p.Location, &profile.Location{ID: f.ID, Line: []profile.Line{{Function: f, Line: 7}}})
	}
	p.Sample[0].Location = p.Location
	return p
}

const (
	module = "github.com/headroom/headroom/"
	unlock = "sync.(*Mutex).Unlock /go/sync/mutex.go"
	worker = module + "loadgen/replay.(*worker).step /src/replay/worker.go"
	xsync  = "github.com/puzpuzpuz/xsync/v4.(*Map[go.shape.string]).Store /mod/xsync/v4@v4.5.0/map.go"

	park       = "java.util.concurrent.locks.ReentrantLock.lock java/util/concurrent/locks/ReentrantLock.java"
	javaWorker = "io.github.headroom.headroom.sdk.internal.replay.Worker.step replay/Worker.java"
)

func TestBlame(t *testing.T) {
	for _, c := range []struct {
		want  string
		stack []string
	}{
		{"fast.(*m).put fast/m.go:7", []string{unlock, "a.org/x/fast.(*m).put.deferwrap1 /x/fast/m.go", "a.org/x/fast.(*m).Allocate /x/fast/m.go", worker}},
		{"locks.Put locks/a.go:7", []string{unlock, "dotless/locks.Put[a.org/x/y.T] /p/locks/a.go", worker}},
		{"main.put p/main.go:7", []string{unlock, xsync, "main.put /p/main.go", worker}},
		{"x.put x@v1.0.0/a.go:7", []string{unlock, xsync, "a.org/x.put /mod/a.org/x@v1.0.0/a.go", worker}},
		{"x.put x@v1.0.0/a.go:7", []string{unlock, "a.org/x.put /mod/a.org/x@v1.0.0/a.go", "main.adapter.Add /p/main.go", worker}},
		{"preferred.Add p/b.go:7", []string{unlock, "a.org/x.put /mod/a.org/x@v1.0.0/a.go", "b.org/preferred.Add /p/b.go", worker}},
		{"main.refresh p/main.go:7", []string{unlock, "main.refresh /p/main.go"}},
		{"main.put p/main.go:7", []string{unlock, "main.(*gate).wake /p/gate.go", "main.(*gate).RUnlock /p/gate.go", "main.put /p/main.go", worker}},
		{callerLock + " ", []string{unlock, worker}},
		{harnessCost + " ", []string{"runtime.unlock /go/runtime/lock.go", "runtime.Gosched /go/runtime/proc.go", worker}},
		{harnessCost + " ", []string{module + "plugins/sdk.Serve /src/sdk/serve.go", "main.main /p/main.go"}},
		{runtimeCost + " ", []string{"gogo /go/runtime/asm.s", "runtime.gcBgMarkWorker /go/runtime/mgc.go"}},
		{"Fast$Row.put x/Fast.java:7", []string{park, "io.x.Fast$Row.put io/x/Fast.java", javaWorker}},
		{callerLock + " ", []string{park, javaWorker}},
		{jvmCost + " ", []string{park, "java.lang.Thread.run java/lang/Thread.java"}},
	} {
		site, _ := blame(mutexProfile(1, c.stack...).Sample[0], kinds[0], []string{"b.org/preferred"})
		if got := site.Function + " " + place(site); got != c.want {
			t.Errorf("%q is blamed on %q, want %q", c.stack, got, c.want)
		}
	}
}

func TestASavedWaitEndsAtItsSite(t *testing.T) {
	inlined := mutexProfile(1, unlock, "main.(*gate).Unlock /p/gate.go", "main.put /p/main.go", worker)
	first := inlined.Location[0]
	first.Line = append(first.Line, inlined.Location[1].Line[0], inlined.Location[2].Line[0])
	inlined.Sample[0].Location = []*profile.Location{first, inlined.Location[3]}

	sample := endingAtSites(inlined, kinds[0], nil).Sample[0]
	if leaf := sample.Location[0].Line; len(leaf) != 1 || leaf[0].Function.Name != "main.put" || len(sample.Location) != 2 ||
		!sample.HasLabel("in", "sync.(*Mutex).Unlock") {
		t.Errorf("got the leaf %v and the labels %v", leaf[0].Function.Name, sample.Label)
	}
	idle := mutexProfile(1, "runtime.selectgo /go/runtime/select.go", worker)
	if kept := endingAtSites(idle, kinds[1], nil).Sample; len(kept) != 0 {
		t.Errorf("a wait of the harness is kept")
	}
}

func encode(p *profile.Profile) []byte {
	var data bytes.Buffer
	_ = p.Write(&data)
	return data.Bytes()
}

func twoPlugins(t *testing.T) *results.Store {
	return &results.Store{Dir: t.TempDir(), Run: &results.Run{
		Plugins: []results.Plugin{{Label: "a", ID: "a"}, {Label: "b", ID: "b"}},
		Cells:   []results.Cell{{Workload: "w", Workers: 1, Series: make([]results.Series, 2)}},
	}}
}

// The second plugin waits longer in all, and less for each step.
func TestCostsArePerStep(t *testing.T) {
	store := twoPlugins(t)
	for plugin, trial := range []struct{ delay, steps int64 }{{1000, 10}, {3000, 100}} {
		var m Merged
		for _, p := range []*profile.Profile{
			mutexProfile(3*trial.delay, unlock, "main.hot /p/main.go"),
			mutexProfile(trial.delay, unlock, "main.warm /p/main.go"),
			mutexProfile(1e9, "runtime.unlock /go/runtime/lock.go", worker),
		} {
			if err := m.Add(map[string][]byte{"mutex": encode(p)}, trial.steps); err != nil {
				t.Fatal(err)
			}
		}
		if err := m.Save(store, &store.Run.Cells[0], plugin); err != nil {
			t.Fatal(err)
		}
	}
	text := strings.Join(strings.Fields(Text(store.Run)), " ")
	for _, want := range []string{
		"lock wait 100ns 75.0% main.hot p/main.go:7 33.3ns 25.0% main.warm",
		"lock wait 133ns 40.0ns -93.3ns (all) 100ns 30.0ns -70.0ns main.hot",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, Text(store.Run))
		}
	}
}

// FuzzAdd gives Add whatever a plugin might send for a profile.
func FuzzAdd(f *testing.F) {
	var plain bytes.Buffer
	_ = mutexProfile(5, unlock, xsync, "main.\x1b[2J /p/main.go", worker).WriteUncompressed(&plain)
	f.Add(plain.Bytes())
	f.Add(plain.Bytes()[:40])
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, data []byte) {
		var m Merged
		// The second profile is merged into the first.
		for range 2 {
			if m.Add(map[string][]byte{"mutex": data}, 1) != nil {
				return
			}
		}
		store := twoPlugins(t)
		if err := m.Save(store, &store.Run.Cells[0], 0); err != nil {
			t.Fatal(err)
		}
		if text := Text(store.Run); strings.ContainsRune(text, '\x1b') {
			t.Errorf("an escape reaches the terminal: %q", text)
		}
	})
}

func TestSpinningIsToldFromWork(t *testing.T) {
	const caller = "a.org/x.(*m).Allocate /x/m.go"
	for leaf, want := range map[string]int{
		module + "plugins/internal/spin.(*Mutex).spin /src/spin/spin.go": 1,
		"internal/sync.(*Mutex).lockSlow /go/sync/mutex.go":              1,
		"a.org/x.(*lock).spinUntilFree /x/lock.go":                       1,
		module + "plugins/internal/spin.(*Mutex).Lock /src/spin/spin.go": 0,
		"a.org/x.(*m).charge /x/m.go":                                    0,
	} {
		if got := len(onlySpinning(mutexProfile(1, leaf, caller, worker)).Sample); got != want {
			t.Errorf("%d samples under %s count as spinning, want %d", got, leaf, want)
		}
	}
}
