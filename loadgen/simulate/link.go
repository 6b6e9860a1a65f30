package simulate

import (
	"fmt"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// link is the simulator's only way to the implementation. It holds writes back
// until an answer is needed, and then sends them in one batch. The same
// operations are played in the same order, whether in this process or another.
type link struct {
	abilities
	// play returns a result for each operation, which is valid until the next call.
	play func([]op.Op) ([]op.Result, error)
	err  error // The first error ends the run.

	batch    []op.Op
	expected []expectation // There is one for each operation of the batch.

	now, sent  time.Duration // These are the simulator's time, and the implementation's after the batch.
	timer      time.Duration // The implementation's next timer is due then, if that is known.
	timerStale bool          // A write may have changed that timer.
}

// expectation is what the simulator takes for granted of an answer that it has not waited for.
type expectation struct {
	at               time.Duration
	total, allocated capacity.Resource // A node that is read must have these.
}

const (
	longestBatch   = 1024
	longestAdvance = time.Hour // This much fits in an operation.
)

// tell has an operation performed that must succeed.
func (l *link) tell(o op.Op) { l.expect(o, expectation{}) }

// expectNode has a node read, which must be as the simulator knows it.
func (l *link) expectNode(id string, total, allocated capacity.Resource) {
	l.expect(op.Op{Code: op.GetNode, Name: id}, expectation{total: total, allocated: allocated})
}

func (l *link) expect(o op.Op, e expectation) {
	if o.Code.OnNodes() && !l.hasTracker {
		return
	}
	if len(l.batch) >= longestBatch {
		l.flush()
	}
	l.add(o, e)
	l.timerStale = l.timerStale || o.Code.Writes()
}

func (l *link) add(o op.Op, e expectation) {
	l.catchUp()
	e.at = l.now
	l.batch = append(l.batch, o)
	l.expected = append(l.expected, e)
}

// catchUp brings the implementation's clock to the simulator's.
func (l *link) catchUp() {
	for l.hasClock && l.sent < l.now {
		step := op.Op{Code: op.Advance, Wait: min(l.now-l.sent, longestAdvance).Truncate(time.Microsecond)}
		switch {
		case l.hasTick && l.now-l.sent < time.Second:
			step = op.Op{Code: op.Tick, Count: int(l.now - l.sent)}
		case step.Wait == 0:
			return
		}
		l.sent += step.Wait + time.Duration(step.Count)
		l.batch = append(l.batch, step)
		l.expected = append(l.expected, expectation{at: l.now})
	}
}

func (l *link) flush() { l.query() }

// query returns the answers to some operations. They are zero once the run has failed.
func (l *link) query(questions ...op.Op) []op.Result {
	l.catchUp()
	first := len(l.batch)
	l.batch = append(l.batch, questions...)
	if l.hasTick {
		l.batch = append(l.batch, op.Op{Code: op.Tick})
	}
	var results []op.Result
	if l.err == nil && len(l.batch) > 0 {
		results, l.err = l.play(l.batch)
	}
	for i := 0; i < len(results) && l.err == nil; i++ {
		e := expectation{at: l.now}
		if i < first {
			e = l.expected[i]
		}
		l.verify(&l.batch[i], &results[i], &e)
	}
	l.batch = l.batch[:0]
	l.expected = l.expected[:0]
	l.timer = scheduler.Never
	l.timerStale = false
	if l.err != nil {
		return make([]op.Result, len(questions))
	}
	if l.hasTick {
		if untilTimer := time.Duration(results[len(results)-1].Count); untilTimer >= 0 {
			l.timer = l.now + min(untilTimer, scheduler.Horizon)
		}
	}
	return results[first:]
}

func (l *link) verify(o *op.Op, got *op.Result, e *expectation) {
	switch {
	case got.Err != "":
		name := o.Name
		if o.Node != nil {
			name = o.Node.ID
		}
		l.failAt(e.at, "%v of %q was refused: %v", o.Code, name, got.Err)
	case o.Code == op.TryPlace && !got.Granted:
		l.failAt(e.at, "%q refused %v, for which it has room", o.Name, o.Amount)
	case o.Code == op.GetNode && len(got.Nodes) != 1:
		l.failAt(e.at, "the node tracker gives no node for %q", o.Name)
	case o.Code == op.GetNode && (got.Nodes[0].Total != e.total || got.Nodes[0].Allocated != e.allocated):
		l.failAt(e.at, "the node tracker gives %+v for %q, which has %v allocated of %v",
			got.Nodes[0], o.Name, e.allocated, e.total)
	}
}

func (l *link) failAt(at time.Duration, format string, args ...any) {
	if l.err == nil {
		l.err = &replay.RefusedError{Message: fmt.Sprintf("at %v, ", at) + fmt.Sprintf(format, args...)}
	}
}

// nextTimer returns when the implementation's next timer is due, or never if
// it has none or cannot tell.
func (l *link) nextTimer() time.Duration {
	// Limits with no deadline wait for no timer, so a new one is not worth a call of its own.
	if l.hasTick && (l.timerStale && l.deadline > 0 || l.timer <= l.now) {
		l.flush()
	}
	return l.timer
}
