package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/klauspost/cpuid/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/exit"
	"github.com/headroom/headroom/internal/quota"
	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/report"
)

// release is set by "make dist".
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return release
}

// stamped records in a run the command that makes it, the machine and the time. It returns the same run.
func stamped(command *cobra.Command, run *results.Run) *results.Run {
	// The host's name is only a label, so an error is ignored.
	host, _ := os.Hostname()
	run.Version, run.Command, run.Started = version(), commandLine(command), time.Now()
	run.Machines = []results.Machine{{
		Host: host, OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: cmp.Or(cpuid.CPU.BrandName, "unknown CPU"),
		Cores: runtime.NumCPU(), Quota: quota.Cores(),
	}}
	return run
}

// commandLine returns a command line that repeats a command's work. It leaves out the flags that only say where to
// store the run, which part to run or where to serve it.
func commandLine(command *cobra.Command) []string {
	line := strings.Fields(command.CommandPath())
	command.Flags().Visit(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		switch name := "--" + flag.Name; {
		case slices.Contains([]string{"out", "resume", "shard", "http"}, flag.Name):
		case flag.Name == "rm":
			for _, address := range list.GetSlice() {
				line = append(line, name, dump.WithoutLogin(address))
			}
		case flag.Value.Type() == "stringArray":
			for _, value := range list.GetSlice() {
				line = append(line, name, value)
			}
		case isList:
			line = append(line, name, strings.Join(list.GetSlice(), ","))
		case flag.Value.Type() == "bool":
			line = append(line, strings.TrimSuffix(name+"="+flag.Value.String(), "=true"))
		default:
			line = append(line, name, flag.Value.String())
		}
	})
	return line
}

// printJSON prints a document as JSON. It also prints the warnings on stderr, because the JSON may go to a file that
// nobody reads.
func printJSON[T any](command *cobra.Command, document *T, warnings []string) error {
	for _, warning := range warnings {
		command.PrintErr(display.Paragraph("Warning: ", warning))
	}
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// cutShort wraps the error that ended a run early, adding where the run is and how to finish it.
func cutShort(cause error, store *results.Store) error {
	if store.Run.Experiment == nil {
		return exit.Inconclusive.Errorf("%w; what had finished is in %s", cause, store.Dir)
	}
	advice := "To go on, repeat the command with --resume --out " + shellquote.Join(store.Dir)
	return exit.Inconclusive.Errorf("%w; what had finished is in %s\n%s", cause, store.Dir, advice)
}

// finishRun saves a run and its report, however the run ended, and returns the error that gives the exit status. The
// argument cause is the error that cut the run short, or nil.
func finishRun(command *cobra.Command, store *results.Store, cause error) error {
	if command.Context().Err() != nil && !store.Run.Complete {
		cause = exit.ErrInterrupted
	}
	if err := cmp.Or(store.Save(), report.Save(store), cause); err != nil {
		return harness.Judge(store.Run, cutShort(err, store))
	}
	fmt.Fprintln(command.ErrOrStderr(), "The run is in", store.Dir)
	fmt.Fprintln(command.ErrOrStderr(), "Its report is", filepath.Join(store.Dir, results.ReportFile))
	return harness.Judge(store.Run, nil)
}
