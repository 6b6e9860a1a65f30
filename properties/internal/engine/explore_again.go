package engine

import (
	"slices"

	"github.com/headroom/headroom/properties/internal/script"
)

// This file makes a violation happen again under controlled interleavings. The shrinker needs that to test each
// simpler script, and a replay needs it to test a saved counterexample.

const (
	// The shrinker gives up on a variant only after shrinkMargin times as many schedules as the violation usually
	// needs, and after at least leastShrinkSchedules. See [explorer.shrink] for an example.
	shrinkMargin, leastShrinkSchedules = 5, 240
	// shrinkWork is the budget for shrinking one violation, in operations played. Playing that many takes a few
	// seconds.
	shrinkWork = 3_000_000
	// An edit to the plugin changes what each seed does, so the saved seed may no longer show a race that is still
	// there. A replay therefore tries up to replaySchedules seeds, and asks for schedulesPerRequest at a time.
	schedulesPerRequest, replaySchedules = 500, 20_000
	// mostDeaths is how many panics and deadlocks a replay puts up with. Each one costs a fresh process.
	mostDeaths = 20
)

// fewestSwitches returns, of the playbacks that violate g, the one with the fewest switches between threads,
// because that one is the easiest to read. It returns nil if none violates g.
func fewestSwitches(playbacks []*Playback, g *Guarantee) (best *Playback) {
	for _, p := range playbacks {
		if p.violations[g] != nil && (best == nil || len(p.outcome.Switches) < len(best.outcome.Switches)) {
			best = p
		}
	}
	return best
}

// findViolation tries up to most schedules, from the seed first on, until one violates g. It returns the violating
// playback, or nil, and the number of schedules that it asked for.
//
// Each request is twice as large as the last, so a common violation costs little and a rare one needs few requests.
// For a short script and most = 240, the requests are for 30, 60, 120 and the remaining 30 schedules. A violation
// in the 40th schedule ends the search after the second request, and the count returned is 90.
func (e *explorer) findViolation(g *Guarantee, s *script.Script, first uint64, most int) (*Playback, int, error) {
	tried := 0
	for requestSize := schedulesFor(s, schedulesPerMeeting); tried < most; requestSize *= 2 {
		requestSize = min(requestSize, most-tried)
		playbacks, err := e.explore(s, first+uint64(tried), requestSize, false)
		tried += requestSize
		if p := fewestSwitches(playbacks, g); p != nil || err != nil {
			return p, tried, err
		}
	}
	return nil, tried, nil
}

// shrink looks for the simplest script that still violates g, and records it as the finding about g.
//
// A race shows in only some schedules, so one passing schedule does not prove that a variant has lost the race. The
// shrinker therefore first measures how many schedules the violation needs to show again, and gives each variant
// five times as many before it rejects the variant.
//
// Suppose that the first measurement is 90 schedules. A variant is then rejected once 450 schedules have passed. If
// a variant fails within 30, it becomes the script to shrink, and the estimate becomes the mean of 90 and 30, which
// is 60. The next variant gets 300 schedules. However low the estimate falls, a short variant gets at least 240.
//
// Shrinking ends when no variant fails, when shrinkWork is spent, or when the subject gives an error.
func (e *explorer) shrink(g *Guarantee, p *Playback) {
	// The violation is recorded before it is shrunk, in case the check is killed meanwhile.
	e.keepExplored(g, p, p.outcome.Seed)
	workLimit := e.operationsPlayed + shrinkWork
	smallest := p

	// The measurement starts after the seed that is known to fail, which would make any race look common.
	mostToMeasure := schedulesFor(p.Script, replaySchedules/shrinkMargin)
	_, schedulesToFail, err := e.findViolation(g, p.Script, p.outcome.Seed+1, mostToMeasure)

	// tryVariant returns as much of a variant as was needed to violate g, or nil if no schedule violated it.
	tryVariant := func(variant *script.Script) *script.Script {
		var failing *Playback
		var tried int
		most := max(shrinkMargin*schedulesToFail, schedulesFor(variant, leastShrinkSchedules))
		failing, tried, err = e.findViolation(g, e.fit(variant), smallest.outcome.Seed, most)
		if failing == nil {
			return nil
		}
		smallest = failing
		schedulesToFail = (schedulesToFail + tried) / 2
		return failing.upTo(g)
	}
	mustStop := func() bool { return err != nil || e.operationsPlayed > workLimit }
	script.Shrink(p.upTo(g), tryVariant, mustStop)

	// The smallest script is played once more in the way that a replay plays it, in a fresh process and with
	// tracing. The report then shows the same interleaving as the replay will, with its files and lines.
	first := smallest.outcome.Seed
	if again, err := e.reproduce(g, smallest.upTo(g), first); err == nil && again != nil {
		smallest = again
	}
	e.keepExplored(g, smallest, first)
}

// keepExplored makes a playback the finding about g. A replay of it will start at the seed first.
func (e *explorer) keepExplored(g *Guarantee, p *Playback, first uint64) {
	e.replace(g, func(f *finding) {
		f.Violation, f.script = p.violations[g], p.upTo(g)
		f.schedule, f.interleaving = first, p.Script.SideBySide(p.outcome)
	})
}

// reproduce returns the violation of g with the fewest switches among the schedules from the seed first on, or nil.
// It starts a fresh process, because a plugin's global variables can change what a schedule does. The result is
// therefore the same every time.
func (e *explorer) reproduce(g *Guarantee, s *script.Script, first uint64) (*Playback, error) {
	e.stopSubject()
	requestSize, most := schedulesFor(s, schedulesPerRequest), schedulesFor(s, replaySchedules)
	var best *Playback
	// The search goes on after the first violation until one request's worth of schedules has been played, because
	// a later schedule may show the violation with fewer switches.
	for played, deaths := 0, 0; played < most && deaths < mostDeaths && (best == nil || played < requestSize); {
		next := first + uint64(played)
		playbacks, err := e.explore(s, next, requestSize, true)
		if err != nil {
			return nil, err
		}
		justPlayed := requestSize
		// The subject stops at a panic or a deadlock, so the seeds after that one have not been played.
		if last := playbacks[len(playbacks)-1].outcome; last.Failure != nil {
			justPlayed, deaths = int(last.Seed+1-next), deaths+1
		}
		played += justPlayed
		if e.options.Replay != nil {
			e.schedules += justPlayed
			e.recordReplayed(playbacks)
		}
		if best != nil {
			playbacks = slices.Insert(playbacks, 0, best)
		}
		best = fewestSwitches(playbacks, g)
	}
	return best, nil
}

// recordReplayed counts the evidence of a replay's playbacks. It also keeps the first violation of each property,
// including properties other than the one that the counterexample names.
func (e *explorer) recordReplayed(playbacks []*Playback) {
	for _, p := range playbacks {
		e.addEvidence(p)
		for g := range p.violations {
			if e.found[g] == nil {
				e.keepExplored(g, p, e.options.Replay.file.Schedule)
			}
		}
	}
}

func (e *explorer) replay(s *script.Script) error {
	file := &e.options.Replay.file
	e.scripts++
	g := Named(file.Guarantee)
	p, err := e.reproduce(g, s, file.Schedule)
	if p != nil {
		e.keepExplored(g, p, file.Schedule)
	}
	return err
}
