package gate

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/results"
)

// change is what a made-up new build does, with the noise of its measurement.
type change struct {
	// cost and contention are the losses in each of those measures.
	cost, contention float64
	// allocations is counted for each step.
	allocations float64
	// retained is the number of further bytes.
	retained int64
	// noise is the standard deviation of the logarithm of a ratio.
	noise float64
}

// play runs a gate of at most so many rounds, as the harness does.
func play(random *rand.Rand, c change, rounds int) *results.Run {
	cell := func(workers int) results.GateCell {
		return results.GateCell{Cell: results.Cell{Workload: "w", Workers: workers, Series: make([]results.Series, 2)}, Contended: workers > 1}
	}
	run := &results.Run{
		Complete: true, Machines: []results.Machine{{Cores: 2}},
		Plugins: []results.Plugin{{Label: "a", Old: true, Promise: new(capacity.Promise)}, {Label: "b", Promise: new(capacity.Promise)}},
		Checks:  []results.Check{{Plugin: "b", Guarantee: "g", Verdict: "held"}},
		Gate:    &results.Gate{Threshold: 0.05, ContentionThreshold: 0.15, GuardsPromise: true, Cells: []results.GateCell{cell(1), cell(64)}},
	}
	for next := Next(run); next != nil && rounds > 0; next, rounds = Next(run), rounds-1 {
		loss := c.cost
		if next.Contended {
			loss = c.contention
		}
		machine := 1e6 * (1 + random.Float64())
		steps := machine * (1 - loss) * math.Exp(c.noise*random.NormFloat64())
		for build, t := range []results.Trial{{Steps: int64(machine)}, {Steps: int64(steps), Allocations: int64(steps * c.allocations)}} {
			t.Elapsed, t.CPU, t.Procs, t.FewestSteps = time.Second, time.Second, 2, t.Steps/int64(next.Workers)
			t.Retained = new(1<<20 + int64(build)*c.retained)
			next.Series[build].Trials = append(next.Series[build].Trials, t)
		}
	}
	return run
}

func TestOutcomes(t *testing.T) {
	quiet := change{noise: 0.01}
	newSeries := func(r *results.Run) *results.Series { return &r.Gate.Cells[0].Series[newBuild] }
	lessen := func(r *results.Run) { r.Plugins[newBuild].Promise.Guarantee = capacity.Eventual }
	racing := func(old results.Way) func(*results.Run) {
		return func(r *results.Run) {
			r.Gate.Cells[1].Series[oldBuild].Placing = &results.Placing{Users: old}
			r.Gate.Cells[1].Series[newBuild].Placing = &results.Placing{Users: results.ByCheckThenAct, GrantsAboveCap: 1}
		}
	}
	for name, c := range map[string]struct {
		change change
		edit   func(*results.Run)
		want   Outcome
		says   string
	}{
		"no change":          {quiet, nil, Passed, "rules out a loss"},
		"a gain":             {change{cost: -0.5, contention: -0.5, noise: 0.01}, nil, Passed, "-49.4%"},
		"a small loss":       {change{cost: 0.02, contention: 0.1, noise: 0.01}, nil, Passed, "rules out a loss"},
		"a dearer step":      {change{cost: 0.2}, nil, Failed, "loses 20.0% of the speed on w with 1 worker"},
		"contention":         {change{contention: 0.3}, nil, Failed, "loses 30.0% of the speed on w with 64 workers"},
		"an allocation":      {change{allocations: 0.01}, nil, Failed, "0.0100 more allocations"},
		"a stray allocation": {change{allocations: 0.001}, nil, Passed, "rules out a loss"},
		"too much noise":     {change{cost: 0.05, contention: 0.05, noise: 0.5}, nil, Undecided, "longer --budget"},
		"a violation":        {quiet, func(r *results.Run) { r.Checks[0].Verdict = "violated" }, Failed, "the new build violated g"},
		"a doubtful check":   {quiet, func(r *results.Run) { r.Checks[0].Verdict = "inconclusive" }, Undecided, "inconclusive check of g"},
		"no check":           {quiet, func(r *results.Run) { r.Checks = nil }, Undecided, "checked for no property"},
		"cut short":          {quiet, func(r *results.Run) { r.Complete = false }, Undecided, "cut short"},
		"a void new build":   {quiet, func(r *results.Run) { newSeries(r).Void = "lost" }, Failed, "accounting error: lost"},
		"a wrong limit":      {quiet, func(r *results.Run) { newSeries(r).WrongLimit = "of ann" }, Failed, "wrong limit: of ann"},
		"a late crash":       {quiet, func(r *results.Run) { newSeries(r).Failure = "crash" }, Undecided, "the new build failed: crash"},
		"a void old build":   {quiet, func(r *results.Run) { r.Gate.Cells[1].Series[oldBuild].Void = "lost" }, Undecided, "the old build made"},
		"a step that sleeps": {quiet, func(r *results.Run) {
			for i := range newSeries(r).Trials {
				newSeries(r).Trials[i].Elapsed *= 4
			}
		}, Failed, "one build left its core idle"},
		"no counts":            {change{allocations: -1}, nil, Passed, "Allocations are not gated"},
		"a quota":              {quiet, func(r *results.Run) { r.Machines[0].Quota = 1 }, Passed, "held the workers to 1 of"},
		"one core":             {quiet, func(r *results.Run) { r.Machines[0].Cores = 1 }, Passed, "locks hardly contend"},
		"more memory":          {change{retained: 100 << 10}, nil, Failed, "retains 102kB more memory on w"},
		"a little more memory": {change{retained: 10 << 10}, nil, Passed, "+10kB"},
		"a wrong answer":       {quiet, func(r *results.Run) { newSeries(r).WrongAnswer = "no" }, Failed, "gave a wrong answer: no"},
		"a leak":               {quiet, func(r *results.Run) { newSeries(r).Growth = "1GB" }, Failed, "grows with the number of calls: 1GB"},
		"a lesser promise":     {quiet, lessen, Failed, "promises less"},
		"no more whole limits": {quiet, func(r *results.Run) {
			*r.Plugins[oldBuild].Promise = capacity.Promise{Guarantee: capacity.Eventual, WholeLimits: true}
			lessen(r)
		}, Failed, "promises less"},
		"a deadline that grows": {quiet, func(r *results.Run) {
			*r.Plugins[oldBuild].Promise = capacity.Promise{Guarantee: capacity.Eventual, Deadline: 1}
			*r.Plugins[newBuild].Promise = capacity.Promise{Guarantee: capacity.Eventual, Deadline: 1, DeadlinePerUser: 1}
		}, Failed, "promises less"},
		"an accepted promise":    {quiet, func(r *results.Run) { lessen(r); r.Gate.GuardsPromise = false }, Passed, "promises less"},
		"lost admission":         {quiet, func(r *results.Run) { r.Plugins[newBuild].Lacks = []string{"try-place"} }, Failed, "lacks try-place"},
		"no admission in either": {quiet, racing(results.ByCheckThenAct), Passed, "Like the old build, it lacks admission"},
		"an excess that is new":  {quiet, racing(results.ByAdmission), Failed, "lacks admission, and its workers let through"},
		"an inherited violation": {quiet, func(r *results.Run) { r.Checks[0].Verdict = "inherited" }, Passed, "inherits violations of g"},
		"an inherited departure": {quiet, func(r *results.Run) { newSeries(r).Inherited = []string{"odd"} }, Passed, "not free of faults"},
		"nothing to time":        {quiet, func(r *results.Run) { r.Gate.Cells = nil }, Undecided, "choose another --workload"},
	} {
		t.Run(name, func(t *testing.T) {
			run := play(rand.New(rand.NewPCG(1, 0)), c.change, 60)
			if c.edit != nil {
				c.edit(run)
			}
			result := Judge(run)
			if text := strings.Join(strings.Fields(result.Text()), " "); result.Outcome != c.want || !strings.Contains(text, c.says) {
				t.Errorf("want %s and %q:\n%s", c.want, c.says, result.Text())
			}
		})
	}
}

func TestAGrossLossStopsAtTheFirstInterval(t *testing.T) {
	cells := play(rand.New(rand.NewPCG(1, 0)), change{cost: 0.5, noise: 0.01}, 100).Gate.Cells
	if cost, contention := len(cells[0].Series[0].Trials), len(cells[1].Series[0].Trials); cost != FewestRounds || contention != 0 {
		t.Errorf("it took %d and %d rounds", cost, contention)
	}
}

// An ordinary 95% interval of the median would miss in about a quarter of these.
func TestIntervalsHoldHoweverOftenTheyAreLookedAt(t *testing.T) {
	const runs, looks = 500, 100
	random, missed := rand.New(rand.NewPCG(1, 0)), 0
	for range runs {
		var values []float64
		for range looks {
			// The values are skewed, and their median is 0.
			values = append(values, random.ExpFloat64()-math.Ln2)
			if e := sequential(values); e.Low > 0 || e.High < 0 {
				missed++
				break
			}
		}
	}
	if missed == 0 || float64(missed)/runs > 1-results.Confidence {
		t.Errorf("an interval missed the median in %d of %d runs", missed, runs)
	}
}

// A gate that stopped as soon as the rule for failing held would fail far more of the small losses.
func TestStoppingEarlyAddsFewErrors(t *testing.T) {
	const runs = 100
	for _, c := range []struct {
		change change
		wrong  Outcome
		most   int
	}{
		{change{noise: 0.07}, Failed, 0},
		{change{cost: 0.04, noise: 0.02}, Failed, 1},
		{change{cost: 0.051, noise: 0.03}, Passed, 2},
	} {
		random, errors := rand.New(rand.NewPCG(1, 0)), 0
		for range runs {
			if Judge(play(random, c.change, 80)).Outcome == c.wrong {
				errors++
			}
		}
		if errors > c.most {
			t.Errorf("%+v: %s in %d of %d runs", c.change, c.wrong, errors, runs)
		}
	}
}
