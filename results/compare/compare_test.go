package compare

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/results"
)

// run has a baseline and one plugin, which has the given ratio in the first
// cell and 2 in the others. The machine's speed swings twofold between rounds.
func run(random *rand.Rand, cells, trials int, ratio float64) *results.Run {
	r := &results.Run{
		Complete: true, Machines: []results.Machine{{Cores: 2}},
		Plugins: []results.Plugin{{Label: "base", ID: "base"}, {Label: "new", ID: "new"}, {Label: "empty", ID: "empty", Floor: true}},
	}
	for n := range cells {
		cell := results.Cell{Workload: fmt.Sprint("w", n), Workers: 4, Load: "same", Series: make([]results.Series, 3)}
		for round := range trials {
			machine := 1e6 * (1 + random.Float64())
			for i, speed := range []float64{1, ratio, 20} {
				steps := int64(machine * speed * (1 + random.Float64()/10))
				cell.Series[i].Trials = append(cell.Series[i].Trials, results.Trial{Round: round, Steps: steps, Elapsed: time.Second, Procs: 2})
			}
		}
		r.Cells, ratio = append(r.Cells, cell), 2
	}
	return r
}

func TestVerdicts(t *testing.T) {
	type edit = func(*results.Run)
	for _, c := range []struct {
		name          string
		cells, trials int
		ratio         float64
		edit          edit
		want          Verdict
		says          string
	}{
		{"a loss", 1, 6, 1.4, nil, Regressed, "new lost"},
		{"a gain", 1, 6, 3, nil, Passed, "faster"},
		{"a loss among 46 comparisons", 46, 6, 1.4, nil, Regressed, "in w0"},
		{"a loss among 47", 47, 6, 1.4, nil, Inconclusive, "--trials 7 or more"},
		{"three trials", 1, 3, 1, nil, Inconclusive, "--trials 4 or more"},
		{"a machine of half the speed", 1, 6, 2, func(r *results.Run) {
			for _, series := range r.Cells[0].Series {
				for i := range series.Trials {
					series.Trials[i].Elapsed *= 2
				}
			}
		}, Inconclusive, "the baseline itself got dearer in 1 cell"},
		{"a loss that noise hides", 1, 6, 2, func(r *results.Run) {
			for i, factor := range []float64{0.5, 0.6, 0.8, 0.8, 1.3, 1.4} {
				trial := &r.Cells[0].Series[1].Trials[i]
				trial.Steps = int64(factor * float64(trial.Steps))
			}
		}, Inconclusive, "the interval reaches past the threshold"},
		{"another seed", 1, 6, 3, func(r *results.Run) { r.Method.Seed, r.Cells[0].Load = 9, "other" }, Passed, "seeds differ"},
		{"another workload", 1, 6, 1, func(r *results.Run) { r.Cells[0].Load = "other" }, Inconclusive, "workload or its queues changed"},
		{"other cores", 1, 6, 1, func(r *results.Run) { r.Cells[0].Series[0].Trials[0].Procs = 8 }, Inconclusive, "from 2 to 8"},
		{"another baseline", 1, 6, 1, func(r *results.Run) { r.Plugins[0].ID = "other" }, Inconclusive, "the baseline was"},
		{"the caller's lock", 1, 6, 1, func(r *results.Run) { r.Method.CallerLock = true }, Inconclusive, "--caller-lock"},
		{"a fixed rate", 1, 6, 2, func(r *results.Run) { r.Method.Rate = 100 }, Inconclusive, "--rate"},
		{"other options", 1, 6, 1, func(r *results.Run) { r.Plugins[1].ID = "new:x=1" }, Regressed, "compared with the old run's"},
		{"a missing plugin", 1, 6, 2, func(r *results.Run) { r.Plugins[1].ID = "other" }, Inconclusive, "lacks the plugin new"},
		{"a missing cell", 2, 6, 2, func(r *results.Run) { r.Cells = r.Cells[:1] }, Inconclusive, "the new run lacks it"},
		{"a missing cell and a loss", 2, 6, 1, func(r *results.Run) { r.Cells = r.Cells[:1] }, Regressed, "the new run lacks it"},
		{"a partial run", 1, 6, 2, func(r *results.Run) { r.Complete = false }, Inconclusive, "partial"},
		{"a void plugin", 1, 6, 9, func(r *results.Run) { r.Cells[0].Series[1].Void = "lost" }, Inconclusive, "accounting error"},
		{"a failed baseline", 1, 6, 2, func(r *results.Run) { r.Cells[0].Series[0].Failure = "crash" }, Inconclusive, "base failed"},
		{"a simulation", 1, 6, 2, func(r *results.Run) { r.Cells, r.Plugins = nil, nil }, Inconclusive, "bench or profile"},
	} {
		t.Run(c.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 0))
			before, after := run(random, c.cells, c.trials, 2), run(random, c.cells, c.trials, c.ratio)
			if c.edit != nil {
				c.edit(after)
			}
			comparison := Runs(before, after, 0.05)
			verdict, cause := comparison.Verdict()
			if text := comparison.Text() + cause; verdict != c.want || !strings.Contains(text, c.says) {
				t.Errorf("verdict %d, want %d and %q:\n%s", verdict, c.want, c.says, text)
			}
		})
	}
}

// Without the correction, two in five of these would fail.
func TestEqualRunsRarelyFail(t *testing.T) {
	random, failed := rand.New(rand.NewPCG(1, 0)), 0
	for range 300 {
		if verdict, _ := Runs(run(random, 10, 6, 2), run(random, 10, 6, 2), 0).Verdict(); verdict == Regressed {
			failed++
		}
	}
	if float64(failed)/300 > 1.5*alpha {
		t.Errorf("%d of 300 comparisons of equal runs failed", failed)
	}
}

// The tables of Mann and Whitney's test give the 6th and the 31st of 36 quotients.
func TestChangeInterval(t *testing.T) {
	before, after := []float64{1, 1, 1, 1, 1, 1}, []float64{0.5, 0.75, 1, 1, 1.25, 1.5}
	if low, high := changeInterval(before, after); low != -0.5 || high != 0.5 {
		t.Errorf("got %v to %v", low, high)
	}
	before[0] = 1.25
	if low, _ := changeInterval(before, after); low != -0.5 {
		t.Errorf("got %v, though only one quotient is lower than -0.5", low)
	}
}
