package harness

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/loadgen/simulate"
	"github.com/headroom/headroom/results"
)

// Simulate has each plugin schedule the scenario, in a process of its own. A
// plugin that fails costs only its own result. The error is one of usage, or
// the context's.
func Simulate(ctx context.Context, specs []Spec, scenario *simulate.Scenario) ([]results.SimulationResult, error) {
	all := make([]results.SimulationResult, len(specs))
	plugins := make([]*Plugin, len(specs))
	// All start first, so that a bad option is refused at once.
	for i, spec := range specs {
		all[i].Plugin = spec.Text
		plugin, err := Start(ctx, spec)
		if fault, failed := errors.AsType[*replay.Fault](err); failed {
			all[i].Failure = fault.Error()
			continue
		} else if err != nil {
			return nil, err
		}
		defer plugin.Stop()
		plugins[i] = plugin
	}

	// Virtual time does not care who else has the processors.
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, plugin := range plugins {
		if plugin != nil {
			group.Go(func() error {
				defer plugin.Stop()
				plugin.simulate(ctx, scenario, &all[i])
				return ctx.Err()
			})
		}
	}
	return all, group.Wait()
}

func (p *Plugin) simulate(ctx context.Context, scenario *simulate.Scenario, result *results.SimulationResult) {
	if lacking := simulate.Lacking(p.Declaration()); lacking != "" {
		result.Unsupported = "it lacks " + lacking
		return
	}
	err := p.callOpenEnded(ctx, func(ctx context.Context) (err error) {
		result.SimulationMetrics, err = p.client.Simulate(ctx, scenario)
		return err
	})
	if err != nil {
		result.SimulationMetrics, result.Failure = nil, err.Error()
	}
}
