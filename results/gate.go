package results

import "time"

// Gate is what headroom gate measured. The run's two plugins are the old build
// and the new one, and its checks are those of the new one.
type Gate struct {
	// Threshold and ContentionThreshold are the losses that may pass, as fractions of the old build's speed.
	Threshold           float64 `json:"threshold"`
	ContentionThreshold float64 `json:"contention_threshold"`

	// GuardsPromise is set if a weaker promise or a dropped feature fails the gate. Otherwise it is only a warning.
	GuardsPromise bool `json:"guards_promise,omitempty"`

	Budget time.Duration `json:"budget_ns"`
	Spent  time.Duration `json:"spent_ns"`
	// Timed is the part of Spent that went to rounds.
	Timed time.Duration `json:"timed_ns,omitempty"`
	Cells []GateCell    `json:"cells"`
}

// GateCell is a cell in which both builds ran within the same stretch of time.
// Its trials have no latencies, which would measure the other build's turns.
type GateCell struct {
	Cell
	// Contended is set if the cell measures contention. Otherwise it measures the cost of a step.
	Contended bool `json:"contended"`
}
