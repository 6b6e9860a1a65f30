package replay

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/headroom/headroom/internal/op"
)

const (
	// yieldEvery makes every worker run when they outnumber the processors.
	// Otherwise a design that never blocks would run only a few of them.
	yieldEvery = 64
	// A sleep overshoots by about a millisecond, so a paced worker spins for
	// the last stretch. It naps no longer than longestNap, to notice the end.
	spinFor    = 2 * time.Millisecond
	longestNap = 10 * time.Millisecond
)

type worker struct {
	Progress
	trial          *trial
	number         int
	tape           op.Tape
	random         rand.PCG
	asked, refused int64
	latencies      []*hdrhistogram.Histogram // by kind of step
	out            op.Result
	readAhead      uint8    // keeps the compiler from dropping the reads
	_              [64]byte // keeps the next worker off these cache lines
}

func newWorker(t *trial, number int, tape op.Tape) *worker {
	return &worker{trial: t, number: number, tape: tape, random: *rand.NewPCG(uint64(number), 0)}
}

// reset forgets the warm-up, but not the place on the tape.
func (w *worker) reset() {
	w.Steps, w.asked, w.refused = 0, 0, 0
	for _, histogram := range w.latencies {
		if histogram.TotalCount() > 0 {
			histogram.Reset()
		}
	}
}

func (w *worker) run(progress *atomic.Int64) error {
	if w.trial.plan.Rate > 0 {
		return w.runPaced(progress)
	}
	return w.runClosed(progress)
}

// runClosed times only a sample, as two clock reads cost as much as a step.
func (w *worker) runClosed(progress *atomic.Int64) error {
	for t := w.trial; !t.stop.Load(); progress.Add(1) {
		for untimed := w.gap(); untimed > 0; {
			batch := min(untimed, yieldEvery-int(w.Steps%yieldEvery))
			if _, err := w.steps(batch); err != nil || t.stop.Load() {
				return err
			}
			untimed -= batch
			w.takeTurns()
		}
		if err := w.timedStep(time.Since(t.began)); err != nil {
			return err
		}
	}
	return nil
}

// gap returns how many steps to leave untimed. It is random, so that samples do
// not fall in step with the tape or with the yields.
func (w *worker) gap() int {
	return int(w.random.Uint64() % uint64(2*max(w.trial.plan.SampleEvery, 1)-1))
}

// runPaced times every step from when it was due, which charges a stall to each
// step that it delayed.
func (w *worker) runPaced(progress *atomic.Int64) error {
	t := w.trial
	for turn := float64(w.number); !t.stop.Load(); progress.Add(1) {
		due := time.Duration(min(turn/t.plan.Rate*float64(time.Second), 1<<62))
		switch early := due - time.Since(t.began); {
		case early > spinFor:
			time.Sleep(min(early-spinFor, longestNap))
		case early > 0:
			runtime.Gosched()
		default:
			if err := w.timedStep(due); err != nil {
				return err
			}
			turn += float64(len(t.workers))
		}
	}
	return nil
}

func (w *worker) timedStep(began time.Duration) error {
	kind, err := w.steps(1)
	if err != nil {
		return err
	}
	latency := min(max(time.Since(w.trial.began)-began, 1), longestLatency)
	_ = w.latencies[kind-1].RecordValue(int64(latency)) // within range, so it cannot fail
	w.takeTurns()
	return nil
}

// takeTurns yields when a turn is over. It then reads ahead on the tape, which
// has left the cache meanwhile: the misses overlap here, where in the steps they
// would come one by one and be charged to the implementation.
func (w *worker) takeTurns() {
	if w.Steps%yieldEvery != 0 || !w.trial.crowded {
		return
	}
	runtime.Gosched()
	const perCacheLine = 4
	ahead := w.tape[w.Position:min(w.Position+2*yieldEvery, len(w.tape))]
	for i := 0; i < len(ahead); i += perCacheLine {
		w.readAhead += ahead[i].Ends
	}
}

// steps takes up to n steps, and returns the kind of the last.
func (w *worker) steps(n int) (kind uint8, err error) {
	if w.trial.callerLocks == nil {
		return w.perform(n)
	}
	for {
		if kind, err = w.performLocked(); err != nil || n == 1 || w.trial.stop.Load() {
			return kind, err
		}
		n--
	}
}

func (w *worker) performLocked() (kind uint8, err error) {
	lock := &w.trial.callerLocks[w.tape[w.Position].Queue]
	lock.Lock()
	defer lock.Unlock()
	return w.perform(1)
}

func (w *worker) perform(n int) (kind uint8, err error) {
	t := w.trial
	for last := w.Steps + int64(n); ; {
		o := &w.tape[w.Position]
		if err := t.player.Do(t.program, o, &w.out); err != nil {
			return 0, refused(t.program, o, err)
		}
		if o.Code == op.MayAssign {
			if w.asked++; !w.out.Granted {
				w.refused++
			}
		}
		if w.Position++; o.Ends != 0 {
			if w.Position == len(w.tape) {
				w.Position = 0
			}
			if w.Steps++; w.Steps == last || t.stop.Load() {
				return o.Ends, nil
			}
		}
	}
}
