package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/loadgen/trace"
)

// folderHolds reports whether the trace is a folder with a file of one of the kinds.
func (b *builder) folderHolds(kinds ...dump.Kind) bool {
	if !dump.IsFolder(b.Trace) {
		return false
	}
	files, _ := dump.Files(b.Trace, kinds...) // Reading the trace will meet any error again.
	return len(files) > 0
}

func (b *builder) readTree() error {
	if b.folderHolds(dump.SchedulerAnswer, dump.Configuration) && !slices.Contains(b.Configs, b.Trace) {
		b.Configs = slices.Insert(slices.Clone(b.Configs), 0, b.Trace)
		b.notes = []string{"the queues are those of the trace's folder, under any --config"}
	}
	if len(b.Configs) == 0 {
		return b.assumeOneQueue()
	}
	state := dump.New(&b.types)
	var err error
	if b.sources, err = state.SettingSources(b.Configs); err != nil {
		return err
	}
	for _, total := range state.Totals() {
		b.served = b.served.Add(total)
	}
	return b.load()
}

func (b *builder) load() (err error) {
	if b.settings, err = settings.Load(&b.types, b.sources); err == nil {
		b.tree = b.settings.Tree
	}
	return err
}

// assumeOneQueue sets no limit on applications, which would reject jobs of a long backlog that nobody has limited.
func (b *builder) assumeOneQueue() (err error) {
	const leaf = settings.Prefix + "root.default."
	b.settings, err = settings.FromProperties(&b.types, "the default queue", map[string]string{
		settings.Prefix + "root.queues":                "default",
		settings.Prefix + settings.ApplicationsSetting: strconv.Itoa(settings.Unlimited),
		leaf + settings.CapacitySetting:                "100",
		leaf + settings.MULPSetting:                    "10",
		leaf + settings.ApplicationsSetting:            strconv.Itoa(settings.Unlimited),
	})
	if err != nil {
		return err
	}
	b.tree = b.settings.Tree
	b.notes = []string{"no --config is given, so there is one queue, with minimum-user-limit-percent (MULP) 10"}
	return nil
}

// createQueues reads the configuration again, with the queues that it would create for the trace's jobs.
func (b *builder) createQueues() error {
	seen := map[string]bool{}
	for path := range b.settings.Queues {
		seen[lastName(path)] = true // A job may name a queue by its last name alone.
	}
	for _, job := range b.trace.Jobs {
		if !seen[job.Queue] {
			seen[job.Queue] = true
			if path := "root." + strings.TrimPrefix(job.Queue, "root."); b.wouldCreate(path) {
				b.sources.Wanted = append(b.sources.Wanted, path)
			}
		}
	}
	if len(b.sources.Wanted) == 0 {
		return nil
	}
	b.notes = append(b.notes, fmt.Sprintf("the configuration creates %s on demand, "+
		"which here exist from the start to the end",
		display.Plural(len(b.sources.Wanted), "queue")))
	return b.load()
}

func (b *builder) wouldCreate(path string) bool {
	queues, name := b.settings.Queues, lastName(path)
	if queues[path] != nil || name == "" {
		return false
	}
	parent := path[:len(path)-len(name)-1]
	if queues[parent] != nil {
		return queues[parent].Creates != settings.Static
	}
	grandparent := queues[parent[:strings.LastIndex(parent, ".")]]
	return grandparent != nil && grandparent.Creates == settings.Flexible
}

func lastName(path string) string { return path[strings.LastIndex(path, ".")+1:] }

// dealer puts jobs in leaf queues.
type dealer struct {
	queues  []scheduler.Queue
	byGroup bool
	named   map[string]int // This has the running leaves by path and by last name. A shared name has -1.
	open    []int          // These running leaves have a guarantee.
	dealt   map[string]int // This has the leaf of each user or group.
	hands   map[int]int    // This counts the users or groups of each leaf.

	ownQueue, otherQueue int // So many jobs got the queue that they named, and so many did not.
}

func (b *builder) makeQueues() (*dealer, error) {
	totals := map[string]capacity.Resource{capacity.DefaultPartition: b.total}
	d := &dealer{byGroup: b.ByGroup, named: map[string]int{}, dealt: map[string]int{}, hands: map[int]int{}}
	leaves, parents := b.tree.Leaves(totals), map[*capacity.TreeQueue]int{b.tree.Root: -1}
	minimums := map[string]capacity.Resource{}
	for i, resolved := range b.tree.Resolve(totals) {
		quota := resolved.Effective[capacity.DefaultPartition]
		q := scheduler.Queue{Path: resolved.Path, Parent: parents[resolved.TreeQueue], Min: quota.Min, Max: quota.Max}
		minimums[q.Path] = q.Min
		b.setLimits(&q, minimums)
		for _, child := range resolved.Children {
			parents[child] = i
		}
		if resolved.Users != nil {
			q.Leaf, leaves = &leaves[0].Queue, leaves[1:]
			q.Ordering, q.MasterShare = resolved.Ordering, resolved.MasterShare
			if err := q.Leaf.Validate(); err != nil {
				return nil, fmt.Errorf("queue %s: %w", q.Path, err)
			}
			if !resolved.Stopped {
				d.offer(i, &q)
			}
		}
		d.queues = append(d.queues, q)
	}
	b.scenario.Queues = d.queues
	return d, nil
}

// setLimits needs the minimums of the queue and of its ancestors.
func (b *builder) setLimits(q *scheduler.Queue, minimums map[string]capacity.Resource) {
	own, scale := b.settings.Queues[q.Path], scheduler.Scale{Calculator: b.tree.Calculator, Total: b.total}
	q.Exempt, q.MaxParallel, q.MaxAllocation = !own.Preemptable, own.MaxParallel, own.MaxAllocation
	q.MaxJobs, q.MaxUserJobs = settings.Unlimited, settings.Unlimited
	switch {
	case own.Parent == nil:
		q.MaxJobs = b.settings.MaxApplications
	case own.Users != nil && b.settings.CountsApplications(own):
		q.MaxJobs = b.settings.ApplicationLimit(own, settings.Guarantees{
			Of: func(q *settings.Queue, _ string) capacity.Resource { return minimums[q.Path] },
			Share: func(amount capacity.Resource, _ string) float64 {
				return float64(scale.Amount(amount)) / float64(b.total.MemoryMB)
			},
		})
		q.MaxUserJobs = settings.UserApplicationLimit(q.MaxJobs, own.Users.MULP, own.Users.Factor)
		if q.MaxUserJobs == 0 && own.MaxApplications != 0 {
			b.closedLeaves = append(b.closedLeaves, q.Path)
			q.MaxJobs, q.MaxUserJobs = cmp.Or(q.MaxJobs, settings.Unlimited), settings.Unlimited
		}
	}
}

func (d *dealer) offer(i int, leaf *scheduler.Queue) {
	name := lastName(leaf.Path)
	if _, ambiguous := d.named[name]; ambiguous {
		d.named[name] = -1
	} else {
		d.named[name] = i
	}
	d.named[leaf.Path] = i
	if relative := strings.TrimPrefix(leaf.Path, "root."); relative != name {
		d.named[relative] = i
	}
	if leaf.Min.MemoryMB > 0 {
		d.open = append(d.open, i)
	}
}

// queueOf returns the job's leaf. It finds none if the job names no running leaf, and no leaf has a guarantee.
func (d *dealer) queueOf(job *trace.Job) (leaf int, found bool) {
	if leaf, known := d.named[job.Queue]; known && leaf >= 0 {
		d.ownQueue++
		return leaf, true
	} else if job.Queue != "" {
		d.otherQueue++
	}
	if len(d.open) == 0 {
		return 0, false
	}
	key := job.User
	if d.byGroup {
		key = job.Group
	}
	leaf, known := d.dealt[key]
	if !known {
		crowding := func(i int) float64 { return float64(d.hands[i]) / float64(d.queues[i].Min.MemoryMB) }
		leaf = slices.MinFunc(d.open, func(a, b int) int { return cmp.Compare(crowding(a), crowding(b)) })
		d.dealt[key] = leaf
		d.hands[leaf]++
	}
	return leaf, true
}

// rule says what queueOf did.
func (d *dealer) rule() string {
	kind := "user"
	if d.byGroup {
		kind = "group"
	}
	dealing := fmt.Sprintf("each %s, on its first job, "+
		"joins the leaf with the fewest %[1]ss for its guaranteed capacity", kind)
	switch {
	case len(d.dealt) == 0:
		return "each job is in the queue that it names"
	case len(d.open) == 1 && d.ownQueue == 0:
		return "every job is in " + d.queues[d.open[0]].Path
	case d.ownQueue+d.otherQueue > 0:
		return fmt.Sprintf("%s named a running leaf, and %s named another queue; where a job named no such leaf, %s",
			display.Plural(d.ownQueue, "job"), display.Count(d.otherQueue), dealing)
	}
	return dealing
}
