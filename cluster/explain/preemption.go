package explain

import (
	"cmp"
	"math"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/preempt"
)

// maxContainers bounds the work on a huge queue. If the users hold more containers than this, several are planned as
// one larger container.
const maxContainers = 1 << 18

// preemption is what one policy would do.
type preemption struct {
	policy preempt.Policy
	killed capacity.Resource
	ends   []capacity.Resource // Each user ends up with this, in the order of the users' table.
}

// container returns the size in which users hold and ask.
func (r *Report) container() capacity.Resource {
	size := cmp.Or(r.question.Container, r.tree.MinAllocation)
	return size.Scale(float64(1 + r.asked().Held.MemoryMB/size.MemoryMB/maxContainers))
}

func (r *Report) preemptions() (outcomes []preemption) {
	rows, size := r.asked().Rows, r.container()
	state := preempt.State{Queue: &r.leaf.Queue, Partition: r.question.Partition, Free: r.asked().Room}
	users := int64(len(rows))
	for i, u := range rows {
		user := preempt.User{Name: u.Name, Request: size, Limit: u.AllUsersLimit}
		if u.Asks {
			user.Pending = math.MaxInt32
		}
		// The IDs interleave the users' containers, as if the users had grown side by side. So the user that holds the
		// most has the newest container.
		for n, piece := range split(u.Held, size) {
			user.Containers = append(user.Containers, preempt.Container{ID: int64(n)*users + int64(i), Size: piece})
		}
		state.Users = append(state.Users, user)
	}

	for _, policy := range []preempt.Policy{preempt.Minimum, preempt.Balance} {
		plan, outcome := preempt.Plan(policy, state), preemption{policy: policy}
		for _, u := range rows {
			outcome.ends = append(outcome.ends, u.Held)
		}
		for i, n := range plan.Gains {
			outcome.ends[i] = outcome.ends[i].Add(size.Scale(float64(n)))
		}
		for _, c := range plan.Kill {
			outcome.killed, outcome.ends[c.ID%users] = outcome.killed.Add(c.Size), outcome.ends[c.ID%users].Sub(c.Size)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// split cuts held into pieces with the memory of size, and the other resources
// in proportion.
func split(held, size capacity.Resource) (pieces []capacity.Resource) {
	var taken capacity.Resource
	for memory := size.MemoryMB; memory < held.MemoryMB; memory += size.MemoryMB {
		next := held.Scale((float64(memory)+0.5)/float64(held.MemoryMB)).With(0, memory)
		pieces, taken = append(pieces, next.Sub(taken)), next
	}
	return append(pieces, held.Sub(taken))
}
