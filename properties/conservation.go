package properties

import (
	"errors"
	"slices"
	"strconv"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/scenario"
)

// The usage totals and the sums of weights show only in limits. After a burst
// an exact plugin's are judged here, and any other's under convergence.
var conservation = &guarantee{
	name:      "conservation",
	statement: "after concurrent load, every user's applications and usage, and the count of active users, are exact",
	lacking:   needs(replay.UsersManager),
}

func (t *trial) burst(step scenario.Step) error {
	repeat := max(step.Repeat, 1)
	program := op.Compile(step.Workers...)
	for worker, tape := range program.Tapes {
		program.Tapes[worker] = slices.Repeat(tape, repeat)
	}
	t.playOwned(step.Workers, repeat)
	return t.apply(program, step.Workers[0][0].Code)
}

// apply runs valid operations, of the component that code belongs to.
func (t *trial) apply(program *op.Program, code op.Code) error {
	err := t.subject.Apply(t.ctx, program)
	refusal, refused := errors.AsType[*replay.RefusedError](err)
	g := t.accountable(op.Submit)
	if code.OnNodes() {
		g = nodeIndexes
	}
	if t.fails(g, !refused) {
		t.violate(g, "an operation that is valid in any interleaving", "no error", strconv.Quote(refusal.Message))
	}
	if refused {
		return errOver
	}
	return err
}

// playOwned plays workers on the model one after another, which ends as any
// interleaving does. A repeat changes nothing but the time.
func (t *trial) playOwned(workers [][]op.Op, repeat int) {
	step := scenario.Step{Workers: workers}
	for o := range step.Ops {
		t.model.Play(o)
		for again := 1; again < repeat && o.Code == op.Advance; again++ {
			t.model.Play(o)
		}
	}
	for o := range step.Ops {
		t.noteWrite(o) // it may have come after every advance
	}
	t.stirred = t.stirred || len(workers) > 1
}
