package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/exit"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/loadgen/replay"
)

func newPluginsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "plugins [PLUGIN...]",
		Short: "List the plugins, with their promises and options",
		Long: "Starts each headroom-plugin-* that is beside headroom or on PATH, or else the\nplugins given, " +
			"and prints what it declares.",
		Example: `  headroom plugins
  headroom plugins concurrent:refresh=1s ./my-plugin`,
		RunE: listPlugins,
	}
}

func listPlugins(command *cobra.Command, names []string) error {
	if len(names) == 0 {
		names = harness.Installed()
		if len(names) == 0 {
			return errors.New("no headroom-plugin-* is beside headroom or on PATH")
		}
	}
	specs, err := harness.Find(names...)
	if err != nil {
		return err
	}
	var status error
	for _, spec := range specs {
		var text strings.Builder
		fmt.Fprintf(&text, "%s (%s)\n", spec.Label, spec.Path())
		plugin, err := harness.Start(command.Context(), spec)
		if fault, failed := errors.AsType[*replay.Fault](err); failed {
			fmt.Fprintf(&text, "  failed: %s\n", strings.ReplaceAll(harness.Describe(fault), "\n", "\n    "))
			status = cmp.Or(status, exit.Inconclusive.Because(err))
		} else if err != nil {
			fmt.Fprintf(&text, "  %v\n", err)
			status = cmp.Or(status, err)
		} else {
			text.WriteString(declarationTable(plugin.Declaration()).Text("  "))
			plugin.Stop()
		}
		fmt.Fprintln(command.OutOrStdout(), display.Text(text.String()))
	}
	return status
}

func declarationTable(d replay.Declaration) (t table.Table) {
	t.Add("promise", d.Promise.String())
	t.Add("runtime", d.Runtime)
	if optIns := d.OptIns(); len(optIns) > 0 {
		t.Add("offers", strings.Join(optIns, ", "))
	}
	if len(d.Lacks) > 0 {
		t.Add("lacks", strings.Join(d.Lacks, ", "))
	}
	for _, option := range d.Options {
		t.Add("option", fmt.Sprintf("%s=%s: %s", option.Name, option.Value, option.Usage))
	}
	return t
}
