package control

import (
	"reflect"
	"unsafe"

	"github.com/headroom/headroom/internal/schedule"
)

func addressOf[Channel any](channel Channel) unsafe.Pointer {
	return reflect.ValueOf(channel).UnsafePointer()
}

type receiving[T any] struct {
	from  <-chan T
	value T
	open  bool
}

func (r *receiving[T]) clause() *clause {
	return &clause{operation: r, channel: addressOf(r.from), buffered: cap(r.from) > 0}
}

func (r *receiving[T]) try() bool {
	select {
	case r.value, r.open = <-r.from:
		return true
	default:
		return false
	}
}

func (r *receiving[T]) meet(other operation) bool {
	s, sends := other.(*sending[T])
	if sends {
		r.value, r.open = s.value, true
	}
	return sends
}

type sending[T any] struct {
	to    chan<- T
	value T
	// closed is the panic from sending on a closed channel. Another thread may perform the send for a waiting
	// sender, so the panic is kept here and raised in the sender's own thread.
	closed error
}

func (s *sending[T]) clause() *clause {
	return &clause{operation: s, channel: addressOf(s.to), buffered: cap(s.to) > 0}
}

func (s *sending[T]) try() (done bool) {
	defer func() {
		s.closed, _ = recover().(error)
		done = done || s.closed != nil
	}()
	select {
	case s.to <- s.value:
		return true
	default:
		return false
	}
}

func (s *sending[T]) meet(other operation) bool {
	r, receives := other.(*receiving[T])
	return receives && r.meet(s)
}

func (s *sending[T]) end() {
	if s.closed != nil {
		panic(s.closed)
	}
}

// Receive stands in for "<-from".
func Receive[T any](from <-chan T) T {
	value, _ := ReceiveOK(from)
	return value
}

// ReceiveOK stands in for "value, open := <-from".
func ReceiveOK[T any](from <-chan T) (value T, open bool) {
	r := &receiving[T]{from: from}
	choose(true, r.clause())
	return r.value, r.open
}

// Sender wraps a channel to fix the type T before the value is seen. As in a real send, the value then only needs
// to be assignable to T.
type Sender[T any] struct{ to chan<- T }

// To begins a send.
func To[T any](to chan<- T) Sender[T] { return Sender[T]{to} }

// Send stands in for "to <- value".
func (to Sender[T]) Send(value T) {
	s := &sending[T]{to: to.to, value: value}
	choose(true, s.clause())
	s.end()
}

// Close stands in for the built-in function.
func Close[T any](channel chan<- T) {
	schedule.Point()
	func() {
		channels.Lock()
		defer channels.Unlock()
		close(channel)
		serve(addressOf(channel))
	}()
	schedule.Point()
}

// ChannelLoop stands in for ranging over a channel.
type ChannelLoop[T any] struct {
	Key  T
	from <-chan T
}

// OverChannel begins a loop over a channel. Its results have the same shape as those of [OverMap].
func OverChannel[T any](from <-chan T) (value T, _ struct{}, loop *ChannelLoop[T]) {
	return value, struct{}{}, &ChannelLoop[T]{from: from}
}

// Next receives a value, and reports whether there was one.
func (l *ChannelLoop[T]) Next() (open bool) {
	l.Key, open = ReceiveOK(l.from)
	return open
}

// Select controls which case a select statement takes. The statement stays in the source, but each case is
// rewritten to receive from a proxy channel. An added last case calls [Select.Choose], which performs one
// of the real operations and makes only its proxy ready:
//
//	select {                      select {
//	case v := <-a:                case v := <-From(s, a):
//	case b <- 1:        becomes   case <-To(b).Offer(s, 1):
//	                              case <-s.Choose(true):
//	}                             }
type Select struct {
	clauses []*clause
	// signals[i] makes the proxy of clauses[i] ready.
	signals []func()
}

// From returns the proxy of a receive.
func From[T any](s *Select, from <-chan T) <-chan T {
	r, proxy := &receiving[T]{from: from}, make(chan T, 1)
	s.clauses, s.signals = append(s.clauses, r.clause()), append(s.signals, func() {
		if r.open {
			proxy <- r.value
		} else {
			close(proxy)
		}
	})
	return proxy
}

// Offer returns the proxy of a send.
func (to Sender[T]) Offer(s *Select, value T) <-chan struct{} {
	send, proxy := &sending[T]{to: to.to, value: value}, make(chan struct{})
	s.clauses, s.signals = append(s.clauses, send.clause()), append(s.signals, func() {
		send.end()
		close(proxy)
	})
	return proxy
}

// Choose performs one case, and returns a channel that is never ready.
func (s *Select) Choose(mayBlock bool) <-chan struct{} {
	chosen := choose(mayBlock, s.clauses...)
	for i, c := range s.clauses {
		if c == chosen {
			s.signals[i]()
		}
	}
	return nil
}
