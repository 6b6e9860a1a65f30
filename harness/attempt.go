package harness

import (
	"context"
	"time"

	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/loadgen/replay"
)

const longestSettling = 5 * time.Second

// attempt is one fresh process on its way through a trial: begin, run, finish.
// Once err is set, the later stages do nothing but end the process.
type attempt struct {
	entry
	plan    replay.Plan
	process *Plugin // nil if it did not start
	err     error

	started, answered time.Time
	measurement       *replay.Measurement
	paused            time.Duration // of the measured window
	taken             float64       // cores, by other work
	harnessPaused     bool          // during the window
	audit             loadgen.Audit
}

// begin starts a process and fills it with the load's users and nodes.
func begin(ctx context.Context, e entry, plan replay.Plan) *attempt {
	a, load := &attempt{entry: e, plan: plan, started: time.Now()}, e.load
	a.process, a.err = Start(ctx, e.spec)
	if a.err != nil {
		return a
	}
	a.err = a.process.Open(ctx, load.Setup)
	if a.err != nil {
		return a
	}
	a.err = a.process.Apply(ctx, load.Populate)
	if a.err != nil || !load.Setup.Paired {
		return a
	}
	// Workers that place obey their answers. Until its first refresh a stale design
	// would refuse them by the limits of an empty queue, which is no measure of its speed.
	select {
	case <-time.After(min(e.refresh(), longestSettling)):
	case <-ctx.Done():
	}
	return a
}

// run measures one window.
func (a *attempt) run(ctx context.Context) {
	if a.err != nil {
		return
	}
	a.measurement, a.err = a.process.Measure(ctx, a.load.Tapes, a.plan)
	a.answered = time.Now()
}

// finish audits what the window left, and ends the process.
func (a *attempt) finish(ctx context.Context) {
	if a.process == nil {
		return
	}
	defer a.process.Stop()
	if a.err != nil || a.plugin.Floor {
		return
	}
	var audit loadgen.Audit
	var err error
	a.err = unlessInterrupted(ctx, func() { audit, err = a.load.Audit(ctx, a.process, a.measurement.Workers) })
	if a.err == nil {
		a.audit, a.err = audit, err
	}
}

func (a *attempt) failed() bool { return a.err != nil || a.audit.AccountingError != "" }

// unlessInterrupted waits for a computation that cannot be stopped, or else
// leaves it behind when ctx ends. After an error, nothing that it writes may be read.
func unlessInterrupted(ctx context.Context, compute func()) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		compute()
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
