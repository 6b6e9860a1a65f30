package results

// Figures yields the name and the written value of each metric, as the table
// has them. A result without metrics has the same names.
func (r *SimulationResult) Figures(yield func(name, value string) bool) {
	for _, row := range r.rows() {
		if !yield(row.name, row.value) {
			return
		}
	}
}
