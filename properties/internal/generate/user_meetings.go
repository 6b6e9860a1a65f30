package generate

import (
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// userActions draws what a few users do in one part of a meeting.
type userActions struct {
	*world
	partitions []string
	mode       capacity.Mode
	// unit is the amount of most allocations and releases.
	unit capacity.Resource
}

func (m userActions) writes() []action {
	writes := []action{m.lifecycle, m.lifecycle, m.allocate, m.allocate, m.release, m.release, m.leave, m.reconfigure}
	if m.offer.Offers(op.TryAllocate) {
		writes = append(writes, m.try, m.try, m.try)
	}
	return writes
}

func (m userActions) reads() []action {
	reads := []action{m.readLimit, m.decide, m.decide, m.readHeadroom, m.list}
	if m.offer.Promise.Deadline > 0 {
		reads = append(reads, m.tick, m.tick, m.tick)
	}
	return reads
}

// userMeetings has workers meet in a users manager.
func userMeetings(w *world) {
	m := newUserActions(w, 0.2)
	m.warmUp()
	m.meet(m.writes(), m.reads())
	m.look()
	// Some damage shows only in what later writes do.
	if m.chance(0.5) {
		m.call(m.tape(m.Intn(3), m.writes()...)...)
		m.fillUp()
		m.look()
	}
	// A last write leaves background work pending, which can then race with Close.
	if m.chance(0.2) {
		m.call(m.allocate()...)
	}
}

// largeUserMeetings has workers meet in a queue that has had many users, and may have lost most of them.
func largeUserMeetings(w *world) {
	m := newUserActions(w, 0.2)
	others := numbered("other", w.nearThreshold()+pick(w, 0, 2))
	for _, user := range others {
		w.call(charge(op.Allocate, op.Op{Name: user}, w.sliver()))
	}
	m.warmUp()
	leave := func(user string) op.Op {
		return charge(op.Release, op.Op{Name: user}, m.model.Users(0).Used(user, capacity.DefaultPartition))
	}
	for loses := w.chance(0.5); loses && len(others) > 2; others = others[1:] {
		w.call(leave(others[0]))
	}
	lose := func() []op.Op { return []op.Op{leave(pick(w, others...))} }
	gain := func() []op.Op {
		return []op.Op{charge(op.Allocate, op.Op{Name: pick(w, "new1", "new2", "new3")}, w.sliver())}
	}
	m.meet([]action{lose, lose, gain, gain, m.lifecycle, m.allocate, m.reconfigure}, m.reads())
	m.look()
}

// agedUserMeetings has workers meet after thousands of writes, in a queue so large that they move no limit.
func agedUserMeetings(w *world) {
	w.drawLargeScale()
	w.users = userNames(2)
	m := userActions{world: w, partitions: partitions[:1], unit: w.sliver()}
	m.openQueues()
	at := op.Op{Name: w.users[0]}
	m.call(append(arrival(at, 1), charge(op.Allocate, at, w.container))...)
	m.warmUp()
	m.call(limit(op.ActiveLimit, at, m.mode))
	charges := []op.Op{charge(op.Allocate, at, m.unit), charge(op.Release, at, m.unit)}
	passing := op.Op{Name: pick(w, at.Name, "passing")}
	m.age(pick(w, charges, charges, append(arrival(passing, 9), event(op.Finish, passing, 9)))...)
	m.call(charges[0])
	m.meet([]action{m.allocate, m.release}, m.reads())
	m.look()
}

// edgeMeetings has workers meet where a container or two decide whether a user may
// have more, in a queue so large that a design may hold such charges back.
func edgeMeetings(w *world) {
	w.drawLargeScale()
	w.users = userNames(1 + w.Intn(3))
	m := userActions{world: w, partitions: partitions[:1], unit: pick(w, w.container, w.container, w.sliver())}
	m.openQueues()
	for _, user := range w.users {
		m.introduce(user)
	}
	m.approachLimit()
	m.warmUp()
	m.call(m.tape(w.Intn(3), m.allocate, m.release)...)
	writes, reads := []action{m.allocate, m.release}, []action{m.decide, m.decide, m.readLimit}
	if w.offer.Offers(op.TryAllocate) {
		writes = append(writes, m.try, m.try)
	}
	if w.offer.Promise.Deadline > 0 {
		reads = append(reads, m.tick)
	}
	m.meet(writes, reads)
	at, direction := op.Op{Name: w.users[0]}, pick(w, op.Allocate, op.Allocate, op.Release)
	for range 3 {
		m.call(limit(op.MayAssign, at, m.mode), charge(direction, at, m.unit))
	}
	m.look()
}

// sharedRoom has workers use up, in many small charges, the room that is left before an answer
// changes. A design that has shared that room out among its processors must not have shared out more.
func sharedRoom(w *world) {
	const workers, mostInRace, mostCharges = 3, 18, 600
	w.drawScale()
	w.users = userNames(2 + w.Intn(3))
	w.nearlyFull()
	m := userActions{world: w, partitions: partitions[:1]}
	m.unit = resource(max(w.container.MemoryMB/pick[int64](w, 3, 8, 8, 32, 32, 128), 1), 0)
	code := pick(w, op.TryAllocate, op.TryAllocate, op.Allocate, op.Release)
	if !w.offer.Offers(code) {
		code = op.Allocate
	}
	question := limit(op.ActiveLimit, m.at(), m.mode)
	m.call(question, charge(code, m.at(), m.unit), question)

	after := w.model.Clone()
	before := after.Do(&question).Amount
	var charges []op.Op
	for len(charges) < mostCharges {
		next := charge(code, m.at(), m.unit)
		charges = append(charges, next)
		isRefused := after.Do(&next).Decision != capacity.Granted && code == op.TryAllocate
		if len(charges) > workers && (isRefused || after.Do(&question).Amount != before) {
			break
		}
	}
	// The first charges are plain calls. They need no workers, since a schedule can move one caller from processor
	// to processor.
	alone := max(len(charges)-mostInRace, 0)
	m.call(charges[:alone]...)
	tapes := make([][]op.Op, workers)
	for n, next := range charges[alone:] {
		tapes[n%workers] = append(tapes[n%workers], next)
	}
	m.together(script.Race, 0, tapes...)
	m.call(question)
	m.look()
}

// oneWriteMeetings has a reader meet a single write, and the refresh after it.
func oneWriteMeetings(w *world) {
	m := newUserActions(w, 0.2)
	m.warmUp()
	m.call(m.settle()...)
	writer, reader := m.tape(pick(w, 1, 1, 2), m.settledWrite), m.tape(1+m.Intn(3), m.readLimit, m.readLimit,
		m.decide, m.readHeadroom)
	m.together(script.Watch, 0, writer, reader)
}

// singleWrites has a reader watch a long series of writes, each of which settles before the next.
func singleWrites(w *world) {
	m := newUserActions(w, 0.2)
	m.call(m.settle()...)
	writer, reader := m.tape(60, m.settledWrite), m.tape(600, m.readLimit, m.readLimit, m.decide, m.readHeadroom)
	m.together(script.Watch, 0, writer, reader)
}

// newUserActions opens queues whose users are in all sorts of states, often one container from a refusal. The
// argument labelled is the chance that they use a partition other than the default one.
func newUserActions(w *world, labelled float64) userActions {
	w.drawScale()
	w.users, w.size = userNames(pick(w, 1, 2, 2, 3)), pick[int64](w, 10, 100, 4000, 100_000, 100_000)
	m := userActions{world: w, partitions: []string{capacity.DefaultPartition}}
	if w.chance(labelled) {
		m.partitions = pick(w, partitions[:2], partitions[:2], partitions[1:2])
	}
	if w.chance(0.2) {
		m.mode = capacity.IgnoreExclusivity
	}
	if w.chance(0.25) {
		w.nearlyFull()
		m.partitions, m.unit = partitions[:1], w.sliver()
		return m
	}
	m.unit = pick(w, w.container, w.sliver(), w.shaped(2), w.shaped(1+w.size/200), w.shaped(1+w.size/8))
	m.openQueues()
	for _, user := range w.users {
		m.introduce(user)
	}
	if w.chance(0.05) {
		for _, user := range numbered("other", w.nearGrowth()) {
			w.call(charge(op.Allocate, op.Op{Name: user}, w.container))
		}
	}
	if w.chance(0.2) {
		m.approachLimit()
	}
	return m
}

func (m userActions) openQueues() {
	queue := pick(m.world, m.sensitiveQueue, m.sensitiveQueue, m.queue)()
	// At MULP 100 the limits seldom change, which lets a design take its fastest path.
	if m.chance(0.2) {
		queue.MULP = 100
	}
	if m.chance(0.3) {
		queue.Weights[m.users[0]] = 2
	}
	for _, name := range m.partitions {
		queue.Partitions[name] = m.partition()
	}
	m.open(slices.Repeat([]capacity.Queue{queue}, pick(m.world, 1, 1, 1, 1, 1, 2))...)
}

// introduce gives a user its initial state. That is often just one application or one allocation, so that a single
// write can remove the user.
func (m userActions) introduce(user string) {
	at := m.at()
	at.Name = user
	if m.chance(0.2) {
		return
	}
	m.call(arrival(at, 1)[:pick(m.world, 0, 1, 2, 3, 3, 3)]...)
	if m.chance(0.7) {
		m.call(charge(op.Allocate, at, pick(m.world, m.unit, m.unit.Scale(3), m.shaped(1+m.size/3), m.shaped(1+m.size))))
	}
}

// approachLimit takes the first user to where a unit or two decide whether it may have more.
func (m userActions) approachLimit() {
	e := edge{m.world, op.Op{Name: m.users[0], Partition: m.partitions[0]}, m.unit, m.mode}
	ask := limit(op.MayAssign, e.mover, m.mode)
	distance := e.distanceTo(func(model *script.Model) outcome { return outcome{model.Do(&ask).Granted} })
	if distance < 2*int(m.size) {
		m.call(charge(op.Allocate, e.mover, m.unit.Scale(float64(max(distance+1-m.Intn(4), 0)))))
	}
}

// warmUp makes a few calls that fill the subject's caches, and at times leaves a write that has not settled.
func (m userActions) warmUp() {
	if m.chance(0.7) {
		m.call(m.settle()...)
	}
	actions := []action{m.readLimit, m.readLimit, m.decide, m.allocate, m.release}
	// If decisions may be stale, the state after a try-allocate is uncertain, and no workers could follow it.
	if script.DecidesExactly(m.offer.Promise) {
		actions = append(actions, m.try, m.try)
	}
	if m.chance(0.6) {
		m.call(m.readLimit()...)
	}
	m.call(m.tape(pick(m.world, 0, 0, 1, 2, 4), actions...)...)
}

func (m userActions) at() op.Op {
	user := pick(m.world, m.users[0], pick(m.world, m.users...), pick(m.world, m.users...))
	return op.Op{Queue: m.Intn(len(m.script.Setup.Queues)), Name: user, Partition: pick(m.world, m.partitions...)}
}

// lifecycle submits an application, or changes the state of an existing one.
func (m userActions) lifecycle() []op.Op {
	at := m.at()
	apps := m.model.Users(at.Queue).Apps(at.Name)
	if len(apps) == 0 || m.chance(0.2) {
		return arrival(at, capacity.AppID(1+m.Intn(3)))[:pick(m.world, 1, 1, 1, 3)]
	}
	return []op.Op{
		event(pick(m.world, op.Start, op.Ask, op.Ask, op.Satisfied, op.Satisfied, op.Finish), at, pick(m.world, apps...)),
	}
}

func (m userActions) allocate() []op.Op {
	return []op.Op{charge(op.Allocate, m.at(), pick(m.world, m.unit, m.unit, m.unit, m.unit, m.amount()))}
}

func (m userActions) release() []op.Op {
	at := m.at()
	used := m.model.Users(at.Queue).Used(at.Name, at.Partition)
	if used.IsZero() {
		return []op.Op{charge(op.Allocate, at, m.unit), charge(op.Release, at, m.unit)}
	}
	return []op.Op{
		charge(op.Release, at, pick(m.world, used, used.Least(m.unit), used.Least(m.unit), used.Least(m.unit))),
	}
}

// leave takes from a user all that it has in one partition, and its applications.
func (m userActions) leave() (ops []op.Op) {
	at := m.at()
	for _, app := range m.model.Users(at.Queue).Apps(at.Name) {
		ops = append(ops, event(op.Finish, at, app))
	}
	if used := m.model.Users(at.Queue).Used(at.Name, at.Partition); !used.IsZero() {
		ops = slices.Insert(ops, m.Intn(len(ops)+1), charge(op.Release, at, used))
	}
	return ops
}

func (m userActions) try() []op.Op {
	at := m.at()
	return []op.Op{try(at, pick(m.world, m.unit, m.unit, m.unit, m.room(at, m.mode)), m.mode)}
}

func (m userActions) reconfigure() []op.Op {
	queue := m.at().Queue
	return []op.Op{{Code: op.Reconfigure, Queue: queue, Settings: m.changed(queue)}}
}

// settledWrite draws a few writes, and waits after each for the limits to settle. At times it reads a limit before
// the wait.
func (m userActions) settledWrite() (ops []op.Op) {
	for _, write := range pick(m.world, m.lifecycle, m.lifecycle, m.allocate, m.release, m.leave, m.reconfigure)() {
		ops = append(ops, write)
		if m.chance(0.3) {
			ops = append(ops, m.readLimit()...)
		}
		ops = append(ops, m.settle()...)
	}
	return ops
}

func (m userActions) readLimit() []op.Op {
	return []op.Op{limit(pick(m.world, op.ActiveLimit, op.ActiveLimit, op.AllLimit), m.at(), m.mode)}
}

func (m userActions) decide() []op.Op       { return []op.Op{limit(op.MayAssign, m.at(), m.mode)} }
func (m userActions) readHeadroom() []op.Op { return []op.Op{m.headroom(m.at())} }

func (m userActions) list() []op.Op {
	return []op.Op{{Code: pick(m.world, op.Users, op.ActiveUsers), Queue: m.at().Queue}}
}

func (m userActions) tick() []op.Op {
	return []op.Op{advance(m.offer.Promise.Deadline / pick(m.world, time.Duration(1), 2))}
}

// fillUp tries for one unit more than the queue probably has room for, and then for just that.
func (m userActions) fillUp() {
	at := m.at()
	// A user that holds nothing is never stopped by its limit, so only the queue's maximum decides.
	at.Name = stranger
	room := m.room(at, m.mode)
	m.call(try(at, room.Add(resource(1, 0)), m.mode), try(at, room, m.mode))
}

// look reads what the meeting could have changed, both at once and after the limits have settled.
func (m userActions) look() {
	for queue := range m.script.Setup.Queues {
		m.call(op.Op{Code: op.Users, Queue: queue}, op.Op{Code: op.ActiveUsers, Queue: queue})
	}
	if m.offer.Promise.Guarantee == capacity.Bounded && m.offer.Promise.Deadline > 0 {
		m.lookAtLimits()
	}
	m.call(m.settle()...)
	m.lookAtLimits()
}

func (m userActions) lookAtLimits() {
	for queue := range m.script.Setup.Queues {
		for _, partition := range m.partitions {
			at := op.Op{Queue: queue, Name: stranger, Partition: partition}
			// With the queue's limit just above its usage, a stranger's headroom shows that usage.
			usage, _ := m.model.Users(queue).Totals(partition)
			headroom := charge(op.Headroom, at, usage.All.Add(m.container))
			headroom.Free = m.shaped(2 * m.size)
			m.call(limit(op.AllLimit, at, m.mode), headroom)
			for _, user := range m.users {
				at.Name = user
				m.call(limit(op.ActiveLimit, at, m.mode), limit(op.MayAssign, at, m.mode))
			}
		}
	}
}
