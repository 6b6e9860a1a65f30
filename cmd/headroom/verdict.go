package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/results/verdict"
)

type verdictFlags struct {
	benchFlags
	trace       string
	traceFormat string
	against     string
	tolerance   share
	json        bool
}

func newVerdictCommand() *cobra.Command {
	f := verdictFlags{tolerance: share{1}}
	command := &cobra.Command{
		Use:   "verdict",
		Short: "Say which users manager and node tracker to ship",
		Long: `Checks, simulates and benchmarks each plugin, and chooses among those that kept
their promise, passed no cap, maximum or node size, did not grow with their calls
and starved no worker. A plugin that is ruled out is timed no further.

The workload place decides the users manager, and node-scan the node tracker: with
64 workers for a caller with many threads, and with 1 for one thread or one lock.
--workload and --workers choose further cells, which only describe.

The exit status is 1 if a property or a promise was violated, and otherwise 3 if a
plugin failed, a check was inconclusive or there is nothing to ship.`,
		Example: `  headroom verdict
  headroom verdict --plugins locking,./headroom-plugin-mine --json
  headroom verdict --config capacity-scheduler.xml --trace jobs.swf --tolerance 0.5%`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	f.add(command, []string{"place-full", "place-best", "heartbeat"}, 200*time.Millisecond)
	command.Flag("workload").Usage = "stock `names` or YAML files, for the cells that describe"
	command.Flag("workers").Usage = "`counts` of goroutines in the cells that describe (default [64])"
	command.Flag("trials").Usage += "; place and node-scan with 64 workers get at least 12"
	f.scope.addOnly(command)
	flags := command.Flags()
	flags.StringVar(&f.trace, "trace", "", "measure harm on this `file` of jobs (default: built-in bursts from many users)")
	addTraceFormatFlag(command, &f.traceFormat)
	flags.Var(&f.tolerance, "tolerance", "the most harm with which a stale design may be chosen over an exact one")
	addAgainstFlag(command, &f.against, "a `PLUGIN`")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	return command
}

func (f *verdictFlags) run(command *cobra.Command) error {
	specs, err := f.check(command)
	if err != nil {
		return err
	}
	old, err := findOld(command, f.against)
	if err != nil {
		return err
	}
	// No choice rests on latency, so one such trial is enough.
	f.method.LatencyTrials = 1
	if len(f.matrix.Workers) == 0 {
		f.matrix.Workers = []int{64}
	}
	v, run, err := harness.NewVerdict(command.Context(), specs, harness.VerdictOptions{
		Describing: f.matrix, Method: f.method, Part: f.part, Scope: f.options, Against: old,
		Trace: f.trace, TraceFormat: f.traceFormat, Tolerance: f.tolerance.fraction(),
	})
	if err != nil {
		return err
	}
	if run.Simulation != nil && f.trace != "" {
		fmt.Fprint(command.ErrOrStderr(), run.Simulation.Scenario.Text())
	}
	store, err := f.createStore(command, run)
	if err != nil {
		return err
	}

	bar := newProgress(v.ProgressCalls(run))
	v.Progress, v.Found = bar.begin, bar.found
	err = v.Run(command.Context(), store, command.ErrOrStderr())
	bar.end()
	if choice := verdict.Of(run); f.json {
		err = cmp.Or(err, printJSON(command, choice, choice.Warnings))
	} else {
		fmt.Fprint(command.OutOrStdout(), choice.Text())
	}
	return finishRun(command, store, err)
}
