package engine

import (
	"slices"

	"github.com/headroom/headroom/properties/internal/script"
)

// This file finds a violation again under controlled interleavings: in a simpler script, or in a replay.

const (
	// A variant of a counterexample passes only after this many times the
	// schedules that it has taken to fail, and at least a few batches.
	shrinkMargin, leastShrinkSchedules = 5, 240
	// shrinkWork is in operations played. It takes a few seconds.
	shrinkWork = 3_000_000
	// A replay tries further schedules, in case the code has changed.
	replayBatch, replaySchedules = 500, 20_000
	// mostDeaths bounds the fresh processes of a replay, since each failure ends one.
	mostDeaths = 20
)

// simplest returns the playback that violates g with the fewest switches, or nil.
func simplest(playbacks []*Playback, g *Guarantee) (best *Playback) {
	for _, p := range playbacks {
		if p.violations[g] != nil && (best == nil || len(p.outcome.Switches) < len(best.outcome.Switches)) {
			best = p
		}
	}
	return best
}

// hunt tries schedules in growing batches until one violates g. It returns that
// playback, or nil, and how many it tried.
func (e *explorer) hunt(g *Guarantee, s *script.Script, first uint64, most int) (*Playback, int, error) {
	tried := 0
	for batch := schedulesFor(s, schedulesPerMeeting); tried < most; batch *= 2 {
		batch = min(batch, most-tried)
		playbacks, err := e.explore(s, first+uint64(tried), batch, false)
		tried += batch
		if p := simplest(playbacks, g); p != nil || err != nil {
			return p, tried, err
		}
	}
	return nil, tried, nil
}

// shrink first measures how rare the violation is. If it takes 100 schedules to
// come back, for example, a variant is dropped once it has passed 500.
func (e *explorer) shrink(g *Guarantee, p *Playback) {
	e.keepExplored(g, p, p.outcome.Seed)
	limit, smallest := e.work+shrinkWork, p
	_, rarity, err := e.hunt(g, p.Script, p.outcome.Seed+1, schedulesFor(p.Script, replaySchedules/shrinkMargin))
	script.Shrink(p.upTo(g), func(variant *script.Script) *script.Script {
		var failing *Playback
		var tried int
		most := max(shrinkMargin*rarity, schedulesFor(variant, leastShrinkSchedules))
		if failing, tried, err = e.hunt(g, e.fit(variant), smallest.outcome.Seed, most); failing == nil {
			return nil
		}
		smallest, rarity = failing, (rarity+tried)/2
		return failing.upTo(g)
	}, func() bool { return err != nil || e.work > limit })

	// What is reported is what a replay will show.
	first := smallest.outcome.Seed
	if again, err := e.reproduce(g, smallest.upTo(g), first); err == nil && again != nil {
		smallest = again
	}
	e.keepExplored(g, smallest, first)
}

func (e *explorer) keepExplored(g *Guarantee, p *Playback, first uint64) {
	e.replace(g, func(f *finding) {
		f.Violation, f.script = p.violations[g], p.upTo(g)
		f.schedule, f.interleaving = first, p.Script.SideBySide(p.outcome)
	})
}

// reproduce returns the simplest violation of g among the schedules from first
// on, or nil. It starts a fresh process, since a plugin's global variables can
// change what a schedule does, and so its result is the same every time.
func (e *explorer) reproduce(g *Guarantee, s *script.Script, first uint64) (*Playback, error) {
	e.stopSubject()
	batch, most := schedulesFor(s, replayBatch), schedulesFor(s, replaySchedules)
	var best *Playback
	for played, deaths := 0, 0; played < most && deaths < mostDeaths && (best == nil || played < batch); {
		next := first + uint64(played)
		playbacks, err := e.explore(s, next, batch, true)
		if err != nil {
			return nil, err
		}
		justPlayed := batch
		if last := playbacks[len(playbacks)-1].outcome; last.Failure != nil {
			justPlayed, deaths = int(last.Seed+1-next), deaths+1
		}
		played += justPlayed
		if e.options.Replay != nil {
			e.schedules += justPlayed
			e.witness(playbacks)
		}
		if best != nil {
			playbacks = slices.Insert(playbacks, 0, best)
		}
		best = simplest(playbacks, g)
	}
	return best, nil
}

// witness counts a replay's evidence, and keeps what other guarantees it violates.
func (e *explorer) witness(playbacks []*Playback) {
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
