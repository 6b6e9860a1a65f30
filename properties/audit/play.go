package audit

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/loadgen/replay"
)

const (
	// A batch is short, so that the states within it stay close together: 2,048
	// steps move a limit among 1,000 users by about 3%.
	batchSteps  = 2048
	mostBatches = 12
	// These limit the work of one batch and of all batches. A unit of work is an operation, or a node that one
	// lists, and takes a few microseconds.
	batchWork = 25_000
	totalWork = 150_000
	// The play ends after mostExcused wrong answers that a known departure covers, because testing each one visits
	// every user.
	mostExcused = 100
)

// player continues one worker's tape from where the worker stopped.
type player struct {
	cursor *loadgen.Cursor
	// ring holds the containers that the player has placed, as a worker's ring does. A batch is sent whole, so no
	// operation in it can depend on an earlier answer. The player therefore always asks both the users manager and
	// the node for a container, and gives back whatever was granted in a later batch.
	ring []container
	next int

	// ops holds the player's operations in the current batch.
	ops   []op.Op
	tries []try
}

// try is a placement in the current batch. Its request to the users manager is ops[at], its request to the node is
// ops[at+1], and its container goes into ring[slot].
type try struct{ at, slot int }

// container holds the operations that give a container back. Either is nil if that component refused it.
type container struct{ vacate, release *op.Op }

func (a *auditor) newPlayer(worker int) *player {
	progress := a.Workers[worker]
	p := &player{cursor: a.Load.Cursor(worker, progress.Position), ring: make([]container, a.Load.Tapes.Slots)}
	if progress.Held == nil {
		return p
	}
	for i, held := range progress.Held.Containers[:min(len(progress.Held.Containers), len(p.ring))] {
		p.ring[i].release = &op.Op{Code: op.Release, Queue: held.Queue, Name: held.User, Amount: held.Amount}
		if a.offer.Offers(op.TryPlace) {
			p.ring[i].vacate = &op.Op{Code: op.Vacate, Name: held.Node, Amount: held.Amount}
		}
	}
	return p
}

// playOn takes further steps of the tapes, in batches that are played alternately by one worker and by all at once.
// It then gives back every container, and returns the position of each worker in its tape.
func (a *auditor) playOn() (cursors []*loadgen.Cursor, err error) {
	var players []*player
	for worker := range a.Workers {
		players = append(players, a.newPlayer(worker))
		cursors = append(cursors, players[worker].cursor)
	}
	// A slow subject gets fewer steps, so that its audit takes about as long as its trial did.
	steps := min(batchSteps, max(a.timedSteps(), len(players)))
	batches := max(min(a.timedSteps()/(2*steps), mostBatches), 2)
	for batch, work := 0, 0; batch < batches && (batch < 2 || work < totalWork) && a.excused < mostExcused; batch++ {
		work += a.fillBatch(players, steps)
		together := batch%2 == 1 && len(players) > 1 && a.Twin == nil
		var readers []op.Op
		// A tape may scan so seldom that no batch would have a scan, so an extra worker makes some.
		if together && batch == 1 && len(a.nodes.states) > 0 {
			readers = a.askable(append(scans(), op.Op{Code: op.Iterate}))
		}
		if err := a.playBatch(players, together, readers); err != nil {
			return nil, err
		}
	}
	for _, p := range players {
		for slot := range p.ring {
			p.end(slot)
		}
	}
	return cursors, a.playBatch(players, false, nil)
}

// fillBatch gives the players their next steps in turn, and returns how much work those steps are.
func (a *auditor) fillBatch(players []*player, steps int) (work int) {
	if slots := a.Load.Tapes.Slots; slots > 0 {
		// No ring may wrap around within a batch, or a container would be given back before it is known to have
		// been granted.
		steps = min(steps, slots*len(players))
	}
	var leastAllocated []*capacity.Node
	for taken := 0; taken < steps && (work < batchWork || taken < len(players)); {
		p := players[taken%len(players)]
		before := len(p.ops)
		for _, o := range p.cursor.Next() {
			if o.Code == op.PlaceBest {
				if leastAllocated == nil {
					leastAllocated = a.model.Nodes().Best(capacity.LeastAllocated, steps)
					work += a.model.Nodes().Count()
				}
				o.On = leastAllocated[taken%len(leastAllocated)].ID
				p.ops = append(p.ops, op.Op{Code: op.Best, Sort: op.LeastAllocated, Count: replay.BestOf})
			}
			if o.Code.Places() {
				p.place(o, a.offer)
			} else {
				p.ops = append(p.ops, o)
			}
		}
		for _, o := range p.ops[before:] {
			work += workOf(&o, len(a.nodes.states))
		}
		taken++
	}
	return work
}

func workOf(o *op.Op, nodes int) int {
	switch o.Code {
	case op.Iterate, op.Filter, op.Sorted:
		return nodes
	case op.Best:
		return 1 + nodes/100
	case op.Lookup:
		return 10
	}
	return 1
}

// place gives back the container in the next slot, and asks for a new one for that slot. A component with no
// admission gets the read that a scheduler would make instead: may-assign before a plain allocation, or a get of
// the node.
func (p *player) place(step op.Op, offer replay.Declaration) {
	slot := p.next
	p.next = (slot + 1) % len(p.ring)
	p.end(slot)
	forUser := op.Op{Code: op.TryAllocate, Queue: step.Queue, Name: step.Name, Amount: step.Amount}
	if !offer.Offers(op.TryAllocate) {
		p.ops = append(p.ops, op.Op{Code: op.MayAssign, Queue: step.Queue, Name: step.Name})
		forUser.Code = op.Allocate
	}
	onNode := op.Op{Code: op.TryPlace, Name: step.On, Amount: step.Amount}
	if !offer.Offers(op.TryPlace) {
		onNode = op.Op{Code: op.GetNode, Name: step.On}
	}
	p.tries = append(p.tries, try{slot: slot, at: len(p.ops)})
	p.ops = append(p.ops, forUser, onNode)
}

func (p *player) end(slot int) {
	for _, o := range []*op.Op{p.ring[slot].vacate, p.ring[slot].release} {
		if o != nil {
			p.ops = append(p.ops, *o)
		}
	}
	p.ring[slot] = container{}
}

// keep records in the ring what the batch was granted, and empties the batch.
func (p *player) keep(results []op.Result) {
	for _, t := range p.tries {
		forUser, onNode := p.ops[t.at], p.ops[t.at+1]
		if forUser.Code == op.Allocate || results[t.at].Decision == capacity.Granted {
			forUser.Code = op.Release
			p.ring[t.slot].release = &forUser
		}
		if onNode.Code == op.TryPlace && results[t.at+1].Granted {
			onNode.Code = op.Vacate
			p.ring[t.slot].vacate = &onNode
		}
	}
	p.ops, p.tries = nil, nil
}

func (a *auditor) playBatch(players []*player, together bool, readers []op.Op) error {
	players = slices.DeleteFunc(slices.Clone(players), func(p *player) bool { return p.ops == nil })
	var lists [][]op.Op
	for _, p := range players {
		lists = append(lists, p.ops)
	}
	switch {
	case lists == nil:
		return nil
	case !together:
		lists = [][]op.Op{slices.Concat(lists...)}
	case readers != nil:
		lists = append(lists, readers)
	}
	history, err := a.play(lists...)
	if err != nil {
		return err
	}
	results := slices.Concat(history...)
	for _, p := range players {
		own := len(p.ops)
		p.keep(results[:own])
		results = results[own:]
	}
	return nil
}
