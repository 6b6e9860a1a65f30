package op

import "github.com/headroom/headroom/internal/schedule"

// Exploration asks for a program to be played under many schedules, each on fresh components. The first tape is
// played first and the last tape last, each with no other worker running. The tapes between are workers that race.
type Exploration struct {
	Program *Program
	Aging   Aging
	// The schedules have consecutive seeds.
	FirstSeed uint64
	Schedules int
	// Traced asks for the file and line of each switch.
	Traced bool
}

// Aging is a part of the first tape, from Start up to End, that is played Times times to make the state old. The
// history holds the results of the last repetition, which is the first one with a refusal if there is any.
type Aging struct{ Start, End, Times int }

// Operations returns about how many operations all the schedules play together.
func (e *Exploration) Operations() int {
	return e.Schedules * (e.Program.Len() + (e.Aging.End-e.Aging.Start)*e.Aging.Times)
}

// Explored is what came of an exploration.
type Explored struct {
	// Outcomes holds the outcomes that differ in a way that could matter to a judge. If a schedule failed, it comes
	// last.
	Outcomes []Outcome
	// These are the results of [schedule.TakeMarks], [schedule.Outsiders] and [schedule.Lingering].
	Marks     []uint32
	Outsiders []string
	Lingering int
}

// Outcome is what came of one schedule.
type Outcome struct {
	Seed uint64
	// History has the results of each tape. After a failure, an operation that did not end has a Return of zero.
	History  [][]Result
	Switches []schedule.Switch
	Failure  *schedule.Failure
}

// Racing returns the results of the workers that raced.
func (o *Outcome) Racing() [][]Result { return o.History[1 : len(o.History)-1] }
