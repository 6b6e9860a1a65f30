package results

import (
	"cmp"
	"slices"
	"time"
)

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
	// Skipped is set if trials were left out because the run had ruled the plugin out.
	Skipped bool `json:"skipped,omitempty"`
	Audit
	Warnings []string `json:"warnings,omitempty"`
	Profile  *Profile `json:"profile,omitempty"` // only in a run of headroom profile
	Placing  *Placing `json:"placing,omitempty"` // only in a cell that Places
}

func (s *Series) allTrials() []Trial { return slices.Concat(s.Trials, s.LatencyTrials) }

// Voided tells why the trials are worthless, after the plugin's name, or is empty.
func (s *Series) Voided() string {
	switch {
	case s.Void != "":
		return "made an accounting error: " + s.Void
	case s.WrongAnswer != "":
		return "gave a wrong answer: " + s.WrongAnswer
	}
	return ""
}

// Blemish tells why a speed that counts was not that of a design to ship, after
// the plugin's name, or is empty. Such a plugin is never called the fastest.
func (s *Series) Blemish() string {
	switch {
	case s.WrongLimit != "":
		return "had a wrong limit: " + s.WrongLimit
	case s.WrongScan != "":
		return "gave a wrong list of nodes: " + s.WrongScan
	case s.Unexplained != "":
		return "gave an answer that no state explains: " + s.Unexplained
	case s.Growth != "":
		return "grows with the number of calls: " + s.Growth
	case s.Placing.Excess() != "":
		return "made placements that were not within bounds: " + s.Placing.Excess()
	}
	return ""
}

// Audit is what was found in the processes of a series, once their windows had
// ended. Each kind of flaw has its first example.
type Audit struct {
	Judged   int64 `json:"answers_judged,omitempty"`
	Thorough int   `json:"thorough_audits,omitempty"` // that played the tapes on
	Weighed  bool  `json:"weighed,omitempty"`         // for growth

	// WrongAnswer is a decision, a lookup, a scan or a ranking that broke the plugin's promise.
	WrongAnswer string `json:"wrong_answer,omitempty"`
	// WrongScan is a list of nodes that did so only among writers, as Hadoop's live nodes do. It voids no speed.
	WrongScan string `json:"wrong_scan,omitempty"`
	// WrongLimit was wrong when it was due. Unless the LimitStayedWrong, a
	// busy machine may only have held up a refresh.
	WrongLimit       string `json:"wrong_limit,omitempty"`
	LimitStayedWrong bool   `json:"limit_stayed_wrong,omitempty"`
	// Unexplained is an answer that broke no promise, and that no state since the limits settled gives.
	Unexplained string `json:"unexplained,omitempty"`
	Growth      string `json:"growth,omitempty"` // of live memory or goroutines

	// Inherited has an example of each kind of flaw that the old build shows too. They void nothing.
	Inherited []string `json:"inherited,omitempty"`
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
	// Retained is the live memory that the components held after the window, if that was weighed.
	Retained    *int64 `json:"retained_bytes,omitempty"`
	FewestSteps int64  `json:"fewest_steps"` // of any one worker
	MostSteps   int64  `json:"most_steps"`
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
