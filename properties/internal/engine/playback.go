package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// Playback is one run of a script, on a subject and on the model.
type Playback struct {
	Context  context.Context
	Subject  replay.Subject
	Offer    replay.Declaration // with the promise that the subject is held to
	Script   *script.Script
	Patience time.Duration // with blocked workers and lingering goroutines
	Model    *script.Model // set by Run
	// DetectsRaces is set if the subject has Go's race detector.
	DetectsRaces bool

	outcome  *op.Outcome         // if the subject is a recording of one
	unjudged map[*Guarantee]bool // beyond the check's scope

	lastPause time.Duration // passes on the real clock before the last step

	judges     []Judge // of the guarantees that are promised
	at         int     // the step being judged
	evidence   map[*Guarantee]*Evidence
	violations map[*Guarantee]*Violation // the first of each
	faults     []*Violation              // and all of them, if it keepsAll
	keepsAll   bool
	asked      *op.Op // the operation being judged, if it is a single one
	answered   *op.Result
	died       bool          // the subject failed, and a guarantee says that it must not
	lost       time.Duration // by a playback in which it died

	written   []time.Time // by queue, in virtual time
	awaited   bool        // the real clock has run past the deadline
	afterLoad bool        // workers have written at the same time
	// lastRead has the latest reading of each limit, and inThisState the
	// limits that were read since the last write.
	lastRead    map[limitKey]*Reading
	inThisState []*Reading

	// Rankings has the longest list of best nodes for each order and state of the nodes.
	Rankings map[string][]*capacity.Node
}

// errOver ends a playback whose later steps could not be judged.
var errOver = errors.New("the playback is over")

// Run returns an error if the subject failed.
func (p *Playback) Run() error {
	p.begin()
	setup := p.Script.Setup
	setup.Patience = p.Patience
	err := p.Subject.Open(p.Context, setup)
	for steps := p.Script.Steps; err == nil && p.at < len(steps); p.at++ {
		err = p.take(steps[p.at])
	}
	if err == nil || errors.Is(err, errOver) {
		// Closing here keeps a hang in Close from being laid on the next script.
		p.at = len(p.Script.Steps)
		err = p.Subject.Close(p.Context)
	}
	before := len(p.violations)
	p.asked, p.answered = nil, nil
	for _, j := range p.judges {
		if j.guarantee.OnEnd != nil {
			j.guarantee.OnEnd(j, err)
		}
	}
	if fault, failed := errors.AsType[*replay.Fault](err); failed && fault.Kind == replay.DataRace {
		return nil // the subject lives on
	}
	p.died = len(p.violations) > before
	return err
}

func (p *Playback) begin() {
	p.Model, p.lastRead = script.NewModel(p.Script.Setup), map[limitKey]*Reading{}
	p.evidence, p.violations = map[*Guarantee]*Evidence{}, map[*Guarantee]*Violation{}
	p.Rankings = map[string][]*capacity.Node{}
	for range p.Script.Setup.Queues {
		p.written = append(p.written, p.Model.Now())
	}
	p.judges = make([]Judge, 0, len(guarantees))
	for _, g := range guarantees {
		if g.IsPromised(p.Offer) && !p.unjudged[g] {
			p.judges = append(p.judges, Judge{p, g})
		}
	}
}

// Violation returns the first violation of g, or nil.
func (p *Playback) Violation(g *Guarantee) *Violation { return p.violations[g] }

// Checks returns how often g was put to the test.
func (p *Playback) Checks(g *Guarantee) int { return Judge{p, g}.Evidence().Checks }

func (p *Playback) take(step script.Step) error {
	p.asked, p.answered = nil, nil
	switch step.Kind {
	case script.Call:
		return p.calls()
	case script.Burst:
		return p.burst(step)
	case script.Watch:
		return p.watch(step.Workers)
	case script.Race:
		return p.race(step.Workers)
	}
	for _, g := range guarantees {
		if take := g.Takes[step.Kind]; take != nil {
			return take(Judge{p, g}, step)
		}
	}
	return fmt.Errorf("no property handles a move of the kind %v", step.Kind)
}

// callsFrom returns the operations of the calls that follow one another from a step.
func (p *Playback) callsFrom(step int) (ops []op.Op) {
	for steps := p.Script.Steps; step < len(steps) && steps[step].Kind == script.Call; step++ {
		ops = append(ops, *steps[step].Op)
	}
	return ops
}

// calls takes a run of calls in one request, and leaves p.at on the last.
func (p *Playback) calls() error {
	first, ops := p.at, p.callsFrom(p.at)
	if last := len(p.Script.Steps) - 1; first == last {
		time.Sleep(p.lastPause)
	} else if p.lastPause > 0 {
		ops = ops[:min(len(ops), last-first)]
	}
	p.at += len(ops) - 1
	results, err := p.Record(ops)
	for i := range results {
		p.at = first + i
		if expected := p.Script.Steps[p.at].Expect; expected != nil {
			given := &Answer{Op: &ops[i], Want: &op.Result{Amount: *expected}, Got: &results[i]}
			show(p, given, func(g *Guarantee) func(Judge, *Answer) { return g.OnGiven })
		} else {
			p.judge(&ops[i], &results[i])
		}
	}
	return err
}

// Record has the subject alone perform operations, one after another.
func (p *Playback) Record(ops []op.Op) ([]op.Result, error) {
	if len(ops) == 0 {
		return nil, nil
	}
	history, err := p.Subject.Record(p.Context, op.Compile(ops))
	if err != nil {
		return nil, err
	}
	return history[0], nil
}

// show passes an observation to each guarantee that has the hook for it.
func show[T Answer | Reading | Scan | Timeline](p *Playback, observation *T, hookOf func(*Guarantee) func(Judge, *T)) {
	for _, j := range p.judges {
		if hook := hookOf(j.guarantee); hook != nil {
			hook(j, observation)
		}
	}
}

func (p *Playback) showAnswer(a *Answer) {
	a.AfterLoad = p.afterLoad
	show(p, a, func(g *Guarantee) func(Judge, *Answer) { return g.OnAnswer })
}

// judge plays an operation on the model, and has the subject's answer to it
// judged. No write was in flight.
func (p *Playback) judge(o *op.Op, got *op.Result) {
	p.asked, p.answered = o, got
	if o.Code == op.TryAllocate && o.Amount.InRange() {
		ask := &op.Op{Code: op.MayAssign, Queue: o.Queue, Name: o.Name, Partition: o.Partition, Mode: o.Mode}
		p.showReading(Answer{
			Op: ask, Want: new(p.Model.Do(ask)), Got: &op.Result{Granted: got.Decision != capacity.OverUserLimit}, halfOf: o,
		})
	}
	answer := Answer{Op: o, Want: new(p.Model.Follow(o, got)), Got: got}
	p.noteWrite(o)
	switch {
	case o.Code.Spec().ByLimit:
		p.showReading(answer)
	case o.Code == op.Best && !p.Offer.Has(replay.StandardBestOrder):
		show(p, &answer, func(g *Guarantee) func(Judge, *Answer) { return g.OnOwnOrder })
	case o.Code != op.Advance && p.hasOneAnswer(o, o.Code.OnUsers() && p.settled(o.Queue)):
		p.showAnswer(&answer)
	}
}

// hasOneAnswer is false where the subject has declared that it may differ from the model.
func (p *Playback) hasOneAnswer(o *op.Op, settled bool) bool {
	switch o.Code {
	case op.Best:
		return p.Offer.Has(replay.StandardBestOrder)
	case op.ActiveUsers:
		return p.Offer.Has(replay.ExactActiveCount) || settled && p.Offer.Promise.Deadline > 0 && Inexact(p.Offer.Promise)
	}
	return true
}

// JudgeAwaited has reads judged that came after the deadline on the real clock.
func (p *Playback) JudgeAwaited(reads []op.Op, got []op.Result) {
	p.awaited = true
	for i := range reads {
		p.judge(&reads[i], &got[i])
	}
}

func (p *Playback) noteWrite(o *op.Op) {
	if o.Code.OnUsers() && o.Code.Writes() {
		p.written[o.Queue], p.awaited, p.inThisState = p.Model.Now(), false, nil
	}
}

// settled reports whether a queue's limits must be exact by now.
func (p *Playback) settled(queue int) bool {
	return Exact(p.Offer.Promise) || p.awaited ||
		p.Script.Setup.VirtualClock && p.Model.Now().Sub(p.written[queue]) >= p.Offer.Promise.Deadline
}

func (p *Playback) burst(step script.Step) error {
	repeat := max(step.Repeat, 1)
	program := op.Compile(step.Workers...)
	for worker, tape := range program.Tapes {
		program.Tapes[worker] = slices.Repeat(tape, repeat)
	}
	p.PlayOwned(step.Workers, repeat)
	return p.Apply(program)
}

// Apply has the subject alone run operations that are valid in any
// interleaving. A refusal counts as a wrong answer to a write, of the component
// that the program begins with.
func (p *Playback) Apply(program *op.Program) error {
	answer := &Answer{
		Op: &op.Op{Code: op.Submit}, Want: new(op.Result), Got: new(op.Result),
		words: "an operation that is valid in any interleaving",
	}
	if program.Tapes[0][0].Code.OnNodes() {
		answer.Code = op.AddNode
	}
	err := p.Subject.Apply(p.Context, program)
	if refusal, refused := errors.AsType[*replay.RefusedError](err); refused {
		answer.Got.Err, err = capacity.Error(refusal.Message), errOver
	}
	p.showAnswer(answer)
	return err
}

// PlayOwned plays workers on the model alone, one after another, which ends as
// any interleaving does. A repeat changes nothing but the time.
func (p *Playback) PlayOwned(workers [][]op.Op, repeat int) {
	step := script.Step{Workers: workers}
	for o := range step.Ops {
		p.Model.Play(o)
		for again := 1; again < repeat && o.Code == op.Advance; again++ {
			p.Model.Play(o)
		}
	}
	for o := range step.Ops {
		p.noteWrite(o) // it may have come after every advance
	}
	p.afterLoad = p.afterLoad || len(workers) > 1
}
