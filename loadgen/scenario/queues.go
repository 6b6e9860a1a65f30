package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/config"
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
	files, _ := dump.Files(b.Trace, kinds...) // reading the trace meets the error again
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
	sources, err := state.SettingSources(b.Configs)
	if err != nil {
		return err
	}
	loaded, err := settings.Load(&b.types, sources)
	if err != nil {
		return err
	}
	b.tree, b.notes = loaded.Tree, append(b.notes, loaded.Warnings...)
	for _, total := range state.Totals() {
		b.served = b.served.Add(total)
	}
	return nil
}

func (b *builder) assumeOneQueue() (err error) {
	const root = "yarn.scheduler.capacity.root."
	b.tree, _, err = config.FromProperties(&b.types, "the default queue", map[string]string{
		root + "queues": "default", root + "default.capacity": "100", root + "default.minimum-user-limit-percent": "10",
	})
	b.notes = []string{"no --config is given, so there is one queue, with minimum-user-limit-percent (MULP) 10"}
	return err
}

// dealer puts jobs in leaf queues.
type dealer struct {
	queues  []scheduler.Queue
	byGroup bool
	named   map[string]int // the running leaves, by path, and by last name unless -1
	open    []int          // those of them that have capacity
	dealt   map[string]int // the leaf of each user or group
	hands   map[int]int    // how many of those each leaf has

	ownQueue, otherQueue int // jobs that named a queue, and got it or not
}

func (b *builder) makeQueues() (*dealer, error) {
	totals := map[string]capacity.Resource{capacity.DefaultPartition: b.total}
	d := &dealer{byGroup: b.ByGroup, named: map[string]int{}, dealt: map[string]int{}, hands: map[int]int{}}
	leaves, parents := b.tree.Leaves(totals), map[*capacity.TreeQueue]int{b.tree.Root: -1}
	for i, resolved := range b.tree.Resolve(totals) {
		quota := resolved.Effective[capacity.DefaultPartition]
		q := scheduler.Queue{Path: resolved.Path, Parent: parents[resolved.TreeQueue], Min: quota.Min, Max: quota.Max}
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
	if len(d.open) == 0 {
		return nil, fmt.Errorf("%s has no running leaf queue with capacity in the default partition",
			strings.Join(b.Configs, ", "))
	}
	b.scenario.Queues = d.queues
	return d, nil
}

func (d *dealer) offer(i int, leaf *scheduler.Queue) {
	name := leaf.Path[strings.LastIndex(leaf.Path, ".")+1:]
	if _, ambiguous := d.named[name]; ambiguous {
		d.named[name] = -1
	} else {
		d.named[name] = i
	}
	d.named[leaf.Path] = i
	if leaf.Min.MemoryMB > 0 {
		d.open = append(d.open, i)
	}
}

func (d *dealer) queueOf(job *trace.Job) int {
	if leaf, known := d.named[job.Queue]; known && leaf >= 0 {
		d.ownQueue++
		return leaf
	} else if job.Queue != "" {
		d.otherQueue++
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
	return leaf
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
