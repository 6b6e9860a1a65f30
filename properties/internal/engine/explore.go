package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

// explorable is a subject that was built for controlled interleavings.
type explorable interface {
	Explore(context.Context, replay.Setup, op.Exploration) (op.Explored, error)
	Sites() []schedule.Site
	// StartAsItIs starts the same source with no stand-ins, and with the race detector if it can.
	StartAsItIs(context.Context) (subject replay.Subject, stop func(), err error)
}

const (
	// More schedules of one meeting find less than a few of many meetings do.
	schedulesPerMeeting = 30
	// A meeting with more operations than this gets fewer schedules, so that it costs no more.
	usualOperations = 150
	fewestSchedules = 3
	// mostLingering bounds the goroutines that a process may keep from earlier schedules.
	mostLingering = 2000
)

// uncontrolled says what the subject does that no schedule can control.
type uncontrolled string

func (u uncontrolled) Error() string { return string(u) }

// explorer is the method that plays each script under many schedules.
type explorer struct {
	*checker
	// work counts the operations played, by which the shrinker is limited. A clock would make its result depend on the machine.
	work int
}

// explore plays a script under some schedules, and returns a playback of each
// outcome that differs from the others.
func (e *explorer) explore(s *script.Script, first uint64, schedules int, traced bool) ([]*Playback, error) {
	playbacks, err := e.exploreAlone(s, first, schedules, traced)
	for _, p := range playbacks {
		e.against.sift(p)
	}
	return playbacks, err
}

// schedulesFor returns as many schedules of a script as cost what so many of a usual one do.
func schedulesFor(s *script.Script, usual int) int {
	return max(usual*usualOperations/max(s.Operations(), usualOperations), min(usual, fewestSchedules))
}

func (e *explorer) sample(s *script.Script, n int) (sample, error) {
	schedules := schedulesFor(s, 4*schedulesPerMeeting)
	var all sample
	playbacks, err := e.exploreAlone(s, uint64(1+n*schedules), schedules, false)
	for _, p := range playbacks {
		all.faults, all.died = append(all.faults, p.faults...), all.died || p.died
	}
	return newSample(all.faults, all.died), err
}

func (e *explorer) playOnce(s *script.Script) ([]*Playback, error) {
	return e.exploreAlone(s, 1, schedulesFor(s, schedulesPerMeeting), false)
}

func (e *explorer) exploreAlone(s *script.Script, first uint64, schedules int, traced bool) ([]*Playback, error) {
	exploration := op.Exploration{
		Program:   op.Compile(s.Tapes()...),
		Aging:     s.Aging(),
		FirstSeed: first,
		Schedules: schedules,
		Traced:    traced,
	}
	outcomes, err := e.ask(s.Setup, exploration)
	if err != nil {
		return nil, err
	}
	var playbacks []*Playback
	for i := range outcomes {
		p := e.newPlayback(s, newRecording(&outcomes[i], exploration.Aging))
		p.outcome = &outcomes[i]
		if err := p.Run(); err != nil && !p.died {
			return nil, err
		}
		playbacks = append(playbacks, p)
	}
	return playbacks, nil
}

// ask has the subject explore, and stops it if it is of no further use.
func (e *explorer) ask(setup replay.Setup, exploration op.Exploration) ([]op.Outcome, error) {
	const workOfAStart = 50_000
	if e.subject == nil {
		e.work += workOfAStart
	}
	if err := e.startSubject(); err != nil {
		return nil, err
	}
	subject, can := e.subject.(explorable)
	if !can {
		return nil, errors.New("it was not built for controlled interleavings")
	}
	explored, err := subject.Explore(e.ctx, setup, exploration)
	if err != nil {
		e.stopSubject()
		return nil, lossOfControl(err)
	}
	if len(explored.Outcomes) == 0 {
		return nil, &replay.Fault{Kind: replay.Nonsense, Message: "it explored no schedule"}
	}
	e.work += exploration.Operations()
	e.coverage.add(subject.Sites(), &explored)
	failure := explored.Outcomes[len(explored.Outcomes)-1].Failure
	if failure != nil || explored.Lingering > mostLingering { // after a failure it may hold locks for ever
		e.stopSubject()
	}
	if failure != nil && failure.Kind == schedule.Uncontrolled {
		return nil, uncontrolled(failure.Message)
	}
	return explored.Outcomes, nil
}

// lossOfControl reads the failures of a process that could not say itself that it had lost control.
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
	schedules, marks := schedulesFor(s, schedulesPerMeeting), len(e.coverage.marks)
	playbacks, err := e.explore(s, first, schedules, false)
	if err != nil {
		return nil, err
	}
	e.scripts++
	e.schedules += schedules
	if len(e.coverage.marks) > marks {
		e.coverage.keep(s)
	}
	for _, p := range playbacks {
		e.addEvidence(p)
		if len(p.violations) > 0 {
			return p, e.doubtClock(p)
		}
	}
	return slices.MaxFunc(playbacks, func(a, b *Playback) int { return len(a.faults) - len(b.faults) }), nil
}
