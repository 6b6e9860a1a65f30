package generate

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// burstLength is the number of operations, of all workers, in a long burst.
const burstLength = 70_000

// routine draws operations for one worker that together leave the state as they found it.
type routine func(worker int) []op.Op

// tapes returns a tape for each worker, made of routines of which up to three are under way at a time. It uses only
// some of the kinds of routine, because a race shows only if the operations that cause it come often.
func (w *world) tapes(workers, length int, kinds ...routine) [][]op.Op {
	var chosen []routine
	for range pick(w, 1, 2, 3, 2*len(kinds)) {
		chosen = append(chosen, pick(w, kinds...))
	}
	tapes, openAtOnce := make([][]op.Op, workers), pick(w, 1, 1, 3)
	for worker := range tapes {
		var open [][]op.Op
		for len(tapes[worker]) < length || len(open) > 0 {
			if len(open) < openAtOnce && len(tapes[worker]) < length {
				open = append(open, pick(w, pick(w, chosen...), pick(w, chosen...), kinds[0])(worker))
			}
			i := w.Intn(len(open))
			tapes[worker] = append(tapes[worker], open[i][0])
			open[i] = open[i][1:]
			if len(open[i]) == 0 {
				open = slices.Delete(open, i, i+1)
			}
		}
	}
	return tapes
}

func (w *world) userRoutines() []routine {
	return []routine{w.holdContainer, w.runApplication, w.runApplication, w.readUsers, w.readUsers, w.reconfigureAndBack}
}

func (w *world) holdContainer(int) []op.Op {
	at, amount := w.somewhere(), pick(w, w.shaped(1+w.Int63n(3)), w.amount().Scale(0.1))
	return []op.Op{charge(op.Allocate, at, amount), charge(op.Release, at, amount)}
}

func (w *world) runApplication(int) []op.Op {
	w.lastApp++
	at := w.somewhere()
	life := append(arrival(at, w.lastApp), event(op.Satisfied, at, w.lastApp))
	return append(life[:1+w.Intn(len(life))], event(op.Finish, at, w.lastApp))
}

func (w *world) readUsers(int) []op.Op { return []op.Op{w.userRead(w.somewhere())} }

func (w *world) reconfigureAndBack(worker int) []op.Op {
	if worker >= len(w.script.Setup.Queues) || w.chance(0.8) {
		return w.readUsers(worker)
	}
	return []op.Op{
		{Code: op.Reconfigure, Queue: worker, Settings: w.changed(worker)},
		{Code: op.Reconfigure, Queue: worker, Settings: new(w.model.Users(worker).Queue())},
	}
}

// ticks returns a tape that only advances the clock, so that refreshes run among the other workers' writes.
func (w *world) ticks(n int) []op.Op {
	return slices.Repeat([]op.Op{advance(w.offer.Promise.Deadline)}, n)
}

// populate makes some of the users active and gives them resources.
func (w *world) populate(share float64) {
	for queue := range w.script.Setup.Queues {
		for _, user := range w.users {
			if at := (op.Op{Queue: queue, Name: user}); w.chance(share) {
				w.lastApp++
				w.call(append(arrival(at, w.lastApp), charge(op.Allocate, at, w.shaped(1+w.size/int64(4*len(w.users)))))...)
			}
		}
	}
}

// cutShort stops each tape midway, so that it leaves something behind.
func (w *world) cutShort(tapes [][]op.Op) [][]op.Op {
	for i, tape := range tapes {
		tapes[i] = tape[:1+w.Intn(len(tape))]
	}
	return tapes
}

// userBursts has workers load the managers at full speed, and looks whenever
// all have stopped at a barrier: first with the clock frozen, then settled.
func userBursts(w *world) {
	w.drawLargeScale()
	w.users = userNames(pick(w, 1, 2, 3, 20))
	w.open(slices.Repeat([]capacity.Queue{w.sensitiveQueue()}, pick(w, 1, 1, 1, 2))...)
	w.populate(pick(w, 0, 0.5, 1))
	workers := pick(w, 2, 4, 8)
	tapes := w.tapes(workers, 40, w.userRoutines()...)
	if w.chance(0.5) && w.offer.Promise.Deadline > 0 {
		tapes = append(tapes, w.ticks(40))
	}
	w.together(script.Burst, burstLength/40/workers, tapes...)
	w.probe()
	w.populate(1) // A wrong total shows only in the limits of active users.
	for range 2 {
		w.together(script.Burst, 0, w.cutShort(w.tapes(workers, 40, w.holdContainer, w.runApplication))...)
		w.probe()
	}
	w.probeSettled()
}

// toggles has each worker make a user of its own active and inactive, over and over. The workers then share only
// the queue's totals, and every operation changes those.
func toggles(w *world) {
	w.drawLargeScale()
	w.users = userNames(pick(w, 2, 4))
	w.open(w.sensitiveQueue())
	var tapes [][]op.Op
	for _, user := range w.users {
		at := op.Op{Name: user}
		w.call(append(arrival(at, 1), charge(op.Allocate, at, w.amount()))...)
		tapes = append(tapes, []op.Op{event(op.Satisfied, at, 1), event(op.Ask, at, 1)})
	}
	w.together(script.Burst, burstLength/len(tapes), tapes...)
	w.probeSettled()
}

// longHistory has one worker go on for long enough that a running sum could drift, a counter wrap or a refresher
// stop.
func longHistory(w *world) {
	w.drawLargeScale()
	// With the smallest container, rounding a limit cannot hide a small error.
	w.container = resource(1, 1)
	queue := w.sensitiveQueue()
	w.open(queue)
	w.populate(1)
	w.call(charge(op.Allocate, op.Op{Name: w.users[0]}, queue.Partitions[""].Min))
	tape := slices.Concat(w.tapes(1, 200, w.holdContainer, w.runApplication, w.readUsers)[0], w.settle())
	w.together(script.Burst, 2*burstLength/len(tape), tape)
	w.probeSettled()
	w.call(w.userWrites(w.somewhere())...)
	w.call(charge(op.Allocate, op.Op{Name: w.users[0]}, w.shaped(2)))
	w.probeSettled()
}

// lastWrites lands writes while a refresh is under way, and then writes no more.
func lastWrites(w *world) {
	w.drawLargeScale()
	// More users make a refresh take longer, so a write is more likely to land during one.
	w.users = userNames(pick(w, 2, 20, 100))
	w.open(w.sensitiveQueue())
	w.populate(1)
	at := op.Op{Name: w.users[0]}
	for range 15 {
		var writes []op.Op
		for range 2 + w.Intn(30) {
			writes = append(writes, charge(op.Allocate, op.Op{Name: pick(w, w.users...)}, w.shaped(2)))
		}
		if w.chance(0.2) {
			writes = append(writes, op.Op{Code: op.Reconfigure, Settings: new(w.sensitiveQueue())})
		}
		w.together(script.Watch, 0, writes, w.ticks(60))
		w.call(w.settle()...)
		w.call(limit(op.ActiveLimit, at, capacity.IgnoreExclusivity), w.headroom(at))
	}
}

// realClock ends a burst with small writes, and times the limits' recovery.
func realClock(w *world) {
	w.drawLargeScale()
	w.script.Setup.VirtualClock = false
	w.users = userNames(4)
	queue := w.sensitiveQueue()
	queue.Weights = map[string]float32{w.users[0]: 0.5}
	w.open(queue)
	w.populate(1)
	w.together(script.Burst, 100, w.tapes(4, 40, w.holdContainer, w.runApplication)...)
	w.call(charge(op.Allocate, op.Op{Name: w.users[0]}, w.shaped(w.size)))
	w.call(charge(op.Allocate, op.Op{Name: w.users[1]}, w.container.Scale(10)))
	w.together(script.Await, 0,
		append(w.limits(), limit(op.ActiveLimit, op.Op{Name: w.users[0]}, capacity.IgnoreExclusivity)))
}
