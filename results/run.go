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
	// Scope says in words what --only and --known left out of the checks and the audits.
	Scope []string `json:"scope,omitempty"`

	// Experiment and Builds decide what may be resumed or merged. Builds has a
	// digest of each plugin's program, by the plugin's name as it was typed.
	Experiment Experiment        `json:"experiment,omitempty"`
	Builds     map[string]string `json:"builds,omitempty"`
	Resumed    []time.Time       `json:"resumed,omitempty"`
	Searches   []Search          `json:"searches,omitempty"` // one for each plugin whose check has begun

	Method  Method   `json:"method,omitzero"`
	Plugins []Plugin `json:"plugins,omitempty"` // the baseline first, and any references last
	Cells   []Cell   `json:"cells,omitempty"`
	// Against names an old build. Only what that build does not share counts against the others.
	Against string `json:"against,omitempty"`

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
	// Quota is the CPU time that a control group allowed, in cores. It is zero if there was no limit.
	Quota float64 `json:"quota,omitempty"`
}

// Usable returns how many cores could be kept busy.
func (m Machine) Usable() float64 {
	if m.Quota > 0 {
		return min(m.Quota, float64(m.Cores))
	}
	return float64(m.Cores)
}

func (m Machine) String() string {
	cores := display.Plural(m.Cores, "core")
	if m.Usable() < float64(m.Cores) {
		cores += fmt.Sprintf(" with a quota of %.3g", m.Quota)
	}
	return fmt.Sprintf("%s, %s, %s/%s", m.CPU, cores, m.OS, m.Arch)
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
	Label string `json:"label"` // the user's label or else what was typed, and "#2" after a repeat
	// Typed is the label without its "#2", if it has one.
	Typed string `json:"typed,omitempty"`
	// ID is unique too, and safe in a file name and in Go's benchmark format.
	ID string `json:"id"`
	// Floor marks a reference, which is no design: the empty implementation, or else the one that is Bare.
	Floor bool `json:"floor,omitempty"`
	Bare  bool `json:"bare,omitempty"`
	// Old marks the build that the run is Against. It is no design to choose from if it was Added only for that.
	Old     bool              `json:"old,omitempty"`
	Added   bool              `json:"added,omitempty"`
	Runtime string            `json:"runtime,omitempty"`
	Promise *capacity.Promise `json:"promise,omitempty"` // nil if it never started
	Options map[string]string `json:"options,omitempty"` // all, with the values in force
	// Lacks names the features and operations that it declares it lacks, and
	// the admission that it does not offer.
	Lacks []string `json:"lacks,omitempty"`
}

// Name returns what tables and charts call the plugin.
func (p Plugin) Name() string {
	switch {
	case p.Bare:
		return "bare"
	case p.Floor:
		return "floor"
	}
	return p.Label
}

// IsEmpty reports whether the plugin does nothing at all, so that its cost says more than its ratio to the baseline.
func (p Plugin) IsEmpty() bool { return p.Floor && !p.Bare }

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
	Pinned bool `json:"pinned"`
	// Repeated counts the rounds that were dropped and run again, as other work disturbed them.
	Repeated  int       `json:"repeated,omitempty"`
	CacheLine CacheLine `json:"cache_line,omitzero"`
	// Unfinished is set while it is being measured.
	Unfinished bool     `json:"unfinished,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	Series     []Series `json:"series"` // one for each of Run.Plugins
}

// CacheLine is how long one took to pass between two cores, before a cell's trials and after
// them. It is zero where it could not be measured.
type CacheLine struct {
	Before time.Duration `json:"before_ns,omitempty"`
	After  time.Duration `json:"after_ns,omitempty"`
}

// CellNumbered returns nil if the run does not have that cell.
func (r *Run) CellNumbered(number int) *Cell {
	if i := slices.IndexFunc(r.Cells, func(c Cell) bool { return c.Number == number }); i >= 0 {
		return &r.Cells[i]
	}
	return nil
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
