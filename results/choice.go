package results

import "cmp"

// Choice is what headroom verdict fixed before it measured anything.
type Choice struct {
	// UsersCell and NodesCell are the numbers of the cells that decide each component when many threads call it.
	UsersCell int `json:"users_manager_cell"`
	NodesCell int `json:"node_tracker_cell"`
	// UsersAloneCell and NodesAloneCell are the numbers of the cells that run the same workloads with one worker.
	// They are zero in a run that has no such cells. UsersAloneCell has its trials in the rounds of UsersCell, so
	// that the two can be paired.
	UsersAloneCell int `json:"users_manager_alone_cell,omitempty"`
	NodesAloneCell int `json:"node_tracker_alone_cell,omitempty"`
	// Trials is how many trials a plugin gets in UsersCell, NodesCell and UsersAloneCell. In every other cell it
	// gets Method.Trials.
	Trials int `json:"trials"`
	// Tolerance is the most harm, as a fraction, with which a stale design may
	// be chosen over an exact one.
	Tolerance float64 `json:"tolerance"`
}

// Leader returns the number of the cell in whose rounds a cell is measured. That is the cell's own number, except
// that a verdict's UsersAloneCell shares the rounds of UsersCell.
func (r *Run) Leader(cell int) int {
	if r.Kind() == VerdictRun && cell > 0 && cell == r.Choice.UsersAloneCell {
		return r.Choice.UsersCell
	}
	return cell
}

// Owns reports whether a cell belongs to the run's part.
func (r *Run) Owns(cell int) bool { return r.Part.Owns(r.Leader(cell)) }

// Decides reports whether a verdict rests on a cell.
func (r *Run) Decides(cell int) bool {
	c := r.Choice
	return r.Kind() == VerdictRun && (r.Leader(cell) == c.UsersCell || cell == c.NodesCell || cell == c.NodesAloneCell)
}

// TrialsIn returns how many timed trials each plugin gets in a cell.
func (r *Run) TrialsIn(cell int) int {
	if c := r.Choice; r.Kind() == VerdictRun && (r.Leader(cell) == c.UsersCell || cell == c.NodesCell) {
		return c.Trials
	}
	return r.Method.Trials
}

// SimulationOf returns what a plugin did in a verdict's simulation, or else an empty result.
func (r *Run) SimulationOf(plugin int) SimulationResult {
	for _, result := range cmp.Or(r.Simulation, new(Simulation)).Results {
		if result.Plugin == r.Plugins[plugin].AsTyped() {
			result.Promise = r.Plugins[plugin].Promise
			return result
		}
	}
	return SimulationResult{}
}
