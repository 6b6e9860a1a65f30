package simulate

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/results"
)

// Version rises whenever the scenario, the scheduler or a metric changes. Each Go plugin
// carries its own copy of the simulator, which is used only if its version is this one.
const Version = 5

type simulation struct {
	link
	meter
	scheduler *scheduler.Scheduler
	scenario  *scheduler.Scenario
	lastWrite time.Duration
}

// Run opens the host's implementation on a virtual clock, and has it schedule
// the scenario's jobs.
func Run(ctx context.Context, host *replay.Host, scenario *scheduler.Scenario) (*results.SimulationMetrics, error) {
	return run(ctx, host, scenario, false)
}

func run(
	ctx context.Context, host *replay.Host, scenario *scheduler.Scenario, skipNothing bool,
) (metrics *results.SimulationMetrics, err error) {
	s, err := open(ctx, host, scenario)
	if err != nil {
		return nil, err
	}
	s.scheduler.SkipNothing = skipNothing
	err = host.Drive(ctx, func(player *op.Player, progress *atomic.Int64) (err error) {
		s.play = playHere(player, progress)
		metrics, err = s.run(ctx, progress)
		return err
	})
	if err != nil {
		return nil, err
	}
	return metrics, host.Close(ctx)
}

func playHere(player *op.Player, progress *atomic.Int64) func([]op.Op) ([]op.Result, error) {
	player.Record = true
	builder := op.NewBuilder()
	var results []op.Result
	return func(batch []op.Op) ([]op.Result, error) {
		results = slices.Grow(results[:0], len(batch))[:len(batch)]
		clear(results)
		for i := range batch {
			packed := builder.Pack(&batch[i])
			results[i].Err = op.Refusal(player.Do(&builder.Program, &packed, &results[i]))
			progress.Add(1)
		}
		return results, nil
	}
}

// RunRemotely is Run for a subject that has no simulator of its own, or one of
// another version. It gives the same result, but costs a call for each decision.
func RunRemotely(
	ctx context.Context, subject replay.Subject, scenario *scheduler.Scenario,
) (*results.SimulationMetrics, error) {
	s, err := open(ctx, subject, scenario)
	if err != nil {
		return nil, err
	}
	s.play = func(batch []op.Op) ([]op.Result, error) {
		history, err := subject.Record(ctx, op.Compile(batch))
		if err != nil {
			return nil, err
		}
		return history[0], nil
	}
	metrics, err := s.run(ctx, new(atomic.Int64))
	if err != nil {
		return nil, err
	}
	return metrics, subject.Close(ctx)
}

func open(ctx context.Context, subject replay.Subject, scenario *scheduler.Scenario) (*simulation, error) {
	s := &simulation{scenario: scenario}
	s.link = link{abilities: abilitiesOf(subject.Declaration()), timer: scheduler.Never, timerStale: true}
	s.scheduler = scheduler.New(scenario, s, s)
	s.meter = newMeter(scenario, s.scheduler.Scale())
	setup := replay.Setup{VirtualClock: s.hasClock}
	for _, q := range scenario.Queues {
		if q.Leaf != nil {
			setup.Queues = append(setup.Queues, *q.Leaf)
		}
	}
	return s, subject.Open(ctx, setup)
}

// run plays the whole scenario. It adds to progress as it goes, so that a supervisor can see that it is alive.
func (s *simulation) run(ctx context.Context, progress *atomic.Int64) (*results.SimulationMetrics, error) {
	for i := range s.scenario.Nodes {
		s.tell(op.Op{Code: op.AddNode, Node: &s.scenario.Nodes[i]})
	}
	for !s.scheduler.Done() && s.err == nil {
		progress.Add(1)
		if err := s.scheduler.Step(); err != nil {
			s.failAt(s.now, "%v", err)
		}
		s.err = cmp.Or(s.err, ctx.Err())
	}
	s.flush()
	return s.metrics(s.now), s.err
}
