package results

import (
	"cmp"
	"slices"
	"time"
)

// Series is one plugin's trials in one cell.
type Series struct {
	Trials []Trial `json:"trials,omitempty"`
	// LatencyTrials holds the latencies of a cell that is Sliced, because its Trials have none.
	LatencyTrials []Trial `json:"latency_trials,omitempty"`
	// Unsupported names what the workload needs and the plugin lacks.
	Unsupported string `json:"unsupported,omitempty"`
	// Failure says how the plugin broke down. Its earlier trials stand.
	Failure string `json:"failure,omitempty"`
	// Void describes an accounting error, which makes all the trials worthless.
	Void string `json:"void,omitempty"`
	// Skipped is set if trials were left out because the run had ruled the plugin out.
	Skipped bool `json:"skipped,omitempty"`
	Audit
	Warnings []string `json:"warnings,omitempty"`
	// Profile is set only in a run of headroom profile.
	Profile *Profile `json:"profile,omitempty"`
	// Placing is set only in a cell that places containers.
	Placing *Placing `json:"placing,omitempty"`
}

func (s *Series) allTrials() []Trial { return slices.Concat(s.Trials, s.LatencyTrials) }

// Voided says why the trials are worthless, or returns "". The text completes a sentence that begins with the
// plugin's name.
func (s *Series) Voided() string {
	switch {
	case s.Void != "":
		return "made an accounting error: " + s.Void
	case s.WrongAnswer != "":
		return "gave a wrong answer: " + s.WrongAnswer
	}
	return ""
}

// Blemish describes a flaw that leaves the speed valid but counts against shipping the design, or returns "". The
// text completes a sentence that begins with the plugin's name. A plugin with a blemish is never called the fastest.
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

// Audit is what was found in the processes of a series, once their windows had ended. It keeps one example of each
// kind of flaw.
type Audit struct {
	Judged int64 `json:"answers_judged,omitempty"`
	// Thorough counts the audits that went on playing the tapes after the window.
	Thorough int `json:"thorough_audits,omitempty"`
	// Weighed is set if an audit looked for growth of live memory.
	Weighed bool `json:"weighed,omitempty"`

	// WrongAnswer is a decision, a lookup, a scan or a ranking that broke the plugin's promise.
	WrongAnswer string `json:"wrong_answer,omitempty"`
	// WrongScan is a list of nodes that broke the promise only while writers ran, as Hadoop's list of live nodes
	// does. It does not void the speed.
	WrongScan string `json:"wrong_scan,omitempty"`
	// WrongLimit is a limit that was wrong when it was due to be exact. Unless LimitStayedWrong is set, a busy
	// machine may only have delayed a refresh.
	WrongLimit       string `json:"wrong_limit,omitempty"`
	LimitStayedWrong bool   `json:"limit_stayed_wrong,omitempty"`
	// Unexplained is an answer that broke no promise, and that no state since the limits settled gives.
	Unexplained string `json:"unexplained,omitempty"`
	// Growth describes live memory or goroutines that grew with the number of calls.
	Growth string `json:"growth,omitempty"`

	// Inherited has an example of each kind of flaw that the old build shows too. They void nothing.
	Inherited []string `json:"inherited,omitempty"`
}

// Trial is one measured window, in a fresh process.
type Trial struct {
	// Round pairs this trial with the other plugins' trials of the same round.
	Round   int       `json:"round"`
	Started time.Time `json:"started"`
	// Steps counts the steps of all workers, and is above zero.
	Steps   int64         `json:"steps"`
	Elapsed time.Duration `json:"elapsed_ns"`
	CPU     time.Duration `json:"cpu_ns"`
	Procs   int           `json:"procs"`
	// Paused is how long the process was stopped for another to take its turn.
	// It is no part of Elapsed.
	Paused time.Duration `json:"paused_ns,omitempty"`
	// Taken is how many of the machine's cores other work took meanwhile. It is
	// zero where the system does not tell.
	Taken float64 `json:"cores_taken,omitempty"`
	// Allocations is negative if the plugin's runtime cannot count its heap allocations.
	Allocations    int64 `json:"allocations"`
	AllocatedBytes int64 `json:"allocated_bytes"`
	// Retained is the live memory that the components held after the window. It is nil if that was not measured.
	Retained *int64 `json:"retained_bytes,omitempty"`
	// FewestSteps and MostSteps are the steps of the least busy worker and of the busiest.
	FewestSteps int64 `json:"fewest_steps"`
	MostSteps   int64 `json:"most_steps"`
	// Asked counts the calls of may-assign and the attempts to place, and Refused counts those that were refused.
	// For a tape with neither, Asked counts the users that were sampled afterwards, and Refused those of them that
	// were above their exact limit.
	Asked        int64 `json:"asked"`
	Refused      int64 `json:"refused"`
	UsersTouched int   `json:"users_touched"`
	// Latencies has one histogram for each of Cell.Steps.
	Latencies []Histogram `json:"latencies"`
	// Placements is zero unless the cell places containers. If it does, Placed is above zero.
	Placements Placements `json:"placements,omitzero"`
}

// Ops returns what the trial's speed counts: its placements if it made any, or else its steps.
func (t Trial) Ops() int64 { return cmp.Or(t.Placements.Placed, t.Steps) }

// Throughput returns the Ops of all workers in a second.
func (t Trial) Throughput() float64 { return float64(t.Ops()) / t.Elapsed.Seconds() }

// StepRate returns the steps of all workers in a second, which is what --rate sets.
func (t Trial) StepRate() float64 { return float64(t.Steps) / t.Elapsed.Seconds() }
