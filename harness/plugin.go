package harness

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/protocol"
)

const (
	// perItem is the time allowed for each operation sent and each user or node that may come back, before an answer
	// is due. It is ten times what the stock plugins need.
	perItem = 10 * time.Microsecond
	// mostPerItem bounds the wait for a plugin that is alive, and does not report its own stall.
	mostPerItem = 100 * time.Millisecond
)

// Plugin is a supervised plugin process, and a [replay.Subject]. Whatever the
// process does, each call returns, with a [*replay.Fault] if the plugin failed.
type Plugin struct {
	spec    Spec
	process *process
	client  *protocol.Client
	// items counts the operations sent since Open, and so bounds the size of the plugin's state.
	items int
}

// Start runs a plugin until Stop is called, or until ctx ends. An error that is not a [*replay.Fault] means that the
// user's input is wrong, as with an unknown option.
func Start(ctx context.Context, spec Spec) (p *Plugin, err error) {
	for {
		// gRPC times a new connection by the wall clock, so a pause of the harness can fail it.
		unpaused := awake.Throughout(func() { p, err = start(ctx, spec) })
		if err == nil || unpaused {
			return p, err
		}
	}
}

func start(ctx context.Context, spec Spec) (*Plugin, error) {
	process, err := launch(ctx, spec.path)
	if err != nil {
		return nil, err
	}
	p := &Plugin{spec: spec, process: process}
	err = p.call(ctx, 0, func(ctx context.Context) (err error) {
		p.client, err = protocol.Connect(ctx, process.connection.Conn, spec.options)
		return err
	})
	if err != nil {
		p.Stop()
		return nil, fmt.Errorf("plugin %s: %w", spec.Label, err)
	}
	return p, nil
}

// Stop ends the process, and returns once it is gone.
func (p *Plugin) Stop() { p.process.stop() }

// call makes a request whose answer is due after the given time. After that time, the harness keeps waiting only
// while the process uses a core or a disk.
func (p *Plugin) call(ctx context.Context, due time.Duration, request func(context.Context) error) error {
	return p.await(ctx, patience{due: due, most: longestOverdue + due, isAlive: p.process.isWorking}, request)
}

// play makes a request that plays a program, and whose answer may hold the whole state. The protocol requires a
// plugin to report its own stalls, so a plugin that is alive and reports none is making progress.
func (p *Plugin) play(ctx context.Context, program *op.Program, request func(context.Context) error) error {
	p.items += program.Len()
	items := time.Duration(p.items)
	wait := patience{due: items * perItem, most: longestOverdue + items*mostPerItem, isAlive: p.isAlive}
	return p.await(ctx, wait, request)
}

// callOpenEnded makes a request that may take any time, so long as the plugin is alive.
func (p *Plugin) callOpenEnded(ctx context.Context, request func(context.Context) error) error {
	return p.await(ctx, patience{isAlive: p.isAlive}, request)
}

func (p *Plugin) await(ctx context.Context, patience patience, request func(context.Context) error) error {
	patience.awaited = "answer"
	limited, stopWatching := patience.watch(ctx)
	defer stopWatching()
	return p.judge(ctx, limited, request(limited))
}

// isAlive reports whether the plugin answers a ping, even with an error. A plugin that is collecting garbage may not
// answer, so one that uses a core counts as alive too.
func (p *Plugin) isAlive(ctx context.Context) bool {
	ping, cancel := context.WithTimeout(ctx, lookEvery)
	defer cancel()
	health := grpc_health_v1.NewHealthClient(p.process.connection.Conn)
	_, err := health.Check(ping, &grpc_health_v1.HealthCheckRequest{Service: "plugin"})
	return status.Code(err) != codes.DeadlineExceeded || p.process.isWorking(ctx)
}

// judge turns the error of a request into a [*replay.Fault] if the plugin is to blame, and into ctx's error if the
// harness was interrupted.
func (p *Plugin) judge(ctx, limited context.Context, err error) error {
	code, fromGRPC := status.FromError(err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		p.Stop()
		return p.process.fault(replay.Timeout, "it is frozen or stuck: "+context.Cause(limited).Error())
	case !fromGRPC:
		if fault, ok := errors.AsType[*replay.Fault](err); ok && fault.Dump == "" {
			fault.Dump = p.process.stderr.String()
		}
		return err
	case code.Code() == codes.Unavailable || code.Code() == codes.Canceled:
		fault, ended := p.process.crash()
		if ctx.Err() != nil || ended && p.process.endedWithHarness(ctx) {
			return ctx.Err()
		} else if ended {
			return fault
		}
	}
	return p.process.fault(replay.Nonsense, fmt.Sprintf("it answered %v: %s", code.Code(), code.Message()))
}

func (p *Plugin) Declaration() replay.Declaration { return p.client.Declaration() }

func (p *Plugin) Open(ctx context.Context, setup replay.Setup) error {
	p.items = 0
	return p.call(ctx, 0, func(ctx context.Context) error { return p.client.Open(ctx, setup) })
}

func (p *Plugin) Apply(ctx context.Context, program *op.Program) error {
	return p.play(ctx, program, func(ctx context.Context) error { return p.client.Apply(ctx, program) })
}

func (p *Plugin) Record(ctx context.Context, program *op.Program) (history [][]op.Result, err error) {
	err = p.play(ctx, program, func(ctx context.Context) error {
		history, err = p.client.Record(ctx, program)
		return err
	})
	return history, err
}

func (p *Plugin) Measure(
	ctx context.Context, program *op.Program, plan replay.Plan,
) (m *replay.Measurement, err error) {
	due := plan.Warmup + p.Declaration().ExtraWarmup + plan.Duration + time.Duration(program.Len())*perItem/20
	err = p.call(ctx, due, func(ctx context.Context) error {
		m, err = p.client.Measure(ctx, program, plan)
		return err
	})
	return m, err
}

func (p *Plugin) Inspect(ctx context.Context) (inspection replay.Inspection, err error) {
	err = p.call(ctx, 0, func(ctx context.Context) error {
		inspection, err = p.client.Inspect(ctx)
		return err
	})
	return inspection, err
}

// Close closes the implementation. It also returns, as a fault, any data race that the process has reported.
func (p *Plugin) Close(ctx context.Context) error {
	if err := p.call(ctx, 0, p.client.Close); err != nil {
		return err
	}
	return p.process.dataRace()
}
