// Package scenario makes a simulation's input from a trace, a queue
// configuration and a cluster, and says what it assumed and left out.
package scenario

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/preempt"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/loadgen/trace"
	"github.com/headroom/headroom/results"
)

// These limits of a scenario bound a simulation's time and memory.
const (
	maxContainers        = 1_000_000_000
	maxRunningContainers = 10_000_000
)

// Options say what to simulate. The zero value is the built-in trace.
type Options struct {
	Trace       string   // Trace is a file, or a folder of answers that may give the queues and nodes too.
	TraceFormat string   // TraceFormat is one of [trace.Formats]. If it is empty, the content decides.
	Configs     []string // A later file overlays the earlier ones.
	Cluster     string   // Cluster is written as in memory=100Gi,vcores=100.
	NodesFile   string   // NodesFile takes the place of Cluster.
	ByGroup     bool     // ByGroup deals groups to the queues, and not users.
	Policy      *preempt.Policy
	Speedup     float64       // Speedup divides every time in the trace. Zero means 1.
	Heartbeat   time.Duration // Zero means a second.
}

type builder struct {
	Options
	types    capacity.Types
	trace    *trace.Trace
	sources  settings.Sources
	settings *settings.Settings
	tree     *capacity.Tree
	served   capacity.Resource // This is the cluster's size, if the queues come from an answer that shows it.
	scenario scheduler.Scenario
	notes    []string
	// closedLeaves would accept no application, since a share of maximum-applications rounds to zero.
	closedLeaves []string

	total     capacity.Resource
	nodeSizes []capacity.Resource // Each size is listed once.
	users     map[scheduler.User]int
	sizes     map[capacity.Resource]int
}

// Build reads the files, and returns the scenario with its description.
func Build(options Options) (*scheduler.Scenario, *results.SimulationScenario, error) {
	b := &builder{Options: options, users: map[scheduler.User]int{}, sizes: map[capacity.Resource]int{}}
	b.Speedup, b.Heartbeat = cmp.Or(b.Speedup, 1), cmp.Or(b.Heartbeat, time.Second)
	b.scenario = scheduler.Scenario{Heartbeat: b.Heartbeat, Policy: b.Policy}
	for _, step := range []func() error{b.readTree, b.readTrace, b.createQueues, b.makeNodes} {
		if err := step(); err != nil {
			return nil, nil, err
		}
	}
	b.notes = append(b.notes, b.settings.Warnings...)
	b.scenario.PerHeartbeat = b.settings.Pace.Containers
	if b.settings.Preempts && !b.settings.ObservesOnly {
		b.scenario.Reclaim = &b.settings.Reclaim
	}
	dealer, err := b.makeQueues()
	if err != nil {
		return nil, nil, err
	}
	if err := b.makeJobs(dealer); err != nil {
		return nil, nil, err
	}

	b.noteOrdering()
	b.noteClosedLeaves()

	description := &results.SimulationScenario{
		Trace: b.trace.Name, Format: b.trace.Format, Jobs: len(b.scenario.Jobs),
		Cluster: b.types.Named(b.total), Nodes: len(b.scenario.Nodes), QueueRule: dealer.rule(),
		Preemption: "off", PreemptsBetweenQueues: b.scenario.Reclaim != nil,
		Speedup: b.Speedup, HeartbeatSeconds: b.Heartbeat.Seconds(),
		Skipped: append([]results.SkippedRows{}, b.trace.Skipped...),
		Notes:   append(append([]string{}, b.notes...), b.trace.Notes...),
	}
	names, queues := map[string]bool{}, map[int]bool{}
	for _, u := range b.scenario.Users {
		names[u.Name], queues[u.Queue] = true, true
	}
	description.Users, description.Queues = len(names), len(queues)
	if b.Policy != nil {
		description.Preemption = b.Policy.String()
	}
	return &b.scenario, description, nil
}

// noteOrdering says where fair ordering has played a part.
func (b *builder) noteOrdering() {
	fair := map[int]bool{}
	for _, u := range b.scenario.Users {
		if b.scenario.Queues[u.Queue].Ordering != capacity.FIFO {
			fair[u.Queue] = true
		}
	}
	if len(fair) > 0 {
		b.notes = append(b.notes, "the ordering is fair in "+display.Plural(len(fair), "queue"))
	}
}

func (b *builder) noteClosedLeaves() {
	if len(b.closedLeaves) > 0 {
		b.notes = append(b.notes, fmt.Sprintf("Hadoop would accept no application in %s, such as %s, "+
			"because a user's share of maximum-applications rounds to 0. That limit is lifted here",
			display.Plural(len(b.closedLeaves), "queue"), b.closedLeaves[0]))
	}
}

func (b *builder) readTrace() (err error) {
	switch {
	case b.Trace != "":
		options := trace.Options{Format: b.TraceFormat, MinAllocation: b.tree.MinAllocation}
		if b.trace, err = trace.Read(&b.types, b.Trace, options); err != nil {
			return err
		}
	case b.TraceFormat != "":
		return fmt.Errorf("--trace-format %s needs a --trace", b.TraceFormat)
	default:
		b.trace, b.Trace = trace.Bursts(), "the built-in trace"
	}
	if len(b.trace.Jobs) == 0 {
		return b.noJobs()
	}
	slices.SortStableFunc(b.trace.Jobs, func(x, y trace.Job) int { return cmp.Compare(x.Submit, y.Submit) })
	return nil
}

func (b *builder) noJobs() error {
	var reasons []string
	for _, s := range b.trace.Skipped {
		reasons = append(reasons, "skipped "+s.String())
	}
	lines := append([]string{cmp.Or(strings.Join(reasons, "; "), "it holds none")}, b.trace.Notes...)
	return fmt.Errorf("%s has no job to simulate: %s", b.Trace, strings.Join(lines, "\nNote: "))
}

func (b *builder) makeJobs(dealer *dealer) error {
	var origin time.Duration
	var containers float64
	for i := range b.trace.Jobs {
		job := &b.trace.Jobs[i]
		queue, found := dealer.queueOf(job)
		if !found {
			return fmt.Errorf("%s has no running leaf queue with capacity in the default partition",
				strings.Join(b.Configs, ", "))
		}
		if reason := b.misfit(job, queue); reason != "" {
			b.trace.Skip(job, "it can never fit: "+reason)
			continue
		}
		if len(b.scenario.Jobs) == 0 {
			origin = job.Submit
		}
		parallel, _ := b.settings.UserParallel(job.User)
		user := intern(b.users, &b.scenario.Users, scheduler.User{Name: job.User, Queue: queue, MaxParallel: parallel})
		made := scheduler.Job{Submit: b.compress(job.Submit - origin), User: user, Tasks: b.tasks(job)}
		if job.Lifetime > 0 {
			made.Lifetime = max(b.compress(job.Lifetime), 1)
		}
		for _, task := range made.Tasks {
			containers += float64(task.Count) * runs(made.Lifetime, task)
			if max(made.Submit, made.Lifetime, task.Duration, task.NotBefore) > trace.MaxTime {
				return fmt.Errorf("%s:%d: a speedup of %v stretches the job's times beyond the limit of 70 years",
					b.Trace, job.Line, b.Speedup)
			}
		}
		if containers > maxContainers {
			return fmt.Errorf("%s has more containers than the limit of %d", b.Trace, maxContainers)
		}
		b.scenario.Jobs = append(b.scenario.Jobs, made)
	}
	switch {
	case containers == 0:
		return b.noJobs()
	case min(containers, float64(b.total.MemoryMB/b.tree.MinAllocation.MemoryMB)) > maxRunningContainers:
		return fmt.Errorf("%s could run more containers at once than the limit of %d: use a smaller cluster",
			b.Trace, maxRunningContainers)
	}
	return nil
}

// runs is how often each of a task's containers may be asked for, in a job with that lifetime.
func runs(lifetime time.Duration, task scheduler.Task) float64 {
	if lifetime == 0 || task.Stage == scheduler.Master {
		return 1
	}
	return math.Ceil(float64(lifetime) / float64(task.Duration))
}

// tasks lists a job's master, then its maps, then its reduces.
func (b *builder) tasks(job *trace.Job) (tasks []scheduler.Task) {
	size := func(r capacity.Resource) int { return intern(b.sizes, &b.scenario.Sizes, b.normal(r)) }
	if !job.Master.IsZero() {
		tasks = append(tasks, scheduler.Task{Stage: scheduler.Master, Size: size(job.Master), Count: 1})
	}
	for _, stage := range []scheduler.Stage{scheduler.Map, scheduler.Reduce} {
		for _, t := range job.Tasks {
			if t.Reduce == (stage == scheduler.Reduce) {
				tasks = append(tasks, scheduler.Task{
					Stage: stage, Size: size(t.Size), Count: t.Count,
					Duration: max(b.compress(t.Duration), 1), NotBefore: b.compress(t.Delay),
				})
			}
		}
	}
	return tasks
}

// normal rounds a request up to the minimum allocation, as YARN does.
func (b *builder) normal(r capacity.Resource) capacity.Resource {
	return r.Most(b.tree.MinAllocation).RoundUp(b.tree.MinAllocation)
}

func (b *builder) compress(d time.Duration) time.Duration {
	if b.Speedup == 1 {
		return d
	}
	return time.Duration(min(math.Round(float64(d)/b.Speedup), 2*float64(trace.MaxTime)))
}

// misfit says why a job could not run even on an empty cluster, or is empty.
func (b *builder) misfit(job *trace.Job, queue int) string {
	var master capacity.Resource
	if !job.Master.IsZero() {
		master = b.normal(job.Master)
	}
	for _, task := range job.Tasks {
		size := b.normal(task.Size)
		if job.Rigid && !b.fits(size.Scale(float64(task.Count)), b.total) {
			return "it needs more processors than the cluster has"
		}
		for _, each := range [...]capacity.Resource{master, size} {
			if !slices.ContainsFunc(b.nodeSizes, func(node capacity.Resource) bool { return b.fits(each, node) }) {
				return "a container is larger than any node"
			}
		}
		for q := queue; q >= 0; q = b.scenario.Queues[q].Parent {
			if !b.fits(master.Add(size), b.scenario.Queues[q].Max) {
				return "one container, with any master, exceeds the maximum of its queue"
			}
		}
	}
	return ""
}

func (b *builder) fits(size, room capacity.Resource) bool {
	return scheduler.Fits(b.tree.Calculator, size, room)
}

// intern returns the index of value in list, adding it if it is new.
func intern[T comparable](indexes map[T]int, list *[]T, value T) int {
	i, known := indexes[value]
	if !known {
		i, *list = len(*list), append(*list, value)
		indexes[value] = i
	}
	return i
}
