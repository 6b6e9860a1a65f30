// Command headroom benchmarks and checks users managers and node trackers.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/display"
)

// Exit statuses. Any error that carries none is bad usage or input.
const (
	exitViolated     = 1 // a guarantee was violated, or compare found a regression
	exitBadInput     = 2
	exitInconclusive = 3 // or a plugin failed
)

// exitError ends the program with a status, printing its cause if it has one.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A reader that has gone, as tee has after Ctrl-C, must not keep a run from being saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root := &cobra.Command{
		Use:   "headroom",
		Short: "Benchmark and check a scheduler's users manager and node tracker",
		Example: `  headroom bench      # which design is faster?
  headroom profile    # why?
  headroom check      # is it right?
  headroom simulate   # whom does a stale limit hurt?`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(newBenchCommand(), newProfileCommand(), newCheckCommand(), newSimulateCommand(), newExplainCommand(),
		newReportCommand(), newCompareCommand(), newMergeCommand(), newPluginsCommand())
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	exit := exitError{exitBadInput, err}
	if !errors.As(err, &exit) && ctx.Err() != nil {
		exit = exitError{exitInconclusive, errInterrupted}
	}
	if exit.cause != nil {
		fmt.Fprintln(os.Stderr, "headroom:", display.Text(exit.cause.Error()))
	}
	return exit.status
}
