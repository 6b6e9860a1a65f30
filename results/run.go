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
	Format int `json:"format"`
	// Version is the release of the harness.
	Version string `json:"version"`
	// Command is a command line that repeats the run.
	Command []string  `json:"command"`
	Started time.Time `json:"started"`
	// Complete is false if the run was cut short, or was merged without one of its parts.
	Complete bool      `json:"complete"`
	Part     part.Part `json:"part,omitzero"`
	// Machines has several entries if the run was merged, or was resumed on another machine.
	Machines []Machine `json:"machines"`
	Notes    []string  `json:"notes,omitempty"`
	// Scope says in words what --only and --known left out of the checks and the audits.
	Scope []string `json:"scope,omitempty"`

	// Experiment and Builds decide what may be resumed or merged. Builds has a
	// digest of each plugin's program, by the plugin's name as it was typed.
	Experiment Experiment        `json:"experiment,omitempty"`
	Builds     map[string]string `json:"builds,omitempty"`
	Resumed    []time.Time       `json:"resumed,omitempty"`
	// Searches has one entry for each plugin whose check has begun.
	Searches []Search `json:"searches,omitempty"`

	Method Method `json:"method,omitzero"`
	// Plugins has the baseline first, and any references last.
	Plugins []Plugin `json:"plugins,omitempty"`
	Cells   []Cell   `json:"cells,omitempty"`
	// Against names an old build. Only what that build does not share counts against the others.
	Against string `json:"against,omitempty"`

	Simulation *Simulation `json:"simulation,omitempty"`
	Checks     []Check     `json:"checks,omitempty"`
	Yarn       *Yarn       `json:"yarn,omitempty"`

	// Choice is set only in a run of headroom verdict.
	Choice *Choice `json:"choice,omitempty"`
	// Gate is set only in a run of headroom gate.
	Gate *Gate `json:"gate,omitempty"`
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
	Seed     uint64        `json:"seed"`
	Trials   int           `json:"trials"`
	Warmup   time.Duration `json:"warmup_ns"`
	Duration time.Duration `json:"duration_ns"`
	// Rate is in steps a second. Zero means that each worker runs as fast as it can.
	Rate       float64 `json:"rate,omitempty"`
	CallerLock bool    `json:"caller_lock,omitempty"`
	// ProfiledTrials is how many profiled trials follow the timed ones. They count towards no timing.
	ProfiledTrials int `json:"profiled_trials,omitempty"`
	// Blame lists prefixes of functions' names, separated by commas. A profile's samples are charged to those
	// functions by preference.
	Blame string `json:"blame,omitempty"`
	// Slice is how long each plugin runs in its turn, in a cell that is Sliced. LatencyTrials is how many unbroken
	// trials follow the timed ones in such a cell. They count towards no speed.
	Slice         time.Duration `json:"slice_ns,omitempty"`
	LatencyTrials int           `json:"latency_trials,omitempty"`
	// Matrix is the number of cells in the whole run, over all its parts.
	Matrix int `json:"matrix"`
}

// Plugin describes one of the plugins that a run measured.
type Plugin struct {
	// Label is the user's label, or else what was typed. A plugin that is named again gets a suffix such as "#2".
	Label string `json:"label"`
	// Typed is the label without a suffix such as "#2". It is empty if the label has none.
	Typed string `json:"typed,omitempty"`
	// ID is unique within the run, like Label, and is also safe in a file name and in Go's benchmark format.
	ID string `json:"id"`
	// Floor marks a reference plugin, which is not a design. That is the empty implementation or, if Bare is set
	// too, the one with only a lock and a counter for each user and node.
	Floor bool `json:"floor,omitempty"`
	Bare  bool `json:"bare,omitempty"`
	// Old marks the build that Run.Against names. Added is set if that build is in the run only for the comparison,
	// and a verdict then does not choose it.
	Old     bool   `json:"old,omitempty"`
	Added   bool   `json:"added,omitempty"`
	Runtime string `json:"runtime,omitempty"`
	// Promise is nil if the plugin never started.
	Promise *capacity.Promise `json:"promise,omitempty"`
	// Options holds every option that the plugin has, with the value that was in force.
	Options map[string]string `json:"options,omitempty"`
	// Lacks names the features and operations that the plugin declares it lacks, and any admission that it does not
	// offer.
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
	// Number is the cell's place in the whole matrix, counted from 0.
	Number   int    `json:"number"`
	Workload string `json:"workload"`
	Users    int    `json:"users,omitempty"`
	Nodes    int    `json:"nodes,omitempty"`
	Workers  int    `json:"workers"`
	// Load is a digest of the queues, the starting state and the tapes. Two cells with the same digest did the same
	// work.
	Load string `json:"load"`
	// Machine is an index into Run.Machines.
	Machine int `json:"machine"`
	// Steps names the kinds of step in the workload.
	Steps []string `json:"steps"`
	// Places is set if the cell's speed is in placements a second, and not in steps.
	Places bool `json:"places,omitempty"`
	// Sliced is set if the trials of a round took turns within one stretch of time.
	Sliced bool `json:"sliced,omitempty"`
	// Pinned is set if the trials of a round ran at once on one core.
	Pinned bool `json:"pinned"`
	// Repeated counts the rounds that were dropped and run again, as other work disturbed them.
	Repeated  int       `json:"repeated,omitempty"`
	CacheLine CacheLine `json:"cache_line,omitzero"`
	// Unfinished is set while the cell is being measured.
	Unfinished bool     `json:"unfinished,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	// Series has one entry for each of Run.Plugins, in the same order.
	Series []Series `json:"series"`
}

// CacheLine is how long a cache line took to pass between two cores, before a cell's trials and after them. A time
// is zero if it could not be measured.
type CacheLine struct {
	Before time.Duration `json:"before_ns,omitempty"`
	After  time.Duration `json:"after_ns,omitempty"`
}

// CellNumbered returns the cell with the given Number, or nil if the run does not have it.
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

// sizes yields the counts of users, nodes and workers. It leaves out the users or the nodes if the cell has none.
func (c *Cell) sizes(yield func(noun string, n int) bool) {
	if c.Users != 0 && !yield("user", c.Users) {
		return
	}
	if c.Nodes != 0 && !yield("node", c.Nodes) {
		return
	}
	yield("worker", c.Workers)
}
