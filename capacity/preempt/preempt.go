// Package preempt plans preemption between the users of one leaf queue.
//
// A plan is the state that Hadoop would reach after enough runs of its preemption monitor, so it has no budget
// for one run. It treats the partition as one pool, and does not place containers on nodes.
package preempt

import (
	"cmp"
	"slices"
	"sort"

	"github.com/headroom/headroom/capacity"
)

// State is one leaf queue in one partition.
type State struct {
	Queue     *capacity.Queue
	Partition string
	// Free is what the queue can still get without preemption: the lesser of
	// what is free in the partition and what remains below the queue's maximum.
	Free capacity.Resource
	// Users has every user that holds or asks for anything. If there is too little for everyone, the earlier
	// ones are served.
	Users []User
}

// User is what one user holds and asks for.
type User struct {
	Name       string
	Containers []Container       // They may be in any order.
	Request    capacity.Resource // This is the size of each container that the user asks for.
	Pending    int               // The user asks for this many containers.
	Limit      capacity.Resource // This is the user's [capacity.AllUsers] limit. Only Balance reads it.
}

// Container is a running container.
type Container struct {
	ID     int64 // It is unique in the queue, and a newer container has a greater ID.
	Size   capacity.Resource
	Master bool // The container is an application master, which is never preempted.
}

// Outcome is a plan. It is empty if there is nothing to preempt.
type Outcome struct {
	Kill []Container // The newest container comes first.
	// Gains says, for each of State.Users, how many of its requests the killed
	// containers and the free resources make room for.
	Gains []int
}

// Plan chooses the containers to kill. It kills only to make room for whole requests, and spares any container
// whose room those requests do not need. It does not change s.
func Plan(policy Policy, s State) Outcome {
	p := newPlanner(policy, s)
	claims, wanted := p.claims()
	if wanted.Fits(p.free) || !p.applies() {
		return Outcome{}
	}

	candidates := p.candidates()
	pool := p.free.Add(p.sum(candidates))
	lacking := capacity.Resource{}.Sub(p.free)
	for i, u := range s.Users {
		request := p.counted(u.Request)
		claims[i] = mostThat(claims[i], func(n int) bool { return times(request, n).Fits(pool) })
		pool, lacking = pool.Sub(times(request, claims[i])), lacking.Add(times(request, claims[i]))
	}
	if kill := p.cover(lacking, candidates); len(kill) > 0 {
		return Outcome{kill, claims}
	}
	return Outcome{}
}

// Spare returns the most that any plan could kill, whatever is asked for. It
// depends only on the users that hold containers.
func Spare(policy Policy, s State) capacity.Resource {
	p := newPlanner(policy, s)
	if !p.applies() {
		return capacity.Resource{}
	}
	return p.sum(p.candidates())
}

func (p *planner) sum(containers []Container) (sum capacity.Resource) {
	for _, c := range containers {
		sum = sum.Add(p.counted(c.Size))
	}
	return sum
}

// claims returns how many of its requests each user could be granted within its target, and the sum of all
// those requests.
func (p *planner) claims() (claims []int, sum capacity.Resource) {
	claims = make([]int, len(p.Users))
	for i, u := range p.Users {
		if u.Pending <= 0 {
			continue
		}
		request, target := p.counted(u.Request), p.target(u)
		claims[i] = mostThat(u.Pending, func(n int) bool {
			held := p.used[i].Add(times(request, n))
			return held.Fits(p.total) && p.compare(held, target) <= 0
		})
		sum = sum.Add(times(request, claims[i]))
	}
	return claims, sum
}

// candidates returns containers that could all be killed without taking any user below what it keeps. The
// newest comes first.
func (p *planner) candidates() []Container {
	var candidates []Container
	for i, u := range p.Users {
		left, kept := p.used[i], p.kept(u)
		if p.compare(left, kept) <= 0 {
			continue
		}
		for _, c := range slices.SortedFunc(slices.Values(u.Containers), newestFirst) {
			if c.Master {
				continue
			}
			after := left.Sub(p.counted(c.Size))
			order := p.compare(after, kept)
			if p.policy == Balance && order <= 0 {
				break
			}
			if order >= 0 {
				left, candidates = after, append(candidates, c)
			}
		}
	}
	slices.SortFunc(candidates, newestFirst)
	return candidates
}

// cover takes candidates until nothing is lacking. It then spares, oldest first, each one that the others make
// unnecessary. For example, if 4 GiB are lacking and the candidates have 1 GiB and 4 GiB, it takes both and
// then spares the first.
func (p *planner) cover(lacking capacity.Resource, candidates []Container) (kill []Container) {
	var none capacity.Resource
	taken := 0
	for ; !lacking.Fits(none); taken++ {
		lacking = lacking.Sub(p.counted(candidates[taken].Size))
	}
	for _, c := range slices.Backward(candidates[:taken]) {
		if without := lacking.Add(p.counted(c.Size)); without.Fits(none) {
			lacking = without
		} else {
			kill = append(kill, c)
		}
	}
	slices.Reverse(kill)
	return kill
}

func newestFirst(a, b Container) int { return cmp.Compare(b.ID, a.ID) }

// mostThat returns the greatest n up to limit for which holds is true, or 0.
func mostThat(limit int, holds func(n int) bool) int {
	return sort.Search(limit, func(n int) bool { return !holds(n + 1) })
}

func times(r capacity.Resource, n int) capacity.Resource { return r.Scale(float64(n)) }
