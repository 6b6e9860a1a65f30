package control

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/headroom/headroom/internal/schedule"
)

// A plugin's channels stay real channels, which hold the buffered values and know whether they are closed. But no
// thread ever blocks on one for real. A thread that must wait puts its clauses in the channel's queue here, and
// whoever next makes one of them possible performs it, as the Go runtime does. Because the channel is real, code
// without stand-ins can still close it, as a context does.

// channels guards the queues and everything in them. Code that holds it must not reach a scheduling point, or the
// next thread would block on it for real.
var (
	channels sync.Mutex
	queues   = map[unsafe.Pointer][]*clause{}
)

// clause is a send or a receive.
type clause struct {
	operation
	// channel identifies the channel. It is nil for a nil channel.
	channel  unsafe.Pointer
	buffered bool
	waiter   *waiter
}

// operation is the part of a clause that depends on the channel's element type.
type operation interface {
	// try performs the operation on the real channel unless that would block, and reports whether it did.
	try() bool
	// meet hands a value directly from a sender to a receiver, as an unbuffered channel does. It reports false, and
	// does nothing, unless one of the two operations sends and the other receives.
	meet(other operation) bool
}

// waiter is a thread that is blocked in some clauses.
type waiter struct {
	thread  *schedule.Thread
	clauses []*clause
	chosen  *clause
}

// choose performs one of the clauses and returns it. If none is possible yet, it waits if mayBlock is set, and
// otherwise returns nil.
func choose(mayBlock bool, clauses ...*clause) *clause {
	schedule.Point()
	channels.Lock()
	chosen := tryAny(clauses)
	if chosen != nil || !mayBlock {
		channels.Unlock()
		if chosen == nil {
			schedule.TryFailed()
		} else {
			schedule.Point()
		}
		return chosen
	}
	w := &waiter{thread: schedule.Self(), clauses: clauses}
	for _, c := range clauses {
		if c.channel != nil {
			c.waiter, queues[c.channel] = w, append(queues[c.channel], c)
		}
	}
	channels.Unlock()
	w.thread.Sleep(w.poll)
	return w.chosen
}

// tryAny performs the first possible clause and returns it, or returns nil. It begins at a clause that the schedule
// draws, since Go chooses at random among those that are ready.
func tryAny(clauses []*clause) *clause {
	first := 0
	if len(clauses) > 1 {
		first = Rand.IntN(len(clauses))
	}
	for i := range clauses {
		if c := clauses[(first+i)%len(clauses)]; c.perform() {
			return c
		}
	}
	return nil
}

func (c *clause) perform() bool {
	if c.try() {
		serve(c.channel)
		return true
	}
	for _, other := range queues[c.channel] {
		if !c.buffered && c.meet(other.operation) {
			other.complete()
			return true
		}
	}
	return false
}

// serve performs the waiting clauses that a change in a channel has made possible, the oldest first.
func serve(channel unsafe.Pointer) {
	for len(queues[channel]) > 0 {
		i := slices.IndexFunc(queues[channel], (*clause).try)
		if i < 0 {
			return
		}
		queues[channel][i].complete()
	}
}

// complete ends the wait of a clause that has been performed.
func (c *clause) complete() {
	w := c.waiter
	for _, each := range w.clauses {
		queue := slices.DeleteFunc(queues[each.channel], func(queued *clause) bool { return queued.waiter == w })
		if len(queue) == 0 {
			delete(queues, each.channel)
		} else {
			queues[each.channel] = queue
		}
	}
	w.chosen = c
	w.thread.Wake()
}

// poll notices what code with no stand-ins has done to the channels.
func (w *waiter) poll() {
	channels.Lock()
	defer channels.Unlock()
	for _, c := range w.clauses {
		if w.chosen == nil && c.try() {
			c.complete()
		}
	}
}
