package generate

import (
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// stranger is a user that usually holds nothing and has no application. nowhere is a partition that no queue has.
const stranger, nowhere = "stranger", "nowhere"

var appEvents = op.Codes(func(spec *op.Spec) bool { return spec.Argument == op.AnApp })

// userCommands makes a sequence of every operation of a users manager.
func userCommands(w *world) {
	w.sequence(func(w *world) {
		w.drawScale()
		// A subject that ignores case, or joins a user and a partition into one key, would confuse these names.
		if w.chance(0.1) {
			w.users = []string{"al", "Al", "al.gpu", "algpu", "zoë"}
		}
		w.open(w.queues(w.queue)...)
	}, (*world).userCommand)
	w.probeSettled()
	w.call(advance(max(10*w.offer.Promise.Deadline, time.Minute)))
	w.probe()
}

func (w *world) userCommand() []op.Op {
	at := w.somewhere()
	ops := w.userWrites(at)
	switch deadline := w.offer.Promise.Deadline; {
	case w.chance(0.4):
		ops = append(ops, w.settle()...)
	case w.chance(0.3) && deadline > 0:
		ops = append(ops, advance(time.Duration(w.Int63n(int64(deadline)))))
	}
	for range w.Intn(5) {
		ops = append(ops, w.userRead(at))
		if w.chance(0.3) {
			at = w.somewhere()
		} else if w.chance(0.5) {
			at.Name = pick(w, w.users...)
		}
	}
	return ops
}

// somewhere returns a template for operations, in which only a random queue, user and partition are set.
func (w *world) somewhere() op.Op {
	at := op.Op{Queue: w.Intn(len(w.script.Setup.Queues)), Name: pick(w, w.users...)}
	if w.chance(0.35) {
		at.Partition = pick(w, "gpu", "gpu", "gpu", "ssd", "ssd", nowhere)
	}
	return at
}

func event(code op.Code, at op.Op, app capacity.AppID) op.Op {
	return op.Op{Code: code, Queue: at.Queue, Name: at.Name, App: app}
}

func charge(code op.Code, at op.Op, amount capacity.Resource) op.Op {
	return op.Op{Code: code, Queue: at.Queue, Name: at.Name, Partition: at.Partition, Amount: amount}
}

func limit(code op.Code, at op.Op, mode capacity.Mode) op.Op {
	return op.Op{Code: code, Queue: at.Queue, Name: at.Name, Partition: at.Partition, Mode: mode}
}

// arrival returns the three operations that submit an application, start it and have it ask for containers.
func arrival(at op.Op, app capacity.AppID) []op.Op {
	return []op.Op{event(op.Submit, at, app), event(op.Start, at, app), event(op.Ask, at, app)}
}

func (w *world) userWrites(at op.Op) []op.Op {
	m := w.model.Users(at.Queue)
	apps, used := m.Apps(at.Name), m.Used(at.Name, at.Partition)
	switch n := w.Intn(100); {
	case n < 8 || n < 35 && len(apps) == 0:
		return arrival(at, pick[capacity.AppID](w, 1, 1, 2, 3, 0, math.MaxUint32))[:pick(w, 1, 2, 3, 3, 3)]
	case n < 35:
		return []op.Op{event(pick(w, op.Start, op.Ask, op.Satisfied, op.Finish), at, pick(w, apps...))}
	case n < 55 || n < 73 && used.IsZero():
		return []op.Op{charge(op.Allocate, at, w.amount())}
	case n < 73:
		return []op.Op{
			charge(op.Release, at, pick(w, used, used.Scale(0.5), used.Least(w.amount()), resource(used.MemoryMB, 0))),
		}
	case n < 80: // Take the user up to its limit, or just past it.
		mode := capacity.Mode(w.Intn(2))
		room := m.Limit(at.Name, at.Partition, capacity.ActiveUsers, mode).Sub(used).Most(capacity.Resource{})
		return []op.Op{charge(op.Allocate, at, room.Add(resource(w.Int63n(2), 0))), limit(op.MayAssign, at, mode)}
	case n < 90:
		return []op.Op{{Code: op.Reconfigure, Queue: at.Queue, Settings: w.changed(at.Queue)}}
	}
	return []op.Op{w.userMistake(at)}
}

// userMistake returns a write that will probably be refused.
func (w *world) userMistake(at op.Op) op.Op {
	used, i := w.model.Users(at.Queue).Used(at.Name, at.Partition), w.Intn(capacity.Dimensions)
	switch w.Intn(8) {
	case 0:
		return op.Op{Code: op.Reconfigure, Queue: at.Queue, Settings: w.invalidQueue()}
	case 1:
		return charge(pick(w, op.Allocate, op.Release), at, w.badAmount())
	case 2: // The amount is in range, but the user's total would not be.
		if w.checksArguments() {
			return charge(op.Allocate, at, w.container.With(i, capacity.MaxAmount-used.At(i)))
		}
	case 3, 4:
		return charge(op.Release, at, used.With(i, used.At(i)+1))
	}
	return event(pick(w, appEvents...), at, capacity.AppID(1+w.Intn(2)))
}

func (w *world) userRead(at op.Op) op.Op {
	if w.chance(0.05) {
		at.Name = stranger
	}
	code := pick(w, op.ActiveLimit, op.ActiveLimit, op.AllLimit, op.MayAssign, op.Headroom, op.ActiveUsers, op.Users)
	switch code {
	case op.Headroom:
		return w.headroom(at)
	case op.ActiveUsers, op.Users:
		return op.Op{Code: code, Queue: at.Queue}
	default:
		return limit(code, at,
			pick(w, capacity.RespectExclusivity, capacity.RespectExclusivity, capacity.IgnoreExclusivity))
	}
}

// headroom draws a read of the headroom. Any of the three terms may turn out to be the tightest: the user's room,
// the queue's room or the free resources.
func (w *world) headroom(at op.Op) op.Op {
	usage, _ := w.model.Users(at.Queue).Totals(at.Partition)
	plenty := w.shaped(2 * w.size)
	read := charge(op.Headroom, at, pick(w, usage.All.Add(w.amount()), usage.All.Add(w.amount()), plenty, w.amount()))
	read.Free = pick(w, plenty, plenty, w.amount())
	return read
}

// limits returns reads of a few users' limits in every queue and partition. It leaves out may-assign, which can
// make a plugin bring its stale limits up to date.
func (w *world) limits() (reads []op.Op) {
	for queue, settings := range w.script.Setup.Queues {
		for _, partition := range partitions[:max(1, min(len(settings.Partitions), len(partitions)))] {
			mode := capacity.Mode(w.Intn(2))
			for _, user := range w.users[:min(3, len(w.users))] {
				at := op.Op{Queue: queue, Name: user, Partition: partition}
				reads = append(reads, limit(op.ActiveLimit, at, mode), limit(op.AllLimit, at, mode), w.headroom(at))
			}
		}
	}
	return reads
}

// probe reads all that a users manager shows.
func (w *world) probe() {
	reads := w.limits()
	for queue := range w.script.Setup.Queues {
		reads = slices.Insert(reads, 0, op.Op{Code: op.Users, Queue: queue}, op.Op{Code: op.ActiveUsers, Queue: queue})
		reads = append(reads, limit(op.MayAssign, op.Op{Queue: queue, Name: pick(w, w.users...)}, capacity.Mode(w.Intn(2))))
	}
	w.call(reads...)
}

func (w *world) probeSettled() {
	w.call(w.settle()...)
	w.probe()
}

// manyUsers makes a crowd of users, one of them with many applications, and
// has most of them leave.
func manyUsers(w *world) {
	w.drawScale()
	w.users, w.size = userNames(pick(w, 400, 1500)), max(w.size, 50_000)
	queue, labels := w.sensitiveQueue(), append(numbered("label", 10), partitions...)
	for _, label := range labels {
		queue.Partitions[label] = w.partition()
	}
	w.open(queue)
	var arrive, leave []op.Op
	for i, user := range w.users {
		at, amount := op.Op{Name: user, Partition: pick(w, "", pick(w, labels...))}, w.shaped(1+w.Int63n(w.size/1000))
		if i%4 == 3 {
			at.Name = w.users[0]
		}
		arrive = append(append(arrive, arrival(at, capacity.AppID(i))[:pick(w, 1, 2, 3, 3)]...),
			charge(op.Allocate, at, amount))
		if w.chance(0.8) {
			leave = append(leave, event(op.Finish, at, capacity.AppID(i)), charge(op.Release, at, amount))
		}
	}
	for _, tape := range [][]op.Op{arrive, {{Code: op.Reconfigure, Settings: w.changed(0)}}, leave} {
		w.together(script.Burst, 0, tape)
		w.call(w.limits()...)
		w.probeSettled()
		for _, label := range labels {
			w.call(limit(op.ActiveLimit, op.Op{Name: pick(w, w.users...), Partition: label}, capacity.IgnoreExclusivity))
		}
	}
}

// trickle writes more often than the deadline, and reads another queue that it
// has left alone: one queue's writes must not put off another's refresh.
func trickle(w *world) {
	w.drawLargeScale()
	queue := w.sensitiveQueue()
	// A high limit leaves headroom, and the headroom shows the usage.
	queue.MULP, queue.Weights = 100, nil
	w.open(queue, queue)
	quiet, busy := op.Op{Queue: 0, Name: w.users[0]}, op.Op{Queue: 1, Name: w.users[0]}
	w.call(charge(op.Allocate, quiet, w.container))
	w.call(w.settle()...)
	w.call(charge(op.Allocate, quiet, w.shaped(2)))
	for range 8 {
		w.call(charge(op.Allocate, busy, w.container), advance(w.offer.Promise.Deadline/7))
		w.call(limit(op.AllLimit, quiet, capacity.IgnoreExclusivity), w.headroom(quiet))
	}
}
