package replay

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/headroom/headroom/internal/op"
)

const (
	longestLatency = time.Minute
	// A histogram takes 30 KB at two significant digits and 4 KB at one. If a measurement needs more than
	// maxFineHistograms, its workers get the small kind.
	maxFineHistograms = 4096
)

// crew is what the workers of one Measure share.
type crew struct {
	player      op.Player
	program     *op.Program
	plan        Plan
	placing     *placing     // It is nil if the program places nothing.
	callerLocks []callerLock // There is one for each queue, or none without Plan.CallerLock.
	crowded     bool         // There are more workers than processors.
	workers     []*worker

	began  time.Time // The present window began at this time.
	length time.Duration
	// stop is read after every step and written once a window, so a worker
	// finishes at most one step after it.
	stop atomic.Bool
}

type callerLock struct {
	sync.Mutex
	_ [56]byte
}

func (h *Host) Measure(ctx context.Context, program *op.Program, plan Plan) (*Measurement, error) {
	if err := h.accept(program); err != nil {
		return nil, err
	}
	if len(program.Tapes) == 0 || slices.ContainsFunc(program.Tapes, func(t op.Tape) bool { return len(t) == 0 }) {
		return nil, errors.New("every worker needs a tape")
	}
	placing, err := h.newPlacing(ctx, program, plan.Excess)
	if err != nil {
		return nil, err
	}
	c := h.newCrew(program, plan, placing)
	runtime.GC() // The request's garbage is collected now, so that no window pays for it.
	if _, err := h.window(ctx, c, plan.Warmup); err != nil {
		return nil, err
	}
	for _, w := range c.workers {
		w.reset()
	}
	m, err := profiledIf(plan.Profile, func() (*Measurement, error) { return h.window(ctx, c, plan.Duration) })
	if err != nil {
		return nil, err
	}
	c.collect(m)
	return m, nil
}

func (h *Host) newCrew(program *op.Program, plan Plan, placing *placing) *crew {
	c := &crew{
		player:  h.player,
		program: program,
		plan:    plan,
		placing: placing,
		crowded: len(program.Tapes) > runtime.GOMAXPROCS(0),
	}
	if plan.CallerLock {
		c.callerLocks = make([]callerLock, max(len(h.setup.Queues), 1))
	}
	kinds, digits := program.StepKinds(), 2
	if kinds*len(program.Tapes) > maxFineHistograms {
		digits = 1
	}
	for number, tape := range program.Tapes {
		w := newWorker(c, number, tape)
		for range kinds {
			w.latencies = append(w.latencies, hdrhistogram.New(1, int64(longestLatency), digits))
		}
		c.workers = append(c.workers, w)
	}
	return c
}

// window runs the workers for about d. It lasts until the last has stopped, so
// every step that it counts lies within it.
func (h *Host) window(ctx context.Context, c *crew, d time.Duration) (*Measurement, error) {
	var (
		begin         sync.Once
		running       atomic.Int64
		before, after counters
		ended         time.Time
	)
	c.length = d
	c.stop.Store(false)
	defer c.stop.Store(true)
	running.Store(int64(len(c.workers)))
	err := h.supervise(ctx, len(c.workers), func(worker int, progress *atomic.Int64) error {
		begin.Do(func() {
			before, c.began = readCounters(), time.Now()
			time.AfterFunc(d, func() { c.stop.Store(true) })
		})
		err := c.workers[worker].run(progress)
		if err != nil {
			c.stop.Store(true)
		}
		if running.Add(-1) == 0 {
			ended, after = time.Now(), readCounters()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Measurement{
		Elapsed: ended.Sub(c.began), CPU: after.cpu - before.cpu, Procs: runtime.GOMAXPROCS(0),
		Allocations: after.allocations - before.allocations, AllocatedBytes: after.bytes - before.bytes,
	}, nil
}

func (c *crew) collect(m *Measurement) {
	m.Latencies = c.workers[0].latencies
	if c.placing != nil && c.placing.excess != nil {
		m.Excess = c.placing.excess.worst
	}
	for number, w := range c.workers {
		w.Held = w.placer.holdings()
		m.Placements.Placed += w.placer.counts.Placed
		m.Placements.OverUserLimit += w.placer.counts.OverUserLimit
		m.Placements.OverQueueMaximum += w.placer.counts.OverQueueMaximum
		m.Placements.NodeFull += w.placer.counts.NodeFull
		m.Workers = append(m.Workers, w.Progress)
		m.Asked, m.Refused = m.Asked+w.asked, m.Refused+w.refused
		for kind, histogram := range w.latencies {
			if number > 0 && histogram.TotalCount() > 0 {
				m.Latencies[kind].Merge(histogram) // The ranges are equal, so this drops nothing.
			}
		}
	}
}

// counters are the CPU time and the allocations of the whole process, so that they include an implementation's
// background work.
type counters struct {
	cpu                time.Duration
	allocations, bytes int64
}

func readCounters() counters {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return counters{
		time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), int64(memory.Mallocs), int64(memory.TotalAlloc),
	}
}
