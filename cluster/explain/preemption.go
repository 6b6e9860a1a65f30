package explain

import (
	"cmp"
	"math"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/preempt"
)

// maxContainers bounds the work on a huge queue, whose containers are then
// planned in bundles.
const maxContainers = 1 << 18

// preemption is what one policy would do.
type preemption struct {
	policy preempt.Policy
	killed capacity.Resource
	ends   []capacity.Resource // by user
}

// container returns the size in which users hold and ask.
func (r *Report) container() capacity.Resource {
	size := cmp.Or(r.question.Container, r.tree.MinAllocation)
	var held int64
	for _, u := range r.question.Users {
		held += u.Holds.MemoryMB
	}
	return size.Scale(float64(1 + held/size.MemoryMB/maxContainers))
}

func (r *Report) preemptions() (outcomes []preemption) {
	s, size := r.situation(r.question.Partition), r.container()
	state := preempt.State{Queue: &r.leaf.Queue, Partition: s.label, Free: s.room()}
	users := int64(len(s.users))
	for i, u := range r.limits[s.label] {
		user := preempt.User{Name: u.Name, Request: size, Limit: u.allLimit}
		if u.Asks {
			user.Pending = math.MaxInt32
		}
		// The users are taken to have grown side by side, so the largest has the newest.
		for n, piece := range split(u.Holds, size) {
			user.Containers = append(user.Containers, preempt.Container{ID: int64(n)*users + int64(i), Size: piece})
		}
		state.Users = append(state.Users, user)
	}

	for _, policy := range []preempt.Policy{preempt.Minimum, preempt.Balance} {
		plan, outcome := preempt.Plan(policy, state), preemption{policy: policy}
		for _, u := range s.users {
			outcome.ends = append(outcome.ends, u.Holds)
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
