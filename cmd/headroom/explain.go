package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/explain"
	"github.com/headroom/headroom/internal/display"
)

type explainFlags struct {
	configs, states, partitions, asking, idle []string
	nodes, used, masters, submit              []string
	shared                                    []string
	release, cluster, queue, in, container    string
	remote                                    dump.Remote
	json                                      bool
}

func newExplainCommand() *cobra.Command {
	var f explainFlags
	command := &cobra.Command{
		Use:   "explain (--rm URL | --state PATH | --config FILE --cluster RES)",
		Short: "Show why a job is stuck, what each queue gets, and what to change",
		Long: `Explain names the cause for each application that waits, is starved or was rejected,
with the least change that lifts it. It then prints the queues' effective quotas.
With --queue it also shows each user's limit and headroom, the term that sets the
limit, and what preemption within the queue would do.

The state comes from a ResourceManager (--rm), from its saved answers (--state), or
from the other flags. A --config beside a state is a change to try, and is checked as
refreshQueues would check it. --rm logs in with the Kerberos ticket that kinit left.

--cluster is the total of the default partition, the nodes with no label. Each
--partition adds another partition beside it, and takes nothing from --cluster.

RES is memory=100Gi,vcores=100, with any further resources, as in yarn.io/gpu=8.
Memory with no unit is in MiB.`,
		Example: `  headroom explain --rm http://rm.example.com:8088
  headroom explain --state saved/ --config what-if.txt
  headroom explain --config capacity-scheduler.xml --cluster memory=100Gi,vcores=100 \
      --queue root.etl --user ann=memory=90Gi --user bob=memory=10Gi
  headroom explain --config capacity-scheduler.xml --nodes 4:memory=32Gi,vcores=8 \
      --queue root.etl --masters ann=4:memory=2Gi --submit ann=memory=2Gi`,
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	list := func(values *[]string, name, usage string) { flags.StringArrayVar(values, name, nil, usage) }
	addRemoteFlags(command, &f.remote, "the state")
	list(&f.states, "state", "`PATH` of a saved answer of /ws/v1/cluster/scheduler, /nodes or /apps, or of a folder")
	list(&f.configs, "config", "Hadoop XML, key=value text, JSON or YAML `FILE`; a later one overlays the earlier")
	flags.StringVar(&f.release, "hadoop-version", "", "apply the rules of this `release`, whatever the answers show")
	flags.StringVar(&f.cluster, "cluster", "", "total `RES` of the default partition")
	list(&f.nodes, "nodes", "equal nodes, as `[LABEL=]N:RES`, in place of --cluster or --partition")
	list(&f.partitions, "partition", "a further partition, as `NAME=RES`: its node label and its total")
	list(&f.shared, "non-exclusive", "a `LABEL` whose idle nodes serve requests for the default partition")
	flags.StringVar(&f.queue, "queue", "", "`PATH` of the leaf queue to explain")
	list(&f.asking, "user", "a user that asks for more, and what it holds, as `NAME[=RES]`")
	list(&f.idle, "idle", "a user in the queue that does not ask for more, as `NAME[=RES]`")
	list(&f.used, "used", "what another queue holds, as `QUEUE=RES`")
	list(&f.masters, "masters", "a user's running applications and the size of each master, as `USER=N:RES`")
	list(&f.submit, "submit", "ask whether one more application would start, as `USER=RES` of its master")
	flags.StringVar(&f.in, "in", "", "`NAME` of the partition in which the users hold resources, if not the default")
	flags.StringVar(&f.container, "container", "", "size `RES` that the users ask for (default: the minimum allocation)")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	return command
}

func (f *explainFlags) run(command *cobra.Command) error {
	var types capacity.Types
	inquiry, err := f.inquiry(&types)
	if err != nil {
		return err
	}
	report, err := explain.Diagnose(command.Context(), &types, inquiry)
	if err != nil {
		return err
	}
	if f.json {
		return report.WriteJSON(command.OutOrStdout())
	}
	err = report.WriteText(command.OutOrStdout())
	for _, warning := range report.Warnings {
		fmt.Fprintln(command.ErrOrStderr(), "warning:", display.Text(strings.ReplaceAll(warning, "\n", " ")))
	}
	return err
}
