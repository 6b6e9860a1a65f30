package harness

import (
	"strings"
	"time"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/profiles"
)

// stage is one kind of trial. A cell goes through its stages in order, and [Bench.runStage] runs them all.
type stage struct {
	// purpose is shown after the plugin's name in the progress, as in ", for latency".
	purpose string
	rounds  int
	// isTimed is set for the stage that measures speed. Only there do the plugins of a sliced cell take turns.
	isTimed bool
	// isDue reports whether an entry lacks its trial of that round.
	isDue func(e entry, round int) bool
	// adjust, unless nil, changes the plan of a timed trial into that of this stage.
	adjust func(e entry, plan *replay.Plan)
	// record adds an attempt that ran to its end to its series.
	record func(a *attempt, round int) error
}

// longestFloor caps the trials of a reference plugin, which does so little that a short trial is enough.
const longestFloor = 50 * time.Millisecond

// timedStage returns the stage whose trials measure speed.
func timedStage(rounds int) stage {
	return stage{
		rounds: rounds, isTimed: true,
		isDue: func(e entry, round int) bool { return len(e.series().Trials) <= round },
		adjust: func(e entry, plan *replay.Plan) {
			if e.plugin.Floor && plan.Rate == 0 {
				plan.Warmup, plan.Duration = min(plan.Warmup, longestFloor/4), min(plan.Duration, longestFloor)
			}
		},
		record: func(a *attempt, round int) error { return a.addTo(&a.series().Trials, round) },
	}
}

// latencyStage returns the stage that measures the latencies of a sliced cell. Its trials run one at a time, because
// a step of a sliced trial would be charged for the other plugins' turns.
func latencyStage(rounds int) stage {
	return stage{
		purpose: ", for latency", rounds: rounds,
		isDue: func(e entry, round int) bool {
			return e.cell.Sliced && !e.plugin.Floor && len(e.series().LatencyTrials) <= round
		},
		record: func(a *attempt, round int) error { return a.addTo(&a.series().LatencyTrials, round) },
	}
}

// excessStage returns the stage that looks for excess. It has one trial for every six timed ones, rounded up, so 12
// timed trials give 2. Its counters make the workers wait for each other, so its speed is not used.
func excessStage(timedRounds int) stage {
	return stage{
		purpose: ", for excess", rounds: (timedRounds + 5) / 6,
		isDue:  func(e entry, round int) bool { return !e.plugin.Floor && e.series().Placing.Trials <= round },
		adjust: func(_ entry, plan *replay.Plan) { plan.Excess, plan.Warmup = true, 0 },
		record: func(a *attempt, _ int) error {
			seen, p := a.measurement.Excess, a.series().Placing
			p.Trials++
			p.Watched += a.measurement.Placements.Placed
			p.GrantsAboveCap += seen.GrantsAboveCap
			p.BeyondQueue, p.BeyondNode = p.BeyondQueue.Most(seen.BeyondQueue), p.BeyondNode.Most(seen.BeyondNode)
			return nil
		},
	}
}

// profiledStage returns the stage that takes profiles. It adds up each plugin's profiles in memory, so a resumed run
// repeats all of a plugin's profiled trials unless it had finished them.
func profiledStage(store *results.Store) stage {
	method := store.Run.Method
	blamed := strings.FieldsFunc(method.Blame, func(r rune) bool { return r == ',' || r == ' ' })
	merged := map[*results.Series]*profiles.Merged{}
	return stage{
		purpose: ", profiled", rounds: method.ProfiledTrials,
		isDue: func(e entry, _ int) bool {
			profile := e.series().Profile
			return !e.plugin.Floor && (profile == nil || !profile.Unsupported && profile.Trials < method.ProfiledTrials)
		},
		adjust: func(_ entry, plan *replay.Plan) { plan.Profile = true },
		record: func(a *attempt, _ int) error {
			series := a.series()
			if merged[series] == nil {
				merged[series] = &profiles.Merged{Blame: blamed}
			}
			if err := merged[series].Add(a.measurement.Profiles, a.measurement.Steps()); err != nil {
				return unusable{err}
			}
			return merged[series].Save(store, a.cell, a.number)
		},
	}
}

// plan returns how an entry is to be measured in the stage.
func (s stage) plan(e entry, method results.Method) replay.Plan {
	plan := replay.Plan{
		Warmup: method.Warmup, Duration: method.Duration, Rate: method.Rate,
		CallerLock: method.CallerLock, SampleEvery: e.load.SampleEvery,
	}
	if s.adjust != nil {
		s.adjust(e, &plan)
	}
	return plan
}
