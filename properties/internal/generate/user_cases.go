package generate

import (
	"slices"
	"time"

	"github.com/leanovate/gopter/gen"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// population is a queue and its users at one moment. Its script reads all of their settled limits.
type population struct {
	Queue queueCase
	Users []member
}

// member is one user of a population.
type member struct {
	// Weight is in tenths. Zero means that the user has no weight of its own.
	Weight int
	// Stage is 0 if the user has no application, and 1, 2 or 3 if its application is pending, running or asking.
	Stage int
	// Holds is the number of containers that the user holds.
	Holds int
}

// Populations generates and shrinks a population.
var Populations = structOf[population](fields{
	"Queue": queueCases,
	"Users": gen.SliceOf(structOf[member](fields{"Weight": upTo(30), "Stage": upTo(3), "Holds": upTo(300)})),
})

func (p population) Script(offer replay.Declaration) *script.Script {
	w := plainWorld(offer)
	w.users = userNames(len(p.Users))
	queue := p.Queue.settings(w.container)
	for i, member := range p.Users {
		if member.Weight > 0 {
			queue.Weights[w.users[i]] = float32(member.Weight) / 10
		}
	}
	w.open(queue)
	for i, member := range p.Users {
		at := op.Op{Name: w.users[i]}
		w.call(arrival(at, 1)[:member.Stage]...)
		if member.Holds > 0 {
			w.call(charge(op.Allocate, at, w.container.Scale(float64(member.Holds))))
		}
	}
	w.call(w.settle()...)
	w.readEveryLimit()
	return w.script
}

func (w *world) readEveryLimit() {
	for _, user := range append(slices.Clone(w.users), stranger) {
		at := op.Op{Name: user}
		w.call(limit(op.ActiveLimit, at, 0), limit(op.AllLimit, at, 0),
			limit(op.ActiveLimit, at, capacity.IgnoreExclusivity), limit(op.MayAssign, at, 0))
	}
}

// history is what happens in a queue over time. Its script reads a limit after
// each event, and all of them once they have settled, and again much later.
type history struct {
	Queue  queueCase
	Events []userEvent
}

// userEvent is one write of a history.
type userEvent struct {
	Kind, User int
	// Size gives the number of containers, or the new MULP of a reconfiguration.
	Size int
	// Wait is how long the clock advances after the write, in quarters of the deadline.
	Wait int
}

var userEvents = []op.Code{
	op.Allocate, op.Release, op.Ask, op.Satisfied, op.Finish, op.Submit, op.Reconfigure, op.TryAllocate,
}

// Histories generates and shrinks a history.
var Histories = structOf[history](fields{
	"Queue": queueCases,
	"Events": gen.SliceOf(structOf[userEvent](fields{"Kind": upTo(len(userEvents) - 1), "User": upTo(2),
		"Size": upTo(400), "Wait": upTo(5)})),
})

func (h history) Script(offer replay.Declaration) *script.Script {
	w := plainWorld(offer)
	w.users = userNames(3)
	queue := h.Queue.settings(w.container)
	queue.Weights[w.users[2]] = 2
	w.open(queue)
	for _, e := range h.Events {
		at := op.Op{Name: w.users[e.User]}
		w.call(e.writes(w, at)...)
		if wait := offer.Promise.Deadline * time.Duration(e.Wait) / 4; wait > 0 {
			w.call(advance(wait))
		}
		w.call(limit(op.ActiveLimit, at, 0))
	}
	w.call(w.settle()...)
	w.readEveryLimit()
	w.call(advance(time.Hour), op.Op{Code: op.Users}, op.Op{Code: op.ActiveUsers})
	w.readEveryLimit()
	return w.script
}

func (e userEvent) writes(w *world, at op.Op) []op.Op {
	m, amount := w.model.Users(0), w.container.Scale(float64(1+e.Size))
	switch code := userEvents[e.Kind]; code {
	case op.Allocate, op.Release, op.TryAllocate:
		return []op.Op{charge(code, at, amount)}
	case op.Reconfigure:
		settings := m.Queue()
		settings.MULP = float32(e.Size % 101)
		return []op.Op{{Code: code, Settings: &settings}}
	case op.Ask:
		return arrival(at, 1)[len(m.Apps(at.Name)):]
	default:
		return []op.Op{event(code, at, 1)}
	}
}

// appetite is a queue and the users that will take all that they are allowed of it.
type appetite struct {
	// The queue has room for Size+12 containers.
	Size int
	// MULP is set so that Room+1 users of weight 1 fit.
	Room       int
	Calculator int
	// Unowned is 1 if the partition is twice the size of the queue, and 0 if it is the same size.
	Unowned int
	// Each user's weight is 1 more than its entry in Weights. Users for whom there is no room are left out.
	Weights []int
}

// Appetites generates and shrinks an appetite.
var Appetites = structOf[appetite](fields{
	"Size": upTo(49), "Room": upTo(9), "Calculator": upTo(1), "Unowned": upTo(1), "Weights": gen.SliceOf(upTo(2)),
})

// greedy draws an appetite of mostly equal users.
func greedy(w *world) {
	w.drawScale()
	a := appetite{Size: w.Intn(50), Room: pick(w, 0, 1, 2, 3, 4, 9), Calculator: w.Intn(2), Unowned: w.Intn(2)}
	for range 1 + w.Intn(1+a.Room) {
		a.Weights = append(a.Weights, pick(w, 0, 0, 0, 1, 2))
	}
	a.fill(w)
}

func (a appetite) Script(offer replay.Declaration) *script.Script {
	w := plainWorld(offer)
	a.fill(w)
	return w.script
}

func (a appetite) fill(w *world) {
	room, quota := 1+a.Room, w.container.Scale(float64(12+a.Size))
	queue := capacity.Queue{
		Calculator: capacity.Calculator(a.Calculator), MinAllocation: w.container, MULP: float32(100 / room), Factor: 1,
		Weights:    map[string]float32{},
		Partitions: map[string]capacity.Partition{"": {Total: quota.Scale(float64(1 + a.Unowned)), Min: quota, Max: quota}},
	}
	var arrivals, asks []op.Op
	for i, user := range userNames(len(a.Weights)) {
		weight := min(1+a.Weights[i], room)
		if weight == 0 {
			break
		}
		room -= weight
		queue.Weights[user] = float32(weight)
		arrivals = append(arrivals, arrival(op.Op{Name: user}, 1)...)
		asks = append(asks, charge(op.Allocate, op.Op{Name: user}, w.container))
	}
	w.open(queue).call(arrivals...)
	w.together(script.Fill, 0, asks)
}
