// Package awake is a clock that stands still while this process does not run, as after Ctrl-Z or in a suspended
// job. Deadlines and budgets use it, so that such a pause does not make a plugin time out or use up a budget.
package awake

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

const (
	readEvery = 250 * time.Millisecond
	// longestGap is the most that the time between two readings counts for. A pause of an hour adds one second.
	longestGap = time.Second
	// A gap longer than this is too long to be a wait for a core, so it counts as a pause.
	longestWaitForCore = 5 * time.Second
)

// clock is read every readEvery while the process runs, so a much longer gap between readings means a pause.
type clock struct {
	mu      sync.Mutex
	read    time.Time
	elapsed time.Duration
	pauses  int
}

var process = sync.OnceValue(func() *clock {
	c := &clock{read: time.Now()}
	c.keepReading()
	return c
})

func (c *clock) keepReading() {
	c.advance()
	time.AfterFunc(readEvery, c.keepReading)
}

func (c *clock) advance() (elapsed time.Duration, pauses int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	gap := now.Sub(c.read)
	c.read, c.elapsed = now, c.elapsed+min(gap, longestGap)
	if gap > longestWaitForCore {
		c.pauses++
	}
	return c.elapsed, c.pauses
}

// Instant is a reading of the clock.
type Instant time.Duration

// Now reads the clock.
func Now() Instant {
	elapsed, _ := process().advance()
	return Instant(elapsed)
}

// Since returns for how long the process has run since then.
func Since(then Instant) time.Duration { return time.Duration(Now() - then) }

// Throughout calls work, and reports whether the process ran for all of that time. SIGCONT reveals any stop by a
// signal. A frozen container gets no signal, so a long gap between readings counts too.
func Throughout(work func()) bool {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	_, before := process().advance()
	work()
	_, after := process().advance()
	signal.Stop(continued)
	return len(continued) == 0 && after == before
}
