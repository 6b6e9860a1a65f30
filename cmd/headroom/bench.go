package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/config"
	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/part"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/profiles"
)

var stockPlugins = []string{"locking", "concurrent", "sharded"}

func newBenchCommand() *cobra.Command {
	var flags benchFlags
	command := &cobra.Command{
		Use:   "bench",
		Short: "Compare plugins under load",
		Long: `Replays the same seeded tapes inside each plugin, in fresh processes and in a
random order, and compares each plugin with the first.`,
		Example: `  headroom bench
  headroom bench --workload heartbeat --users 1000,10000 --workers 1,64
  headroom bench --plugins locking,concurrent:refresh=1s --duration 3s
  headroom bench --config capacity-scheduler.xml --caller-lock`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			bench, err := flags.prepare(command)
			if err != nil {
				return err
			}
			return runBench(command, bench)
		},
	}
	flags.add(command, loadgen.StockNames())
	return command
}

type benchFlags struct {
	plugins, workloads, configs []string
	workers, users, nodes       []int
	method                      results.Method
	part                        part.Part
	out                         string
	profile                     bool // add profiled trials
}

func (f *benchFlags) add(command *cobra.Command, workloads []string) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.plugins, "plugins", stockPlugins, "`names` or paths, with options after colons; the first is the baseline")
	flags.StringSliceVar(&f.workloads, "workload", workloads, "stock `names` or YAML files")
	flags.IntSliceVar(&f.workers, "workers", nil, "`counts` of goroutines (default: the workload's)")
	flags.IntSliceVar(&f.users, "users", nil, "`counts` of users (default: the workload's)")
	flags.IntSliceVar(&f.nodes, "nodes", nil, "`counts` of nodes (default: the workload's)")
	flags.IntVar(&f.method.Trials, "trials", results.MinTrials, "trials of each plugin in each cell")
	flags.DurationVar(&f.method.Duration, "duration", 300*time.Millisecond, "length of a trial, after a warm-up of a quarter of that")
	flags.Float64Var(&f.method.Rate, "rate", 0, "steps a second, of all workers together (default: as fast as they can)")
	flags.BoolVar(&f.method.CallerLock, "caller-lock", false, "put each step under one lock for its queue, as Hadoop's scheduler does")
	flags.StringArrayVar(&f.configs, "config", nil, "take the queues from this `file`; repeat it to overlay")
	flags.Uint64Var(&f.method.Seed, "seed", 1, "seed of the tapes and of the order of trials")
	flags.Var(&f.part, "shard", "measure only part I of N of the cells, for headroom merge")
	addOutFlag(command, &f.out)
}

const (
	maxTrials   = 1000
	maxDuration = time.Hour
	maxRate     = 1e10
)

// prepare checks all input, and only then claims the run's folder.
func (f *benchFlags) prepare(command *cobra.Command) (*harness.Bench, error) {
	switch m := f.method; {
	case len(f.plugins) == 0 || len(f.workloads) == 0:
		return nil, fmt.Errorf("--plugins and --workload each need a name, as in --plugins %s", strings.Join(stockPlugins, ","))
	case m.Trials < 1 || m.Trials > maxTrials:
		return nil, fmt.Errorf("--trials is %d, and must be from 1 to %d", m.Trials, maxTrials)
	case m.Duration < time.Millisecond || m.Duration > maxDuration:
		return nil, fmt.Errorf("--duration is %v, and must be from 1ms to %v", m.Duration, maxDuration)
	case m.Rate != 0 && !(m.Rate >= 1 && m.Rate <= maxRate):
		return nil, fmt.Errorf("--rate is %v, and must be from 1 to %v steps a second", m.Rate, maxRate)
	}
	f.method.Warmup = f.method.Duration / 4
	if f.profile {
		f.method.ProfiledTrials = (f.method.Trials + 1) / 2
	}
	specs, err := harness.Find(f.plugins...)
	if err != nil {
		return nil, err
	}
	bench := new(harness.Bench)
	var warnings []string
	if bench.Matrix, warnings, err = f.matrix(); err != nil {
		return nil, err
	}
	for _, warning := range warnings {
		fmt.Fprintln(command.ErrOrStderr(), display.Text(warning))
	}
	if bench.Contestants, err = harness.Enter(command.Context(), specs); err != nil {
		return nil, err
	}
	if len(bench.Contestants) == len(specs) {
		warnings = append(warnings, "No floor is shown, because headroom-plugin-empty is not installed.")
	}
	run := results.Run{Method: f.method, Part: f.part, Notes: warnings}
	run.Method.Matrix = len(bench.Matrix)
	for _, c := range bench.Contestants {
		run.Plugins = append(run.Plugins, c.Plugin())
	}
	bench.Store, err = createRun(command, f.out, run)
	return bench, err
}

func (f *benchFlags) matrix() (matrix []harness.Point, warnings []string, err error) {
	var tree *capacity.Tree
	if len(f.configs) > 0 {
		if tree, warnings, err = config.Load(new(capacity.Types), f.configs...); err != nil {
			return nil, nil, err
		}
	}
	var names []string
	for _, name := range f.workloads {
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
		sizes, err := workload.Sizes(f.users, f.nodes, f.workers)
		if err != nil {
			return nil, nil, err
		}
		for _, size := range sizes {
			matrix = append(matrix, harness.Point{Workload: workload, Size: size})
		}
		names, warnings = append(names, workload.Name), append(warnings, workload.Warnings...)
	}
	for i := range warnings {
		warnings[i] = "Warning: " + warnings[i]
	}
	return matrix, warnings, nil
}

func runBench(command *cobra.Command, bench *harness.Bench) error {
	bar := newProgress(bench.Trials())
	bench.Progress = func(cell *results.Cell, plugin string) { bar.begin(cell.Title(), plugin) }
	err := bench.Run(command.Context())
	bar.end()
	fmt.Fprint(command.OutOrStdout(), bench.Store.Run.Table(), profiles.Text(bench.Store.Run))
	if err := finishRun(command, bench.Store, err); err != nil {
		return err
	}
	return benchStatus(bench.Store.Run)
}

func benchStatus(run *results.Run) (status error) {
	for _, cell := range run.Cells {
		for i, series := range cell.Series {
			if label := run.Plugins[i].Label; series.Void != "" {
				return exitError{exitViolated, fmt.Errorf("%s made an accounting error in %s: %s", label, cell.Workload, series.Void)}
			} else if series.Failure != "" && status == nil {
				status = exitError{exitInconclusive, fmt.Errorf("%s failed in %s: %s", label, cell.Workload, series.Failure)}
			}
		}
	}
	return status
}
