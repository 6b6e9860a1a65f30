package loadgen

import (
	"slices"

	"github.com/headroom/headroom/internal/op"
)

// Cursor goes on along a worker's tape from where the worker stopped.
type Cursor struct {
	program *op.Program
	tape    op.Tape
	at      int
}

// Cursor returns a cursor on a worker's tape. The position is that of the worker's next operation.
func (l *Load) Cursor(worker, position int) *Cursor {
	return &Cursor{l.Tapes, l.Tapes.Tapes[worker], position}
}

// Next returns the operations of the next step, and moves past it.
func (c *Cursor) Next() (step []op.Op) {
	for ended := false; !ended; c.at = (c.at + 1) % len(c.tape) {
		step = append(step, c.program.Unpack(&c.tape[c.at]))
		ended = c.tape[c.at].Ends != 0
	}
	return step
}

// ThereAndBack returns the next steps, and then those that undo them, so it can be
// played any number of times. The cursor stays where it is.
//
// A tape's second half mirrors its first. Of 100 steps, step 99 undoes step 0,
// and step 0 undoes step 99. So from step 10, two steps there and back are 10, 11, 88 and 89.
func (c *Cursor) ThereAndBack(steps int) []op.Op {
	starts := []int{0}
	for i, o := range c.tape[:len(c.tape)-1] {
		if o.Ends != 0 {
			starts = append(starts, i+1)
		}
	}
	first, _ := slices.BinarySearch(starts, c.at)
	steps = min(steps, len(starts))
	afterLast := (first + steps) % len(starts)
	there := Cursor{c.program, c.tape, c.at}
	back := Cursor{c.program, c.tape, starts[(len(starts)-afterLast)%len(starts)]}
	var ops []op.Op
	for _, cursor := range []*Cursor{&there, &back} {
		for range steps {
			ops = append(ops, cursor.Next()...)
		}
	}
	return ops
}
