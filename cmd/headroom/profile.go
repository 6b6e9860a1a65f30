package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"
)

func newProfileCommand() *cobra.Command {
	flags := benchFlags{profile: true}
	var server profileServer
	command := &cobra.Command{
		Use:   "profile",
		Short: "Find where each plugin contends",
		Long: `Runs the timed trials of bench, and then half as many again with the mutex, block,
CPU and allocation profilers on. Names each plugin's costliest sites, and what
changed against the first plugin. With no --workload it takes the default ones,
as far as the plugins can run them.`,
		Example: `  headroom profile
  headroom profile --plugins locking,sharded --workload heartbeat --workers 64
  headroom profile --workload scheduler --caller-lock --http :8080`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := server.listen(); err != nil {
				return err
			}
			if !command.Flags().Changed("workload") {
				flags.matrix.Adapt, flags.matrix.OnlyRunnable = true, true
			}
			bench, err := flags.prepare(command)
			if err != nil {
				return err
			}
			status := runBench(command, bench)
			if command.Context().Err() != nil {
				return status
			}
			return cmp.Or(status, server.serve(command, bench.Store))
		},
	}
	flags.add(command, []string{"heartbeat", "node-scan"}, 300*time.Millisecond)
	flags.matrix.Workers = []int{64}
	command.Flag("workers").Usage = "`counts` of goroutines (default [64])"
	command.Flags().StringVar(&flags.method.Blame, "blame", "",
		"charge a sample to its innermost frame in one of these `packages`, between commas")
	server.addFlag(command)
	return command
}
