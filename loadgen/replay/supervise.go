package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/op"
)

const (
	defaultPatience = 2 * time.Second
	longestLineUp   = 500 * time.Microsecond
)

// supervise runs work on n goroutines that start together, and returns the first error once all have ended. It turns a
// panic or a hang into a [*Fault]. After a fault, or if ctx ends, it returns at once and leaves goroutines behind.
// Those may still be calling the components, which are therefore never closed.
func (h *Host) supervise(ctx context.Context, n int, work func(worker int, progress *atomic.Int64) error) error {
	counters := make([]struct {
		atomic.Int64
		_ [56]byte
	}, n)
	results, ready := make(chan error, n), new(atomic.Int64)
	pprof.Do(ctx, pprof.Labels(labelKey, h.label), func(context.Context) {
		for worker := range n {
			go supervised(results, func() error {
				lineUp(ready, int64(n))
				return work(worker, &counters[worker].Int64)
			})
		}
	})

	patience := cmp.Or(h.setup.Patience, defaultPatience)
	watch := watchdog{period: patience / looksPerPatience}
	looks := time.NewTicker(watch.period)
	defer looks.Stop()
	var first error
	for left := n; left > 0; {
		select {
		case err := <-results:
			if _, isFault := errors.AsType[*Fault](err); isFault {
				return h.abandon(err)
			}
			first, left = cmp.Or(first, err), left-1
		case <-ctx.Done():
			return h.abandon(ctx.Err())
		case <-looks.C:
			progress := int64(n - left)
			for i := range counters {
				progress += counters[i].Load()
			}
			if fault := watch.look(progress); fault != nil {
				return h.abandon(fault)
			}
		}
	}
	return first
}

// abandon gives up components that a goroutine may still be calling.
func (h *Host) abandon(cause error) error {
	h.close, h.player = nil, op.Player{}
	return cause
}

// lineUp returns once all n workers are ready. Waking a thread takes longer than playing a short tape. So the first
// worker spins, keeping its thread busy, until a second has arrived on another thread. If it yielded at once, all the
// workers would run one after another on the same thread.
func lineUp(ready *atomic.Int64, n int64) {
	if ready.Add(1) == 1 && n > 1 && runtime.GOMAXPROCS(0) > 1 {
		for began := time.Now(); ready.Load() == 1 && time.Since(began) < longestLineUp; {
			continue
		}
	}
	for ready.Load() < n {
		runtime.Gosched()
	}
}

// supervised runs a worker, and turns its panic into a [*Fault]. The watchdog recognises a worker by this function's
// frame in its stack.
func supervised(results chan<- error, work func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			results <- &Fault{Panic, fmt.Sprint(cause), string(debug.Stack())}
		}
	}()
	results <- work()
}
