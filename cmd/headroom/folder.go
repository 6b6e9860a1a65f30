package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// runFolder holds the flags --out and --resume.
type runFolder struct {
	dir    string
	resume bool
}

func (f *runFolder) addOutFlag(command *cobra.Command) {
	command.Flags().StringVar(&f.dir, "out", "",
		"the run's `folder`, which must not hold another run (default: a new one under results/runs)")
}

func (f *runFolder) addFlags(command *cobra.Command) {
	f.addOutFlag(command)
	command.Flags().BoolVar(&f.resume, "resume", false,
		"go on with the run in --out, if there is one; it must be of the same experiment")
	command.PreRunE = func(*cobra.Command, []string) error {
		if f.resume && f.dir == "" {
			return errResumeNeedsOut
		}
		return nil
	}
}

var errResumeNeedsOut = errors.New("--resume needs the run's folder: write --resume --out FOLDER")

// open claims a folder for a new run. With --resume, it replaces *run with the run that the folder already holds, if
// there is one.
func (f *runFolder) open(command *cobra.Command, run *results.Run) (*results.Store, error) {
	if !f.resume {
		return f.create(command, run, results.Create)
	}
	store, err := f.create(command, run, results.Resume)
	switch {
	case err != nil:
	case run.Complete:
		command.PrintErrln("The run in", display.Text(store.Dir), "is complete, so nothing is measured again")
	case len(run.Resumed) > 0:
		command.PrintErrln("Resuming the run in", display.Text(store.Dir))
	}
	return store, err
}

// create claims the folder with the given function. If that fails and the user chose no folder, it falls back on a
// temporary one.
func (f *runFolder) create(
	command *cobra.Command, run *results.Run, claim func(string, *results.Run) (*results.Store, error),
) (*results.Store, error) {
	store, err := claim(f.dir, run)
	if err != nil && f.dir == "" {
		temporary, unmade := os.MkdirTemp("", "headroom-run-")
		if unmade != nil {
			return nil, errors.Join(err, unmade, errors.New("give --out a folder that can be written"))
		}
		command.PrintErrln(display.Text("Warning: " + err.Error() + ", so the run goes into " + temporary))
		store, err = claim(temporary, run)
	}
	if err == nil {
		runDir.Store(&store.Dir)
	}
	return store, err
}
