package explain

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// describe adds to the cluster what the inquiry describes by hand, and explains the users of the inquiry's queue.
func (r *Report) describe(in Inquiry) error {
	hasLeaf := in.Queue != "" || len(in.Users)+len(in.Masters)+len(in.Submit) > 0
	if names := in.onlyNames(); r.isServed && names != nil {
		r.cluster.Narrow("", names)
		hasLeaf = false
	}
	if hasLeaf {
		if err := r.findLeaf(); err != nil {
			return err
		}
	}
	if err := r.describeOthers(in.Used); err != nil {
		return err
	}
	if hasLeaf {
		if err := r.describeUsers(in); err != nil {
			return err
		}
	}
	if len(in.Used)+len(in.Masters) > 0 {
		for _, label := range r.partitions {
			if err := r.cluster.CheckHoldings(label); err != nil {
				return err
			}
		}
	}
	if _, sized := r.question.Totals[in.Partition]; hasLeaf && sized && r.cluster.HasUsers(r.leaf.Path) {
		r.explainUsers()
	}
	return nil
}

// onlyNames returns the users of an inquiry that does no more than name them, and otherwise nil.
func (in *Inquiry) onlyNames() (names []string) {
	for _, u := range in.Users {
		if in.Queue != "" || len(in.Masters)+len(in.Submit) > 0 || !u.Asks || !u.Holds.IsZero() || !in.Container.IsZero() {
			return nil
		}
		names = append(names, u.Name)
	}
	return names
}

func (r *Report) describeOthers(used []Batch) error {
	paths := []string{r.leaf.Path}
	for _, each := range used {
		q, err := r.findQueue("--used", each.Name, r.queues)
		if err != nil {
			return err
		}
		for _, other := range paths {
			if other != "" && (isWithin(q.Path, other) || isWithin(other, q.Path)) {
				return fmt.Errorf("--used %s overlaps %s: name each other queue once, and give the users of --queue "+
					"with --user",
					q.Path, other)
			}
		}
		paths = append(paths, q.Path)
		r.cluster.SetUsed(q.Path, r.question.Partition, each.Size)
	}
	return nil
}

func isWithin(path, ancestor string) bool { return strings.HasPrefix(path+".", ancestor+".") }

func (r *Report) describeUsers(in Inquiry) error {
	path, label := r.leaf.Path, in.Partition
	if len(in.Users)+len(in.Submit) == 0 && !r.isServed {
		r.question.Users = []User{{Name: "anyone", Asks: true}}
	}
	users := r.question.Users
	if err := r.checkUsers(); err != nil {
		return err
	}
	var names []string
	for _, u := range users {
		names = append(names, u.Name)
		// In a served state, a user that is named without an amount keeps what the answers show it to hold.
		if !u.Holds.IsZero() {
			r.cluster.SetHeld(path, u.Name, label, u.Holds)
		}
	}
	r.cluster.Narrow(path, names)
	if usual := r.cluster.DefaultLabel(path); usual != "" && label == "" && len(users) > 0 && !r.isServed {
		r.warn("a request in %s that names no label goes to %s: add --in %[2]s, unless these name the default partition",
			path, usual)
	}
	masterLabel := r.cluster.MasterLabel(path, label)
	if err := r.describeMasters(in, masterLabel); err != nil {
		return err
	}
	if !in.Container.IsZero() {
		r.cluster.SetContainer(path, label, in.Container)
	}
	for _, u := range users {
		switch {
		case !u.Asks:
			r.cluster.Idle(path, u.Name, label)
		case !r.isServed || !in.Container.IsZero() || !r.cluster.Wants(u.Name):
			r.cluster.Ask(path, u.Name, label, in.Container)
		}
	}
	for _, each := range in.Submit {
		r.cluster.Submit(path, each.Name, masterLabel, each.Size)
	}
	return nil
}

func (r *Report) describeMasters(in Inquiry, label string) error {
	if _, sized := r.question.Totals[label]; !sized && !r.isServed && len(in.Masters)+len(in.Submit) > 0 {
		return fmt.Errorf("the masters of %s go to the label %s: give its size with --partition %[2]s=RES",
			r.leaf.Path, label)
	}
	if r.isServed && len(in.Masters) > 0 {
		return fmt.Errorf("--masters describes what the ResourceManager's answers show already: leave it out")
	}
	sums := map[string]capacity.Resource{}
	for _, each := range in.Masters {
		sums[each.Name] = sums[each.Name].Add(each.Size.Scale(float64(each.Count)))
		if !sums[each.Name].InRange() {
			return fmt.Errorf("the masters of %q add up to more than any cluster has", each.Name)
		}
		r.cluster.AddMasters(r.leaf.Path, each.Name, label, each.Count, each.Size)
	}
	for _, u := range in.Users {
		if label == in.Partition && u.Holds.MemoryMB > 0 && u.Holds.MemoryMB < sums[u.Name].MemoryMB {
			return fmt.Errorf("%q holds %s, less than its masters of %s, which are part of what it holds",
				u.Name, r.resource(u.Holds), r.resource(sums[u.Name]))
		}
	}
	return nil
}
