package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/properties"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/part"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/report"
)

var stockPlugins = []string{"locking", "concurrent", "sharded"}

func newBenchCommand() *cobra.Command {
	var flags benchFlags
	command := &cobra.Command{
		Use:   "bench",
		Short: "Compare plugins under load",
		Long: `Replays the same seeded tapes inside each plugin, in fresh processes and in a
random order, and compares each plugin with the first. After a trial it compares
that process's answers with the model. A wrong limit, or a scan that is wrong
among writers, is a footnote. Any other wrong answer voids the speed, and exits 1.`,
		Example: `  headroom bench
  headroom bench --workload heartbeat --users 1000,10000 --workers 1,64
  headroom bench --plugins locking,concurrent:refresh=1s --duration 3s
  headroom bench --config capacity-scheduler.xml --caller-lock`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			bench, err := flags.prepare(command)
			if err != nil {
				return err
			}
			return runBench(command, bench)
		},
	}
	flags.add(command, loadgen.StockNames(), 300*time.Millisecond)
	return command
}

type benchFlags struct {
	plugins []string
	matrix  harness.Matrix
	method  results.Method
	part    part.Part
	folder  runFolder
	scope   scopeFlags
	// options holds the scope that those flags give, once check has applied it.
	options properties.Options
	// profile adds profiled trials after the timed ones.
	profile bool
}

func (f *benchFlags) add(command *cobra.Command, workloads []string, duration time.Duration) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.plugins, "plugins", stockPlugins,
		"`names` or paths, with options after colons; the first is the baseline")
	flags.StringSliceVar(&f.matrix.Workloads, "workload", workloads, "stock `names` or YAML files")
	flags.IntSliceVar(&f.matrix.Workers, "workers", nil, "`counts` of goroutines (default: the workload's)")
	flags.IntSliceVar(&f.matrix.Users, "users", nil, "`counts` of users (default: the workload's)")
	flags.IntSliceVar(&f.matrix.Nodes, "nodes", nil, "`counts` of nodes (default: the workload's)")
	flags.BoolVar(&f.matrix.Adapt, "adapt", false, "leave out, for all plugins, the actions that any of them cannot take")
	flags.IntVar(&f.method.Trials, "trials", results.MinTrials, "trials of each plugin in each cell")
	flags.DurationVar(&f.method.Duration, "duration", duration, "length of a trial, after a "+
		"warm-up of a quarter of that")
	flags.DurationVar(&f.method.Slice, "slice", 25*time.Millisecond, "length of the turns that the plugins "+
		"of a round take; 0 runs one after another")
	flags.Float64Var(&f.method.Rate, "rate", 0, "steps a second, of all workers together (default: as fast as they can)")
	flags.BoolVar(&f.method.CallerLock, "caller-lock", false, "put each step under one lock for its queue, "+
		"as Hadoop's scheduler does")
	flags.StringArrayVar(&f.matrix.Configs, "config", nil, "take the queues from this `file`; repeat it to overlay")
	flags.Uint64Var(&f.method.Seed, "seed", 1, "seed of the tapes and of the order of trials")
	flags.Var(&f.part, "shard", "measure only part I of N of the cells, for headroom merge")
	f.scope.addKnown(command)
	f.folder.addFlags(command)
}

const (
	maxTrials   = 1000
	maxDuration = time.Hour
	maxSlice    = 100 * time.Millisecond
	maxRate     = 1e10
)

// check validates the flags, fills in the rest of the method, and finds the plugins.
func (f *benchFlags) check(command *cobra.Command) ([]harness.Spec, error) {
	switch m := f.method; {
	case len(f.plugins) == 0 || len(f.matrix.Workloads) == 0:
		return nil, fmt.Errorf("--plugins and --workload each need a name, as in --plugins %s",
			strings.Join(stockPlugins, ","))
	case m.Trials < 1 || m.Trials > maxTrials:
		return nil, fmt.Errorf("--trials is %d, and must be from 1 to %d", m.Trials, maxTrials)
	case m.Duration < time.Millisecond || m.Duration > maxDuration:
		return nil, fmt.Errorf("--duration is %v, and must be from 1ms to %v", m.Duration, maxDuration)
	case m.Slice != 0 && (m.Slice < time.Millisecond || m.Slice > maxSlice):
		return nil, fmt.Errorf("--slice is %v, and must be 0, or from 1ms to %v", m.Slice, maxSlice)
	case m.Rate != 0 && !(m.Rate >= 1 && m.Rate <= maxRate):
		return nil, fmt.Errorf("--rate is %v, and must be from 1 to %v steps a second", m.Rate, maxRate)
	}
	f.matrix.IsDefault = !command.Flags().Changed("workload")
	f.method.Warmup = f.method.Duration / 4
	f.method.LatencyTrials = (f.method.Trials + 2) / 3
	if f.profile {
		f.method.ProfiledTrials = (f.method.Trials + 1) / 2
	}
	if err := f.scope.apply(command, &f.options); err != nil {
		return nil, err
	}
	return harness.Find(f.plugins...)
}

// prepare checks all input, and only then claims the run's folder.
func (f *benchFlags) prepare(command *cobra.Command) (*harness.Bench, error) {
	specs, err := f.check(command)
	if err != nil {
		return nil, err
	}
	bench, run, err := harness.NewBench(command.Context(), specs, f.matrix, f.method, f.options)
	if err != nil {
		return nil, err
	}
	bench.Store, err = f.createStore(command, run)
	return bench, err
}

func (f *benchFlags) createStore(command *cobra.Command, run *results.Run) (*results.Store, error) {
	for _, note := range run.Notes {
		fmt.Fprintln(command.ErrOrStderr(), display.Text(note))
	}
	run.Part = f.part
	return f.folder.open(command, stamped(command, run))
}

func runBench(command *cobra.Command, bench *harness.Bench) error {
	bar := newProgress(bench.Trials())
	bench.Progress = func(cell *results.Cell, plugin string) { bar.begin(cell.Title(), plugin) }
	bench.Found = bar.found
	err := bench.Run(command.Context())
	bar.end()
	fmt.Fprint(command.OutOrStdout(), report.Text(bench.Store.Run))
	return finishRun(command, bench.Store, err)
}
