package replay

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// A place step obeys its answers, as a scheduler does. Each worker has a ring of
// slots. A step first ends the container in the next slot, if there is one, and
// then tries to place a new one there. So a container lives for one turn of the
// ring, and a worker releases only what it was granted.

// admission is the half of a placement that a queue makes.
type admission interface {
	capacity.Admitter
	Release(user, partition string, amount capacity.Resource) error
}

// placing holds the queues and the nodes through which all workers place containers.
type placing struct {
	program *op.Program
	queues  []admission
	nodes   capacity.Placer
	tracker capacity.NodeTracker
	excess  *excessWatch // It is nil unless the plan asks for it.
}

// BestOf is how many of the least allocated nodes a place-best chooses among.
const BestOf = 8

// newPlacing prepares the open components for a program's placements. It returns nil for a program that places
// nothing.
func (h *Host) newPlacing(ctx context.Context, program *op.Program, watchExcess bool) (*placing, error) {
	if len(program.Containers) == 0 {
		return nil, nil
	}
	p := &placing{program: program, tracker: h.player.Tracker}
	return p, h.supervise(ctx, 1, func(int, *atomic.Int64) error {
		h.preparePlacing(p, watchExcess)
		return nil
	})
}

func (h *Host) preparePlacing(p *placing, watchExcess bool) {
	if h.offer.Offers(op.TryPlace) {
		p.nodes = p.tracker.(capacity.Placer)
	} else {
		p.nodes = newCheckThenSet(p.tracker)
	}
	for i, manager := range h.player.Managers {
		if h.offer.Offers(op.TryAllocate) {
			p.queues = append(p.queues, manager.(admission))
		} else {
			p.queues = append(p.queues, newCheckThenAllocate(manager, &h.setup.Queues[i]))
		}
	}
	if watchExcess {
		p.watchExcess(h.player.Managers, h.setup.Queues)
	}
}

// placer is one worker's ring of slots, with the counts of how its placements ended.
type placer struct {
	*placing
	slots  []slot
	next   int
	counts Placements
}

type slot struct {
	step *op.Packed // This step was granted the container. It is nil if the slot is empty.
	node string
}

func (p *placing) newPlacer() placer {
	if p == nil {
		return placer{}
	}
	return placer{placing: p, slots: make([]slot, p.program.Slots)}
}

func (p *placer) amount(step *op.Packed) capacity.Resource {
	return p.program.Amounts[p.program.Containers[step.Arg].Amount]
}

func (p *placer) place(step *op.Packed) error {
	s := &p.slots[p.next]
	p.next++
	if p.next == len(p.slots) {
		p.next = 0
	}
	if err := p.end(s); err != nil {
		return err
	}

	queue, user, amount := p.queues[step.Queue], p.program.Names[step.Name], p.amount(step)
	switch decision, err := queue.TryAllocate(user, capacity.DefaultPartition, amount, capacity.RespectExclusivity); {
	case err != nil:
		return err
	case decision == capacity.OverUserLimit:
		p.counts.OverUserLimit++
		return nil
	case decision == capacity.OverQueueMaximum:
		p.counts.OverQueueMaximum++
		return nil
	case decision != capacity.Granted:
		return fmt.Errorf("try-allocate answered %v, with no error", decision)
	}

	node := p.chooseNode(step)
	switch placed, err := p.nodes.TryPlace(node, amount); {
	case err != nil:
		return err
	case !placed:
		p.counts.NodeFull++
		return queue.Release(user, capacity.DefaultPartition, amount)
	}
	p.counts.Placed++
	s.step, s.node = step, node
	return nil
}

func (p *placer) chooseNode(step *op.Packed) string {
	if step.Code == op.PlaceBest {
		if best := p.tracker.Best(capacity.LeastAllocated, BestOf); len(best) > 0 {
			return best[int(step.Arg)%len(best)].ID
		}
	}
	return p.program.Names[p.program.Containers[step.Arg].Node]
}

// end releases the container in a slot.
func (p *placer) end(s *slot) error {
	step := s.step
	if step == nil {
		return nil
	}
	s.step = nil
	amount := p.amount(step)
	if err := p.nodes.Vacate(s.node, amount); err != nil {
		return err
	}
	return p.queues[step.Queue].Release(p.program.Names[step.Name], capacity.DefaultPartition, amount)
}

func (p *placer) endAll() error {
	for i := range p.slots {
		if step := p.slots[i].step; step != nil {
			if err := p.end(&p.slots[i]); err != nil {
				return refused(p.program, step, err)
			}
		}
	}
	return nil
}

// holdings returns the containers that the worker holds, or nil for a worker that does not place.
func (p *placer) holdings() *Holdings {
	if p.placing == nil {
		return nil
	}
	held := new(Holdings)
	for _, s := range p.slots {
		if s.step != nil {
			held.Containers = append(held.Containers,
				Container{int(s.step.Queue), p.program.Names[s.step.Name], s.node, p.amount(s.step)})
		}
	}
	return held
}
