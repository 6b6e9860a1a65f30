package loadgen

import (
	"iter"

	"github.com/headroom/headroom/capacity"
)

// Deal yields the name and the leaf queue of each of a number of users, as a workload would have them in a cluster of
// the given size. The tree must have a leaf.
func Deal(tree *capacity.Tree, cluster capacity.Resource, users int) iter.Seq2[string, string] {
	workload := &Workload{tree: tree}
	w := startState{Workload: workload, size: Size{Users: users}, leaves: workload.leavesIn(cluster)}
	w.addUsers()
	return func(yield func(user, queue string) bool) {
		for _, u := range w.users {
			if !yield(u.name, w.leaves[u.queue].Path) {
				return
			}
		}
	}
}
