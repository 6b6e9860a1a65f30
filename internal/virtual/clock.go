// Package virtual provides a clock that moves only when it is told to.
package virtual

import (
	"slices"
	"sync"
	"time"
)

// Clock is a [capacity.Clock] in virtual time. Its zero value is ready.
type Clock struct {
	mu      sync.Mutex
	elapsed time.Duration
	timers  []*timer // timers are sorted by due time, and then by age.
}

type timer struct {
	due  time.Duration
	call func()
}

// Now returns the Unix epoch plus all that Advance has added.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Unix(0, 0).Add(c.elapsed)
}

// AfterFunc has Advance call f once d has passed.
func (c *Clock) AfterFunc(d time.Duration, f func()) (stop func() bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &timer{c.elapsed + max(d, 0), f}
	at := len(c.timers)
	for at > 0 && c.timers[at-1].due > t.due {
		at--
	}
	c.timers = slices.Insert(c.timers, at, t)
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		waiting := len(c.timers)
		c.timers = slices.DeleteFunc(c.timers, func(each *timer) bool { return each == t })
		return len(c.timers) < waiting
	}
}

// Next returns how far off the next timer is, if there is one.
func (c *Clock) Next() (time.Duration, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.timers) == 0 {
		return 0, false
	}
	return c.timers[0].due - c.elapsed, true
}

// Advance moves the clock on by d. It returns once every timer that fell due,
// including those set meanwhile, has run at its own time.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	end := c.elapsed + d
	for len(c.timers) > 0 && c.timers[0].due <= end {
		t := c.timers[0]
		c.timers, c.elapsed = c.timers[1:], t.due
		c.mu.Unlock()
		t.call()
		c.mu.Lock()
	}
	c.elapsed = max(c.elapsed, end)
	c.mu.Unlock()
}
