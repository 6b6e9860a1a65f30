package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/config"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/results"
)

// point is one workload at one size: a cell that is yet to be measured.
type point struct {
	Workload *loadgen.Workload
	Size     loadgen.Size
}

// cell returns the point's cell, with an empty series for each plugin.
func (p point) cell(number int, load *loadgen.Load, plugins int) results.Cell {
	return results.Cell{
		Number: number, Workload: p.Workload.Name, Load: load.Digest(), Steps: p.Workload.StepNames(),
		Users: p.Size.Users, Nodes: p.Size.Nodes, Workers: p.Size.Workers,
		Places: p.Workload.Places(), Notes: load.Notes, Series: make([]results.Series, plugins),
	}
}

// Matrix says which cells to measure.
type Matrix struct {
	// Workloads holds stock names or the paths of files.
	Workloads []string
	// Configs holds files whose queues replace the workloads' own.
	Configs []string
	// If one of these lists is empty, each workload keeps its own sizes.
	Users, Nodes, Workers []int
	// Adapt leaves out the actions that any of the plugins cannot take.
	Adapt bool
	// OnlyRunnable leaves out the workloads that none of the plugins can run, if that leaves any.
	OnlyRunnable bool
	// IsDefault is set if the user named no workload. The workloads are then adapted if any plugin only keeps
	// accounts and has no limits.
	IsDefault bool

	// subjects holds the declarations of the plugins to which the workloads are adapted.
	subjects []replay.Declaration
}

// notePlugins records what the plugins offer. It skips the references and any plugin that did not start.
func (m *Matrix) notePlugins(contestants []contestant) {
	for _, c := range contestants {
		if c.failure == "" && !c.plugin.Floor {
			subject := c.declaration
			subject.Name = c.plugin.Label
			m.subjects = append(m.subjects, subject)
		}
	}
	m.Adapt = m.Adapt || m.IsDefault && slices.ContainsFunc(m.subjects, loadgen.KeepsAccountsOnly)
}

// isUnrunnable reports whether none of the plugins can run a point's workload.
func (m Matrix) isUnrunnable(p point) bool {
	return !slices.ContainsFunc(m.subjects, func(subject replay.Declaration) bool {
		return p.Workload.Obstacle([]replay.Declaration{subject}) == ""
	})
}

// points reads the workloads and the configurations, and returns every cell of the matrix with the warnings about
// them.
func (m Matrix) points() (points []point, warnings []string, err error) {
	var tree *capacity.Tree
	if len(m.Configs) > 0 {
		if tree, warnings, err = config.Load(new(capacity.Types), m.Configs...); err != nil {
			return nil, nil, err
		}
	}
	var names []string
	for _, name := range m.Workloads {
		workload, err := loadgen.Find(strings.TrimSpace(name))
		if err != nil {
			return nil, nil, err
		}
		if slices.Contains(names, workload.Name) {
			return nil, nil, fmt.Errorf("two workloads are named %q: give one of them another name", workload.Name)
		}
		if tree != nil {
			workload.UseQueues(tree)
		}
		if m.Adapt {
			workload.Adapt(m.subjects)
		} else {
			workload.Accommodate(m.subjects)
		}
		sizes, err := workload.Sizes(m.Users, m.Nodes, m.Workers)
		if err != nil {
			return nil, nil, err
		}
		for _, size := range sizes {
			points = append(points, point{workload, size})
		}
		names, warnings = append(names, workload.Name), append(warnings, workload.Warnings...)
	}
	if m.OnlyRunnable {
		if runnable := slices.DeleteFunc(slices.Clone(points), m.isUnrunnable); len(runnable) > 0 {
			points = runnable
		}
	}
	for i := range warnings {
		warnings[i] = "Warning: " + warnings[i]
	}
	return points, warnings, nil
}
