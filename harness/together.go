package harness

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/headroom/headroom/harness/internal/cores"
	"github.com/headroom/headroom/internal/awake"
)

// The speed of a shared machine changes within a second, so two trials that follow each other differ by more than
// most changes to the code do. The functions runAtOnce and runInSlices therefore put the windows of several
// processes into the same stretch of time. Neither needs the plugin's help, so they work for a plugin in any
// language.

// runAtOnce measures all attempts at the same time, and notes how many cores other work took meanwhile. It
// multiplies the window by the number of attempts, so that each still runs for the planned time: three trials of 300
// ms share a window of 900 ms. With several attempts it drops the latencies, because a step would be charged for the
// others' turns.
func runAtOnce(ctx context.Context, attempts []*attempt) {
	for _, a := range attempts {
		a.plan.Warmup *= time.Duration(len(attempts))
		a.plan.Duration *= time.Duration(len(attempts))
	}
	watch := cores.StartWatch()
	unpaused := awake.Throughout(func() {
		var running sync.WaitGroup
		for _, a := range attempts {
			running.Go(func() { a.run(ctx) })
		}
		running.Wait()
	})
	for _, a := range attempts {
		a.harnessPaused = !unpaused
		if a.err == nil && len(attempts) > 1 {
			a.measurement.Latencies = nil
		}
	}

	idle, known := watch.Idle()
	if !known || slices.ContainsFunc(attempts, func(a *attempt) bool { return a.err != nil }) {
		return
	}
	taken := float64(runtime.NumCPU()) - idle
	for _, a := range attempts {
		taken -= float64(a.measurement.CPU) / float64(a.measurement.Elapsed)
	}
	for _, a := range attempts {
		a.taken = scalar.Round(max(taken, 0), 2)
	}
}

// turn is a stretch of time in which one attempt was allowed to run.
type turn struct {
	attempt  *attempt
	from, to time.Time
}

// runInSlices measures all attempts at the same time, but lets only one run at
// any moment, so that each has every core in its turn.
func runInSlices(ctx context.Context, attempts []*attempt, slice time.Duration) {
	for _, a := range attempts {
		a.signal(syscall.SIGSTOP)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runAtOnce(ctx, attempts)
	}()
	turns := takeTurns(attempts, slice, done)
	for _, a := range attempts {
		a.signal(syscall.SIGCONT)
		if a.err == nil {
			a.paused = a.measurement.Elapsed - a.timeLetRun(turns)
		}
	}
}

// takeTurns lets the attempts run one after another, a slice at a time, until done is closed. An attempt that has
// finished still gets its turns, so that the others keep the same rhythm to the end.
func takeTurns(attempts []*attempt, slice time.Duration, done <-chan struct{}) (turns []turn) {
	for over := false; !over; {
		t := turn{attempt: attempts[len(turns)%len(attempts)], from: time.Now()}
		t.attempt.signal(syscall.SIGCONT)
		select {
		case <-time.After(slice):
		case <-done:
			over = true
		}
		t.attempt.signal(syscall.SIGSTOP)
		t.to = time.Now()
		turns = append(turns, t)
	}
	return turns
}

// timeLetRun adds up the attempt's turns within its window, which is taken to end when its answer came. Turns are
// measured and not assumed, because the harness wakes late from the turn of a design that keeps every core busy. If
// a window of 900 ms holds turns of 330 ms in all, the attempt's steps are divided by 330 ms, and the other 570 ms
// count as paused.
func (a *attempt) timeLetRun(turns []turn) (total time.Duration) {
	began := a.answered.Add(-a.measurement.Elapsed)
	for _, t := range turns {
		if t.attempt == a {
			from, to := max(t.from.Sub(began), 0), min(t.to.Sub(began), a.measurement.Elapsed)
			total += max(to-from, 0)
		}
	}
	return total
}

// signal sends a signal to the attempt's process. It skips a process that has ended, whose id may belong to another
// by now.
func (a *attempt) signal(signal syscall.Signal) {
	if a.process != nil && !a.process.process.client.Exited() {
		// If the process has just ended, its pending request reports how, so this error is ignored.
		_ = a.process.process.signal(signal)
	}
}
