package verdict

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/part"
	"github.com/headroom/headroom/results"
)

const plain, stale, fast = 0, 1, 2

// stock is a run in which stale is the fastest users manager and leaves 5% idle,
// and fast is the fastest node tracker.
func stock() *results.Run {
	run := &results.Run{
		Complete: true, Machines: []results.Machine{{Cores: 2}}, Simulation: new(results.Simulation),
		Choice: &results.Choice{NodesCell: 1, UsersAloneCell: 2, NodesAloneCell: 3, Trials: 12, Tolerance: 0.01},
		Plugins: []results.Plugin{
			{Label: "plain", Promise: &capacity.Promise{}},
			{Label: "stale", Promise: &capacity.Promise{Guarantee: capacity.Eventual, Deadline: time.Second}},
			{Label: "fast", Promise: &capacity.Promise{Guarantee: capacity.Bounded, AtomicDecisions: true}},
			{Label: "empty", Floor: true},
		},
		Cells: []results.Cell{
			{Workload: "place", Workers: 64, Places: true, Series: make([]results.Series, 4)},
			{Workload: "node-scan", Number: 1, Workers: 64, Series: make([]results.Series, 4)},
			{Workload: "place", Number: 2, Workers: 1, Places: true, Series: make([]results.Series, 4)},
			{Workload: "node-scan", Number: 3, Workers: 1, Series: make([]results.Series, 4)},
		},
	}
	setSpeeds(run, 0, 100, 400, 200, 9000)
	setSpeeds(run, 1, 100, 50, 300, 9000)
	setSpeeds(run, 2, 150, 400, 120, 9000)
	setSpeeds(run, 3, 100, 50, 300, 9000)
	for i, p := range run.Plugins[:3] {
		run.Checks = append(run.Checks, results.Check{Plugin: p.Label, Guarantee: "g", Verdict: "held"})
		run.Simulation.Results = append(run.Simulation.Results,
			results.SimulationResult{Plugin: p.Label, SimulationMetrics: &results.SimulationMetrics{Decisions: 1000, PeakPlacements: 10, Seconds: 100}})
		run.Cells[0].Series[i].Placing = &results.Placing{Users: results.ByAdmission, Nodes: results.ByAdmission, Watched: 1}
	}
	harm(run, stale).WronglyIdle, harm(run, stale).WrongRefusals = 5, 200
	return run
}

func setSpeeds(run *results.Run, cell int, speeds ...int64) {
	for i, speed := range speeds {
		series := &run.Cells[cell].Series[i]
		series.Trials = nil
		for round := range 12 {
			series.Trials = append(series.Trials, results.Trial{
				Round: round, Steps: speed, FewestSteps: speed / int64(run.Cells[cell].Workers), Elapsed: time.Second, Procs: 2,
			})
		}
	}
}

func harm(run *results.Run, design int) *results.SimulationMetrics {
	return run.Simulation.Results[design].SimulationMetrics
}

func placing(run *results.Run, design int) *results.Placing {
	return run.Cells[0].Series[design].Placing
}

func TestChoices(t *testing.T) {
	const fine, violated, inconclusive = "fine", "violated", "inconclusive"
	gib := capacity.Resource{MemoryMB: 1024}
	starve := func(trials int) func(*results.Run) {
		return func(r *results.Run) {
			setSpeeds(r, 0, 1e6, 4e6, 2e6)
			for i := range trials {
				r.Cells[0].Series[fast].Trials[i].FewestSteps = 1000
			}
		}
	}
	for name, c := range map[string]struct {
		edit         func(*results.Run)
		users, nodes string
		status, says string
	}{
		"too much harm": {func(*results.Run) {}, "fast", "fast", fine, "harm of 5.00%, beyond the --tolerance of 1%"},
		"a wider tolerance": {
			func(r *results.Run) { r.Choice.Tolerance = 0.05 }, "stale", "fast", fine, "harm of 5.00% is within the tolerance of 5%",
		},
		"wrong grants are harm": {
			func(r *results.Run) { r.Choice.Tolerance, harm(r, stale).WrongGrants = 0.05, 100 }, "fast", "fast", fine, "harm of 10.0%",
		},
		"unknown harm": {func(r *results.Run) {
			r.Choice.Tolerance = 1
			r.Simulation.Results[stale] = results.SimulationResult{Plugin: "stale", Unsupported: "it lacks virtual-time"}
		}, "fast", "fast", fine, "could not be simulated: it lacks virtual-time"},
		"only a stale one is left": {func(r *results.Run) {
			r.Checks[plain].Verdict, r.Checks[fast].Verdict = "violated", "violated"
		}, "stale", "stale", violated, "though its harm of 5.00% is beyond"},
		"a tie names the simplest, wherever it is listed": {func(r *results.Run) {
			setSpeeds(r, 0, 100, 400, 100)
			r.Plugins[plain].Promise, r.Plugins[fast].Promise = r.Plugins[fast].Promise, r.Plugins[plain].Promise
		}, "fast", "fast", fine, "no significant winner between fast and plain, so fast is named as the simplest"},
		"a simpler design that lost is no part of a tie": {
			func(r *results.Run) { setSpeeds(r, 1, 100, 300, 300) }, "fast", "fast", fine, "between fast and stale",
		},
		"a fixed rate": {func(r *results.Run) { r.Method.Rate = 40 }, "plain", "plain", fine, "beyond --rate"},
		"a copy never wins": {
			func(r *results.Run) { r.Plugins[fast].Label, r.Plugins[fast].Typed = "plain#2", "plain" }, "plain", "plain", fine, "between plain and plain#2",
		},
		"a violation":      {func(r *results.Run) { r.Checks[fast].Verdict = "violated" }, "plain", "plain", violated, "fast is not eligible: it violated g"},
		"a doubtful check": {func(r *results.Run) { r.Checks[fast].Verdict = "inconclusive" }, "plain", "plain", inconclusive, "inconclusive check of g"},
		"a violation outranks a crash": {func(r *results.Run) {
			r.Cells[1].Series[stale].Failure, r.Cells[1].Series[fast].Void = "crash", "lost"
		}, "plain", "plain", violated, "accounting error: lost (in node-scan)"},
		"a crash":          {func(r *results.Run) { r.Cells[1].Series[fast].Failure = "crash" }, "plain", "plain", inconclusive, "failed: crash"},
		"a wrong decision": {func(r *results.Run) { harm(r, fast).WrongGrants = 1 }, "plain", "plain", violated, "made 1 wrong one in the simulation"},
		"a wrong limit":    {func(r *results.Run) { r.Cells[0].Series[fast].WrongLimit = "of ann" }, "plain", "plain", violated, "wrong limit"},
		"a late limit": {func(r *results.Run) {
			r.Choice.Tolerance, r.Cells[0].Series[stale].WrongLimit = 1, "of ann"
		}, "stale", "fast", fine, "a limit was late"},
		"a limit that stays wrong": {func(r *results.Run) {
			r.Choice.Tolerance, r.Cells[0].Series[stale].Audit = 1, results.Audit{WrongLimit: "of ann", LimitStayedWrong: true}
		}, "fast", "fast", violated, "had a wrong limit: of ann"},
		"a wrong scan":              {func(r *results.Run) { r.Cells[3].Series[fast].WrongAnswer = "few" }, "plain", "plain", violated, "wrong answer: few"},
		"an unexplained refusal":    {func(r *results.Run) { r.Cells[0].Series[fast].Unexplained = "no" }, "plain", "plain", fine, "no state explains: no"},
		"growth":                    {func(r *results.Run) { r.Cells[0].Series[fast].Growth = "1GB" }, "plain", "plain", fine, "grows with the number of calls"},
		"starvation in most trials": {starve(7), "plain", "plain", fine, "starves workers: in 7 of 12 trials"},
		"starvation in half":        {starve(6), "fast", "fast", fine, "Ship fast"},
		"one thread": {
			func(*results.Run) {}, "fast", "fast", fine, "Ship plain as the users manager and fast as the node tracker if one thread calls",
		},
		"the baseline on one thread":          {func(*results.Run) {}, "fast", "fast", fine, "plain, 1 thread 150 1.50× (1.50–1.50) - 15.0×"},
		"a loss":                              {func(*results.Run) {}, "fast", "fast", fine, "fast is slower than plain at times: it has a speed of 0.800× in place (1 worker)."},
		"a stale design's speed is not shown": {func(*results.Run) {}, "fast", "fast", fine, "stale too stale 200 5.00%"},
		"harm turns on the refresh": {func(r *results.Run) {
			r.Plugins[stale].Options = map[string]string{"refresh": "1s"}
		}, "fast", "fast", fine, "beyond the --tolerance of 1%; that turns on its setting refresh=1s, and a shorter refresh may pass."},
		"harm with no such option": {func(*results.Run) {}, "fast", "fast", fine, "that turns on how long it is set to leave a limit stale."},
		"a disturbed round": {func(r *results.Run) {
			r.Cells[0].Repeated, r.Cells[0].Series[plain].Trials[3].Taken = 4, 1
		}, "fast", "fast", fine, "after 4 repeats, deciding rounds were still disturbed, 1 of 12 in place."},
		"admission's excess": {func(r *results.Run) { placing(r, fast).BeyondNode = gib }, "plain", "plain", violated, "though it offers admission"},
		"excess with no admission": {func(r *results.Run) {
			placing(r, fast).BeyondQueue, placing(r, fast).Users = gib, results.ByCheckThenAct
		}, "plain", "plain", fine, "lacks admission, and its workers let through"},
		"no admission and no excess": {
			func(r *results.Run) { r.Plugins[fast].Lacks = []string{"try-allocate"} }, "fast", "fast", fine, "no admission to prevent one",
		},
		"a plugin that cannot place": {
			func(r *results.Run) { r.Cells[0].Series[fast] = results.Series{Unsupported: "place"} }, "plain", "plain", fine, "no excess could be looked for",
		},
		"a lent users manager is not its own": {
			func(r *results.Run) { r.Plugins[fast].Lacks = []string{"users-manager"} }, "plain", "fast", fine, "How the two do together",
		},
		"no tracker at all": {func(r *results.Run) {
			for i := range 3 {
				r.Plugins[i].Lacks, r.Cells[1].Series[i] = []string{"node-tracker"}, results.Series{Unsupported: "node-tracker"}
			}
		}, "fast", "", fine, "no plugin offers a node tracker"},
		"nothing was placed": {func(r *results.Run) { r.Cells[0].Series = make([]results.Series, 4) }, "", "", inconclusive, "Ship none"},
		"cut short":          {func(r *results.Run) { r.Complete, r.Cells = false, nil }, "", "", inconclusive, "no verdict"},
		"a part":             {func(r *results.Run) { r.Part = part.Part{Index: 1, Count: 2} }, "", "", fine, "headroom merge"},
	} {
		t.Run(name, func(t *testing.T) {
			run := stock()
			c.edit(run)
			v := Of(run)
			status := fine
			if v.Violated() {
				status = violated
			} else if v.Inconclusive() {
				status = inconclusive
			}
			users, nodes := cmp.Or(v.Ship.UsersManager, new("")), cmp.Or(v.Ship.NodeTracker, new(""))
			text := strings.Join(strings.Fields(v.Text()), " ")
			if *users != c.users || *nodes != c.nodes || status != c.status || !strings.Contains(text, c.says) {
				t.Errorf("got %q, %q and %s; want %q, %q, %s and %q:\n%s", *users, *nodes, status, c.users, c.nodes, c.status, c.says, v.Text())
			}
		})
	}
}

func TestAnIneligibleDesignIsNoBaselineAndBeatsNoOne(t *testing.T) {
	run := stock()
	run.Checks[plain].Verdict = "violated"
	v := Of(run)
	if d := v.Designs[plain]; d.Placements != nil || v.Baseline != "fast" || v.Designs[stale].Ratio.Median != 2 {
		t.Errorf("the baseline is %q:\n%s", v.Baseline, v.Text())
	}
	if losses := v.Designs[stale].Losses; len(losses) != 2 || losses[0].To != "fast" {
		t.Errorf("stale loses %+v", losses)
	}
	if losses := v.Designs[fast].Losses; len(losses) > 0 {
		t.Errorf("fast loses only to designs that cannot be shipped, and has %+v", losses)
	}
}

func TestTheScreenFitsWhateverTheNames(t *testing.T) {
	for _, name := range []string{strings.Repeat("/long", 60), strings.Repeat("設計", 70), "a\tb\n\x1b[2J", strings.Repeat("x", 24)} {
		run := stock()
		run.Plugins[fast].Label, run.Checks[fast].Plugin, run.Simulation.Results[fast].Plugin = name, name, name
		run.Cells[1].Workload = name
		setSpeeds(run, 0, 1e9, 1234, 2e9)
		harm(run, stale).WrongRefusals = 1e10
		text := Of(run).Text()
		for line := range strings.Lines(text) {
			if display.Width(line) > display.Columns || strings.ContainsAny(line, "\t\x1b") {
				t.Errorf("the line %q does not fit:\n%s", line, text)
			}
		}
	}
}
