package report

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/chart"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

// simulationRun is a run of headroom simulate.
type simulationRun struct{ *results.Run }

func (s simulationRun) text() string { return s.Simulation.Table() }

func (s simulationRun) content() content {
	c := content{
		findings: simulationFindings(s.Simulation),
		promises: section{Title: uncheckedPromises},
		caveats:  s.Notes,
		details:  []section{simulation(s.Simulation)},
		brief:    []section{{Title: "Simulation", Tables: []table.Table{metrics(s.Simulation)}}},
		method:   section{Points: scenario(s.Simulation.Scenario)},
	}
	for _, result := range s.Simulation.Results {
		c.subjects = append(c.subjects, result.Plugin)
		if result.Promise != nil {
			c.promises.Points = append(c.promises.Points, declaredPromise(result.Plugin, *result.Promise))
		}
	}
	return c
}

func seconds(s float64) string { return display.Figure(s) + "s" }

// simulationFindings compares each plugin with exact limits, and with the first plugin.
func simulationFindings(sim *results.Simulation) (points []string) {
	for i, r := range sim.Results {
		switch {
		case r.Unsupported != "":
			points = append(points, fmt.Sprintf("%s cannot be simulated: %s.", r.Plugin, display.FirstLine(r.Unsupported)))
		case r.SimulationMetrics == nil:
			points = append(points, fmt.Sprintf("%s failed in the simulation: %s.", r.Plugin, display.FirstLine(r.Failure)))
		default:
			text := decisions(r) + fmt.Sprintf(" The p99 wait for a first container is %s", seconds(r.WaitP99))
			if first := sim.Results[0]; i > 0 && first.SimulationMetrics != nil {
				text += fmt.Sprintf(", against %s under %s", seconds(first.WaitP99), first.Plugin)
			}
			if r.AbandonedJobs > 0 {
				text += fmt.Sprintf(". %s could not finish", display.Plural(r.AbandonedJobs, "job"))
			}
			if r.RejectedJobs > 0 {
				text += fmt.Sprintf(". maximum-applications rejected %s", display.Plural(r.RejectedJobs, "job"))
			}
			points = append(points, text+".")
		}
	}
	return points
}

func decisions(r results.SimulationResult) (text string) {
	if r.WrongDecisions() == 0 {
		text = fmt.Sprintf("%s makes all %s as exact limits would.", r.Plugin, display.Plural(r.Decisions, "decision"))
	} else {
		text = fmt.Sprintf("%s makes %s and %s in %s.", r.Plugin,
			display.Plural(r.WrongGrants, "wrong grant"), display.Plural(r.WrongRefusals,
				"wrong refusal"), display.Plural(r.Decisions, "decision"))
		text += fmt.Sprintf(" Its harm is %s%s.", display.Percent(r.Harm().Share()), r.WhenHarmed())
	}
	if r.OvershootMax > 0 {
		text += fmt.Sprintf(" A user got a container while as much as %s above its limit.", display.Percent(r.OvershootMax))
	}
	if r.WronglyPreempted > 0 {
		text += fmt.Sprintf(" Exact limits would have spared %s of the %s that it preempted.",
			display.Count(r.WronglyPreempted), display.Plural(r.Preempted, "container"))
	}
	return text
}

func simulation(sim *results.Simulation) section {
	s := section{Title: "Simulation", Tables: []table.Table{metrics(sim)}, Text: []string{
		"Each plugin schedules the same jobs in virtual time. " +
			"A decision is wrong if exact limits in the same state give the other answer. " +
			"A cluster-second is the whole cluster for one second.",
	}}
	if charts := shareCharts(sim); charts != nil {
		s.Parts = []section{{Title: "Each user's share over time", Charts: charts, Text: []string{
			"These users have the most work. The minimum is promised only while a user asks for more, " +
				"and the line is then thick. " +
				"So a thick line under the minimum is a user that is kept short.",
		}}}
	}
	return s
}

func metrics(sim *results.Simulation) table.Table {
	t := table.Table{Head: []string{"metric"}}
	for _, r := range sim.Results {
		t.Head = append(t.Head, r.Plugin)
		row := 0
		for name, value := range r.Figures {
			if row == len(t.Rows) {
				t.Add(name)
			}
			if r.SimulationMetrics == nil {
				value = "-"
			}
			t.Rows[row], row = append(t.Rows[row], value), row+1
		}
	}
	return t
}

// shareCharts has a chart for each user, so that colours still mean plugins.
// Plugins with the same history share a line, as one would hide the other.
func shareCharts(sim *results.Simulation) (charts []chart.Chart) {
	for plugin, r := range sim.Results {
		if r.SimulationMetrics == nil || r.Shares == nil {
			continue
		}
		alike := func(other results.SimulationResult) bool {
			return other.SimulationMetrics != nil && reflect.DeepEqual(other.Shares, r.Shares)
		}
		if slices.IndexFunc(sim.Results, alike) < plugin {
			continue
		}
		var names []string
		for _, other := range sim.Results {
			if alike(other) {
				names = append(names, other.Plugin)
			}
		}
		for i, user := range r.Shares.Users {
			if i == len(charts) {
				charts = append(charts, chart.Chart{
					Title: user.User + " in " + user.Queue,
					Level: &chart.Level{Name: "minimum", Style: chart.Reference, Value: user.Minimum},
					X:     chart.Axis{Label: "virtual seconds", Format: display.Rate},
					Y:     chart.Axis{Label: "share of the cluster", Format: display.Percent},
				})
			}
			charts[i].Lines = append(charts[i].Lines,
				shareLines(strings.Join(names, " = "), chart.Plugin(plugin), user, r.Shares.StepSeconds)...)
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
		asked = asks
		if asks {
			all[len(all)-1].Points = append(all[len(all)-1].Points, points...)
		}
	}
	return all
}

func scenario(s results.SimulationScenario) []string {
	var types capacity.Types
	// The error is ignored, because Types.Named wrote this map.
	cluster, _ := types.FromNamed(s.Cluster)
	points := []string{
		fmt.Sprintf("The trace is %s (%s): %s of %s, in %s; %s.", s.Trace, s.Format,
			display.Plural(s.Jobs, "job"), display.Plural(s.Users, "user"), display.Plural(s.Queues, "queue"), s.QueueRule),
		fmt.Sprintf("The cluster has %s on %s, each with a heartbeat every %gs. Preemption: %s. Speedup: %g.",
			types.Format(cluster), display.Plural(s.Nodes, "node"), s.HeartbeatSeconds, s.PreemptionText(), s.Speedup),
	}
	for _, skipped := range s.Skipped {
		points = append(points, fmt.Sprintf("Left out: %v.", skipped))
	}
	for _, note := range s.Notes {
		points = append(points, "Note: "+note+".")
	}
	return points
}
