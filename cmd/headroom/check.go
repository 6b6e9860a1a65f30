package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/vectors"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/results"
)

type checkFlags struct {
	properties.Options
	plugins            []string
	cases, replay, out string
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check",
		Short: "Hold plugins to the guarantees that they declare",
		Long: `Check runs generated scenarios on each plugin and on a reference model, and gives
each guarantee a verdict: held, violated, inconclusive or unsupported. A
violation is shrunk, told in words and saved for --replay.

The exit status is 1 if a guarantee was violated, and otherwise 3 if one was
inconclusive or a plugin failed.`,
		Example: `  headroom check
  headroom check --plugins concurrent --require exact
  headroom check --plugins sharded:slack=0.2 --budget 10m --seed 7
  headroom check --cases capacity/testdata/user-limits.jsonl
  headroom check --replay results/runs/DIR/concurrent.users-model.json`,
		Args: cobra.NoArgs,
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
	flags.StringVar(&f.replay, "replay", "", "run the counterexample in a `FILE`, by default on the plugin that it names, and do not search")
	flags.StringVar(&f.Require, "require", "", "hold plugins to a further `PROMISE`: exact, bounded or exact-decisions")
	flags.DurationVar(&f.Budget, "budget", 0, "search for at least this long, shared between all plugins and shards")
	flags.Uint64Var(&f.Seed, "seed", 1, "the seed of all scenarios")
	flags.Var(&f.Shard, "shard", "run only this part of the rounds or cases, as in 2/8")
	flags.BoolVar(&f.FailFast, "fail-fast", false, "leave each plugin at its first violation")
	flags.StringVar(&f.out, "out", "", "save counterexamples in this `DIR` (default: a new one under results/runs)")
	command.MarkFlagsMutuallyExclusive("cases", "replay", "budget")
	command.MarkFlagsMutuallyExclusive("replay", "shard")
	return command
}

func (f *checkFlags) load(command *cobra.Command) (err error) {
	switch given := command.Flags().Changed; {
	case f.Budget < 0:
		return fmt.Errorf("--budget is %v, and must not be negative", f.Budget)
	case len(f.plugins) == 0:
		return errors.New("--plugins names no plugin")
	case given("cases"):
		f.Cases, err = vectors.Read(f.cases)
	case given("replay"):
		if f.Replay, err = properties.ReadCounterexample(f.replay); err != nil || given("plugins") {
			break
		}
		// A file from someone else must not choose what program runs.
		f.plugins = []string{f.Replay.Plugin()}
		if name, _, _ := strings.Cut(f.plugins[0], ":"); strings.ContainsRune(name, filepath.Separator) {
			return fmt.Errorf("%s names its plugin by a path, %q: give it with --plugins to run it", f.replay, name)
		}
	}
	f.Budget /= time.Duration(len(f.plugins) * max(f.Shard.Count, 1))
	return err
}

func (f *checkFlags) run(command *cobra.Command) error {
	specs, err := harness.Find(f.plugins...)
	if err != nil {
		return err
	}
	// A bad option of the last plugin should not wait for the others' checks.
	for _, spec := range specs[1:] {
		_, stop, err := spec.Start(command.Context())
		if _, fault := errors.AsType[*replay.Fault](err); err == nil {
			stop()
		} else if !fault {
			return err
		}
	}
	debug.SetGCPercent(400) // the heap is small and nearly all garbage
	var part *results.Store // the verdicts, for merge
	if f.Shard.Valid() {
		if part, err = createRun(command, f.out, results.Run{Part: f.Shard}); err != nil {
			return err
		}
		f.out = part.Dir
	} else if f.out == "" {
		f.out = filepath.Join("results", "runs", fmt.Sprintf("check-%s-%d", time.Now().Format("20060102-150405"), os.Getpid()))
	}
	var worst properties.Verdict
	var summary []string
	for _, spec := range specs {
		report, err := f.check(command, spec)
		if command.Context().Err() != nil {
			return exitError{exitInconclusive, errInterrupted}
		} else if err != nil {
			return err
		}
		if f.Replay == nil {
			if err := report.Save(f.out, spec.Text); err != nil {
				command.PrintErrln("headroom: a counterexample was not saved:", err)
			}
		}
		fmt.Fprintf(command.OutOrStdout(), "%s: %v\n", spec.Text, report)
		if part != nil {
			part.Run.Checks, part.Run.Complete = append(part.Run.Checks, f.checks(spec, report)...), len(summary) == len(specs)-1
			if err := part.Save(); err != nil {
				return exitError{exitInconclusive, err}
			}
		}
		worst, summary = max(worst, report.Verdict()), append(summary, fmt.Sprint(spec.Text, " ", report.Verdict()))
	}
	fmt.Fprintln(command.OutOrStdout(), strings.Join(summary, ", "))
	switch worst {
	case properties.Violated:
		return exitError{status: exitViolated}
	case properties.Inconclusive:
		return exitError{status: exitInconclusive}
	}
	return nil
}

func (f *checkFlags) check(command *cobra.Command, spec harness.Spec) (*properties.Report, error) {
	options := f.Options
	if term.IsTerminal(int(os.Stderr.Fd())) {
		options.Progress = func(round int) { command.PrintErrf("\rchecking %s, round %d", spec.Text, round+1) }
		defer command.PrintErr("\r\x1b[K")
	}
	return properties.Check(command.Context(), spec.Start, options)
}

// checks returns a report as it is stored. Its own verdict comes last, as that
// also covers a plugin that failed.
func (f *checkFlags) checks(spec harness.Spec, report *properties.Report) (checks []results.Check) {
	whole := properties.Outcome{Guarantee: "(all)", Verdict: report.Verdict(), Evidence: "see above"}
	if report.Failure != nil {
		whole.Evidence = report.Failure.Error()
	}
	for _, o := range append(slices.Clone(report.Outcomes), whole) {
		checks = append(checks, results.Check{
			Plugin: spec.Text, Guarantee: o.Guarantee, Verdict: o.Verdict.String(), Evidence: o.Evidence, Part: f.Shard.Index,
		})
	}
	return checks
}
