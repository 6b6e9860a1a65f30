package loadgen

import (
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/op"
)

const oneStep = "steps: [{name: a, do: limit}]\n"

func TestWorkloadOfFormat1Opens(t *testing.T) {
	w, err := Find("testdata/everything.yaml")
	if err != nil {
		t.Fatal(err)
	}
	got := []float64{w.zipf, w.hot, w.fill, w.spread, w.asking, float64(w.containers), float64(w.largest), float64(w.sample)}
	if !slices.Equal(got, []float64{1.5, 0.1, 0.5, 0.5, 0.25, 2, 3, 4}) {
		t.Errorf("settings %v", got)
	}
	if sizes, err := w.Sizes(nil, nil, nil); !slices.Equal(sizes, []Size{{10, 30, 2}, {20, 30, 2}}) {
		t.Errorf("sizes %v, %v", sizes, err)
	}
	if !slices.Contains(w.Build(Size{10, 30, 2}, 1).Populate.Names, "jane") {
		t.Error("the user with a weight takes no part")
	}
}

func TestSavedFormsReadAlike(t *testing.T) {
	clean := "name: café\nusers: 7\n" + oneStep
	want, _ := parse("w.yaml", []byte(clean))
	for _, text := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "  \r\n\r\n"), "---\n" + clean, clean + "---\n", strings.Replace(clean, "7", `"7"`, 1)} {
		path := t.TempDir() + "/w.yaml"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Find(path)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		got.given = want.given // The keys' file and lines differ.
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v", text, got)
		}
	}
}

var badWorkloads = map[string]string{
	"":                               "w.yaml is empty",
	oneStep + "user: 5":              `w.yaml:2: unknown key "user": use one of asking, cap, containers,`,
	oneStep + "users: 1.5":           "w.yaml:2: expected a whole number from 1 to 4000000",
	oneStep + "users: [1,000]":       `not "000": a comma or a space parts the counts of a list: write 1000`,
	oneStep + "users: 10,000":        "write 10000",
	oneStep + "users: 1,500":         "write 1500, with no separators; or, for a list, [1, 500]",
	oneStep + "users: 010":           "octal",
	oneStep + "hot: 0,5":             "write 0.5",
	oneStep + "wrokers: 2":           "did you mean workers?",
	oneStep + "user-limit-factor: 2": "goes under queues",
	oneStep + "users: 1\nUsers: 2":   "given twice",
	oneStep + "queues: {root.queues: a, yarn.scheduler.capacity.root.queues: b}": "given twice",
	oneStep + "workers: 5000":                "from 1 to 4096",
	oneStep + "zipf: 0.5":                    "above 1",
	oneStep + "hot: .nan":                    "expected a number",
	oneStep + "version: 2":                   "reads version 1",
	oneStep + "users: 1\nusers: 2":           `w.yaml:3: "users" is given twice`,
	oneStep + "name: a/b":                    "a name is a letter",
	oneStep + "---\n" + oneStep:              "more than one YAML document",
	oneStep + "queues: {root.queues: [a]}":   "in quotes",
	oneStep + "queues: {root.queues: a}":     "w.yaml",
	"steps: [{name: a, do: [limit, jump]}]":  `w.yaml:1: unknown action "jump": use one of active-users,`,
	"steps: [{name: a, do: [get, get]}]":     "only once",
	"steps: [{name: a}]":                     "needs a name, and actions",
	"steps: [{name: a, do: follow-cluster}]": "every worker",
	"steps: [\n":                             "w.yaml: yaml: line",
	"- 1":                                    "key: value",
}

func TestBadWorkloadsNameTheCause(t *testing.T) {
	for text, cause := range badWorkloads {
		if _, err := parse("w.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}

func TestUsualSpellingsReadAlike(t *testing.T) {
	want, _ := parse("w.yaml", []byte("users: [10000, 1500]\nspread: exponential\n"+oneStep))
	got, err := parse("w.yaml", []byte("Users: [10k, 1.5K]\nspread: Exponential\nSTEPS: [{Name: a, do: Limit}]"))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if w, err := Find("Node-Scan"); err != nil || w.Name != "node-scan" || !w.IsStock() {
		t.Errorf("got %+v, %v", w, err)
	}
}

func TestKeysWithNoEffectAreWarnedOf(t *testing.T) {
	const places = "steps: [{name: a, do: place}]\n"
	for text, want := range map[string][]string{
		oneStep + "nodes: 5": {
			"w.yaml:2: nodes has no effect, since no step is about nodes; did you mean users?",
		},
		oneStep + "nodes: 5\nusers: 5": {"w.yaml:2: nodes has no effect, since no step is about nodes"},
		oneStep + "largest: 2": {
			"w.yaml:2: largest has no effect, since no step allocates or places a container",
		},
		places + "containers: 5": {
			"w.yaml:2: containers has no effect, since no step does allocate-or-release; did you mean running?",
		},
		places + "running: 5\nlargest: 2\nzipf: 0": nil,
		"hot: 1\nsteps: [{name: a, do: get}]":      {"w.yaml:1: hot has no effect, since no step is about users"},
	} {
		if w, err := parse("w.yaml", []byte(text)); err != nil || !slices.Equal(w.Warnings, want) {
			t.Errorf("%q: got %+v, %v", text, w, err)
		}
	}
	w, _ := parse("w.yaml", []byte(places+"cap: 2"))
	w.UseQueues(w.tree)
	if !slices.Equal(w.Warnings, []string{"w.yaml:2: cap has no effect, since --config gives the queues"}) {
		t.Errorf("under other queues: %q", w.Warnings)
	}
	for _, name := range StockNames() {
		if w, _ := Find(name); len(w.Warnings) > 0 {
			t.Errorf("%s: %q", name, w.Warnings)
		}
	}
}

func TestDigestsFollowEveryKeyThatChangesALoad(t *testing.T) {
	digests := func(text string) [2]string {
		w, err := parse("w.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		steps, queues := w.Digests()
		return [2]string{steps, queues}
	}
	if digests(oneStep) != digests("# a comment\ndescription: words\nusers: 5\n"+oneStep) {
		t.Error("a comment, a description or a size changes the digests")
	}
	seen := map[[2]string]string{}
	for _, text := range []string{
		oneStep, oneStep + "zipf: 0", oneStep + "hot: 0.1", oneStep + "spread: exponential", oneStep + "sample: 1",
		oneStep + "queues: {root.queues: a, root.a.capacity: 100}",
		oneStep + "queues: {root.queues: a, root.a.capacity: 100, root.a.user-limit-factor: 2}",
		"steps: [{name: b, do: limit}]", "steps: [{name: a, do: headroom}]", "steps: [{name: a, weight: 2, do: limit}]",
	} {
		if other, taken := seen[digests(text)]; taken {
			t.Errorf("%q and %q have the same digests", text, other)
		}
		seen[digests(text)] = text
	}
}

func TestSizesPastALimitAreRefused(t *testing.T) {
	w, _ := Find("testdata/everything.yaml")
	for cause, c := range map[string][3][]int{
		"4097 workers": {nil, nil, {4097}}, "0 users": {{0}, nil, nil}, "1000001 nodes": {nil, {1_000_001}, nil},
		"operations on its tapes": {{maxUsers}, nil, nil},
	} {
		if _, err := w.Sizes(c[0], c[1], c[2]); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func FuzzWorkload(f *testing.F) {
	everything, _ := os.ReadFile("testdata/everything.yaml")
	f.Add(string(everything))
	for text := range badWorkloads {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		w, err := parse("w.yaml", []byte(text))
		if err != nil {
			return
		}
		sizes, err := w.Sizes([]int{3}, []int{3}, []int{2})
		if err != nil {
			return
		}
		load := w.Build(sizes[0], 1)
		if err := load.Tapes.Validate(len(load.Setup.Queues)); err != nil {
			t.Fatal(err)
		}
		for _, tape := range load.Tapes.Tapes {
			load.StateAt(nil).apply(load.Tapes, tape) // It panics on a refusal.
		}
	})
}

func TestExtremeWorkloadsStayInRange(t *testing.T) {
	w, _ := parse("w.yaml", []byte("fill: 10\nspread: 0\nsteps: [{name: a, do: headroom}]"))
	if amounts := w.Build(Size{Users: 10, Workers: 1}, 1).Tapes.Amounts; len(amounts) != 2 {
		t.Errorf("one queue's headroom takes %d amounts", len(amounts))
	}
	start := newStartState(w, Size{Users: 1, Workers: 1}, rand.New(rand.NewPCG(1, 1)))
	start.leaves = w.leavesIn(gib(256 * maxNodes))
	start.populate(rand.New(rand.NewPCG(1, 1)), func(o op.Op) {
		if !o.Amount.InRange() {
			t.Errorf("the user is to hold %v", o.Amount)
		}
	})
}
