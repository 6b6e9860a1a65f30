package control

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/internal/standin/standintest"
)

// world holds either the language's own operations or their stand-ins. Its function pass lets every other goroutine
// run until it blocks.
type world struct {
	start      func(func())
	pass       func(time.Duration)
	send       func(chan int, int)
	receive    func(chan int) (int, bool)
	trySend    func(chan int, int) bool
	tryReceive func(chan int) (value int, open, ready bool)
	close      func(chan int)

	newTimer  func(time.Duration) (<-chan time.Time, timer)
	afterFunc func(time.Duration, func()) timer
	newTicker func(time.Duration) (ring <-chan time.Time, stop func(), reset func(time.Duration))

	withCancel  func(context.Context) (context.Context, context.CancelCauseFunc)
	withTimeout func(context.Context, time.Duration, error) (context.Context, context.CancelFunc)
	after       func(context.Context, func()) func() bool
}

type timer interface {
	Stop() bool
	Reset(time.Duration) bool
}

var language = world{
	start: func(f func()) { go f() },
	pass: func(d time.Duration) {
		time.Sleep(d)
		synctest.Wait()
	},
	send: func(c chan int, v int) { c <- v },
	receive: func(c chan int) (int, bool) {
		v, open := <-c
		return v, open
	},
	trySend:    offer,
	tryReceive: func(c chan int) (int, bool, bool) { return poll(c) },
	close:      func(c chan int) { close(c) },
	newTimer: func(d time.Duration) (<-chan time.Time, timer) {
		t := time.NewTimer(d)
		return t.C, t
	},
	afterFunc: func(d time.Duration, f func()) timer { return time.AfterFunc(d, f) },
	newTicker: func(d time.Duration) (<-chan time.Time, func(), func(time.Duration)) {
		t := time.NewTicker(d)
		return t.C, t.Stop, t.Reset
	},
	withCancel: context.WithCancelCause, withTimeout: context.WithTimeoutCause, after: context.AfterFunc,
}

func offer(c chan int, v int) bool {
	select {
	case c <- v:
		return true
	default:
		return false
	}
}

func poll[T any](c <-chan T) (value T, open, ready bool) {
	select {
	case value, open = <-c:
		return value, open, true
	default:
		return value, false, false
	}
}

var standIns = world{
	start:   Go,
	pass:    schedule.Clock{}.Advance,
	send:    func(c chan int, v int) { To(c).Send(v) },
	receive: func(c chan int) (int, bool) { return ReceiveOK(c) },
	trySend: func(c chan int, v int) bool {
		s := new(Select)
		proxy := To(c).Offer(s, v)
		s.Choose(false)
		_, _, ready := poll(proxy)
		return ready
	},
	tryReceive: func(c chan int) (int, bool, bool) {
		s := new(Select)
		proxy := From(s, c)
		s.Choose(false)
		return poll(proxy)
	},
	close: func(c chan int) { Close(c) },
	newTimer: func(d time.Duration) (<-chan time.Time, timer) {
		t := NewTimer(d)
		return t.C, t
	},
	afterFunc: func(d time.Duration, f func()) timer { return AfterFunc(d, f) },
	newTicker: func(d time.Duration) (<-chan time.Time, func(), func(time.Duration)) {
		t := NewTicker(d)
		return t.C, t.Stop, t.Reset
	},
	withCancel: WithCancelCause, withTimeout: WithTimeoutCause, after: AfterContext,
}

// channelCalls makes each call on a goroutine of its own, so that it may block.
func (w world) channelCalls(r *rand.Rand, note func(...any)) {
	const calls = 16
	c := make(chan int, r.IntN(3))
	var results [calls + 1][4]any
	for i := range results {
		result := &results[i]
		call := []func(){
			func() { w.send(c, i) },
			func() { result[1], result[2] = w.receive(c) },
			func() { result[1] = w.trySend(c, i) },
			func() { result[1], result[2], result[3] = w.tryReceive(c) },
		}[r.IntN(4)]
		if i == calls || r.IntN(20) == 0 {
			call = func() { w.close(c) }
		}
		w.start(func() { result[0] = []any{standintest.Panic(call)} })
		w.pass(0)
		note(results, len(c))
	}
}

func TestChannelsAreLikeTheRealOnes(t *testing.T) {
	standintest.Compare(t, language.channelCalls, standIns.channelCalls)
}

// soon returns a short duration that never ends at the same instant as a call of pass does.
func soon(r *rand.Rand) time.Duration {
	return time.Duration(r.IntN(4))*time.Second + 10*time.Millisecond
}

func (w world) timerCalls(r *rand.Rand, note func(...any)) {
	fired := 0
	ring, plain := w.newTimer(soon(r))
	calling := w.afterFunc(soon(r), func() { fired++ })
	ticks, stopTicks, resetTicks := w.newTicker(soon(r) + time.Second)
	defer stopTicks()
	rang := func(c <-chan time.Time) bool {
		_, _, ready := poll(c)
		return ready
	}
	for range 40 {
		t := []timer{plain, calling}[r.IntN(2)]
		[]func(){
			func() { note(t.Stop()) }, func() { note(t.Reset(soon(r))) }, func() { note(rang(ring), rang(ticks), fired) },
			func() { w.pass(time.Second) }, func() { w.pass(2 * time.Second) },
			stopTicks, func() { resetTicks(soon(r) + time.Second) },
		}[r.IntN(7)]()
	}
}

func TestTimersAreLikeTheRealOnes(t *testing.T) {
	standintest.Compare(t, language.timerCalls, standIns.timerCalls)
}

func (w world) contextCalls(r *rand.Rand, note func(...any)) {
	root, cancelAll := w.withCancel(context.Background())
	defer cancelAll(nil)
	all, ends, fired := []context.Context{root}, []func(){func() {}}, make([]bool, 25)
	for i := range fired {
		parent, cause := all[r.IntN(len(all))], []error{nil, errors.New("a cause")}[r.IntN(2)]
		switch r.IntN(6) {
		case 0:
			ctx, cancel := w.withCancel(parent)
			all, ends = append(all, ctx), append(ends, func() { cancel(cause) })
		case 1:
			ctx, cancel := w.withTimeout(parent, soon(r)+time.Duration(i)*10*time.Millisecond-time.Second, cause)
			all, ends = append(all, ctx), append(ends, cancel)
		case 2:
			stop := w.after(parent, func() { fired[i] = true })
			ends = append(ends, func() { note(stop()) })
		case 3:
			ends[r.IntN(len(ends))]()
		default:
			w.pass(time.Second)
		}
		w.pass(0)
		for _, ctx := range all {
			_, _, done := poll(ctx.Done())
			_, hasDeadline := ctx.Deadline()
			note(done, hasDeadline, ctx.Err(), context.Cause(ctx), fired)
		}
	}
}

func TestContextsAreLikeTheRealOnes(t *testing.T) {
	standintest.Compare(t, language.contextCalls, standIns.contextCalls)
}
