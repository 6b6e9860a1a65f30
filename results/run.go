// Package results holds what a run found: its types, its folder on disk, its
// statistics and its table.
package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/part"
)

// Format is the version of run.json that this release writes.
const Format = 1

// Run is the content of run.json.
type Run struct {
	Format   int       `json:"format"`
	Version  string    `json:"version"` // of the harness
	Command  []string  `json:"command"` // that repeats the run
	Started  time.Time `json:"started"`
	Complete bool      `json:"complete"` // false if it was cut short, or lacks a part
	Part     part.Part `json:"part,omitzero"`
	Machines []Machine `json:"machines"` // several in a run that was merged, or resumed elsewhere
	Notes    []string  `json:"notes,omitempty"`

	// Experiment and Builds decide what may be resumed or merged. Builds has a
	// digest of each plugin's program, by the plugin's name as it was typed.
	Experiment Experiment        `json:"experiment,omitempty"`
	Builds     map[string]string `json:"builds,omitempty"`
	Resumed    []time.Time       `json:"resumed,omitempty"`
	Searches   []Search          `json:"searches,omitempty"` // one for each plugin whose check has begun

	Method  Method   `json:"method,omitzero"`
	Plugins []Plugin `json:"plugins,omitempty"` // the baseline first, and any floor last
	Cells   []Cell   `json:"cells,omitempty"`

	Simulation *Simulation `json:"simulation,omitempty"`
	Checks     []Check     `json:"checks,omitempty"`
	Yarn       *Yarn       `json:"yarn,omitempty"`

	Choice *Choice `json:"choice,omitempty"` // only in a run of headroom verdict
	Gate   *Gate   `json:"gate,omitempty"`   // only in a run of headroom gate
}

// Machine is where cells were measured.
type Machine struct {
	Host  string `json:"host"`
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	CPU   string `json:"cpu"`
	Cores int    `json:"cores"`
}

func (m Machine) String() string {
	return fmt.Sprintf("%s, %s, %s/%s", m.CPU, display.Plural(m.Cores, "core"), m.OS, m.Arch)
}

// Method is how every cell was measured.
type Method struct {
	Seed       uint64        `json:"seed"`
	Trials     int           `json:"trials"`
	Warmup     time.Duration `json:"warmup_ns"`
	Duration   time.Duration `json:"duration_ns"`
	Rate       float64       `json:"rate,omitempty"` // steps a second; zero is closed loop
	CallerLock bool          `json:"caller_lock,omitempty"`
	// ProfiledTrials follow the timed ones, and count towards no timing.
	ProfiledTrials int `json:"profiled_trials,omitempty"`
	// Blame has the prefixes, between commas, of the functions that profiles are charged to by preference.
	Blame string `json:"blame,omitempty"`
	// Slice is how long each plugin runs in its turn, in a cell that is Sliced.
	// LatencyTrials follow the timed ones there, and count towards no speed.
	Slice         time.Duration `json:"slice_ns,omitempty"`
	LatencyTrials int           `json:"latency_trials,omitempty"`
	// Matrix is the number of cells in the whole run, over all its parts.
	Matrix int `json:"matrix"`
}

// Plugin is one contestant.
type Plugin struct {
	Label string `json:"label"` // as it was typed, and "#2" after a repeat
	// Typed is the label without its "#2", if it has one.
	Typed string `json:"typed,omitempty"`
	// ID is unique too, and safe in a file name and in Go's benchmark format.
	ID      string            `json:"id"`
	Floor   bool              `json:"floor,omitempty"` // the empty implementation
	Runtime string            `json:"runtime,omitempty"`
	Promise *capacity.Promise `json:"promise,omitempty"` // nil if it never started
	Options map[string]string `json:"options,omitempty"` // all, with the values in force
	// Lacks names the features and operations that it declares it lacks, and
	// the admission that it does not offer.
	Lacks []string `json:"lacks,omitempty"`
}

// AsTyped returns the name by which checks and simulations know the plugin.
func (p Plugin) AsTyped() string { return cmp.Or(p.Typed, p.Label) }

// Cell is one workload at one size. Its plugins were interleaved on one machine.
type Cell struct {
	Number   int    `json:"number"` // in the matrix, from 0
	Workload string `json:"workload"`
	Users    int    `json:"users,omitempty"`
	Nodes    int    `json:"nodes,omitempty"`
	Workers  int    `json:"workers"`
	// Load is a digest of the queues, the starting state and the tapes. Two
	// cells with the same one did the same work.
	Load    string   `json:"load"`
	Machine int      `json:"machine"` // in Run.Machines
	Steps   []string `json:"steps"`   // the kinds of step
	// Places is set if its speed is in placements a second, and not in steps.
	Places bool `json:"places,omitempty"`
	// Sliced is set if the trials of a round took turns within one stretch of time.
	Sliced bool `json:"sliced,omitempty"`
	// Pinned is set if they ran at once on one core instead.
	Pinned bool `json:"pinned,omitempty"`
	// Unfinished is set while it is being measured.
	Unfinished bool     `json:"unfinished,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	Series     []Series `json:"series"` // one for each of Run.Plugins
}

// Title names the cell for a reader.
func (c *Cell) Title() string {
	var sizes []string
	for noun, n := range c.sizes {
		sizes = append(sizes, display.Plural(n, noun))
	}
	return c.Workload + ": " + strings.Join(sizes, ", ")
}

// ID names the cell in paths.
func (c *Cell) ID() string {
	id := c.Workload
	for noun, n := range c.sizes {
		id += fmt.Sprintf("-%ss%d", noun, n)
	}
	return id
}

func (c *Cell) sizes(yield func(noun string, n int) bool) {
	_ = (c.Users == 0 || yield("user", c.Users)) && (c.Nodes == 0 || yield("node", c.Nodes)) && yield("worker", c.Workers)
}

// Series is one plugin's trials in one cell.
type Series struct {
	Trials []Trial `json:"trials,omitempty"`
	// LatencyTrials have the latencies of a cell that is Sliced, as its Trials have none.
	LatencyTrials []Trial `json:"latency_trials,omitempty"`
	// Unsupported names what the workload needs and the plugin lacks.
	Unsupported string `json:"unsupported,omitempty"`
	// Failure says how the plugin broke down. Its earlier trials stand.
	Failure string `json:"failure,omitempty"`
	// Void is an accounting error, which makes all the trials worthless.
	Void string `json:"void,omitempty"`
	// WrongLimit is the first limit that an audit found wrong. It is among the Warnings too.
	WrongLimit string   `json:"wrong_limit,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
	Profile    *Profile `json:"profile,omitempty"` // only in a run of headroom profile
	Placing    *Placing `json:"placing,omitempty"` // only in a cell that Places
}

func (s *Series) allTrials() []Trial { return slices.Concat(s.Trials, s.LatencyTrials) }

// BrokenPromise tells what the series shows that a plugin with this promise
// must not do, or is empty. A wrong limit counts only if the promise has no
// deadline, since a busy machine can hold up a refresh.
func (s *Series) BrokenPromise(promise *capacity.Promise) string {
	switch {
	case s.Void != "":
		return "made an accounting error: " + display.FirstLine(s.Void)
	case s.WrongLimit != "" && promise != nil && promise.Deadline == 0:
		return "had a wrong limit: " + s.WrongLimit
	}
	return ""
}

// Trial is one measured window, in a fresh process.
type Trial struct {
	Round   int           `json:"round"` // trials of one round are paired
	Started time.Time     `json:"started"`
	Steps   int64         `json:"steps"` // of all workers, and above zero
	Elapsed time.Duration `json:"elapsed_ns"`
	CPU     time.Duration `json:"cpu_ns"`
	Procs   int           `json:"procs"`
	// Paused is how long the process was stopped for another to take its turn.
	// It is no part of Elapsed.
	Paused time.Duration `json:"paused_ns,omitempty"`
	// Taken is how many of the machine's cores other work took meanwhile. It is
	// zero where the system does not tell.
	Taken float64 `json:"cores_taken,omitempty"`
	// Allocations is negative if the plugin's runtime cannot count them.
	Allocations    int64 `json:"allocations"`
	AllocatedBytes int64 `json:"allocated_bytes"`
	FewestSteps    int64 `json:"fewest_steps"` // of any one worker
	MostSteps      int64 `json:"most_steps"`
	// Asked counts calls of may-assign and attempts to place. For a tape with
	// neither, it counts users sampled afterwards, and Refused those of them above their exact limit.
	Asked        int64       `json:"asked"`
	Refused      int64       `json:"refused"`
	UsersTouched int         `json:"users_touched"`
	Latencies    []Histogram `json:"latencies"` // by Cell.Steps
	// Placements has some Placed in a cell that Places, and is zero elsewhere.
	Placements Placements `json:"placements,omitzero"`
}

// Ops returns what the trial's speed counts: its placements if it made any, or else its steps.
func (t Trial) Ops() int64 { return cmp.Or(t.Placements.Placed, t.Steps) }

// Throughput returns the Ops of all workers in a second.
func (t Trial) Throughput() float64 { return float64(t.Ops()) / t.Elapsed.Seconds() }

// StepRate returns the steps of all workers in a second, which is what --rate sets.
func (t Trial) StepRate() float64 { return float64(t.Steps) / t.Elapsed.Seconds() }
