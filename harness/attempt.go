package harness

import (
	"context"
	"time"

	"github.com/headroom/headroom/properties/audit"

	"github.com/headroom/headroom/loadgen/replay"
)

const longestSettling = 5 * time.Second

// attempt is one fresh process on its way through a trial, in the phases begin, settle, run and finish. Once err is
// set, the later phases do nothing but end the process.
type attempt struct {
	entry
	plan  replay.Plan
	depth audit.Depth
	// weighs asks for the process's live memory to be read before and after the window.
	weighs bool
	// process is nil if the plugin did not start.
	process *Plugin
	err     error

	started, filledAt, answered time.Time
	measurement                 *replay.Measurement
	// paused is the part of the window for which the process was stopped, so that another could take its turn.
	paused time.Duration
	// taken is how many cores other work used during the window.
	taken float64
	// harnessPaused is set if the harness itself was paused during the window.
	harnessPaused bool
	// These are the inspections of the process before it was opened, once it was filled, and after the window. All
	// are nil unless weighs is set and the plugin offers inspect.
	empty, filled, timed *replay.Inspection
	findings             audit.Findings
	// inherited holds the departures that the old build shows too. They have been taken out of findings.
	inherited []audit.Departure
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

// settle waits for one refresh if the workers obey their answers, as they do when they place containers. Until its
// first refresh, a stale design would refuse them by the limits of an empty queue, and that is no measure of its
// speed.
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

// finish audits the state that the window left, and ends the process.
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

// hardlyRan reports whether the window had no step, or had no placement in so few steps that a busy machine may be
// the cause.
func (a *attempt) hardlyRan() bool {
	const fewSteps = 64
	steps := a.measurement.Steps()
	return steps == 0 || a.load.Setup.Paired && a.measurement.Placements.Placed == 0 && steps < fewSteps
}

func (a *attempt) failed() bool { return a.err != nil || len(a.findings.Departures) > 0 }

// unlessInterrupted runs a computation that cannot be cancelled, and waits for it. If ctx ends first, it returns the
// error and leaves the computation running, so the caller must not read anything that compute writes.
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
