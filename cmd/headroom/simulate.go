package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/capacity/preempt"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/loadgen/scenario"
	"github.com/headroom/headroom/loadgen/trace"
	"github.com/headroom/headroom/results"
)

type simulateFlags struct {
	scenario.Options
	remote              dump.Remote
	plugins             []string
	preemption, queueBy string
	folder              runFolder
	json                bool
}

func newSimulateCommand() *cobra.Command {
	var f simulateFlags
	command := &cobra.Command{
		Use:   "simulate",
		Short: "Measure what stale limits cost, on a job trace",
		Long: `Schedules a trace in virtual time, obeying each plugin's user limits, and judges
every answer against exact limits in the same state. The same input gives the
same output.

A trace is one of these, plain or compressed with gzip or bzip2:

  swf      the Standard Workload Format
  sls      the JSON of Hadoop's Scheduler Load Simulator
  rumen    the JSON of Hadoop's Rumen
  apps     the ResourceManager's /ws/v1/cluster/apps, in JSON or XML, or a folder of its answers
  summary  a ResourceManager log with ApplicationSummary lines
  sacct    the output of Slurm's sacct --parsable2, with its header

With no --cluster or --nodes-file, the cluster comes from the trace. With no
--config, there is one queue with minimum-user-limit-percent 10.`,
		Example: `  headroom simulate
  headroom simulate --plugins locking,concurrent:refresh=1s --preemption balance
  headroom simulate --trace KTH-SP2-1996-2.1-cln.swf.gz --speedup 100 --json
  headroom simulate --rm https://rm.example.com:8090
  headroom simulate --trace apps.json --nodes-file nodes.json --config capacity-scheduler.xml`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.Trace, "trace", "", "the `file` of jobs (default: built-in bursts from many users)")
	addTraceFormatFlag(command, &f.TraceFormat)
	addRemoteFlags(command, &f.remote, "the queues, the nodes and the last 24 hours")
	flags.StringArrayVar(&f.Configs, "config", nil, "take the queues from this `file`; repeat it to overlay")
	flags.StringVar(&f.Cluster, "cluster", "", "total `RES` of the cluster, as in memory=100Gi,vcores=100")
	flags.StringVar(&f.NodesFile, "nodes-file", "", "take the cluster from this `file`: /ws/v1/cluster/nodes, or SLS's")
	flags.StringSliceVar(&f.plugins, "plugins", stockPlugins, "`names` or paths, with options after colons")
	flags.StringVar(&f.preemption, "preemption", "off", "`policy` within a queue: off, minimum or balance")
	flags.Float64Var(&f.Speedup, "speedup", 1, "divide every time in the trace by this `factor`")
	flags.DurationVar(&f.Heartbeat, "heartbeat", time.Second, "time between the heartbeats of one node")
	flags.StringVar(&f.queueBy, "queue-by", "user", "deal jobs to the leaf queues by this `field`: user or group")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	f.folder.addFlags(command)
	return command
}

func addTraceFormatFlag(command *cobra.Command, format *string) {
	command.Flags().StringVar(format, "trace-format", "",
		"read the trace as this `format`, whatever its content: "+strings.Join(trace.Formats(), ", "))
}

func (f *simulateFlags) check() error {
	lowerCase(&f.preemption, &f.queueBy)
	if f.preemption != "off" {
		f.Policy = new(preempt.Policy)
		if f.Policy.UnmarshalText([]byte(f.preemption)) != nil {
			return fmt.Errorf("--preemption is %q, and must be off, minimum or balance", f.preemption)
		}
	}
	f.ByGroup = f.queueBy == "group"
	switch {
	case len(f.plugins) == 0:
		return fmt.Errorf("--plugins needs a name, as in --plugins %s", strings.Join(stockPlugins, ","))
	case len(f.remote.Addresses) > 0 && f.Trace+f.TraceFormat != "":
		return errors.New("--rm and --trace each give the jobs: use one")
	case f.Cluster != "" && f.NodesFile != "":
		return fmt.Errorf("--cluster %s and --nodes-file %s each give the cluster: use one", f.Cluster, f.NodesFile)
	case !f.ByGroup && f.queueBy != "user":
		return fmt.Errorf("--queue-by is %q, and must be user or group", f.queueBy)
	case !(f.Speedup >= 0.001 && f.Speedup <= 1e9):
		return fmt.Errorf("--speedup is %v, and must be from 0.001 to 1e9", f.Speedup)
	case f.Heartbeat < time.Millisecond || f.Heartbeat > time.Hour:
		return fmt.Errorf("--heartbeat is %v, and must be from 1ms to 1h", f.Heartbeat)
	}
	return checkRemote(f.remote)
}

// scenario builds the scenario. With --rm it first fetches the last 24 hours into a temporary folder, which it then
// reads like any other trace.
func (f *simulateFlags) scenario(ctx context.Context) (*scheduler.Scenario, *results.SimulationScenario, error) {
	if len(f.remote.Addresses) == 0 {
		return scenario.Build(f.Options)
	}
	scratch, err := os.MkdirTemp("", "headroom-day")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(scratch)
	options := f.Options
	options.Trace = filepath.Join(scratch, "the last 24 hours")
	if err := cmp.Or(os.Mkdir(options.Trace, 0o700), dump.SaveDay(ctx, f.remote, options.Trace, time.Now())); err != nil {
		return nil, nil, err
	}
	return scenario.Build(options)
}

func (f *simulateFlags) run(command *cobra.Command) error {
	if err := f.check(); err != nil {
		return err
	}
	specs, err := harness.Find(f.plugins...)
	if err != nil {
		return err
	}
	input, description, err := f.scenario(command.Context())
	if err != nil {
		return err
	}
	simulators, err := harness.StartSimulators(command.Context(), specs, command.ErrOrStderr())
	if err != nil {
		return err
	}
	defer simulators.Stop()
	run := harness.SimulationRun(command.Context(), specs, input, description)
	store, err := f.folder.open(command, stamped(command, run))
	if err != nil {
		return err
	}

	fmt.Fprintf(command.ErrOrStderr(), "Simulating %s with %s\n", display.Plural(description.Jobs, "job"),
		display.Plural(len(specs), "plugin"))
	err = simulators.Fill(command.Context(), input, store)
	store.Run.Complete = err == nil
	if store.Run.Complete {
		err = f.print(command, *store.Run.Simulation)
	}
	return finishRun(command, store, err)
}

func (f *simulateFlags) print(command *cobra.Command, simulation results.Simulation) error {
	if !f.json {
		_, err := io.WriteString(command.OutOrStdout(), simulation.Table())
		return err
	}
	simulation.Results = slices.Clone(simulation.Results)
	for i, r := range simulation.Results {
		if r.SimulationMetrics != nil {
			brief := *r.SimulationMetrics
			brief.Shares, simulation.Results[i].SimulationMetrics = nil, &brief
		}
	}
	return printJSON(command, &simulation, nil)
}
