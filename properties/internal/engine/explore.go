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

// explorable is a subject that was built for controlled interleavings: its locks, atomics and channels were
// replaced by stand-ins, which let package schedule decide when each thread runs.
type explorable interface {
	Explore(context.Context, replay.Setup, op.Exploration) (op.Explored, error)
	Sites() []schedule.Site
	// StartAsItIs starts a build of the same source that has no stand-ins. That build has Go's race detector if the
	// toolchain supports it.
	StartAsItIs(context.Context) (subject replay.Subject, stop func(), err error)
}

const (
	// schedulesPerMeeting is how many schedules each meeting gets. A meeting is a short script: a few calls, then
	// two or three workers at once, and then reads. The number is low because a few schedules of many meetings find
	// more faults than many schedules of one.
	schedulesPerMeeting = 30
	// A meeting with more than usualOperations gets fewer schedules, so that it costs no more than a usual one. It
	// still gets fewestSchedules.
	usualOperations = 150
	fewestSchedules = 3
	// mostLingering is how many goroutines may be left over from earlier schedules before the process is replaced.
	mostLingering = 2000
)

// uncontrolled is the error for a subject that has left the scheduler's control. Its text says what the subject
// did.
type uncontrolled string

func (u uncontrolled) Error() string { return string(u) }

// explorer is the method that plays each script under many schedules.
type explorer struct {
	*checker
	// operationsPlayed counts the operations of all schedules so far. The shrinker's budget is measured in these,
	// because a budget of time would make the counterexample depend on the speed of the machine.
	operationsPlayed int
}

// explore plays a script under the schedules whose seeds are first, first+1 and so on, and returns one playback for
// each distinct outcome. Violations that an old build shares are removed from the playbacks. If traced is set, each
// switch of threads records its file and line, which is slow.
func (e *explorer) explore(s *script.Script, first uint64, schedules int, traced bool) ([]*Playback, error) {
	playbacks, err := e.exploreAlone(s, first, schedules, traced)
	for _, p := range playbacks {
		e.against.keepOnlyNew(p)
	}
	return playbacks, err
}

// schedulesFor scales a number of schedules down for a long script, so that the total work stays about the same.
// With usual = 30, a script of up to 150 operations gets 30 schedules, one of 450 gets 10, and one of 70,000 gets
// the minimum of 3.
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

// exploreAlone is like explore, but keeps every violation, whatever an old build does.
func (e *explorer) exploreAlone(s *script.Script, first uint64, schedules int, traced bool) ([]*Playback, error) {
	exploration := op.Exploration{
		Program:   op.Compile(s.Tapes()...),
		Aging:     s.Aging(),
		FirstSeed: first,
		Schedules: schedules,
		Traced:    traced,
	}
	outcomes, err := e.requestOutcomes(s.Setup, exploration)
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

// requestOutcomes sends an exploration to the subject and returns the distinct outcomes. It stops a subject that
// cannot be used again, so the next request starts a fresh process.
func (e *explorer) requestOutcomes(setup replay.Setup, exploration op.Exploration) ([]op.Outcome, error) {
	// Starting a process is charged to the shrinker's budget as if it were this many operations.
	const workOfAStart = 50_000
	if e.subject == nil {
		e.operationsPlayed += workOfAStart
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
	e.operationsPlayed += exploration.Operations()
	e.coverage.add(subject.Sites(), &explored)
	failure := explored.Outcomes[len(explored.Outcomes)-1].Failure
	// After a panic or a deadlock, the process may hold some of its locks for ever.
	if failure != nil || explored.Lingering > mostLingering {
		e.stopSubject()
	}
	if failure != nil && failure.Kind == schedule.Uncontrolled {
		return nil, uncontrolled(failure.Message)
	}
	return explored.Outcomes, nil
}

// lossOfControl turns a timeout or a crash into an uncontrolled error. A process that hangs or dies under the
// scheduler cannot itself report that control was lost. Any other error is returned unchanged.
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

// observe explores a script and counts the evidence. It returns the first playback that has a new violation. If
// none has, it returns the playback with the most faults, all of which an old build may share.
func (e *explorer) observe(s *script.Script) (*Playback, error) {
	// Fitting may have removed the workers, if the subject does not offer their operations.
	if !s.Concurrent() {
		return new(Playback), nil
	}
	// The shift leaves 48 bits, so the seed survives a JSON reader that keeps numbers as float64. Adding 1 avoids
	// zero, which in a counterexample means that there is no schedule.
	first := 1 + generate.Seed(e.options.Seed, e.batch, "schedules", e.scripts)>>16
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
			return p, e.testVirtualClock(p)
		}
	}
	return slices.MaxFunc(playbacks, func(a, b *Playback) int { return len(a.faults) - len(b.faults) }), nil
}
