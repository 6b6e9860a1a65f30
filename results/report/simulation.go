package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/chart"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

func percent(fraction float64) string { return display.Figure(100*fraction) + "%" }

func seconds(s float64) string { return display.Figure(s) + "s" }

// simulationFindings compares each plugin with exact limits, and with the first plugin.
func simulationFindings(sim *results.Simulation) (points []string) {
	for i, r := range sim.Results {
		switch {
		case r.Unsupported != "":
			points = append(points, fmt.Sprintf("%s cannot be simulated: %s.", r.Plugin, firstLine(r.Unsupported)))
		case r.SimulationMetrics == nil:
			points = append(points, fmt.Sprintf("%s failed in the simulation: %s.", r.Plugin, firstLine(r.Failure)))
		default:
			text := decisions(r) + fmt.Sprintf(" The p99 wait for a first container is %s", seconds(r.WaitP99))
			if first := sim.Results[0]; i > 0 && first.SimulationMetrics != nil {
				text += fmt.Sprintf(", against %s under %s", seconds(first.WaitP99), first.Plugin)
			}
			if r.AbandonedJobs > 0 {
				text += fmt.Sprintf(". %s could not finish", display.Plural(r.AbandonedJobs, "job"))
			}
			points = append(points, text+".")
		}
	}
	return points
}

func decisions(r results.SimulationResult) (text string) {
	if r.WrongGrants+r.WrongRefusals == 0 {
		text = fmt.Sprintf("%s makes all %s as exact limits would.", r.Plugin, display.Plural(r.Decisions, "decision"))
	} else {
		text = fmt.Sprintf("%s makes %s and %s in %s.", r.Plugin,
			display.Plural(r.WrongGrants, "wrong grant"), display.Plural(r.WrongRefusals, "wrong refusal"), display.Plural(r.Decisions, "decision"))
	}
	if r.OvershootMax > 0 {
		text += fmt.Sprintf(" A user got a container while as much as %s above its limit.", percent(r.OvershootMax))
	}
	if r.WronglyPreempted > 0 {
		text += fmt.Sprintf(" Exact limits would have spared %s of the %s that it preempted.",
			display.Count(r.WronglyPreempted), display.Plural(r.Preempted, "container"))
	}
	return text
}

func simulation(sim *results.Simulation) section {
	s := section{Title: "Simulation", Tables: []table.Table{metrics(sim)}, Text: []string{
		"Each plugin schedules the same jobs in virtual time. A decision is wrong if exact limits in the same state give the other answer. " +
			"A cluster-second is the whole cluster for one second.",
	}}
	if charts := shareCharts(sim); charts != nil {
		s.Parts = []section{{Title: "Each user's share over time", Charts: charts, Text: []string{
			"These users have the most work. The minimum is promised only while a user asks for more, and the line is then thick. " +
				"So a thick line under the minimum is a user that is kept short. Where plugins agree, the last one drawn hides the others.",
		}}}
	}
	return s
}

func metrics(sim *results.Simulation) table.Table {
	type m = *results.SimulationMetrics
	both := func(format func(float64) string, a, b float64) string { return format(a) + ", " + format(b) }
	t := table.Table{Head: []string{"metric"}}
	for _, r := range sim.Results {
		t.Head = append(t.Head, r.Plugin)
	}
	for _, metric := range []struct {
		name string
		of   func(m) string
	}{
		{"jobs finished", func(m m) string { return display.Count(m.Jobs) }},
		{"jobs abandoned", func(m m) string { return display.Count(m.AbandonedJobs) }},
		{"time to the last job's end", func(m m) string { return seconds(m.Seconds) }},
		{"decisions", func(m m) string { return display.Count(m.Decisions) }},
		{"wrong grants", func(m m) string { return display.Count(m.WrongGrants) }},
		{"wrong refusals", func(m m) string { return display.Count(m.WrongRefusals) }},
		{"limit error: p99, max", func(m m) string { return both(percent, m.LimitErrorP99, m.LimitErrorMax) }},
		{"largest overshoot", func(m m) string { return percent(m.OvershootMax) }},
		{"below minimum, cluster-seconds", func(m m) string { return display.Figure(m.BelowMinimum) }},
		{"wrongly idle, cluster-seconds", func(m m) string { return display.Figure(m.WronglyIdle) }},
		{"wait: p50, p99", func(m m) string { return both(seconds, m.WaitP50, m.WaitP99) }},
		{"turnaround: p50, p99", func(m m) string { return both(seconds, m.TurnaroundP50, m.TurnaroundP99) }},
		{"time to minimum: p50, p99", func(m m) string { return both(seconds, m.TimeToMinimumP50, m.TimeToMinimumP99) }},
		{"utilization", func(m m) string { return percent(m.Utilization) }},
		{"Jain's fairness index", func(m m) string { return display.Figure(m.JainIndex) }},
		{"containers preempted", func(m m) string { return display.Count(m.Preempted) }},
		{"wrongly preempted", func(m m) string { return display.Count(m.WronglyPreempted) }},
		{"work lost, cluster-seconds", func(m m) string { return display.Figure(m.WorkLost) }},
	} {
		row := []string{metric.name}
		for _, r := range sim.Results {
			switch {
			case r.Unsupported != "":
				row = append(row, "unsupported")
			case r.SimulationMetrics == nil:
				row = append(row, "failed")
			default:
				row = append(row, metric.of(r.SimulationMetrics))
			}
		}
		t.Add(row...)
	}
	return t
}

// shareCharts has a chart for each user, so that colours still mean plugins.
func shareCharts(sim *results.Simulation) (charts []chart.Chart) {
	for plugin, r := range sim.Results {
		if r.SimulationMetrics == nil || r.Shares == nil {
			continue
		}
		for i, user := range r.Shares.Users {
			if i == len(charts) {
				charts = append(charts, chart.Chart{
					Title: user.User + " in " + user.Queue, Level: &chart.Level{Name: "minimum", Style: chart.Reference, Value: user.Minimum},
					X: chart.Axis{Label: "virtual seconds", Format: display.Rate}, Y: chart.Axis{Label: "share of the cluster", Format: percent},
				})
			}
			charts[i].Lines = append(charts[i].Lines, shareLines(r.Plugin, chart.Plugin(plugin), user, r.Shares.StepSeconds)...)
		}
	}
	return charts
}

// shareLines returns a thin line of the whole history, and a thick one over
// each stretch in which the user mostly asked.
func shareLines(name string, style chart.Style, user results.UserShares, step float64) []chart.Line {
	all := []chart.Line{{Name: name, Style: style.Plain()}, {Style: style.Thin()}}
	asked := false
	for i, share := range user.Share {
		points := []chart.Point{{X: float64(i) * step, Y: share}, {X: float64(i+1) * step, Y: share}}
		all[1].Points = append(all[1].Points, points...)
		asks := i < len(user.Asking) && user.Asking[i] >= 0.5
		if asks && !asked {
			all = append(all, chart.Line{Style: style.Plain()})
		}
		if asked = asks; asks {
			all[len(all)-1].Points = append(all[len(all)-1].Points, points...)
		}
	}
	return all
}

func scenario(s results.SimulationScenario) []string {
	var cluster []string
	for _, resource := range slices.Sorted(maps.Keys(s.Cluster)) {
		cluster = append(cluster, fmt.Sprintf("%s=%d", resource, s.Cluster[resource]))
	}
	points := []string{
		fmt.Sprintf("The trace is %s (%s): %s of %s, in %s; %s.", s.Trace, s.Format,
			display.Plural(s.Jobs, "job"), display.Plural(s.Users, "user"), display.Plural(s.Queues, "queue"), s.QueueRule),
		fmt.Sprintf("The cluster has %s in %s, with a heartbeat every %gs. Preemption: %s. Speedup: %g.",
			strings.Join(cluster, ", "), display.Plural(s.Nodes, "node"), s.HeartbeatSeconds, s.Preemption, s.Speedup),
	}
	for _, skipped := range s.Skipped {
		points = append(points, fmt.Sprintf("Left out: %s, the first at line %d, because %s.", display.Plural(skipped.Rows, "row"), skipped.FirstLine, skipped.Reason))
	}
	return append(points, s.Notes...)
}
