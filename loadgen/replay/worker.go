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
	t := w.trial
	for untilSample := w.gap(); !t.stop.Load(); untilSample-- {
		var began time.Duration
		if untilSample == 0 {
			began = time.Since(t.began)
		}
		kind, err := w.step()
		if err != nil {
			return err
		}
		if untilSample == 0 {
			w.record(kind, began)
			untilSample = w.gap() + 1
			progress.Add(1)
		}
		if w.Steps%yieldEvery == 0 && t.crowded {
			runtime.Gosched()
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
			kind, err := w.step()
			if err != nil {
				return err
			}
			w.record(kind, due)
			turn += float64(len(t.workers))
			if w.Steps%yieldEvery == 0 && t.crowded {
				runtime.Gosched()
			}
		}
	}
	return nil
}

func (w *worker) record(kind uint8, began time.Duration) {
	latency := min(max(time.Since(w.trial.began)-began, 1), longestLatency)
	_ = w.latencies[kind-1].RecordValue(int64(latency)) // within range, so it cannot fail
}

func (w *worker) step() (kind uint8, err error) {
	if locks := w.trial.callerLocks; locks != nil {
		return w.stepUnder(&locks[w.tape[w.Position].Queue])
	}
	return w.perform()
}

func (w *worker) stepUnder(lock *callerLock) (kind uint8, err error) {
	lock.Lock()
	defer lock.Unlock()
	return w.perform()
}

func (w *worker) perform() (kind uint8, err error) {
	t, at := w.trial, w.Position
	for kind == 0 {
		o := &w.tape[at]
		if err := t.player.Do(t.program, o, &w.out); err != nil {
			return 0, refused(t.program, o, err)
		}
		if o.Code == op.MayAssign {
			if w.asked++; !w.out.Granted {
				w.refused++
			}
		}
		kind, at = o.Ends, at+1
	}
	if at == len(w.tape) {
		at = 0
	}
	w.Position, w.Steps = at, w.Steps+1
	return kind, nil
}
