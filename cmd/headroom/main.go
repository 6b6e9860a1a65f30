// Command headroom benchmarks and checks users managers and node trackers.
package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/exit"
)

func main() { os.Exit(run()) }

func run() int {
	ctx := listenForSignals()
	root := newRootCommand()
	stdout := &output{to: os.Stdout}
	root.SetOut(stdout)

	err := root.ExecuteContext(ctx)
	if exit.Of(err) == exit.BadInput && ctx.Err() != nil {
		err = exit.Inconclusive.Because(exit.ErrInterrupted)
	}
	complain(err)
	complain(stdout.err)
	return int(exit.Of(cmp.Or(err, stdout.err)))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "headroom",
		Short: "Benchmark and check a scheduler's users manager and node tracker",
		Example: `  headroom verdict    # which design do I ship?
  headroom bench      # which is faster?
  headroom profile    # why?
  headroom check      # is it right?
  headroom simulate   # whom does a stale limit hurt?
  headroom gate A B   # did my change break it, or slow it down?`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting, cobra.EnableCaseInsensitive = false, true
	root.AddCommand(newVerdictCommand(), newBenchCommand(), newProfileCommand(), newCheckCommand(), newSimulateCommand(),
		newExplainCommand(),
		newYarnCommand(), newReportCommand(), newGateCommand(), newCompareCommand(), newMergeCommand(), newPluginsCommand())
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	for _, command := range root.Commands() {
		command.Flags().VisitAll(makeTolerant)
	}
	return root
}

func complain(err error) {
	if err != nil && err.Error() != "" {
		fmt.Fprintln(os.Stderr, "headroom:", display.Text(strings.TrimSpace(err.Error())))
	}
}

// output is a writer that keeps its first error until the command ends. So a command still finishes and stores its
// work, and no command can overlook that its results were not delivered.
type output struct {
	to  io.Writer
	err error
}

func (o *output) Write(data []byte) (int, error) {
	if o.err == nil {
		if _, err := o.to.Write(data); err != nil {
			o.err = exit.Inconclusive.Errorf("the output could not be written: %w", err)
		}
	}
	return len(data), nil
}
