// Package replay runs tapes against an implementation. A [Host] does so in its
// own process. A plugin serves one over gRPC, so that the harness sees the same
// [Subject] either way.
//
// A Host plays each tape on a goroutine of its own, in one of three ways. Apply
// plays it once. Record also keeps each answer, with the ticks of one shared
// counter just before and after the call. Measure loops over it against the
// clock, and times a sample of the steps.
//
// The invariant of a measurement is that a worker stops only between steps, and
// reports where it stopped and which containers it still holds. A tape ends in
// the state in which it began, so from that report the harness can derive the
// state that the implementation must be in.
//
// Every call of the implementation is made under supervision. A panic becomes a
// [Fault], and so does a hang, which the watchdog sorts into deadlock or stall.
package replay

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// Subject is an implementation under test. Its calls must not overlap. Any of
// them may return a [*Fault], after which the subject is of no further use.
type Subject interface {
	Declaration() Declaration
	// Open makes fresh components, closing any earlier ones.
	Open(context.Context, Setup) error
	// Apply runs each tape once, all at the same time. A refused operation is
	// a [*RefusedError]. Whatever it places, it releases at the end.
	Apply(context.Context, *op.Program) error
	// Record is like Apply, but returns every normalized result, refusals too.
	Record(context.Context, *op.Program) ([][]op.Result, error)
	// Measure loops over the tapes, one worker each, against the clock.
	Measure(context.Context, *op.Program, Plan) (*Measurement, error)
	// Inspect collects garbage, then reports what the process still holds.
	Inspect(context.Context) (Inspection, error)
	// Close closes the components. Open may follow.
	Close(context.Context) error
}

// Setup says which components to open.
type Setup struct {
	Queues       []capacity.Queue `json:"queues,omitempty"` // Each gets one users manager.
	Cluster      capacity.Cluster `json:"cluster"`
	VirtualClock bool             `json:"virtual_clock,omitempty"`
	// Patience is how long every worker must be blocked to count as a
	// deadlock. Zero means two seconds.
	Patience time.Duration `json:"-"`
	// Paired gives a subject with one component a plain counterpart for the
	// other, so that it can place containers.
	Paired bool `json:"-"`
}

// Plan says how to measure.
type Plan struct {
	Warmup, Duration time.Duration
	// Rate is the steps per second of all workers together. Zero means a closed loop, in which each worker takes its
	// next step at once.
	Rate float64
	// SampleEvery is the mean number of steps for each one that is timed, in a closed loop.
	SampleEvery int
	// CallerLock runs each step under a lock for its first operation's queue.
	CallerLock bool
	Profile    bool
	// Excess is set to watch the placements for excess, which slows them.
	Excess bool
}

// Measurement is what happened in the measured window.
type Measurement struct {
	Elapsed, CPU time.Duration
	// Allocations is negative if the runtime cannot count them.
	Allocations, AllocatedBytes int64
	Procs                       int // This many processors could run workers at once.
	Workers                     []Progress
	Asked, Refused              int64 // These count the calls of may-assign, and those that were refused.
	// Latencies are in nanoseconds, by kind of step from 0, over all workers.
	Latencies []*hdrhistogram.Histogram
	// Profiles are in pprof's format, by kind, such as "mutex".
	Profiles map[string][]byte

	Placements Placements
	Excess     Excess // It is set only if the plan asked for it.
	// Unsettled is set if the extra warm-up ended while a JIT compiler was still at work.
	Unsettled bool
}

// Steps returns the number of steps that all workers took.
func (m *Measurement) Steps() (steps int64) {
	for _, worker := range m.Workers {
		steps += worker.Steps
	}
	return steps
}

// Placements counts how the attempts to place a container ended.
type Placements struct{ Placed, OverUserLimit, OverQueueMaximum, NodeFull int64 }

// Excess is the worst that placements let through.
type Excess struct {
	GrantsAboveCap          int64             // These went to a user that was already above its weighted cap.
	BeyondQueue, BeyondNode capacity.Resource // A queue's maximum and a node's size were passed by at most this.
}

// Progress is how far one worker got.
type Progress struct {
	Steps    int64
	Position int       // This is the index on its tape of the next operation.
	Held     *Holdings // It is nil unless the worker places containers.
}

// Holdings is what a worker was granted and has not released.
type Holdings struct{ Containers []Container }

// Container is one placement, in the default partition.
type Container struct {
	Queue      int
	User, Node string
	Amount     capacity.Resource
}

// Inspection is what a process holds.
type Inspection struct {
	HeapBytes int64
	// Goroutines holds the stack of each goroutine that the implementation started since Open and that is still there.
	Goroutines []string
}

// sharedStack begins a stack that several goroutines have, as Go's profile writes it.
var sharedStack = regexp.MustCompile(`(?m)^(\d+) @`)

// CountGoroutines returns the number of goroutines, several of which may share one stack.
func (i Inspection) CountGoroutines() (count int64) {
	for _, stack := range i.Goroutines {
		sharers := int64(1)
		if match := sharedStack.FindStringSubmatch(stack); match != nil {
			sharers, _ = strconv.ParseInt(match[1], 10, 32) // On overflow this gives the largest int32.
		}
		count += sharers
	}
	return count
}

// RefusedError is a refusal of an operation that should have been valid.
type RefusedError struct{ Message string }

func (e *RefusedError) Error() string { return e.Message }

// Fault is a failure of the subject itself.
type Fault struct {
	Kind    FaultKind
	Message string
	Dump    string // It holds the stacks, or the end of the process's stderr.
}

func (f *Fault) Error() string { return fmt.Sprintf("%s: %s", f.Kind, f.Message) }

// FaultKind says how a subject failed.
type FaultKind string

// These are the kinds of Fault. A stall or a timeout proves nothing about the subject.
const (
	Panic    FaultKind = "panic"
	Deadlock FaultKind = "deadlock" // Every worker is blocked.
	Stall    FaultKind = "stall"    // Workers run, but none finishes an operation.
	Crash    FaultKind = "crash"    // The process ended.
	Timeout  FaultKind = "timeout"  // The process did not answer.
	Nonsense FaultKind = "nonsense" // The answer breaks the protocol.
	DataRace FaultKind = "data race"
)
