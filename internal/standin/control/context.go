package control

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/schedule"
)

// virtualContext wraps a real cancellable context, and gives it a deadline in virtual time.
type virtualContext struct {
	context.Context
	parent context.Context
	// deadline is zero unless the context has a deadline of its own.
	deadline time.Time
	// ownErr is the error with which the context ended, if it ended before its parent did.
	ownErr atomic.Pointer[error]
	cancel context.CancelCauseFunc
}

func newVirtualContext(parent context.Context) *virtualContext {
	s := &virtualContext{parent: parent}
	s.Context, s.cancel = context.WithCancelCause(parent)
	return s
}

func (s *virtualContext) end(err, cause error) {
	if s.Context.Err() == nil {
		s.ownErr.CompareAndSwap(nil, &err)
	}
	s.cancel(cmp.Or(cause, err))
	channels.Lock()
	defer channels.Unlock()
	serve(addressOf(s.Done()))
}

func (s *virtualContext) cancelFor(cause error) {
	schedule.Point()
	s.end(context.Canceled, cause)
	schedule.Point()
}

func (s *virtualContext) Err() error {
	schedule.Point()
	err := s.Context.Err()
	if own := s.ownErr.Load(); err != nil && own != nil {
		return *own
	}
	if errors.Is(err, context.Canceled) {
		// An ancestor ended first. Its error may be a virtual deadline, which the real context sees only as a
		// cancellation.
		return s.parent.Err()
	}
	return err
}

func (s *virtualContext) Deadline() (time.Time, bool) {
	if s.deadline.IsZero() {
		return s.parent.Deadline()
	}
	return s.deadline, true
}

// These stand in for the functions of package context.

func WithCancelCause(parent context.Context) (context.Context, context.CancelCauseFunc) {
	s := newVirtualContext(parent)
	return s, s.cancelFor
}

func WithCancel(parent context.Context) (context.Context, context.CancelFunc) {
	s := newVirtualContext(parent)
	return s, func() { s.cancelFor(nil) }
}

func WithDeadlineCause(parent context.Context, at time.Time, cause error) (context.Context, context.CancelFunc) {
	if earlier, has := parent.Deadline(); has && earlier.Before(at) {
		return WithCancel(parent)
	}
	s := newVirtualContext(parent)
	s.deadline = at
	expire := func() { s.end(context.DeadlineExceeded, cause) }
	left := Until(at)
	if left <= 0 {
		expire()
	}
	stop := schedule.After(left, expire)
	return s, func() {
		stop()
		s.cancelFor(nil)
	}
}

func WithDeadline(parent context.Context, at time.Time) (context.Context, context.CancelFunc) {
	return WithDeadlineCause(parent, at, nil)
}

func WithTimeoutCause(parent context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	return WithDeadlineCause(parent, Now().Add(d), cause)
}

func WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return WithTimeoutCause(parent, d, nil)
}

// AfterContext stands in for [context.AfterFunc].
func AfterContext(ctx context.Context, f func()) (stop func() bool) {
	var settled atomic.Bool
	stopped := make(chan struct{})
	Go(func() {
		choose(true, (&receiving[struct{}]{from: ctx.Done()}).clause(), (&receiving[struct{}]{from: stopped}).clause())
		if !settled.Swap(true) {
			f()
		}
	})
	return func() bool {
		inTime := ctx.Err() == nil && !settled.Swap(true)
		if inTime {
			Close(stopped)
		}
		return inTime
	}
}
