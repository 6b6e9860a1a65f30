package generate

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// raceLength is about how many operations each worker makes in a race.
const raceLength = 150

// userRace has workers contend for the same few users and applications.
func userRace(w *world) {
	w.drawScale()
	w.users = userNames(1 + w.Intn(2))
	w.open(w.sensitiveQueue())
	w.populate(pick(w, 0, 0.5, 1))
	contend := func(int) []op.Op {
		at := op.Op{Name: pick(w, w.users...)}
		return pick(w,
			[]op.Op{event(op.Submit, at, 0), event(op.Finish, at, 0)},
			append(arrival(at, 0), event(op.Satisfied, at, 0))[w.Intn(3):],
			[]op.Op{charge(op.Allocate, at, w.container), charge(op.Release, at, w.container),
				charge(op.Release, at, w.container)})
	}
	routines := []routine{contend}
	if w.chance(0.5) {
		routines = append(w.userRoutines(), contend)
	}
	w.together(script.Race, 0, w.tapes(2+w.Intn(2), raceLength, routines...)...)
	w.probeSettled()
}

// limitRace has a reader watch limits that other workers keep changing. They change the active users and the usage
// together, so that an answer which mixes two instants stands out.
func limitRace(w *world) {
	w.drawLargeScale()
	w.users = userNames(3)
	queue := w.sensitiveQueue()
	queue.MULP, queue.Weights = 0, map[string]float32{w.users[1]: 2}
	w.open(queue)
	w.populate(0.3)
	mover := func(worker int) []op.Op {
		at, amount := op.Op{Name: w.users[worker]}, w.shaped(1+w.Int63n(w.size/10))
		w.lastApp++
		return append(arrival(at, w.lastApp), charge(op.Allocate, at, amount), event(op.Finish, at, w.lastApp),
			charge(op.Release, at, amount))
	}
	reader := func(int) []op.Op { return []op.Op{w.userRead(op.Op{Name: pick(w, w.users...)})} }
	w.together(script.Race, 0, append(w.tapes(2, raceLength, mover), w.tapes(1, 2*raceLength, reader)...)...)
}

// nodeRace has workers contend for the same few nodes.
func nodeRace(w *world) {
	w.drawNodes(1 + w.Intn(3)).open()
	contend := func(int) []op.Op {
		id := pick(w, w.nodes...)
		return []op.Op{pick(w, w.addNode(id), op.Op{Code: op.RemoveNode, Name: id}, w.editNode(id), w.editNode(id))}
	}
	w.together(script.Race, 0, w.tapes(2+w.Intn(2), raceLength, contend, w.scanNodes, w.scanNodes)...)
	w.probeNodes()
}

// churnRepeats is enough for a leak of a few words to stand out from the noise.
const churnRepeats = 1000

// departingUsers has users come and go in every way. It also uses names that appear only in reads, or only in
// refused writes, which must leave no record either.
func departingUsers(w *world) {
	w.drawScale()
	queue := w.sensitiveQueue()
	queue.Partitions["gpu"] = w.partition()
	w.open(queue)
	a, b, c, d := op.Op{Name: "a"}, op.Op{Name: "b", Partition: "gpu"}, op.Op{Name: "c"}, op.Op{Name: "d"}
	leaveB := []op.Op{event(op.Finish, b, 1), charge(op.Release, b, w.container)}
	if !w.offer.Has(replay.AllocationWithoutApplication) {
		slices.Reverse(leaveB)
	}
	w.together(script.Churn, churnRepeats, append(arrival(a, 1),
		charge(op.Allocate, a, w.container), limit(op.ActiveLimit, a, 0), charge(op.Release, a, w.container),
		event(op.Finish, a, 1),
		event(op.Submit, b, 1), charge(op.Allocate, b, w.container), leaveB[0], leaveB[1],
		event(op.Submit, c, 1), event(op.Finish, c, 1), charge(op.Allocate, c, capacity.Resource{}),
		limit(op.AllLimit, d, 0), limit(op.MayAssign, d, 0), w.headroom(d)))
	if w.checksArguments() {
		w.together(script.Churn, churnRepeats, []op.Op{
			event(op.Start, a, 1), event(op.Ask, a, 1), event(op.Satisfied, b, 1), event(op.Finish, c, 1),
			charge(op.Release, d, w.container),
		})
	}
}

// departingNodes has nodes come and go, each with a host and a rack of its own.
func departingNodes(w *world) {
	w.drawNodes(1).open()
	w.together(script.Churn, churnRepeats, []op.Op{w.addNode("n"), w.editNode("n"), {Code: op.RemoveNode, Name: "n"}})
}

// closing closes the components after some use, on either clock, with or
// without a refresh to come.
func closing(w *world) {
	w.drawNodes(2)
	w.script.Setup.VirtualClock = w.params.MaxSize > 50
	w.open(w.queues(w.queue)...)
	w.populate(1)
	for range 5 {
		w.call(append(w.userCommand(), w.nodeCommand()...)...)
	}
	w.add(script.Step{Kind: script.Close})
}
