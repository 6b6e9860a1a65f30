package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/report"
)

func newMergeCommand() *cobra.Command {
	var folder runFolder
	command := &cobra.Command{
		Use:   "merge RUN...",
		Short: "Join the parts of a run that --shard split",
		Long: `Joins the parts into a new run, in which each cell keeps its machine. If a part
is missing or was cut short, the rest is still joined, and the exit status is 3.
It is 1 if any part has a violation or an accounting error.`,
		Example: `  headroom bench --shard 1/2 --out sweep/part-1
  headroom bench --shard 2/2 --out sweep/part-2
  headroom merge sweep/part-* --out sweep/merged`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error { return merge(command, paths, folder) },
	}
	folder.addOutFlag(command)
	return command
}

func merge(command *cobra.Command, paths []string, folder runFolder) (err error) {
	parts := make([]*results.Store, len(paths))
	for i, path := range paths {
		if parts[i], err = results.Load(path); err != nil {
			return err
		}
	}
	run, err := results.Merge(parts)
	if err != nil {
		return err
	}
	store, err := folder.open(command, run)
	if err != nil {
		return err
	}
	for _, part := range parts {
		err = cmp.Or(err, store.CopyCellFiles(part))
	}
	if !run.Complete {
		err = cmp.Or(err, errors.New("the run is not whole: "+strings.TrimSuffix(strings.Join(run.Notes, " "), ".")))
	}
	fmt.Fprint(command.OutOrStdout(), report.Text(run))
	return finishRun(command, store, err)
}
