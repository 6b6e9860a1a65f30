// Package script describes one experiment on an implementation: a setup and a list of moves. Scripts are generated,
// shrunk, described in words and saved. In Go and in the saved files, a move is a [Step].
//
// Any list of moves is a script, so generators and shrinkers need not keep their scripts valid. Before a script is
// played, [Script.Fit] runs it on the model and drops each move that the subject must not be sent, or whose right
// answer would be in doubt.
//
// [Shrink] tries one kind of simplification after another, keeps any variant that still fails, and stops when no
// kind of simplification changes the script.
package script

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/enum"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// Script is a setup and the moves to make on it. A script is never changed once it is made, so its variants can
// share its parts.
type Script struct {
	Setup replay.Setup `json:"setup"`
	Steps []Step       `json:"steps"`
}

// Step is one move of a script. It is a single operation, or a group of operations that Kind says how to run.
type Step struct {
	Kind Kind `json:"kind,omitempty"`
	*op.Op
	// Expect, unless it is nil, is the right limit according to a file of cases. It overrides the model's answer.
	Expect  *capacity.Resource `json:"expect,omitempty"`
	Workers [][]op.Op          `json:"workers,omitempty"`
	Repeat  int                `json:"repeat,omitempty"`
}

// Kind says how a move is run. The names are part of the replay format.
type Kind uint8

const (
	// Call performs Op.
	Call Kind = iota
	// Burst runs Workers at once and at full speed, each Repeat times. They own
	// what they change, so the end state is the same in any interleaving.
	Burst
	// Watch is a Burst that runs once and whose answers are recorded.
	Watch
	// Race is a Watch whose workers may contend for one application or node. Its end state depends on who wins, so
	// only calls may follow it, and they are judged as part of its history.
	Race
	// Await repeats one worker's reads on the real clock until they are exact.
	Await
	// Fill fills a queue. It has one worker, whose operations are allocations, and each time it grants the first of
	// them that the plugin allows. It must be the last move.
	Fill
	// Churn runs one worker Repeat times, with new names each time, and measures the heap.
	Churn
	// Close closes the components and looks for goroutines. It is the last move.
	Close
	// Rush has a Crowd of workers each repeat one try-allocate or try-place. It is the last move.
	Rush
)

// Crowd is the number of workers in a Rush.
const Crowd = 64

var kinds = enum.Of[Kind]("kind of move", "call", "burst", "watch", "race", "await", "fill", "churn", "close", "rush")

// sideBySide reports whether the move's workers run at the same time.
func (k Kind) sideBySide() bool { return k == Burst || k == Watch || k == Race }

func (k Kind) String() string                   { return kinds.Name(k) }
func (k Kind) MarshalText() ([]byte, error)     { return []byte(kinds.Name(k)), nil }
func (k *Kind) UnmarshalText(text []byte) error { return kinds.Parse(text, k) }

// Calls returns one move for each operation.
func Calls(ops ...op.Op) []Step {
	steps := make([]Step, len(ops))
	for i := range ops {
		steps[i].Op = &ops[i]
	}
	return steps
}

// Ops yields every operation of the move.
func (s Step) Ops(yield func(*op.Op) bool) {
	if s.Op != nil && !yield(s.Op) {
		return
	}
	for _, tape := range s.Workers {
		for i := range tape {
			if !yield(&tape[i]) {
				return
			}
		}
	}
}

// Ops yields every operation of the script.
func (s *Script) Ops(yield func(*op.Op) bool) {
	for _, step := range s.Steps {
		for o := range step.Ops {
			if !yield(o) {
				return
			}
		}
	}
}

// Len returns the number of moves plus the number of operations in their workers. Two calls and a race of two
// workers with three operations each have the length 9.
func (s *Script) Len() (n int) {
	for _, step := range s.Steps {
		n++
		for _, tape := range step.Workers {
			n += len(tape)
		}
	}
	return n
}

// Concurrent reports whether the outcome may differ from run to run.
func (s *Script) Concurrent() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool {
		return len(step.Workers) > 1 || step.Kind == Await || step.Kind == Rush
	})
}

// NodeEdits are the operations that each set one field of a node.
var NodeEdits = []op.Code{op.Resize, op.Relabel, op.SetAllocated, op.SetUtilized}

// Target returns the name of the user or node that an operation is about.
func Target(o *op.Op) string {
	if o.Node != nil {
		return o.Node.ID
	}
	return o.Name
}

// Without returns the script without any operation of these kinds. The result must be fitted again.
func (s *Script) Without(codes ...op.Code) *Script {
	return s.edited(func(o *op.Op) bool { return !slices.Contains(codes, o.Code) })
}

// InTurn returns the script with its workers one after another, and not side by side. It must be fitted again.
func (s *Script) InTurn() *Script {
	inTurn := &Script{Setup: s.Setup}
	for _, step := range s.Steps {
		if step.Kind.sideBySide() {
			inTurn.Steps = append(inTurn.Steps, Calls(slices.Concat(step.Workers...)...)...)
		} else {
			inTurn.Steps = append(inTurn.Steps, step)
		}
	}
	return inTurn
}
