package harness

import (
	"context"
	"errors"
	"io"
	"log"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/internal/digest"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/loadgen/simulate"
	"github.com/headroom/headroom/results"
)

// Simulators are plugin processes, each ready for one simulation.
type Simulators struct {
	// plugins has nil for a plugin that did not start.
	plugins []*Plugin
	results []results.SimulationResult
	log     *log.Logger
}

// StartSimulators starts a process for each plugin. An error means that the user's input is wrong, as with an
// unknown option. A plugin that fails loses only its own result. Its stacks or its stderr go to dumps and not into
// the result, because results must repeat byte for byte.
func StartSimulators(ctx context.Context, specs []Spec, dumps io.Writer) (*Simulators, error) {
	s := &Simulators{log: log.New(dumps, "", 0)}
	for _, spec := range specs {
		result := results.SimulationResult{Plugin: spec.Label}
		plugin, err := Start(ctx, spec)
		if fault, failed := errors.AsType[*replay.Fault](err); failed {
			s.fail(&result, fault)
		} else if err != nil {
			s.Stop()
			return nil, err
		}
		s.plugins, s.results = append(s.plugins, plugin), append(s.results, result)
	}
	return s, nil
}

// SimulationRun returns a run that is to simulate a scenario on the plugins, for the caller to store.
func SimulationRun(
	ctx context.Context, specs []Spec, scenario *scheduler.Scenario, description *results.SimulationScenario,
) *results.Run {
	run := runOf(ctx, specs)
	addSimulation(run, scenario, description)
	return run
}

func addSimulation(run *results.Run, scenario *scheduler.Scenario, description *results.SimulationScenario) {
	run.Experiment["simulated jobs, queues or clusters"] = digest.Of(scenario)
	run.Simulation = &results.Simulation{
		Version: results.SimulationVersion, Scenario: *description, Results: []results.SimulationResult{},
	}
}

// Fill simulates the scenario on each plugin that has no result in the store yet, and saves each result as it comes.
// The plugins run side by side, which cannot change a result because time is virtual. A plugin that is interrupted
// gets no result.
func (s *Simulators) Fill(ctx context.Context, scenario *scheduler.Scenario, store *results.Store) error {
	simulation := store.Run.Simulation
	finished := s.match(simulation.Results)
	var storing sync.Mutex
	keep := func(i int) error {
		storing.Lock()
		defer storing.Unlock()
		finished[i], simulation.Results = &s.results[i], nil
		for _, result := range finished {
			if result != nil {
				simulation.Results = append(simulation.Results, *result)
			}
		}
		return store.Save()
	}

	defer s.Stop()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, earlier := range slices.Clone(finished) {
		if earlier == nil {
			group.Go(func() error {
				if err := s.finish(ctx, i, scenario); err != nil {
					return err
				}
				return keep(i)
			})
		}
	}
	return group.Wait()
}

// match returns each plugin's result among those that are stored, or nil.
func (s *Simulators) match(stored []results.SimulationResult) []*results.SimulationResult {
	matched := make([]*results.SimulationResult, len(s.results))
	for i := range matched {
		if len(stored) > 0 && stored[0].Plugin == s.results[i].Plugin {
			matched[i], stored = &stored[0], stored[1:]
		}
	}
	return matched
}

// finish simulates the plugin at index i and completes its result. If ctx ends first, it returns that error and
// records no failure of the plugin.
func (s *Simulators) finish(ctx context.Context, i int, scenario *scheduler.Scenario) error {
	plugin, result := s.plugins[i], &s.results[i]
	if plugin == nil {
		return nil
	}
	defer plugin.Stop()
	err := s.simulate(ctx, plugin, scenario, result)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		s.fail(result, err)
	}
	return nil
}

// Stop ends the processes that are left.
func (s *Simulators) Stop() {
	for _, plugin := range s.plugins {
		if plugin != nil {
			plugin.Stop()
		}
	}
}

func (s *Simulators) simulate(
	ctx context.Context, p *Plugin, scenario *scheduler.Scenario, result *results.SimulationResult,
) error {
	result.Promise = new(p.Declaration().Promise)
	if lacking := simulate.Lacking(p.Declaration()); lacking != "" {
		result.Unsupported = "it lacks " + lacking
		return nil
	}
	d := p.Declaration()
	var err error
	if d.Has(replay.Simulation) && d.Simulator == simulate.Version {
		err = p.callOpenEnded(ctx, func(ctx context.Context) (err error) {
			result.SimulationMetrics, err = p.client.Simulate(ctx, scenario)
			return err
		})
	} else {
		s.log.Printf("%s is simulated through the protocol, which takes longer", display.Text(result.Plugin))
		result.SimulationMetrics, err = simulate.RunRemotely(ctx, p, scenario)
	}
	return err
}

func (s *Simulators) fail(result *results.SimulationResult, err error) {
	result.SimulationMetrics, result.Failure = nil, err.Error()
	if fault, ok := errors.AsType[*replay.Fault](err); ok && fault.Dump != "" {
		s.log.Print(display.Text(result.Plugin + ": " + Describe(fault)))
	}
}
