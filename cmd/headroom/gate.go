package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/gate"
)

type gateFlags struct {
	matrix                harness.Matrix
	method                results.Method
	users, nodes, workers int
	threshold, contention percentage
	budget                time.Duration
	json, acceptPromise   bool
	scope                 scopeFlags
	folder                runFolder
}

func newGateCommand() *cobra.Command {
	f := gateFlags{threshold: 5, contention: 15}
	command := &cobra.Command{
		Use:   "gate OLD_PLUGIN NEW_PLUGIN",
		Short: "Fail if a new build of a plugin is wrong, or slower than the old",
		Long: `Checks the new build against the old, and fails only on what is new. Then it runs both
together, in fresh processes each round, until it can decide or the budget ends. It
compares the cost and the allocations of a step, the retained memory, and the speed
under contention. It also judges the answers of the processes that it timed.

The exit status is 1 if a verdict would rule the new build out, if it promises or
offers less than the old, or for a significant loss beyond a threshold. It is 0 if
every such loss is ruled out, and 3 if it cannot tell.`,
		Example: `  headroom gate main/bin/headroom-plugin-sharded bin/headroom-plugin-sharded
  headroom gate locking locking:cache=off --json
  headroom gate ./old ./new --workload user-churn --threshold 2% --budget 5m`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("write headroom %s, where a plugin is a name or a path, with options after colons",
					command.Use)
			}
			return nil
		},
		RunE: f.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.matrix.Workloads, "workload", nil,
		"stock `names` or YAML files (default: those of "+strings.Join(harness.GateWorkloads, ", ")+" that both can run)")
	flags.Var(&f.threshold, "threshold", "how much speed a step may lose, and by how much allocations and memory may rise")
	flags.Var(&f.contention, "contention-threshold", "how much speed may be lost under contention; "+
		"it rises with --threshold")
	flags.DurationVar(&f.budget, "budget", 110*time.Second, "the time after which it gives up")
	flags.IntVar(&f.workers, "workers", 64, "`count` of goroutines under contention")
	flags.IntVar(&f.users, "users", 0, "`count` of users (default: the workload's)")
	flags.IntVar(&f.nodes, "nodes", 0, "`count` of nodes (default: the workload's)")
	flags.DurationVar(&f.method.Duration, "duration", 100*time.Millisecond, "how long each build runs in a round")
	flags.StringArrayVar(&f.matrix.Configs, "config", nil, "take the queues from this `file`; repeat it to overlay")
	flags.Uint64Var(&f.method.Seed, "seed", 1, "seed of the check, the tapes and the order within rounds")
	flags.BoolVar(&f.acceptPromise, "accept-promise", false, "let the new build promise or offer less than the old")
	f.scope.addKnown(command)
	f.scope.addOnly(command)
	flags.BoolVar(&f.json, "json", false, "print JSON")
	f.folder.addFlags(command)
	return command
}

const (
	// gateSlice is the length of a build's turn. It is long compared with the time that a process takes to stop and
	// to warm its caches again, and short compared with the machine's changes of speed.
	gateSlice     = 10 * time.Millisecond
	shortestRound = 4 * gateSlice
)

func (f *gateFlags) check(command *cobra.Command) error {
	given := command.Flags().Changed
	// The contention threshold rises with --threshold, or else a loss that --threshold allows would fail under
	// contention.
	if !given("contention-threshold") {
		f.contention = max(f.contention, f.threshold)
	}
	if given("users") {
		f.matrix.Users = []int{f.users}
	}
	if given("nodes") {
		f.matrix.Nodes = []int{f.nodes}
	}
	f.matrix.Workers = []int{f.workers}
	f.method.Warmup, f.method.Slice = f.method.Duration/4, gateSlice
	switch {
	case given("workload") && len(f.matrix.Workloads) == 0:
		return errors.New("--workload needs a name, as in --workload heartbeat")
	case f.budget <= 0:
		return fmt.Errorf("--budget is %v, and must be above zero", f.budget)
	case f.workers < 2:
		return fmt.Errorf("--workers is %d, and it takes 2 or more to contend", f.workers)
	case f.method.Duration < shortestRound || f.method.Duration > maxDuration:
		return fmt.Errorf("--duration is %v, and must be from %v to %v", f.method.Duration, shortestRound, maxDuration)
	}
	return nil
}

func (f *gateFlags) run(command *cobra.Command, builds []string) error {
	if err := f.check(command); err != nil {
		return err
	}
	specs, err := harness.Find(builds...)
	if err != nil {
		return err
	}
	options := harness.GateOptions{Matrix: f.matrix, Method: f.method, Limits: results.Gate{
		Threshold:           f.threshold.fraction(),
		ContentionThreshold: f.contention.fraction(),
		GuardsPromise:       !f.acceptPromise,
		Budget:              f.budget,
	}}
	if err := f.scope.apply(command, &options.Scope); err != nil {
		return err
	}
	g, run, err := harness.NewGate(command.Context(), specs[0], specs[1], options)
	if err != nil {
		return err
	}
	stamped(command, run).Command = append(commandLine(command), builds...)
	store, err := f.folder.open(command, run)
	if err != nil {
		return err
	}

	bar := newProgress(int(f.budget.Milliseconds()) + 1)
	began := awake.Now() - awake.Instant(run.Gate.Spent)
	g.Progress = func(stage, detail string) { bar.beginAt(int(awake.Since(began).Milliseconds()), stage, detail) }
	g.Found = bar.found
	err = g.Run(command.Context(), store, command.ErrOrStderr())
	bar.end()
	result := gate.Judge(run)
	if f.json {
		err = errors.Join(err, printJSON(command, result, result.Warnings))
	} else {
		fmt.Fprint(command.OutOrStdout(), result.Text())
	}
	return finishRun(command, store, err)
}
