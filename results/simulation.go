package results

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// Simulation is one trace, scheduled once by each plugin in virtual time. It
// holds nothing that differs between two runs on the same input.
//
// A share is a fraction of the cluster: of its memory under the default
// calculator, and of the dominant resource otherwise. Resource-time is in
// cluster-seconds, so 1 is the whole cluster for a second. Times are virtual
// seconds, after any speedup, and count from the first submission.
type Simulation struct {
	Version  int                `json:"version"` // SimulationVersion
	Scenario SimulationScenario `json:"scenario"`
	Results  []SimulationResult `json:"results"` // in the order of --plugins
}

// SimulationVersion is the format of a [Simulation].
const SimulationVersion = 1

// SimulationScenario describes what was simulated.
type SimulationScenario struct {
	Trace  string `json:"trace"`  // the file's base name, or "built-in"
	Format string `json:"format"` // "SWF", "SLS", "Rumen", "apps", "summary", "sacct" or "generated"
	Jobs   int    `json:"jobs"`   // given to each plugin, so without the skipped ones
	Users  int    `json:"users"`

	Cluster   map[string]int64 `json:"cluster"` // memory_mb, vcores and further types
	Nodes     int              `json:"nodes"`
	Queues    int              `json:"queues"`     // leaves that have jobs
	QueueRule string           `json:"queue_rule"` // how jobs were put in them, in words

	Preemption            string  `json:"preemption"` // within a queue: "off", "minimum" or "balance"
	PreemptsBetweenQueues bool    `json:"preempts_between_queues,omitempty"`
	Speedup               float64 `json:"speedup"`
	HeartbeatSeconds      float64 `json:"heartbeat_seconds"`

	Skipped []SkippedRows `json:"skipped"`
	Notes   []string      `json:"notes"` // what was assumed or is not modelled
}

// SkippedRows counts the jobs of a trace that were left out for one reason.
type SkippedRows struct {
	Reason    string `json:"reason"` // as in "the run time is zero"
	Rows      int    `json:"rows"`
	FirstLine int    `json:"first_line"`
	FirstFile string `json:"first_file,omitempty"` // if the trace is a folder
}

// String says how many rows were skipped, where and why.
func (s SkippedRows) String() string {
	place := fmt.Sprint("line ", s.FirstLine)
	if s.FirstFile != "" {
		place += " of " + table.OneLine(s.FirstFile)
	}
	return fmt.Sprintf("%s, first on %s, because %s", display.Plural(s.Rows, "row"), place, s.Reason)
}

// SimulationResult is what one plugin did. It has either metrics, or one of
// Unsupported and Failure.
type SimulationResult struct {
	Plugin      string            `json:"plugin"`                // as it was typed
	Unsupported string            `json:"unsupported,omitempty"` // as in "it lacks virtual-time"
	Failure     string            `json:"failure,omitempty"`
	Promise     *capacity.Promise `json:"promise,omitempty"` // nil if it never started
	*SimulationMetrics
}

// SimulationMetrics compares a plugin's answers with those of exact limits in
// the same state, and says what came of them. Percentiles are nearest-rank.
type SimulationMetrics struct {
	Jobs          int     `json:"jobs"`                    // that finished
	AbandonedJobs int     `json:"abandoned_jobs"`          // that could not go on, with nothing else running
	RejectedJobs  int     `json:"rejected_jobs,omitempty"` // by maximum-applications
	Seconds       float64 `json:"seconds"`                 // until the last job ended

	Decisions     int64 `json:"decisions"`      // calls of may-assign or try-allocate
	WrongGrants   int64 `json:"wrong_grants"`   // yes, where the exact answer is no
	WrongRefusals int64 `json:"wrong_refusals"` // no, where the exact answer is yes

	// PeakPlacements is the most containers that were placed within one second.
	PeakPlacements int64 `json:"peak_placements,omitempty"`

	// The error of the plugin's active limit at each decision, in either
	// direction, as a fraction of the exact limit.
	LimitErrorMax float64 `json:"limit_error_max"`
	LimitErrorP99 float64 `json:"limit_error_p99"`
	// OvershootMax is how far above its exact limit a user already was when it
	// got a container, as a fraction of that limit. Exact decisions give 0.
	OvershootMax float64 `json:"overshoot_max"`

	// BelowMinimum is the resource-time that asking users lacked of their
	// minimums. A full queue causes some even under exact limits.
	BelowMinimum float64 `json:"below_minimum_cluster_seconds"`
	// WronglyIdle is the resource-time that stayed free, though wanted, because
	// of a wrong refusal.
	WronglyIdle float64 `json:"wrongly_idle_cluster_seconds"`
	// WorstPeriod may be nil: read it through [SimulationMetrics.Harm].
	WorstPeriod *Harm `json:"worst_period,omitempty"`

	// Wait runs from a job's submission to its first container, and Turnaround
	// to its end.
	WaitP50       float64 `json:"wait_p50_seconds"`
	WaitP99       float64 `json:"wait_p99_seconds"`
	TurnaroundP50 float64 `json:"turnaround_p50_seconds"`
	TurnaroundP99 float64 `json:"turnaround_p99_seconds"`
	// How long a user that came with nothing took to reach its minimum, or all
	// that it asked for if that is less.
	TimeToMinimumP50 float64 `json:"time_to_minimum_p50_seconds"`
	TimeToMinimumP99 float64 `json:"time_to_minimum_p99_seconds"`

	Utilization float64 `json:"utilization"` // the mean share in use, from 0 to 1
	// JainIndex is Jain's fairness index of what the asking users of a queue
	// hold per weight, averaged over the time in which two or more ask. It is 1
	// if they hold the same, or if that never happens.
	JainIndex float64 `json:"jain_index"`

	Preempted int64 `json:"preempted"` // containers
	// WronglyPreempted counts those of them that exact limits would have spared.
	WronglyPreempted int64   `json:"wrongly_preempted"`
	WorkLost         float64 `json:"work_lost_cluster_seconds"` // that preempted containers had done

	Queues []QueueTimes `json:"queues,omitempty"` // the leaves in which a job got a container

	// Shares is in a stored run, and left out of what --json prints.
	Shares *ShareHistory `json:"shares,omitempty"`
}

// QueueTimes are the waits and the turnarounds of one leaf's jobs.
type QueueTimes struct {
	Path          string  `json:"path"`
	Jobs          int     `json:"jobs"` // that finished
	WaitP50       float64 `json:"wait_p50_seconds"`
	WaitP99       float64 `json:"wait_p99_seconds"`
	TurnaroundP50 float64 `json:"turnaround_p50_seconds"`
	TurnaroundP99 float64 `json:"turnaround_p99_seconds"`
}

// ShareHistory follows the users with the most work: at most 8, the same ones
// in the same order for every plugin. Each has the same number of points, at
// most 256. The step can differ between plugins.
type ShareHistory struct {
	// Point i is the mean from i × StepSeconds to (i+1) × StepSeconds.
	StepSeconds float64      `json:"step_seconds"`
	Users       []UserShares `json:"users"`
}

// UserShares is the history of one user in one queue.
type UserShares struct {
	User    string    `json:"user"`
	Queue   string    `json:"queue"`   // the full path
	Minimum float64   `json:"minimum"` // the share that MULP promises it while it asks
	Share   []float64 `json:"share"`   // that it held
	Asking  []float64 `json:"asking"`  // the part of each step in which it asked for more, from 0 to 1
}
