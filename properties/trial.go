package properties

import (
	"context"
	"errors"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/scenario"
)

// trial runs one scenario on a subject and on the model, and judges each answer.
type trial struct {
	ctx      context.Context
	subject  replay.Subject
	offer    replay.Declaration // with the promise that the subject is held to
	scenario *scenario.Scenario
	model    *scenario.Model
	patience time.Duration // with blocked workers and lingering goroutines

	at         int // the step being judged
	evidence   map[*guarantee]*evidence
	violations map[*guarantee]*violation // the first of each

	written []time.Time // by queue, in virtual time
	awaited bool        // the real clock has run past the deadline
	stirred bool        // workers have written at the same time
	// lastRead has the latest reading of each limit, and inThisState those
	// since the last write.
	lastRead    map[limitKey]*reading
	inThisState []*reading
}

// violation is a wrong answer.
type violation struct {
	step                      int
	subject, expected, actual string
	dump                      string // of goroutines
	picture                   []byte // of a history, in HTML
}

// errOver ends a trial whose later steps could not be judged.
var errOver = errors.New("the trial is over")

func (t *trial) run() error {
	setup := t.scenario.Setup
	t.model, t.lastRead = scenario.NewModel(setup), map[limitKey]*reading{}
	t.evidence, t.violations = map[*guarantee]*evidence{}, map[*guarantee]*violation{}
	for range setup.Queues {
		t.written = append(t.written, t.model.Now())
	}
	setup.Patience = t.patience
	err := t.subject.Open(t.ctx, setup)
	for steps := t.scenario.Steps; err == nil && t.at < len(steps); t.at++ {
		err = t.take(steps[t.at])
	}
	if err == nil || errors.Is(err, errOver) {
		// Closing here keeps a hang in Close from being laid on the next scenario.
		t.at, err = len(t.scenario.Steps), t.subject.Close(t.ctx)
	}
	t.judgeSurvival(err)
	return err
}

func (t *trial) take(step scenario.Step) error {
	switch step.Kind {
	case scenario.Burst:
		return t.burst(step)
	case scenario.Watch:
		return t.watch(step.Workers)
	case scenario.Race:
		return t.race(step.Workers)
	case scenario.Await:
		return t.await(step.Workers[0])
	case scenario.Fill:
		return t.fill(step.Workers[0])
	case scenario.Churn:
		return t.churn(step.Workers[0], step.Repeat)
	case scenario.Close:
		return t.close()
	}
	return t.calls()
}

// callsFrom returns the operations of the calls that follow one another from a step.
func (t *trial) callsFrom(step int) (ops []op.Op) {
	for steps := t.scenario.Steps; step < len(steps) && steps[step].Kind == scenario.Call; step++ {
		ops = append(ops, *steps[step].Op)
	}
	return ops
}

// calls takes a run of calls in one request, and leaves t.at on the last.
func (t *trial) calls() error {
	first, ops := t.at, t.callsFrom(t.at)
	t.at += len(ops) - 1
	results, err := t.record(ops)
	for i := range results {
		t.at = first + i
		if expected := t.scenario.Steps[t.at].Expect; expected != nil {
			t.compare(givenCases, &ops[i], &op.Result{Amount: *expected}, &results[i])
		} else {
			t.judge(&ops[i], &results[i])
		}
	}
	return err
}

func (t *trial) record(ops []op.Op) ([]op.Result, error) {
	if len(ops) == 0 {
		return nil, nil
	}
	history, err := t.subject.Record(t.ctx, op.Compile(ops))
	if err != nil {
		return nil, err
	}
	return history[0], nil
}

// judge plays an operation on the model, and judges the subject's answer to it
// with no write in flight.
func (t *trial) judge(o *op.Op, got *op.Result) {
	want := t.model.Do(o)
	t.noteWrite(o)
	switch {
	case scenario.ReadsLimit(o.Code):
		t.judgeLimit(o, &want, got)
	case o.Code != op.Advance:
		t.compare(t.accountable(o.Code), o, &want, got)
	}
}

// accountable returns the guarantee that a wrong answer of the books breaks.
func (t *trial) accountable(code op.Code) *guarantee {
	switch {
	case code.OnNodes():
		return nodeGuarantee(code)
	case t.stirred:
		return conservation
	}
	return usersModel
}

func (t *trial) noteWrite(o *op.Op) {
	if o.Code.OnUsers() && o.Code.Writes() {
		t.written[o.Queue], t.awaited, t.inThisState = t.model.Now(), false, nil
	}
}

func (t *trial) tally(g *guarantee) *evidence {
	if t.evidence[g] == nil {
		t.evidence[g] = new(evidence)
	}
	return t.evidence[g]
}

// fails counts a check, and reports whether it is the first of g to fail.
func (t *trial) fails(g *guarantee, holds bool) bool {
	t.tally(g).checks++
	return !holds && t.violations[g] == nil
}

func (t *trial) violate(g *guarantee, subject, expected, actual string) *violation {
	t.violations[g] = &violation{step: t.at, subject: subject, expected: expected, actual: actual}
	return t.violations[g]
}

// same compares two answers, having blanked what the subject does not offer.
func (t *trial) same(want, got *op.Result) bool {
	if !t.offer.Has(replay.InflatedCapacity) {
		want.Inflated, got.Inflated = capacity.Resource{}, capacity.Resource{}
	}
	return want.Equal(got)
}

func (t *trial) compare(g *guarantee, o *op.Op, want, got *op.Result) {
	if t.fails(g, t.same(want, got)) {
		expected, actual := scenario.Contrast(o.Code, *want, *got)
		t.violate(g, scenario.Tell(o), expected, actual)
	}
}
