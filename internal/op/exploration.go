package op

import "github.com/headroom/headroom/internal/schedule"

// Exploration asks for a program to be played under many schedules, each on
// fresh components. Its first tape is played first and its last tape last, both
// alone. Those between are threads that race.
type Exploration struct {
	Program *Program
	Aging   Aging
	// The schedules have consecutive seeds.
	FirstSeed uint64
	Schedules int
	// Traced asks for the file and line of each switch.
	Traced bool
}

// Aging is a part of the first tape that is played many times over, to make the state old.
// Each of its operations has the result of its last turn, or of its first refusal.
type Aging struct{ Start, End, Times int }

// Operations counts those of all its schedules.
func (e *Exploration) Operations() int {
	return e.Schedules * (e.Program.Len() + (e.Aging.End-e.Aging.Start)*e.Aging.Times)
}

// Explored is what came of an exploration.
type Explored struct {
	// Outcomes has those that differ in a way that could matter to a judge. A failure comes last.
	Outcomes []Outcome
	// These are as package schedule has them.
	Marks     []uint32
	Outsiders []string
	Lingering int
}

// Outcome is what came of one schedule.
type Outcome struct {
	Seed     uint64
	History  [][]Result // by tape. After a failure, an operation that did not end has no Return
	Switches []schedule.Switch
	Failure  *schedule.Failure
}

// Racing returns the results of the threads.
func (o *Outcome) Racing() [][]Result { return o.History[1 : len(o.History)-1] }
