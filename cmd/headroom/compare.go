package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/exit"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/compare"
)

func newCompareCommand() *cobra.Command {
	threshold := percentage(5)
	command := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Fail if a plugin lost speed between two runs",
		Long: `Compares each plugin's ratio to the baseline in one run with that in the other.
Exits 1 for a significant loss beyond the threshold, and 0 if every such loss is
ruled out. Exits 3 if it cannot tell, if the baseline itself lost, or if the runs
are not comparable. To judge a change to a plugin, headroom gate is far more sensitive.`,
		Example: `  headroom compare runs/main runs/branch
  headroom compare runs/main runs/branch --threshold 10%`,
		Args: runArguments(2),
		RunE: func(command *cobra.Command, args []string) error {
			before, err := results.Load(args[0])
			if err != nil {
				return err
			}
			after, err := results.Load(args[1])
			if err != nil {
				return err
			}
			comparison := compare.Runs(before.Run, after.Run, threshold.fraction())
			fmt.Fprint(command.OutOrStdout(), comparison.Text())
			verdict, cause := comparison.Verdict()
			switch verdict {
			case compare.Regressed:
				return exit.Violated.Because(errors.New(cause))
			case compare.Inconclusive:
				return exit.Inconclusive.Because(errors.New(cause))
			}
			fmt.Fprintln(command.OutOrStdout(), cause)
			return nil
		},
	}
	command.Flags().Var(&threshold, "threshold", "how much of its ratio to the baseline a plugin may lose")
	return command
}
