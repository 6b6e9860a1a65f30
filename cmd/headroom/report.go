package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/report"
)

func newReportCommand() *cobra.Command {
	var format, workload string
	var server profileServer
	command := &cobra.Command{
		Use:   "report RUN",
		Short: "Rebuild a run's report, or print its summary or its main chart",
		Long: `Rewrites report.html in the folder of a stored run, from its run.json alone.
Other formats are printed instead.`,
		Example: `  headroom report results/runs/20260101-120000
  headroom report RUN --format markdown > summary.md
  headroom report RUN --format svg --workload heartbeat > throughput.svg
  headroom report RUN --http :8080`,
		Args: runArguments(1),
		RunE: func(command *cobra.Command, args []string) error {
			lowerCase(&format)
			if workload != "" && format != "svg" {
				return errors.New("--workload chooses a chart, so it needs --format svg")
			}
			store, err := results.LoadLatest(args[0])
			if err != nil {
				return err
			}
			if first := filepath.Clean(args[0]); filepath.Dir(store.Dir) == first && store.Dir != first {
				command.PrintErrf("This is the latest check in that folder, %s. For the first, give its run.json.\n", store.Dir)
			}
			var text string
			switch format {
			case "html":
				text, err = filepath.Join(store.Dir, results.ReportFile)+"\n", report.Save(store)
			case "markdown":
				text = report.Markdown(store.Run)
			case "svg":
				text, err = report.SVG(store.Run, workload)
			default:
				err = fmt.Errorf("--format is %q, and must be html, markdown or svg", format)
			}
			if err = cmp.Or(err, server.listen()); err != nil {
				return err
			}
			fmt.Fprint(command.OutOrStdout(), text)
			return server.serve(command, store)
		},
	}
	command.Flags().StringVar(&format, "format", "html", "html; markdown, the summary for a pull request; or svg, "+
		"throughput against workers")
	command.Flags().StringVar(&workload, "workload", "",
		"the `name` of the workload that svg draws (default: the first with several counts of workers)")
	server.addFlag(command)
	return command
}

// runArguments returns a check that a command has exactly n arguments, each the folder of a run.
func runArguments(n int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != n {
			return fmt.Errorf("write headroom %s, where a run is the folder that another command made", command.Use)
		}
		return nil
	}
}
