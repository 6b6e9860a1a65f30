package simulate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/virtual"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/results"
)

const (
	partition = capacity.DefaultPartition
	mode      = capacity.RespectExclusivity

	never = time.Duration(math.MaxInt64)
	// horizon leaves room to add any time of a trace without overflow.
	horizon = 200 * 365 * 24 * time.Hour
)

// Run opens the host's implementation on a virtual clock, and has it schedule
// the scenario's jobs.
func Run(ctx context.Context, host *replay.Host, scenario *Scenario) (*results.SimulationMetrics, error) {
	return run(ctx, host, scenario, false)
}

func run(ctx context.Context, host *replay.Host, scenario *Scenario, skipNothing bool) (*results.SimulationMetrics, error) {
	setup := replay.Setup{VirtualClock: true}
	for _, q := range scenario.Queues {
		if q.Leaf != nil {
			setup.Queues = append(setup.Queues, *q.Leaf)
		}
	}
	if err := host.Open(ctx, setup); err != nil {
		return nil, err
	}
	var metrics *results.SimulationMetrics
	err := host.Drive(ctx, func(player *op.Player, progress *atomic.Int64) error {
		s := newSimulation(scenario, player, progress)
		s.deadline, s.skipNothing = host.Declaration().Promise.Deadline, skipNothing
		for s.unfinished+len(s.arrivals) > 0 && s.err == nil {
			s.step()
			s.err = cmp.Or(s.err, ctx.Err())
		}
		metrics = s.metrics()
		return s.err
	})
	if err != nil {
		return nil, err
	}
	return metrics, host.Close(ctx)
}

type simulation struct {
	*Scenario
	clock    *virtual.Clock
	deadline time.Duration // that the implementation promises
	progress *atomic.Int64
	err      error // the first, which ends the run
	// skipNothing runs every heartbeat and every round of preemption, so that a
	// test can show that the skipped ones change nothing.
	skipNothing bool

	scale   scale
	cluster cluster
	root    *queue
	waiting *btree.BTreeG[*queue] // the leaves in which somebody asks
	users   []*user

	now        time.Duration
	lastWrite  time.Duration
	nextRound  time.Duration // of preemption
	arrivals   []Job
	unfinished int
	events     *btree.BTreeG[event]
	serial     int64 // numbers containers and events in the order of their making
	meter      meter
}

// event is the end of a container, or a delayed request.
type event struct {
	at        time.Duration
	serial    int64
	container *container
	request   *request
}

func ordered[T any](less func(a, b T) bool) *btree.BTreeG[T] {
	return btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})
}

func newSimulation(scenario *Scenario, player *op.Player, progress *atomic.Int64) *simulation {
	s := &simulation{
		Scenario: scenario, clock: player.Clock, progress: progress, arrivals: scenario.Jobs,
		waiting: ordered(func(a, b *queue) bool { return a.number < b.number }),
		events:  ordered(func(a, b event) bool { return a.at < b.at || a.at == b.at && a.serial < b.serial }),
	}
	s.cluster = newCluster(scenario.Nodes, scenario.Heartbeat, player.Tracker)
	for _, node := range scenario.Nodes {
		s.accept(op.AddNode, node.ID, player.Tracker.Add(node))
	}
	s.buildQueues(player.Managers)
	s.meter = newMeter(s)
	return s
}

func (s *simulation) nextSerial() int64 {
	s.serial++
	return s.serial
}

// accept ends the run if the implementation refused a valid operation.
func (s *simulation) accept(code op.Code, name string, err error) {
	s.progress.Add(1)
	if err != nil {
		s.fail("%v of %q was refused: %v", code, name, err)
	}
}

func (s *simulation) fail(format string, args ...any) {
	if s.err == nil {
		s.err = &replay.RefusedError{Message: fmt.Sprintf("at %v, ", s.now) + fmt.Sprintf(format, args...)}
	}
}

// step does the next thing. At one instant, refreshes come first, then the ends
// of containers, arrivals, preemption and a heartbeat.
func (s *simulation) step() {
	s.progress.Add(1)
	refresh, end, arrival := s.nextRefresh(), never, never
	if first, ok := s.events.Min(); ok {
		end = first.at
	}
	if len(s.arrivals) > 0 {
		arrival = s.arrivals[0].Submit
	}
	round, turn, heartbeat := s.nextPreemption(), s.nextTurn(), never
	if turn >= 0 {
		heartbeat = s.cluster.timeOf(turn)
	}
	if s.unfinished > 0 && min(end, round, heartbeat) == never && !s.mayChangeAnswers(refresh) {
		s.abandonOne()
		return
	}
	if s.skipNothing {
		round, turn = s.firstRound(), s.cluster.firstTurn(s.now)
		heartbeat = s.cluster.timeOf(turn)
	}

	next := min(refresh, end, arrival, round, heartbeat)
	if next > horizon {
		s.fail("the jobs would take more than 200 years: give them a larger cluster")
		return
	}
	s.meter.elapse(s, next-s.now)
	s.clock.Advance(next - s.now)
	switch s.now = next; next {
	case refresh:
		for q := range s.waitingQueues {
			if s.mayChangeAnswers(refresh) {
				q.reconsider()
			}
		}
	case end:
		if e, _ := s.events.PopMin(); e.container != nil {
			s.complete(e.container)
		} else {
			s.ask(e.request, e.request.Count)
		}
	case arrival:
		s.submit(&s.arrivals[0])
		s.arrivals = s.arrivals[1:]
	case round:
		s.preempt()
	default:
		s.heartbeat(s.cluster.take(turn))
	}
}

// nextRefresh is when an answer may next change with no write: as a timer of
// the implementation runs, and at the latest by its deadline. Without this a
// refused user would wait for the next write, and so far too long.
func (s *simulation) nextRefresh() time.Duration {
	next := never
	if wait, set := s.clock.Next(); set {
		next = s.now + min(wait, horizon)
	}
	if exact := s.lastWrite + s.deadline; exact > s.now && s.waiting.Len() > 0 {
		next = min(next, exact)
	}
	return next
}

// mayChangeAnswers gives up on a refresh long after the last write, since some
// implementation's timer may run for ever.
func (s *simulation) mayChangeAnswers(refresh time.Duration) bool {
	return refresh-s.lastWrite <= max(s.deadline, time.Minute)
}

func (s *simulation) waitingQueues(yield func(*queue) bool) { s.waiting.Scan(yield) }
