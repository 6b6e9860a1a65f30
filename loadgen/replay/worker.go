package replay

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

const (
	// A sleep overshoots by about a millisecond, so a worker that keeps to a rate spins for the last spinFor before a
	// step is due. It sleeps no longer than longestNap at a time, so that the watchdog sees progress.
	spinFor    = 2 * time.Millisecond
	longestNap = 10 * time.Millisecond
)

type worker struct {
	Progress
	crew           *crew
	number         int
	tape           op.Tape
	random         rand.PCG
	turn, turnEnds int64 // The worker may yield every turn steps, and next when Steps reaches turnEnds.
	asked, refused int64
	latencies      []*hdrhistogram.Histogram // There is one for each kind of step.
	placer         placer
	out            op.Result
	_              [64]byte // This padding keeps the next worker off these cache lines.
}

func newWorker(c *crew, number int, tape op.Tape) *worker {
	turn := turnLength(c.plan.SampleEvery, len(c.program.Tapes))
	return &worker{
		crew: c, number: number, tape: tape, random: *rand.NewPCG(uint64(number), 0),
		turn: turn, turnEnds: turn, placer: c.placing.newPlacer(),
	}
}

// reset forgets the counts of the warm-up, but not the position on the tape.
func (w *worker) reset() {
	w.Steps, w.turnEnds, w.asked, w.refused = 0, w.turn, 0, 0
	w.placer.counts = Placements{}
	for _, histogram := range w.latencies {
		if histogram.TotalCount() > 0 {
			histogram.Reset()
		}
	}
}

func (w *worker) run(progress *atomic.Int64) error {
	if w.crew.plan.Rate > 0 {
		return w.runAtRate(progress)
	}
	return w.runClosed(progress)
}

// goesOn reports whether the worker should take another step. The first worker takes one step however late it gets a
// core, so that no window is empty.
func (w *worker) goesOn() bool { return !w.crew.stop.Load() || w.number == 0 && w.Steps == 0 }

// runClosed takes steps as fast as it can. It times only a sample of them, as two reads of the clock cost as much as a
// step.
func (w *worker) runClosed(progress *atomic.Int64) error {
	for c := w.crew; w.goesOn(); progress.Add(1) {
		for untimed := w.gap(); untimed > 0; {
			batch := min(untimed, int(w.turnEnds-w.Steps))
			if _, err := w.steps(batch); err != nil || c.stop.Load() {
				return err
			}
			untimed -= batch
			progress.Add(1)
			w.takeTurns()
		}
		if err := w.timedStep(time.Since(c.began)); err != nil {
			return err
		}
	}
	return nil
}

// gap returns how many steps to leave untimed. It is random, so that the samples do not line up with a pattern in the
// tape or with the yields. With a SampleEvery of 64 it is from 0 to 126, which makes one step in 64 a timed one.
func (w *worker) gap() int {
	return int(w.random.Uint64() % uint64(2*max(w.crew.plan.SampleEvery, 1)-1))
}

// runAtRate takes steps at the plan's rate. It times every step from when it was due, which charges a stall to each
// step that it delayed.
func (w *worker) runAtRate(progress *atomic.Int64) error {
	c := w.crew
	for next := float64(w.number); w.goesOn(); progress.Add(1) {
		due := time.Duration(min(next/c.plan.Rate*float64(time.Second), 1<<62))
		now := time.Since(c.began)
		switch idle := min(due, c.length) - now; {
		case idle > spinFor:
			time.Sleep(min(idle-spinFor, longestNap))
		case now < due:
			runtime.Gosched()
		default:
			if err := w.timedStep(due); err != nil {
				return err
			}
			next += float64(len(c.workers))
		}
	}
	return nil
}

func (w *worker) timedStep(began time.Duration) error {
	kind, err := w.steps(1)
	if err != nil {
		return err
	}
	latency := min(max(time.Since(w.crew.began)-began, 1), longestLatency)
	_ = w.latencies[kind-1].RecordValue(int64(latency)) // The latency is within the histogram's range, so this cannot fail.
	w.takeTurns()
	return nil
}

// takeTurns yields at the end of a turn if the workers outnumber the processors. Otherwise a design that never blocks
// would run only a few of them.
func (w *worker) takeTurns() {
	if w.Steps >= w.turnEnds {
		w.turnEnds = w.Steps + w.turn
		if w.crew.crowded {
			runtime.Gosched()
		}
	}
}

// turnLength returns the number of steps between yields. A yield costs as much as a few cheap steps, so turns are long
// where steps are cheap, which a large sampleEvery shows. They are shorter if giving every worker a turn would take
// too long. For example, with a sampleEvery of 64, a turn is 256 steps for up to 64 workers, and 16 steps for 1,024.
func turnLength(sampleEvery, workers int) int64 {
	return int64(max(min(4*sampleEvery, 256, 16384/workers), 16))
}

// steps takes up to n steps, and returns the kind of the last.
func (w *worker) steps(n int) (kind uint8, err error) {
	if w.crew.callerLocks == nil {
		return w.perform(n)
	}
	for {
		kind, err = w.performLocked()
		if err != nil || n == 1 || w.crew.stop.Load() {
			return kind, err
		}
		n--
	}
}

func (w *worker) performLocked() (kind uint8, err error) {
	lock := &w.crew.callerLocks[w.tape[w.Position].Queue]
	lock.Lock()
	defer lock.Unlock()
	return w.perform(1)
}

// perform takes up to n steps from the tape, and returns the kind of the last. This loop's own cost is the floor that
// a benchmark reports.
func (w *worker) perform(n int) (kind uint8, err error) {
	c, program := w.crew, w.crew.program
	at, left := w.Position, n
	for {
		// The commonest operations are made here, as the call to Do costs as
		// much as one of them does in the empty implementation.
		switch o := &w.tape[at]; o.Code {
		case op.ActiveLimit:
			user, partition := program.Names[o.Name], program.Partitions[o.Partition]
			c.player.Managers[o.Queue].Limit(user, partition, capacity.ActiveUsers, capacity.Mode(o.Variant))
		case op.Allocate:
			user, partition := program.Names[o.Name], program.Partitions[o.Partition]
			err = c.player.Managers[o.Queue].Allocate(user, partition, program.Amounts[o.Arg])
		case op.Release:
			err = c.player.Managers[o.Queue].Release(program.Names[o.Name], program.Partitions[o.Partition],
				program.Amounts[o.Arg])
		case op.Place, op.PlaceBest:
			err = w.placer.place(o)
		default:
			err = c.player.Do(program, o, &w.out)
			if o.Code == op.MayAssign {
				if w.asked++; !w.out.Granted {
					w.refused++
				}
			}
		}
		if err != nil {
			return 0, refused(program, &w.tape[at], err)
		}
		kind, at = w.tape[at].Ends, at+1
		if kind == 0 {
			continue
		}
		if at == len(w.tape) {
			at = 0
		}
		if left--; left == 0 || c.stop.Load() {
			w.Position, w.Steps = at, w.Steps+int64(n-left)
			return kind, nil
		}
	}
}
