// Package explain answers an operator's questions: why an application is stuck, what each queue gets, which term stops
// a user, and what to change.
//
// [Diagnose] reads the files and puts what is described by hand into a cluster. Every figure and every piece of advice
// comes from package diagnose, and a [Report] only prints them.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

// Question describes a cluster and, optionally, the users of one leaf queue.
type Question struct {
	Totals    map[string]capacity.Resource // It holds the size of each partition.
	Queue     string                       // It is a leaf's path, or its name if that is unique.
	Users     []User
	Partition string            // The holdings of Users are in this partition.
	Container capacity.Resource // Zero means the minimum allocation.
}

// User is a user of the queue.
type User struct {
	Name  string
	Holds capacity.Resource
	Asks  bool
}

// Report is the answer to a Question.
type Report struct {
	Warnings []string

	question    Question
	types       capacity.Types
	absentTypes []string // No partition has any of these resource types.
	tree        *capacity.Tree
	queues      []capacity.Resolved
	partitions  []string // They are sorted, so the default one is first.

	leaf       capacity.Leaf // This is the queue that the question is about, if there is one.
	isStopped  bool
	users      map[string]diagnose.Users // It has a table for each partition.
	preemption []preemption              // It covers only question.Partition.

	cluster      *diagnose.Cluster
	findings     []diagnose.Finding
	sources      []string // The state was read from these files and addresses.
	hasScheduler bool
	release      string // It says whose rules were used, and why. It is empty if no release was served or given.
	isServed     bool   // The usage comes from a ResourceManager's answers.
}

// explainUsers builds the table of the leaf's users in each partition. The users that the question names come first,
// in the order in which it names them.
func (r *Report) explainUsers() {
	order := map[string]int{}
	for i, u := range r.question.Users {
		order[u.Name] = i - len(r.question.Users)
	}
	r.users = map[string]diagnose.Users{}
	for _, label := range r.partitions {
		r.users[label] = r.cluster.Users(r.leaf.Path, label)
		slices.SortStableFunc(r.users[label].Rows, func(a, b diagnose.UserRow) int {
			return order[a.Name] - order[b.Name]
		})
	}
	r.preemption = r.preemptions()
	r.warnOfUsers()
}

// asked returns the users in the partition that the question is about.
func (r *Report) asked() diagnose.Users { return r.users[r.question.Partition] }

func (r *Report) isSized() bool {
	_, known := r.question.Totals[capacity.DefaultPartition]
	return known
}

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// checkCluster checks the sizes of the partitions against the question and the configuration. usedShare says in words
// how full /scheduler shows the cluster to be, and may be empty.
func (r *Report) checkCluster(usedShare string) error {
	if _, known := r.question.Totals[r.question.Partition]; !known {
		if !r.isServed || r.question.Partition != capacity.DefaultPartition {
			return fmt.Errorf("--in %q names no --partition", r.question.Partition)
		}
		r.warn("the answers do not show the size of the cluster, so no quota is known: add that of /nodes, or --nodes")
		if usedShare != "" {
			r.warn("the cluster is %s", usedShare)
		}
		r.partitions = slices.Insert(r.partitions, 0, capacity.DefaultPartition)
		return nil
	}
	var cluster capacity.Resource
	for _, name := range r.partitions {
		total := r.question.Totals[name]
		cluster = cluster.Add(total)
		if _, known := r.tree.Root.Quotas[name]; !known {
			r.warn("the configuration never names the label %q, so no queue has a quota in it", name)
		}
		switch {
		case total.IsZero() && (r.isServed || len(r.partitions) > 1):
		case total.MemoryMB < r.tree.MinAllocation.MemoryMB:
			r.warn("%s has %d MiB of memory, less than one container", diagnose.PartitionName(name), total.MemoryMB)
		case total.VCores == 0 && r.tree.Calculator == capacity.DominantCalculator:
			r.warn("%s has no vcores, and every container needs some under the dominant calculator", diagnose.PartitionName(name))
		}
	}
	for i, name := range r.types {
		if cluster.At(2+i) == 0 {
			r.absentTypes = append(r.absentTypes, name)
			r.warn("no partition has any %q, so it is left out of the quotas: "+
				"add it to --cluster or --partition if the nodes have it", name)
		}
	}
	return nil
}

func (r *Report) findLeaf() error {
	leaves := slices.DeleteFunc(slices.Clone(r.queues), func(q capacity.Resolved) bool { return q.Users == nil })
	switch {
	case len(leaves) == 0:
		return errors.New("the configuration has no leaf queue: give --queue the whole path of one that is " +
			"created on demand")
	case len(leaves) > 1 && r.question.Queue == "":
		return fmt.Errorf("name the users' queue with --queue: %s", somePaths(leaves))
	}
	leaf, err := r.findQueue("--queue", cmp.Or(r.question.Queue, leaves[0].Path), leaves)
	if err != nil {
		isCreator := func(q capacity.Resolved) bool { return q.Users == nil && len(q.Children) == 0 }
		if i := slices.IndexFunc(r.queues, isCreator); i >= 0 {
			return fmt.Errorf("%w, or the whole path of one that is created on demand, such as %s.NAME", err,
				r.queues[i].Path)
		}
		return err
	}
	r.leaf = capacity.Leaf{Path: leaf.Path, Queue: *leaf.Users}
	queue := &r.leaf.Queue
	queue.Calculator, queue.MinAllocation = r.tree.Calculator, r.tree.MinAllocation
	queue.Partitions = map[string]capacity.Partition{}
	for label, quota := range leaf.Effective {
		queue.Partitions[label] = capacity.Partition{Total: r.question.Totals[label], Min: quota.Min, Max: quota.Max}
	}
	r.isStopped = leaf.Stopped
	return queue.Validate()
}

// findQueue finds a queue by its whole path, or by the end of its path if that is unique.
func (r *Report) findQueue(flag, wanted string, among []capacity.Resolved) (capacity.Resolved, error) {
	var matches []capacity.Resolved
	for _, q := range among {
		if q.Path == wanted {
			return q, nil
		} else if strings.HasSuffix(q.Path, "."+wanted) {
			matches = append(matches, q)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return capacity.Resolved{}, fmt.Errorf("%s %q is ambiguous: use %s", flag, wanted, somePaths(matches))
	case len(among) == len(r.queues):
		return capacity.Resolved{}, fmt.Errorf("%s %q is not a queue: use %s", flag, wanted, somePaths(among[1:]))
	}
	return capacity.Resolved{}, fmt.Errorf("%s %q is not a leaf queue: use %s", flag, wanted, somePaths(among))
}

func somePaths(queues []capacity.Resolved) string {
	const listed = 10
	var paths []string
	for _, q := range queues[:min(len(queues), listed)] {
		paths = append(paths, q.Path)
	}
	if len(queues) > listed {
		paths = append(paths, fmt.Sprintf("or one of %d more", len(queues)-listed))
	}
	return strings.Join(paths, ", ")
}

func (r *Report) checkUsers() error {
	var held capacity.Resource
	seen := map[string]bool{}
	for _, u := range r.question.Users {
		if seen[u.Name] {
			return fmt.Errorf("the user %q is given twice", u.Name)
		}
		seen[u.Name], held = true, held.Add(u.Holds)
	}
	if total, sized := r.question.Totals[r.question.Partition]; sized && !r.cluster.Counted(held).Fits(total) {
		return fmt.Errorf("the users hold %s, and %s has only %s",
			r.types.Format(held), diagnose.PartitionName(r.question.Partition), r.types.Format(total))
	}
	return nil
}

func (r *Report) warnOfUsers() {
	users, queue := r.asked(), &r.leaf.Queue
	held, p := users.Held, queue.Partitions[r.question.Partition]
	if queue.Calculator.Compare(p.Total, held, p.Max.Add(queue.MinAllocation)) > 0 {
		r.warn("the users hold %s, more than the maximum of %s, which is %s",
			r.types.Format(held), r.leaf.Path, r.types.Format(p.Max))
	}
	switch key := settings.Prefix + settings.CalculatorSetting; {
	case queue.Calculator != capacity.DefaultCalculator:
	case held.VCores > p.Total.VCores && p.Total.VCores > 0:
		r.warn("the users hold %d vcores of %d, because the default calculator ignores vcores: "+
			"to count them, set %s to %s", held.VCores, p.Total.VCores, key, settings.DominantClass)
	case r.question.Container.VCores > 1:
		r.warn("the default calculator ignores the container's %d vcores, so a node can run more than it has: "+
			"to count them, set %s to %s", r.question.Container.VCores, key, settings.DominantClass)
	}
	// A user's minimum is a fraction of the guarantee. Minimums that add up to more than the guarantee can still be
	// met if the queue may grow that far, so the warning compares their sum with the queue's maximum.
	var minimums float64
	for _, u := range users.Rows {
		if u.Asks {
			minimums += float64(min(queue.MULP, 100) * u.Weight)
		}
	}
	const margin = 1.00001 // It allows for the rounding of float32 weights.
	if minimums > 100*margin && minimums/100*r.cluster.Share(p.Min, p.Total) > r.cluster.Share(users.Ceiling, p.Total)*margin {
		r.warn("the minimums of the asking users add up to %.5g%% of the guarantee of %s, more than its maximum: "+
			"they cannot all be met, and whoever asks last waits", minimums, r.leaf.Path)
	}
	if r.isStopped {
		r.warn("%s is STOPPED: it accepts no new application", r.leaf.Path)
	}
}
