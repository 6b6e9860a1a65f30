package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/headroom/headroom/internal/display"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/exit"
	"github.com/headroom/headroom/internal/vectors"
	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/results"
)

type checkFlags struct {
	properties.Options
	plugins               []string
	against, writeKnown   string
	cases, replay, source string
	scope                 scopeFlags
	folder                runFolder
	json                  bool
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check",
		Short: "Hold plugins to the promises that they declare",
		Long: `Check runs generated scripts on each plugin and on a reference model, and gives
each property a verdict: held, violated, inconclusive or unsupported. A
violation is shrunk, told in words and saved for --replay.

With --interleave it builds a Go plugin from its source, with its locks, atomics,
goroutines, channels and timers under a seeded scheduler, and explores small
scripts. That finds races which stress would miss, and shows the line of each
switch. It then runs the plugin under Go's race detector.

With --against it reports what is new, mended and inherited, and only what is new fails.

The exit status is 1 if a property was violated, and otherwise 3 if one was
inconclusive or a plugin failed.`,
		Example: `  headroom check
  headroom check --plugins concurrent --require exact
  headroom check --plugins sharded:shards=2 --budget 10m --seed 7
  headroom check --interleave ./cmd/headroom-plugin-sharded
  headroom check --plugins hadoop --known plugins/hadoop/known.yaml --only users-manager
  headroom check --plugins ./new --against ./old
  headroom check --cases capacity/testdata/user-limits.jsonl
  headroom check --replay results/runs/DIR/concurrent.users-model.json`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := f.load(command); err != nil {
				return err
			}
			return f.run(command)
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&f.plugins, "plugins", stockPlugins, "names or paths, with options after colons")
	flags.StringVar(&f.cases, "cases", "", "compare the settled limits in each state of a vectors `FILE`, and do not search")
	flags.StringVar(&f.replay, "replay", "",
		"run the counterexample in a `FILE`, by default on the plugin that it names, and do not search")
	flags.StringVar(&f.Require, "require", "",
		"hold plugins to a further `PROMISE`: exact, bounded, exact-decisions, atomic-decisions or whole-limits")
	flags.StringVar(&f.source, "interleave", "",
		"explore the interleavings of the Go plugin whose main package is in `DIR`, with options after colons")
	f.scope.addOnly(command)
	f.scope.addKnown(command)
	flags.StringVar(&f.writeKnown, "write-known", "", "write to a new `FILE` the departures under which the plugin passes")
	addAgainstFlag(command, &f.against, "a `PLUGIN`, or with --interleave its folder")
	flags.BoolVar(&f.json, "json", false, "print the verdicts as JSON")
	flags.DurationVar(&f.Budget, "budget", 0, "search for at least this long, shared between all plugins and parts "+
		"(default: a fixed number of batches)")
	flags.Uint64Var(&f.Seed, "seed", 1, "the seed of all scripts")
	flags.Var(&f.Shard, "shard", "run only this part of the batches or cases, as in 2/8")
	flags.BoolVar(&f.FailFast, "fail-fast", false, "leave each plugin at its first violation")
	f.folder.addFlags(command)
	command.Flag("out").Usage = "store the run and its counterexamples in this `DIR`, " +
		"or in a numbered folder inside if it is taken (default: a new one under results/runs)"
	command.MarkFlagsMutuallyExclusive("replay", "resume")
	command.MarkFlagsMutuallyExclusive("cases", "replay", "budget")
	command.MarkFlagsMutuallyExclusive("replay", "shard")
	command.MarkFlagsMutuallyExclusive("interleave", "plugins")
	command.MarkFlagsMutuallyExclusive("cases", "interleave")
	command.MarkFlagsMutuallyExclusive("cases", "only")
	command.MarkFlagsMutuallyExclusive("cases", "known")
	command.MarkFlagsMutuallyExclusive("replay", "known")
	command.MarkFlagsMutuallyExclusive("cases", "against", "write-known")
	command.MarkFlagsMutuallyExclusive("replay", "write-known")
	return command
}

func (f *checkFlags) load(command *cobra.Command) (err error) {
	given := command.Flags().Changed
	f.Interleave = given("interleave")
	lowerCase(&f.Require)
	if err = f.scope.apply(command, &f.Options); err != nil {
		return err
	}
	switch {
	case f.Interleave && f.source == "":
		return errors.New("--interleave names no folder")
	case f.Budget < 0:
		return fmt.Errorf("--budget is %v, and must not be negative", f.Budget)
	case len(f.plugins) == 0:
		return errors.New("--plugins names no plugin")
	case given("write-known") && len(f.plugins) > 1 && !f.Interleave:
		return errors.New("--write-known is for one plugin: name it with --plugins")
	case given("write-known"):
		if _, err := os.Lstat(f.writeKnown); f.writeKnown == "" || err == nil {
			return fmt.Errorf("--write-known needs a file that is not there yet, and not %q", f.writeKnown)
		}
	case given("cases"):
		f.Cases, err = vectors.Read(f.cases)
	case given("replay"):
		f.Replay, err = properties.ReadCounterexample(f.replay)
		if err != nil || given("plugins") || f.Interleave {
			break
		}
		// A file from someone else must not choose what program runs.
		if f.Replay.Interleaved() {
			return fmt.Errorf("%s comes from the source in %q: give that folder with --interleave to build and run it",
				f.replay, f.Replay.Plugin())
		}
		f.plugins = []string{f.Replay.Plugin()}
		if name, _, _ := strings.Cut(f.plugins[0], ":"); strings.ContainsRune(name, filepath.Separator) {
			return fmt.Errorf("%s names its plugin by a path, %q: give it with --plugins to run it", f.replay, name)
		}
	}
	return err
}

func (f *checkFlags) run(command *cobra.Command) error {
	if !f.Interleave {
		specs, err := harness.Find(f.plugins...)
		if err != nil {
			return err
		}
		old, err := findOld(command, f.against)
		if err != nil {
			return err
		}
		return f.check(command, specs, old)
	}
	spec, remove, err := harness.Instrument(command.Context(), f.source)
	if err != nil {
		return err
	}
	defer remove()
	if !command.Flags().Changed("against") {
		return f.check(command, []harness.Spec{spec}, nil)
	}
	old, removeOld, err := harness.Instrument(command.Context(), f.against)
	if err != nil {
		return err
	}
	defer removeOld()
	return f.check(command, []harness.Spec{spec}, &old)
}

func (f *checkFlags) check(command *cobra.Command, specs []harness.Spec, old *harness.Spec) error {
	check, run, err := harness.NewCheck(command.Context(), specs, old, f.Options)
	if err != nil {
		return err
	}
	store, err := f.createStore(command, stamped(command, run))
	if err != nil {
		return err
	}
	printer := &checkPrinter{command: command, json: f.json}
	check.Progress, check.Found, check.Checked = printer.progress, printer.found, printer.checked
	// The check's heap is small and nearly all garbage, so collecting it less often is cheap in memory and saves
	// time.
	debug.SetGCPercent(400)
	err = check.Run(command.Context(), store)
	store.Run.Complete = err == nil
	err = cmp.Or(err, printer.sumUp())
	if err == nil && f.writeKnown != "" {
		err = f.draftKnown(command, check, printer.last)
	}
	if store.Dir == "" {
		if command.Context().Err() != nil {
			err = exit.Inconclusive.Because(exit.ErrInterrupted)
		} else if err == nil && f.Replay == nil {
			err = exit.Inconclusive.Errorf("the run could not be saved")
		}
		return harness.Judge(store.Run, err)
	}
	return finishRun(command, store, err)
}

func (f *checkFlags) draftKnown(command *cobra.Command, check *harness.Check, report *properties.Report) error {
	command.PrintErrln("Checking again, with each draft of the known departures")
	text, err := check.DraftKnown(command.Context(), report)
	if err == nil {
		err = os.WriteFile(f.writeKnown, text, 0o666)
	}
	if err != nil {
		return fmt.Errorf("--write-known: %w", err)
	}
	command.PrintErrln("The check passes with --known", display.Text(shellquote.Join(f.writeKnown)))
	return nil
}

// createStore claims the run's folder. It returns a store with no folder for a replay, which stores nothing, and if
// no folder can be made.
func (f *checkFlags) createStore(command *cobra.Command, run *results.Run) (*results.Store, error) {
	switch {
	case f.Replay != nil:
		return &results.Store{Run: run}, nil
	// A merge or a later --resume must find the run in the folder that was asked for, so no other folder will do.
	case f.Shard.Valid() || f.folder.resume:
		return f.folder.open(command, run)
	}
	store, err := f.folder.create(command, run, results.CreateAnother)
	if err != nil {
		command.PrintErrln("headroom: neither the run nor a counterexample will be saved:", err)
		return &results.Store{Run: run}, nil
	}
	return store, nil
}
