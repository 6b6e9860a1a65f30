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
	purpose string // follows a plugin's name in the progress
	rounds  int
	// isTimed lets the rivals of a sliced cell take turns within a round.
	isTimed bool
	// isDue reports whether an entry lacks its trial of that round.
	isDue func(e entry, round int) bool
	// adjust, unless nil, changes the plan of a timed trial into that of this stage.
	adjust func(e entry, plan *replay.Plan)
	// record adds an attempt that ran to its end to its series.
	record func(a *attempt, round int) error
}

// longestFloor is long enough for a plugin that does next to nothing.
const longestFloor = 50 * time.Millisecond

// timedStage gives the speeds.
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

// latencyStage gives a sliced cell the unbroken trials that its latencies come from.
func latencyStage(rounds int) stage {
	return stage{
		purpose: ", for latency", rounds: rounds,
		isDue: func(e entry, round int) bool {
			return e.cell.Sliced && !e.plugin.Floor && len(e.series().LatencyTrials) <= round
		},
		record: func(a *attempt, round int) error { return a.addTo(&a.series().LatencyTrials, round) },
	}
}

// excessStage looks for excess, in one trial for every six timed ones. Its
// counters make the workers wait for each other, so it is not timed.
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

// profiledStage adds up each plugin's profiles in memory. So a run that is
// resumed repeats all of a plugin's profiled trials, unless it had the last.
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
