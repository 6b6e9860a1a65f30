package harness

import (
	"context"
	"time"

	"github.com/headroom/headroom/properties/audit"

	"github.com/headroom/headroom/loadgen/replay"
)

const longestSettling = 5 * time.Second

// attempt is one fresh process on its way through a trial: begin, run, finish.
// Once err is set, the later stages do nothing but end the process.
type attempt struct {
	entry
	plan    replay.Plan
	depth   audit.Depth
	weighs  bool    // the process
	process *Plugin // nil if it did not start
	err     error

	started, filledAt, answered time.Time
	measurement                 *replay.Measurement
	paused                      time.Duration // of the measured window
	taken                       float64       // cores, by other work
	harnessPaused               bool          // during the window
	// What the process held before it was opened, once it was filled, and after the window. All are nil unless it weighs.
	empty, filled, timed *replay.Inspection
	findings             audit.Findings
	inherited            []audit.Departure // which were taken out of the findings
}

// begin starts a process and fills it with the load's users and nodes.
func (a *attempt) begin(ctx context.Context) {
	a.started = time.Now()
	if a.process, a.err = Start(ctx, a.spec); a.err != nil {
		return
	}
	if a.empty = a.weigh(ctx); a.err == nil {
		a.err = a.process.Open(ctx, a.load.Setup)
	}
	if a.err == nil {
		a.err = a.process.Apply(ctx, a.load.Populate)
	}
	a.filled, a.filledAt = a.weigh(ctx), time.Now()
}

func (a *attempt) weigh(ctx context.Context) (inspection *replay.Inspection) {
	if a.err == nil && a.weighs && a.declaration.Has(replay.Inspecting) {
		inspection = new(replay.Inspection)
		*inspection, a.err = a.process.Inspect(ctx)
	}
	return inspection
}

// settle waits for a refresh if the workers obey their answers. Until its first one a stale
// design would refuse them by the limits of an empty queue, which is no measure of its speed.
func (a *attempt) settle(ctx context.Context) {
	if a.err != nil || !a.load.Setup.Paired {
		return
	}
	select {
	case <-time.After(min(a.refresh(), longestSettling) - time.Since(a.filledAt)):
	case <-ctx.Done():
	}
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
	if a.timed = a.weigh(ctx); a.err != nil || a.plugin.Floor {
		return
	}
	trial := audit.Trial{
		Subject: a.process, Load: a.load, Workers: a.measurement.Workers, Options: a.scope, Depth: a.depth,
		Filled: a.filled, Timed: a.timed, GoesOn: a.inheritance != nil,
	}
	var findings audit.Findings
	var err error
	a.err = unlessInterrupted(ctx, func() { findings, err = audit.Run(ctx, trial) })
	if a.err == nil {
		a.findings, a.err = findings, err
	}
}

// hardlyRan reports whether a window has nothing to show, and so few steps that a busy machine may be why.
func (a *attempt) hardlyRan() bool {
	const fewSteps = 64
	steps := a.measurement.Steps()
	return steps == 0 || a.load.Setup.Paired && a.measurement.Placements.Placed == 0 && steps < fewSteps
}

func (a *attempt) failed() bool { return a.err != nil || len(a.findings.Departures) > 0 }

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
