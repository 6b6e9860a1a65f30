package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// Table returns the simulation as text for a terminal: a column for each plugin.
func (s *Simulation) Table() string {
	var text strings.Builder
	s.Scenario.describe(&text)

	var notes footnotes
	t := table.Table{Head: []string{""}}
	for _, r := range s.Results {
		name := r.Plugin
		switch {
		case r.Unsupported != "":
			name += notes.add(r.Plugin + " is unsupported: " + r.Unsupported)
		case r.Failure != "":
			name += notes.add(r.Plugin + " failed: " + r.Failure)
		case r.AbandonedJobs > 0:
			name += notes.add("A job is abandoned if it cannot go on while no task runs, " +
				"as when masters fill the cluster or a user's limit.")
		}
		if r.SimulationMetrics != nil && r.RejectedJobs > 0 {
			name += notes.add(fmt.Sprintf("maximum-applications rejected %s, which no figure counts.",
				display.Plural(r.RejectedJobs, "job")))
		}
		t.Head = append(t.Head, name)
		for i, row := range r.rows() {
			if i == len(t.Rows) {
				t.Add(row.name)
			}
			if r.SimulationMetrics == nil {
				row.value = "-"
			}
			t.Rows[i] = append(t.Rows[i], row.value)
		}
	}
	fmt.Fprintf(&text, "\n%s\n", t.Text(""))
	if queues := s.QueueTable(); len(queues.Rows) > 0 {
		fmt.Fprintf(&text, "%s\n", queues.Text(""))
	}

	for i, note := range notes {
		fmt.Fprintf(&text, "[%d] %s\n", i+1, note)
	}
	fmt.Fprintln(&text, "Wrong means unlike exact limits in the same state. Times are virtual. "+
		"A cluster-second is the whole cluster for a second.")
	if slices.ContainsFunc(s.Results, hasWorstPeriod) {
		fmt.Fprintln(&text, "Harm is the share of the cluster that was wrongly idle, or that of wrong grants, "+
			"in the worst hour.\nOnly time with a wrongly refused job in the cluster counts toward that hour.")
	}
	return display.Text(text.String())
}

const mostQueuesShown = 20

// QueueTable has the times of the queues with the longest waits. It has no rows if only one queue is in use.
func (s *Simulation) QueueTable() table.Table {
	t := table.Table{Head: []string{"queue", "plugin", "jobs", "wait, p50 / p99, s", "turnaround, p50 / p99, s"}}
	longest, times := map[string]float64{}, map[string][][]string{}
	for _, r := range s.Results {
		if r.SimulationMetrics == nil || s.Scenario.Queues < 2 {
			continue
		}
		for _, q := range r.Queues {
			longest[q.Path] = max(longest[q.Path], q.WaitP99)
			times[q.Path] = append(times[q.Path], []string{
				q.Path, r.Plugin, display.Count(q.Jobs), pair(q.WaitP50, q.WaitP99), pair(q.TurnaroundP50, q.TurnaroundP99),
			})
		}
	}
	paths := slices.SortedFunc(maps.Keys(longest), func(a, b string) int {
		return cmp.Or(cmp.Compare(longest[b], longest[a]), cmp.Compare(a, b))
	})
	for _, path := range paths[:min(len(paths), mostQueuesShown)] {
		t.Rows = append(t.Rows, times[path]...)
	}
	if more := len(paths) - mostQueuesShown; more > 0 {
		t.Add(display.Count(more)+" more in --json", "", "", "", "")
	}
	return t
}

func pair(p50, p99 float64) string { return display.Figure(p50) + " / " + display.Figure(p99) }

func hasWorstPeriod(r SimulationResult) bool {
	return r.SimulationMetrics != nil && r.WorstPeriod != nil
}

// Text says what was simulated, skipped and assumed, for a terminal.
func (s *SimulationScenario) Text() string {
	var text strings.Builder
	s.describe(&text)
	return display.Text(text.String())
}

func (s *SimulationScenario) describe(text *strings.Builder) {
	var types capacity.Types
	// The error is ignored, because Types.Named wrote this map.
	cluster, _ := types.FromNamed(s.Cluster)
	fmt.Fprintf(text, "Trace:      %s (%s), %s of %s, speedup %v\n",
		table.OneLine(s.Trace), s.Format, display.Plural(s.Jobs, "job"), display.Plural(s.Users, "user"), s.Speedup)
	fmt.Fprintf(text, "Cluster:    %s on %s, each with a heartbeat every %v s\n", types.Format(cluster),
		display.Plural(s.Nodes, "node"), s.HeartbeatSeconds)
	fmt.Fprintf(text, "Queues:     %s in use; %s\n", display.Count(s.Queues), s.QueueRule)
	fmt.Fprintf(text, "Preemption: %s\n", s.PreemptionText())
	for _, skipped := range s.Skipped {
		fmt.Fprintf(text, "Skipped:    %v\n", skipped)
	}
	for _, note := range s.Notes {
		fmt.Fprintf(text, "Note:       %s\n", note)
	}
}

// PreemptionText says which kinds of preemption were on.
func (s *SimulationScenario) PreemptionText() string {
	switch {
	case !s.PreemptsBetweenQueues:
		return s.Preemption
	case s.Preemption == "off":
		return "between queues"
	}
	return "between queues, and " + s.Preemption + " within each"
}

type metricRow struct{ name, value string }

func (r *SimulationResult) rows() []metricRow {
	var m SimulationMetrics
	if r.SimulationMetrics != nil {
		m = *r.SimulationMetrics
	}
	harm, period := m.Harm(), "-"
	if harm.Share() > 0 {
		period = harm.Period()
	}
	return []metricRow{
		{"jobs finished / abandoned", display.Count(m.Jobs) + " / " + display.Count(m.AbandonedJobs)},
		{"decisions", display.Count(m.Decisions)},
		{"wrong grants", display.Count(m.WrongGrants)},
		{"wrong refusals", display.Count(m.WrongRefusals)},
		{"limit error, p99 / worst", display.Percent(m.LimitErrorP99) + " / " + display.Percent(m.LimitErrorMax)},
		{"worst overshoot", display.Percent(m.OvershootMax)},
		{"below the minimum, cluster-s", display.Figure(m.BelowMinimum)},
		{"wrongly idle, cluster-s", display.Figure(m.WronglyIdle)},
		{"harm", display.Percent(harm.Share())},
		{"period of that harm, h:m:s", period},
		{"job wait, p50 / p99, s", pair(m.WaitP50, m.WaitP99)},
		{"turnaround, p50 / p99, s", pair(m.TurnaroundP50, m.TurnaroundP99)},
		{"time to minimum, p50 / p99, s", pair(m.TimeToMinimumP50, m.TimeToMinimumP99)},
		{"utilization", display.Percent(m.Utilization)},
		{"Jain's index", display.Figure(m.JainIndex)},
		{"preempted / wrongly", display.Count(m.Preempted) + " / " + display.Count(m.WronglyPreempted)},
		{"work lost, cluster-s", display.Figure(m.WorkLost)},
	}
}

// Figures yields the name and the written value of each metric, as the table
// has them. A result without metrics has the same names.
func (r *SimulationResult) Figures(yield func(name, value string) bool) {
	for _, row := range r.rows() {
		if !yield(row.name, row.value) {
			return
		}
	}
}
