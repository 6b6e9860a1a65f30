package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

// explorable is a subject that was built for controlled interleavings.
type explorable interface {
	Explore(context.Context, replay.Setup, op.Exploration) ([]op.Outcome, error)
}

const (
	// More schedules of one meeting find less than a few of many meetings do.
	schedulesPerMeeting = 30
	// A variant of a counterexample passes only after this many times the
	// schedules that it has taken to fail, and at least a few batches.
	shrinkMargin, leastShrinkSchedules = 5, 240
	exploredShrinkTime                 = 5 * time.Second
	// A replay tries further schedules, in case the code has changed.
	replayBatch, replaySchedules = 500, 20_000
)

// uncontrolled says what the subject does that no schedule can control.
type uncontrolled string

func (u uncontrolled) Error() string { return string(u) }

// explorer is the method that plays each script under many schedules.
type explorer struct{ *checker }

// explore plays a script under some schedules, and returns a playback of each
// outcome that differs from the others.
func (e *explorer) explore(s *script.Script, first uint64, schedules int, traced bool) ([]*Playback, error) {
	playbacks, err := e.exploreAlone(s, first, schedules, traced)
	for _, p := range playbacks {
		e.against.sift(p)
	}
	return playbacks, err
}

func (e *explorer) sample(s *script.Script, n int) (sample, error) {
	const schedules = 4 * schedulesPerMeeting
	var all sample
	playbacks, err := e.exploreAlone(s, uint64(1+n*schedules), schedules, false)
	for _, p := range playbacks {
		all.faults, all.died = append(all.faults, p.faults...), all.died || p.died
	}
	return newSample(all.faults, all.died), err
}

func (e *explorer) exploreAlone(s *script.Script, first uint64, schedules int, traced bool) ([]*Playback, error) {
	if err := e.startSubject(); err != nil {
		return nil, err
	}
	subject, can := e.subject.(explorable)
	if !can {
		return nil, errors.New("it was not built for controlled interleavings")
	}
	exploration := op.Exploration{
		Program:   op.Compile(s.Tapes()...),
		FirstSeed: first,
		Schedules: schedules,
		Traced:    traced,
	}
	outcomes, err := subject.Explore(e.ctx, s.Setup, exploration)
	if err != nil {
		e.stopSubject()
		return nil, lossOfControl(err)
	}
	if len(outcomes) == 0 {
		return nil, &replay.Fault{Kind: replay.Nonsense, Message: "it explored no schedule"}
	}
	var playbacks []*Playback
	for i := range outcomes {
		outcome := &outcomes[i]
		if outcome.Failure != nil {
			e.stopSubject() // it may hold locks for ever
			if outcome.Failure.Kind == schedule.Uncontrolled {
				return nil, uncontrolled(outcome.Failure.Message)
			}
		}
		p := &Playback{
			Context:  e.ctx,
			Subject:  newRecording(outcome),
			Offer:    e.offer,
			Script:   s,
			outcome:  outcome,
			unjudged: e.unjudged,
			keepsAll: e.options.Against != nil,
		}
		if err := p.Run(); err != nil && !p.died {
			return nil, err
		}
		playbacks = append(playbacks, p)
	}
	return playbacks, nil
}

// lossOfControl reads the failures by which code that has no stand-in shows
// itself: it blocks the only thread, or runs beside it.
func lossOfControl(err error) error {
	fault, failed := errors.AsType[*replay.Fault](err)
	switch {
	case failed && fault.Kind == replay.Timeout:
		return uncontrolled("it blocks on something that has no stand-in")
	case failed && fault.Kind == replay.Crash:
		return uncontrolled("its process ends under the scheduler")
	}
	return err
}

// observe returns a playback that violates a guarantee, if there is one.
func (e *explorer) observe(s *script.Script) (*Playback, error) {
	if !s.Concurrent() { // the subject lacks what the workers were to do
		return new(Playback), nil
	}
	// JSON keeps a number of this size exact.
	first := 1 + generate.Seed(e.options.Seed, e.round, "schedules", e.scripts)>>16
	playbacks, err := e.explore(s, first, schedulesPerMeeting, false)
	if err != nil {
		return nil, err
	}
	e.scripts++
	e.schedules += schedulesPerMeeting
	for _, p := range playbacks {
		e.addEvidence(p)
		if len(p.violations) > 0 {
			return p, nil
		}
	}
	return slices.MaxFunc(playbacks, func(a, b *Playback) int { return len(a.faults) - len(b.faults) }), nil
}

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
	for batch := schedulesPerMeeting; tried < most; batch *= 2 {
		batch = min(batch, most-tried)
		playbacks, err := e.explore(s, first+uint64(tried), batch, false)
		tried += batch
		if p := simplest(playbacks, g); p != nil || err != nil {
			return p, tried, err
		}
	}
	return nil, tried, nil
}

func (e *explorer) shrink(g *Guarantee, p *Playback) {
	e.keepExplored(g, p, p.outcome.Seed)
	began, smallest := awake.Now(), p
	_, rarity, err := e.hunt(g, p.Script, p.outcome.Seed+1, replaySchedules/shrinkMargin)
	script.Shrink(p.upTo(g), func(variant *script.Script) *script.Script {
		var failing *Playback
		var tried int
		failing, tried, err = e.hunt(g, e.fit(variant), smallest.outcome.Seed,
			max(shrinkMargin*rarity, leastShrinkSchedules))
		if failing == nil {
			return nil
		}
		smallest, rarity = failing, (rarity+tried)/2
		return failing.upTo(g)
	}, func() bool { return err != nil || awake.Since(began) > exploredShrinkTime })

	// What is reported is what a replay will show.
	found := smallest
	if again, err := e.reproduce(g, smallest.upTo(g), smallest.outcome.Seed); err == nil && again != nil {
		smallest = again
	}
	e.keepExplored(g, smallest, found.outcome.Seed)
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
	var best *Playback
	for next, deaths := first, 0; next < first+replaySchedules && deaths < mostDeaths; {
		playbacks, err := e.explore(s, next, replayBatch, true)
		if err != nil {
			return nil, err
		}
		played := uint64(replayBatch)
		if last := playbacks[len(playbacks)-1].outcome; last.Failure != nil {
			played, deaths = last.Seed+1-next, deaths+1
		}
		next += played
		if e.options.Replay != nil {
			e.schedules += int(played)
			e.witness(playbacks)
		}
		if best != nil {
			playbacks = slices.Insert(playbacks, 0, best)
		}
		best = simplest(playbacks, g)
		if best != nil && next >= first+replayBatch {
			break
		}
	}
	return best, nil
}

// mostDeaths bounds the fresh processes of a replay, since each failure ends one.
const mostDeaths = 20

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
