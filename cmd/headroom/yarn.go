package main

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/results"
)

type yarnFlags struct {
	harness.YarnOptions
	folder runFolder
	json   bool
}

func newYarnCommand() *cobra.Command {
	var f yarnFlags
	command := &cobra.Command{
		Use:   "yarn",
		Short: "Compare variants of Hadoop's whole scheduler (needs make hadoop)",
		Long: `Drives Hadoop's real Capacity Scheduler in a JVM. The variants take the same
heartbeats in turn, and every allocation and headroom is compared with the first
variant's. A difference exits with 1.

A variant is stock, headroom (the jar from yarn/), or CLASS:classpath=PATH: your
subclass of CapacityScheduler, in a jar or a folder of jars. Each may add
:hadoop=DIR, the jars of another build of Hadoop, and :set=KEY=VALUE for any
number of keys. LABEL= before it gives it a short name.

The loads are room (half used, and all demand is met), limit (half used, and
every user is at its limit) and full (all used, and demand is endless).

If no flag gives a size, the run has 100 and 1,000 users in one queue, one user
with 1,000 applications, and 1,000 queues both under the root and in a tree.`,
		Example: `  headroom yarn
  headroom yarn --users 5000 --load room --ordering fifo --profile
  headroom yarn --users 1,10 --apps 100 --load limit
  headroom yarn --queues 100,30x33 --users 2500 --nodes 5000 --load room
  headroom yarn --config capacity-scheduler.xml --json
  headroom yarn --variants stock,com.example.MyScheduler:classpath=my.jar
  headroom yarn --variants old=stock:hadoop=trunk,new=stock:hadoop=branch`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.Variants, "variants", []string{"stock", "headroom"},
		"`names` of schedulers; the first is the baseline")
	flags.IntSliceVar(&f.Users, "users", nil,
		"`counts` of users (default 100,1000, or enough for 1000 applications with --apps or --queues)")
	flags.IntSliceVar(&f.Apps, "apps", nil, "`counts` of applications for each user (default 1)")
	flags.StringSliceVar(&f.Queues, "queues", nil,
		"`shapes` of generated queues: N leaves, or NxM for N parents of M; 70% of the leaves are idle")
	flags.IntVar(&f.Nodes, "nodes", 0, "`count` of nodes of 50 GiB (default 400, or as many as the applications need)")
	flags.StringSliceVar(&f.Loads, "load", []string{"room", "limit", "full"}, "`names` of loads")
	flags.StringSliceVar(&f.Orderings, "ordering", []string{"fifo", "fair"},
		"`policies` that order the applications of a queue")
	flags.StringArrayVar(&f.Configs, "config", nil, "take the queues from this `file`; repeat it to overlay")
	flags.IntVar(&f.Trials, "trials", 10, "trials of each variant in each cell")
	flags.DurationVar(&f.Slice, "duration", 300*time.Millisecond, "length of the slowest variant's trial, "+
		"which has 200 heartbeats at least")
	flags.DurationVar(&f.WarmUp, "warmup", time.Minute, "longest wait for the compiler to settle; "+
		"each cell waits up to a tenth of that again")
	flags.BoolVar(&f.Async, "async", false, "schedule on Hadoop's own threads, "+
		"under which allocations cannot be compared")
	flags.BoolVar(&f.Profile, "profile", false, "add the share of time in the users manager, the tracker, "+
		"the walk and the rest")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	f.folder.addFlags(command)
	return command
}

func (f *yarnFlags) check() error {
	lowerCaseAll(f.Loads, f.Orderings)
	switch {
	case f.Trials < 1 || f.Trials > maxTrials:
		return fmt.Errorf("--trials is %d, and must be from 1 to %d", f.Trials, maxTrials)
	case f.Slice < time.Millisecond || f.Slice > time.Minute:
		return fmt.Errorf("--duration is %v, and must be from 1ms to 1m", f.Slice)
	case f.WarmUp < 0 || f.WarmUp > maxDuration:
		return fmt.Errorf("--warmup is %v, and must be from 0s to %v", f.WarmUp, maxDuration)
	}
	return nil
}

func (f *yarnFlags) run(command *cobra.Command) error {
	if err := f.check(); err != nil {
		return err
	}
	yarn, run, err := harness.StartYarn(command.Context(), f.YarnOptions, command.ErrOrStderr())
	if err != nil {
		return err
	}
	defer yarn.Stop()
	store, err := f.folder.open(command, stamped(command, run))
	if err != nil {
		return err
	}

	if !run.Complete {
		fmt.Fprintf(command.ErrOrStderr(), "Warming up %s, for up to %v\n", run.Yarn.Runtime, f.WarmUp)
	}
	bar := newProgress(yarn.CellsLeft(run))
	yarn.Progress, yarn.Found = func(title string) { bar.begin(title, "in lockstep") }, bar.found
	err = yarn.Run(command.Context(), store)
	bar.end()
	return finishRun(command, store, cmp.Or(err, f.print(command.OutOrStdout(), run.Yarn)))
}

func (f *yarnFlags) print(out io.Writer, yarn *results.Yarn) (err error) {
	text := []byte(yarn.Text())
	if f.json {
		text, err = yarn.Summary()
	}
	if err == nil && len(yarn.Cells) > 0 {
		_, err = out.Write(text)
	}
	return err
}
