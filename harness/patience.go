package harness

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/awake"
)

// grace is how long a plugin that is overdue may show no sign of life. Only tests change it.
var grace = 15 * time.Second

const (
	// longestOverdue ends the wait for a plugin that shows signs of life and never answers, as in an endless loop.
	longestOverdue = 2 * time.Minute
	lookEvery      = 500 * time.Millisecond
)

// patience says how long to wait for a plugin. Time in which the harness was paused does not count.
//
// For example, let due be 1 s and most be 2 minutes. A frozen plugin is then given up after 16 s, which is due plus
// grace. A plugin that spins for ever is given up after 121 s.
type patience struct {
	// awaited is "answer" or "handshake", for use in messages.
	awaited string
	// due is when the answer is expected. The plugin is not probed for signs of life before then.
	due time.Duration
	// most is the longest wait after due, even for a plugin that shows signs of life. Zero means no limit.
	most    time.Duration
	isAlive func(context.Context) bool
}

// watch returns a context that is cancelled when the wait should end, with the reason as its cause.
func (p patience) watch(ctx context.Context) (limited context.Context, stop func()) {
	limited, giveUp := context.WithCancelCause(ctx)
	go func() { giveUp(p.runOut(limited)) }()
	return limited, func() { giveUp(nil) }
}

func (p patience) runOut(ctx context.Context) error {
	// lastAlive counts from the moment at which the answer was due.
	began, lastAlive := awake.Now(), time.Duration(0)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(lookEvery):
		}
		overdue := awake.Since(began) - p.due
		if overdue > 0 && p.isAlive(ctx) {
			lastAlive = overdue
		}
		switch {
		case overdue-lastAlive >= grace:
			return fmt.Errorf("no %s, and no sign of life for %v", p.awaited, grace)
		case p.most > 0 && overdue >= p.most:
			return fmt.Errorf("no %s %v after one was due", p.awaited, p.most.Round(time.Second))
		}
	}
}
