package properties

import (
	"fmt"
	"math"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

// It is often said that each of up to 100/MULP users gets MULP of the queue. That is false: a user is refused only
// once it is above its limit, so four users at MULP 25 can end with 26, 26, 26 and 22 containers of 100. What does
// hold is that each user has a ceiling, and that the queue fills. Each user therefore gets at least what the
// others' ceilings leave.
var _ = engine.Declare(&engine.Guarantee{
	Name: "greedy-fill",
	Statement: "greedy users whose weights total at most 100/MULP fill an empty queue, " +
		"and none ends more than one container above its weighted even share",
	Rank:     50,
	Lacking:  engine.NeedsToSettle,
	Searches: engine.Searches{generate.Greedy},
	Fault:    "limit-bypass",
	Cases:    generate.Appetites,
	Takes:    engine.Steps{script.Fill: fillGreedily},
})

// maxFill bounds the size of the queue, as each container takes a request.
const maxFill = 1000

// fillGreedily grants containers as the subject allows, as a scheduler would. The first user in line takes a
// container whenever it may, which is the worst order for the last user.
func fillGreedily(j engine.Judge, step script.Step) error {
	allocations := step.Workers[0]
	size, ceilings := greedyCeilings(j.Model.Users(allocations[0].Queue), allocations)
	if size == 0 || !j.Supported() {
		return nil
	}
	asks, held := make([]op.Op, len(allocations)), make([]int64, len(allocations))
	for i, a := range allocations {
		asks[i] = (op.Op{Code: op.MayAssign, Name: a.Name})
		if !j.Offer.Offers(op.MayAssign) {
			asks[i].Code = op.ActiveLimit
		}
	}
	var granted []op.Op
	for filled := range size {
		results, err := j.Record(slices.Concat(granted, generate.Settle(j.Offer.Promise), asks))
		if err != nil {
			return err
		}
		first := -1
		for i, answer := range slices.Backward(results[len(results)-len(asks):]) {
			if answer.Granted ||
				asks[i].Code == op.ActiveLimit && held[i]*allocations[i].Amount.MemoryMB <= answer.Amount.MemoryMB {
				first = i
			}
		}
		if first < 0 {
			j.Evidence().Checks++
			j.Violate("fill the queue", fmt.Sprintf("all %d containers taken",
				size), fmt.Sprintf("every user refused after %d, holding %v", filled, held))
			return nil
		}
		granted = allocations[first : first+1]
		held[first]++
	}
	for i, a := range allocations {
		if j.Fails(held[i] <= ceilings[i]) {
			j.Violate("what "+script.Name(a.Name)+" ends with",
				fmt.Sprintf("at most %d of %d containers",
					ceilings[i], size), fmt.Sprintf("%d, as the users hold %v", held[i], held))
		}
	}
	return nil
}

// greedyCeilings returns the queue's size and the most that each user may end with,
// in containers. The size is zero unless the property's premises hold.
func greedyCeilings(m *model.UsersManager, allocations []op.Op) (size int64, ceilings []int64) {
	queue, users := m.Queue(), m.Users()
	quota, container := queue.Partitions[capacity.DefaultPartition], queue.MinAllocation
	containers := func(r capacity.Resource) int64 {
		if n := r.MemoryMB / max(container.MemoryMB, 1); container.Scale(float64(n)) == r {
			return n
		}
		return 0
	}
	var weights float64
	for _, u := range users {
		own := op.Op{Code: op.Allocate, Name: u.Name, Amount: container}
		if u.Asking == 0 || len(u.Used) > 0 || u.Weight < 1 || !slices.Contains(allocations, own) {
			return 0, nil
		}
		weights += float64(u.Weight)
	}
	size = containers(quota.Min)
	if len(users) != len(allocations) || weights*float64(queue.MULP) > 100 || queue.Factor < 1 ||
		size > min(maxFill, containers(quota.Total)) || len(queue.Partitions) > 1 {
		return 0, nil
	}
	share := math.Ceil(float64(size) / weights)
	if queue.Calculator == capacity.DominantCalculator {
		// The dominant calculator rounds the usage ratio up. A queue that is one container short can then count as
		// full, and the formula adds one container to a full queue.
		share = max(share, math.Ceil(float64(size+1)*float64(queue.MULP)/100))
	}
	for _, a := range allocations {
		ceilings = append(ceilings, int64(share*float64(m.Weight(a.Name)))+1)
	}
	return size, ceilings
}
