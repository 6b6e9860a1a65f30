package properties

import (
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

var convergence = &guarantee{
	name:      "convergence",
	statement: "limits are exact once the declared deadline has passed since a queue's last write, and stay so",
	promised:  inexact,
	lacking:   needsToSettle,
}

var realClockConvergence = &guarantee{
	name:      "convergence-real-clock",
	statement: "limits converge on the real clock too",
	promised:  inexact,
	lacking: func(offer replay.Declaration) string {
		if offer.Promise.Deadline > longestRealDeadline {
			return fmt.Sprint("a deadline of at most ", longestRealDeadline)
		}
		return needsLimits(offer)
	},
}

const (
	longestRealDeadline = 10 * time.Second
	// A late limit may be the machine's doing. One that is still wrong after
	// the plugin has answered this many further polls is not.
	latePolls = 600
	pollEvery = 5 * time.Millisecond
)

// settled reports whether a queue's limits must be exact by now.
func (t *trial) settled(queue int) bool {
	return exact(t.offer.Promise) || t.awaited ||
		t.scenario.Setup.VirtualClock && t.model.Now().Sub(t.written[queue]) >= t.offer.Promise.Deadline
}

// await polls until the answers are exact, and then judges them again once the
// deadline has passed.
func (t *trial) await(reads []op.Op) error {
	began, deadline := time.Now(), t.offer.Promise.Deadline
	var want []op.Result
	for i := range reads {
		want = append(want, t.model.Do(&reads[i]))
	}
	e := t.tally(realClockConvergence)
	var exactAfter time.Duration
	for late := 0; ; time.Sleep(pollEvery) {
		due := time.Since(began) >= deadline
		got, err := t.record(reads)
		if err != nil {
			return err
		}
		switch right := slices.EqualFunc(want, got, func(a, b op.Result) bool { return a.Equal(&b) }); {
		case right && exactAfter == 0:
			exactAfter = time.Since(began)
		case !right && due:
			exactAfter, late = 0, late+1
		case !right:
			exactAfter = 0
		}
		if due && exactAfter > 0 || late == latePolls {
			if e.slowest = exactAfter; late > 0 {
				e.undecided++
			}
			t.awaited = true
			for i := range reads {
				t.judge(&reads[i], &got[i])
			}
			return nil
		}
	}
}

// wasLate reports whether limits converged on the real clock, but not in time.
func (t *trial) wasLate() bool {
	e := t.evidence[realClockConvergence]
	return e != nil && e.undecided > 0 && len(t.violations) == 0
}
