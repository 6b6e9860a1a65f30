package control

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/schedule"
)

// scope is a real context that can be cancelled, with a deadline in virtual time.
type scope struct {
	context.Context
	parent   context.Context
	deadline time.Time // is zero unless it has one of its own
	// ending is the error with which it ended, if that was before its parent did.
	ending atomic.Pointer[error]
	cancel context.CancelCauseFunc
}

func newScope(parent context.Context) *scope {
	s := &scope{parent: parent}
	s.Context, s.cancel = context.WithCancelCause(parent)
	return s
}

func (s *scope) end(err, cause error) {
	if s.Context.Err() == nil {
		s.ending.CompareAndSwap(nil, &err)
	}
	s.cancel(cmp.Or(cause, err))
	channels.Lock()
	defer channels.Unlock()
	serve(addressOf(s.Done()))
}

func (s *scope) cancelFor(cause error) {
	schedule.Point()
	s.end(context.Canceled, cause)
	schedule.Point()
}

func (s *scope) Err() error {
	schedule.Point()
	err := s.Context.Err()
	if own := s.ending.Load(); err != nil && own != nil {
		return *own
	}
	if errors.Is(err, context.Canceled) {
		return s.parent.Err() // which may be a deadline that the real context knows nothing of
	}
	return err
}

func (s *scope) Deadline() (time.Time, bool) {
	if s.deadline.IsZero() {
		return s.parent.Deadline()
	}
	return s.deadline, true
}

// These stand in for the functions of package context.

func WithCancelCause(parent context.Context) (context.Context, context.CancelCauseFunc) {
	s := newScope(parent)
	return s, s.cancelFor
}

func WithCancel(parent context.Context) (context.Context, context.CancelFunc) {
	s := newScope(parent)
	return s, func() { s.cancelFor(nil) }
}

func WithDeadlineCause(parent context.Context, at time.Time, cause error) (context.Context, context.CancelFunc) {
	if earlier, has := parent.Deadline(); has && earlier.Before(at) {
		return WithCancel(parent)
	}
	s := newScope(parent)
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
