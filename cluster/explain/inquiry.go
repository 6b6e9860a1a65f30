package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

// maxNodes bounds the nodes that are described by hand.
const maxNodes = 1_000_000

// Inquiry is a Question with the files that it is about, and with more of the
// cluster's state. What is described here replaces what a ResourceManager served.
type Inquiry struct {
	Question

	Configs []string // Each file overlays the state and the files before it.
	States  []string // These are a ResourceManager's saved answers, or folders of them.
	// Remote is a ResourceManager from which to fetch the answers. It is not used if it has no address.
	Remote  dump.Remote
	Release settings.Release // It overrides the release of Hadoop that the answers show.
	Shared  []string         // These labels are non-exclusive.

	Nodes   []Batch // Each is named after its partition, whose total is the sum of its batches.
	Used    []Batch // Each is named after a queue, and gives what that queue holds.
	Masters []Batch // Each is named after the user who runs the masters.
	Submit  []Batch // Each is named after a user, and gives the master of one new application.
}

// Batch is a number of equal nodes, masters or holdings.
type Batch struct {
	Name  string
	Count int
	Size  capacity.Resource
}

// Diagnose answers an inquiry, and refuses one that the queues or the cluster
// contradict. It adds the resource types that it meets to types.
func Diagnose(ctx context.Context, types *capacity.Types, in Inquiry) (*Report, error) {
	state, sources, err := in.read(ctx, types)
	if err != nil {
		return nil, err
	}
	nodes, err := in.settleTotals(state)
	if err != nil {
		return nil, err
	}
	before := in.asServed(types, state, sources)
	for _, used := range in.Used {
		sources.Wanted = append(sources.Wanted, used.Name)
	}
	sources.Wanted = append(sources.Wanted, in.Queue)
	config, err := settings.Load(types, sources)
	if err != nil {
		return nil, err
	}
	cluster := diagnose.New(config, types, in.Totals, state, before)
	for label, sizes := range nodes {
		cluster.SetNodes(label, sizes)
	}

	for _, label := range in.Shared {
		if _, known := in.Totals[label]; !known || label == capacity.DefaultPartition {
			return nil, fmt.Errorf("--non-exclusive %q names no label that has nodes", label)
		}
		cluster.ShareLabel(label)
	}
	r := &Report{
		question: in.Question, types: *types, tree: config.Tree, queues: cluster.Queues, cluster: cluster,
		partitions: slices.Sorted(maps.Keys(in.Totals)),
		sources:    state.Sources, isServed: state.ShowsUsage(), hasScheduler: state.Scheduler != nil,
		release: in.releaseInWords(state),
	}
	r.Warnings = slices.Concat(config.Warnings, state.Warnings, cluster.Warnings, cluster.RestartWarnings())
	if err := r.checkCluster(state.UsedShare()); err != nil {
		return nil, err
	}
	if err := r.describe(in); err != nil {
		return nil, err
	}
	r.findings = cluster.Findings()
	r.warnOfAssumptions(state, sources, config)
	return r, nil
}

func (in *Inquiry) read(ctx context.Context, types *capacity.Types) (*dump.State, settings.Sources, error) {
	state := dump.New(types)
	if len(in.Remote.Addresses) > 0 {
		if err := state.Fetch(ctx, in.Remote); err != nil {
			return nil, settings.Sources{}, err
		}
	}
	for _, path := range in.States {
		if err := state.Read(path); err != nil {
			return nil, settings.Sources{}, err
		}
	}
	sources, err := state.SettingSources(in.Configs)
	if err == nil && sources.Served == nil && len(sources.Files)+len(sources.Overlays) == 0 {
		err = errors.New("the queues are not given: use --config, --rm, or --state with the answer of /scheduler")
	}
	sources.Release = cmp.Or(in.Release, sources.Release)
	return state, sources, err
}

// releaseInWords says which release of Hadoop is used, and why. It returns "" for a state that is described by hand
// and names no release.
func (in *Inquiry) releaseInWords(state *dump.State) string {
	switch release, evidence := state.Release(); {
	case in.Release != settings.Release{}:
		return fmt.Sprintf("%v, as --hadoop-version says", in.Release)
	case evidence != "":
		return fmt.Sprintf("%v, %s", release, evidence)
	case state.ShowsUsage():
		return fmt.Sprintf("%v is assumed, since the answers do not show the release (give --hadoop-version)",
			settings.NewestRelease)
	}
	return ""
}

// settleTotals completes in.Totals. It returns the nodes of each partition that is described by hand.
func (in *Inquiry) settleTotals(state *dump.State) (nodes map[string][]capacity.Resource, err error) {
	totals := state.Totals()
	maps.Copy(totals, in.Totals)
	nodes = map[string][]capacity.Resource{}
	for label := range in.Totals {
		nodes[label] = nil
	}
	count := 0
	for _, batch := range in.Nodes {
		count += batch.Count
		if _, twice := in.Totals[batch.Name]; twice {
			return nil, fmt.Errorf("the size of %s is given both as a total and by --nodes", diagnose.PartitionName(batch.Name))
		} else if batch.Count < 0 || batch.Count > maxNodes || count > maxNodes {
			return nil, fmt.Errorf("--nodes gives more nodes than the limit of %d", maxNodes)
		}
		if _, begun := nodes[batch.Name]; !begun {
			totals[batch.Name] = capacity.Resource{}
		}
		nodes[batch.Name] = append(nodes[batch.Name], slices.Repeat([]capacity.Resource{batch.Size}, batch.Count)...)
		totals[batch.Name] = totals[batch.Name].Add(batch.Size.Scale(float64(batch.Count)))
		if !totals[batch.Name].InRange() {
			return nil, fmt.Errorf("--nodes adds up to more than the limit of %d of a resource", int64(capacity.MaxAmount-1))
		}
	}
	if _, known := totals[capacity.DefaultPartition]; !known && len(in.Nodes) > 0 && state.Scheduler == nil {
		totals[capacity.DefaultPartition] = capacity.Resource{} // Every node has a label.
	}
	if _, known := totals[capacity.DefaultPartition]; !known && state.Scheduler == nil {
		return nil, errors.New("the size of the cluster is not given: use --cluster, --nodes, --state or --rm")
	}
	in.Totals = totals
	return nodes, nil
}

// asServed returns the cluster without the inquiry's changes, or nil if there is nothing to tell apart.
func (in *Inquiry) asServed(types *capacity.Types, state *dump.State, sources settings.Sources) *diagnose.Cluster {
	totals := state.Totals()
	isChanged := len(sources.Overlays)+len(in.Used) > 0 || in.Queue != "" || !maps.Equal(totals, in.Totals)
	if sources.Served == nil || !isChanged {
		return nil
	}
	sources.Overlays = nil
	config, err := settings.Load(types, sources)
	if err != nil {
		return nil // An overlay may mend the error. If none does, the caller meets it again.
	}
	return diagnose.New(config, types, totals, state, nil)
}

func (r *Report) warnOfAssumptions(state *dump.State, sources settings.Sources, config *settings.Settings) {
	if state.Scheduler == nil {
		return
	}
	if !state.HasApps {
		r.warn("without the answer of /apps, the findings are for users and not applications, and sizes are assumed")
	}
	// If yarn-site.xml was given, a key that it lacks is known to have Hadoop's default.
	hasSite := false
	for _, file := range slices.Concat(sources.Files, sources.Overlays) {
		hasSite = hasSite || filepath.Base(file.Path) == "yarn-site.xml"
	}
	if len(r.findings) > 0 && !config.Gives(settings.MinMemoryKey) && !hasSite {
		r.warn("the minimum allocation is not served, and is taken to be %d MB: give yarn-site.xml if it is not",
			r.tree.MinAllocation.MemoryMB)
	}
}
