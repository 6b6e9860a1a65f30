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
	// Version is the SimulationVersion that the simulation was written with.
	Version  int                `json:"version"`
	Scenario SimulationScenario `json:"scenario"`
	// Results is in the order of --plugins.
	Results []SimulationResult `json:"results"`
}

// SimulationVersion is the format of a [Simulation].
const SimulationVersion = 1

// SimulationScenario describes what was simulated.
type SimulationScenario struct {
	// Trace is the file's base name, or "built-in".
	Trace string `json:"trace"`
	// Format is "SWF", "SLS", "Rumen", "apps", "summary", "sacct" or "generated".
	Format string `json:"format"`
	// Jobs counts the jobs that each plugin was given, and so leaves out the skipped ones.
	Jobs  int `json:"jobs"`
	Users int `json:"users"`

	// Cluster holds the totals of memory_mb, vcores and any further resource types.
	Cluster map[string]int64 `json:"cluster"`
	Nodes   int              `json:"nodes"`
	// Queues counts the leaf queues that have jobs.
	Queues int `json:"queues"`
	// QueueRule says in words how the jobs were put into queues.
	QueueRule string `json:"queue_rule"`

	// Preemption is the policy within a queue: "off", "minimum" or "balance".
	Preemption            string  `json:"preemption"`
	PreemptsBetweenQueues bool    `json:"preempts_between_queues,omitempty"`
	Speedup               float64 `json:"speedup"`
	HeartbeatSeconds      float64 `json:"heartbeat_seconds"`

	Skipped []SkippedRows `json:"skipped"`
	// Notes says what was assumed, and what is not modelled.
	Notes []string `json:"notes"`
}

// SkippedRows counts the jobs of a trace that were left out for one reason.
type SkippedRows struct {
	// Reason is a clause such as "the run time is zero".
	Reason    string `json:"reason"`
	Rows      int    `json:"rows"`
	FirstLine int    `json:"first_line"`
	// FirstFile is set only if the trace is a folder.
	FirstFile string `json:"first_file,omitempty"`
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
	// Plugin names the plugin as it was typed.
	Plugin string `json:"plugin"`
	// Unsupported is a clause such as "it lacks virtual-time".
	Unsupported string `json:"unsupported,omitempty"`
	Failure     string `json:"failure,omitempty"`
	// Promise is nil if the plugin never started.
	Promise *capacity.Promise `json:"promise,omitempty"`
	*SimulationMetrics
}

// SimulationMetrics compares a plugin's answers with those of exact limits in
// the same state, and says what came of them. Percentiles are nearest-rank.
type SimulationMetrics struct {
	// Jobs counts the jobs that finished.
	Jobs int `json:"jobs"`
	// AbandonedJobs counts the jobs that could not go on although nothing else was running.
	AbandonedJobs int `json:"abandoned_jobs"`
	// RejectedJobs counts the jobs that maximum-applications rejected.
	RejectedJobs int `json:"rejected_jobs,omitempty"`
	// Seconds is the time at which the last job ended.
	Seconds float64 `json:"seconds"`

	// Decisions counts the calls of may-assign and try-allocate.
	Decisions int64 `json:"decisions"`
	// WrongGrants counts the decisions that were yes where the exact answer is no.
	WrongGrants int64 `json:"wrong_grants"`
	// WrongRefusals counts the decisions that were no where the exact answer is yes.
	WrongRefusals int64 `json:"wrong_refusals"`

	// PeakPlacements is the most containers that were placed within one second.
	PeakPlacements int64 `json:"peak_placements,omitempty"`

	// These summarize the error of the plugin's active limit at each decision, in either direction, as a fraction of
	// the exact limit.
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

	// A job's wait runs from its submission to its first container, and its turnaround from its submission to its
	// end.
	WaitP50       float64 `json:"wait_p50_seconds"`
	WaitP99       float64 `json:"wait_p99_seconds"`
	TurnaroundP50 float64 `json:"turnaround_p50_seconds"`
	TurnaroundP99 float64 `json:"turnaround_p99_seconds"`
	// These summarize how long a user that came with nothing took to reach its minimum, or all that it asked for if
	// that is less.
	TimeToMinimumP50 float64 `json:"time_to_minimum_p50_seconds"`
	TimeToMinimumP99 float64 `json:"time_to_minimum_p99_seconds"`

	// Utilization is the mean share of the cluster in use, from 0 to 1.
	Utilization float64 `json:"utilization"`
	// JainIndex is Jain's fairness index of what the asking users of a queue
	// hold per weight, averaged over the time in which two or more ask. It is 1
	// if they hold the same, or if that never happens.
	JainIndex float64 `json:"jain_index"`

	// Preempted counts the containers that were preempted.
	Preempted int64 `json:"preempted"`
	// WronglyPreempted counts the preempted containers that exact limits would have spared.
	WronglyPreempted int64 `json:"wrongly_preempted"`
	// WorkLost is the resource-time that the preempted containers had already run for.
	WorkLost float64 `json:"work_lost_cluster_seconds"`

	// Queues has an entry for each leaf queue in which a job got a container.
	Queues []QueueTimes `json:"queues,omitempty"`

	// Shares is in a stored run, and left out of what --json prints.
	Shares *ShareHistory `json:"shares,omitempty"`
}

// QueueTimes are the waits and the turnarounds of one leaf's jobs.
type QueueTimes struct {
	Path string `json:"path"`
	// Jobs counts the jobs that finished.
	Jobs          int     `json:"jobs"`
	WaitP50       float64 `json:"wait_p50_seconds"`
	WaitP99       float64 `json:"wait_p99_seconds"`
	TurnaroundP50 float64 `json:"turnaround_p50_seconds"`
	TurnaroundP99 float64 `json:"turnaround_p99_seconds"`
}

// ShareHistory follows the users with the most work. There are at most 8, and every plugin has the same ones in the
// same order. Each user has the same number of points, at most 256. The interval between points can differ between
// plugins.
type ShareHistory struct {
	// Point i is the mean from i × StepSeconds to (i+1) × StepSeconds.
	StepSeconds float64      `json:"step_seconds"`
	Users       []UserShares `json:"users"`
}

// UserShares is the history of one user in one queue.
type UserShares struct {
	User string `json:"user"`
	// Queue is the queue's full path.
	Queue string `json:"queue"`
	// Minimum is the share that minimum-user-limit-percent gives the user while it asks.
	Minimum float64 `json:"minimum"`
	// Share has the share that the user held in each interval.
	Share []float64 `json:"share"`
	// Asking has the fraction of each interval in which the user asked for more, from 0 to 1.
	Asking []float64 `json:"asking"`
}
