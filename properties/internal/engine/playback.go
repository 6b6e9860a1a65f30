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
	Context context.Context
	Subject replay.Subject
	// Offer is what the subject is taken to offer, with the promise that it is held to.
	Offer  replay.Declaration
	Script *script.Script
	// Patience is how long to wait before blocked workers count as a deadlock, or leftover goroutines as a leak.
	Patience time.Duration
	// Model is set by Run.
	Model *script.Model
	// DetectsRaces is set if the subject has Go's race detector.
	DetectsRaces bool

	// outcome is set if the subject is a recording of one controlled schedule.
	outcome *op.Outcome
	// unjudged holds the properties that are outside the check's scope.
	unjudged map[*Guarantee]bool

	// lastPause is how long to sleep on the real clock before the last move.
	lastPause time.Duration

	// judges has one entry for each property that is promised and within the scope.
	judges []Judge
	// at is the index of the move being judged.
	at       int
	evidence map[*Guarantee]*Evidence
	// violations holds the first violation of each property.
	violations map[*Guarantee]*Violation
	// faults lists the violations in order. It has only the first of each property unless keepsAll is set.
	faults   []*Violation
	keepsAll bool
	// asked is the operation being judged, if it is a single one, and answered is the subject's answer to it.
	asked    *op.Op
	answered *op.Result
	// died is set if the subject failed in a way that violates a property, as by a panic or a deadlock.
	died bool
	// lost is how long the playback took, if the subject died in it.
	lost time.Duration

	// written holds the virtual time of the last write to each queue.
	written []time.Time
	// awaited is set if the deadline has passed on the real clock since the last write.
	awaited bool
	// afterLoad is set once several workers have written at the same time.
	afterLoad bool
	// lastRead has the latest reading of each limit, and inThisState the
	// limits that were read since the last write.
	lastRead    map[limitKey]*Reading
	inThisState []*Reading

	// Rankings has the longest list of best nodes for each order and state of the nodes.
	Rankings map[string][]*capacity.Node
}

// errOver ends a playback whose later moves could not be judged.
var errOver = errors.New("the playback is over")

// Run plays the script and has every answer judged. It returns an error if the subject failed. A wrong answer is
// not an error: see [Playback.Violation].
func (p *Playback) Run() error {
	p.begin()
	setup := p.Script.Setup
	setup.Patience = p.Patience
	err := p.Subject.Open(p.Context, setup)
	for steps := p.Script.Steps; err == nil && p.at < len(steps); p.at++ {
		err = p.take(steps[p.at])
	}
	if err == nil || errors.Is(err, errOver) {
		// The subject is closed here, so that a hang in Close is blamed on this script and not on the next.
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
		return nil // The subject survives a data race.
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

// callsFrom returns the operations of the consecutive calls that begin at the move with this index.
func (p *Playback) callsFrom(step int) (ops []op.Op) {
	for steps := p.Script.Steps; step < len(steps) && steps[step].Kind == script.Call; step++ {
		ops = append(ops, *steps[step].Op)
	}
	return ops
}

// calls sends consecutive calls to the subject in one request, judges the answers, and leaves p.at on the last
// call.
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

// Record has the subject perform operations one after another, and returns its answers. The model does not play
// them.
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

// show passes an observation to each property that has the hook for it.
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

// judge plays an operation on the model, and passes the subject's answer to the hooks that judge it. The answer
// must have been given with no write in flight.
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

// hasOneAnswer reports whether an operation must give the model's answer. It need not if the subject has declared
// its own order of nodes, or a count of active users that may lag.
func (p *Playback) hasOneAnswer(o *op.Op, settled bool) bool {
	switch o.Code {
	case op.Best:
		return p.Offer.Has(replay.StandardBestOrder)
	case op.ActiveUsers:
		return p.Offer.Has(replay.ExactActiveCount) || settled && p.Offer.Promise.Deadline > 0 && Inexact(p.Offer.Promise)
	}
	return true
}

// JudgeAwaited judges reads that were made after the deadline had passed on the real clock.
func (p *Playback) JudgeAwaited(reads []op.Op, got []op.Result) {
	p.awaited = true
	for i := range reads {
		p.judge(&reads[i], &got[i])
	}
}

// noteWrite restarts the deadline of a queue's limits, if the operation writes to that queue.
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

// Apply has the subject, but not the model, run operations that are valid in any interleaving. A refusal therefore
// counts as a wrong answer to a write. It is blamed on the component of the program's first operation.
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

// PlayOwned plays workers on the model only, one after another. Each worker owns what it changes, so every
// interleaving ends in that same state. Repeating a worker changes nothing but the time, so only its advances are
// repeated.
func (p *Playback) PlayOwned(workers [][]op.Op, repeat int) {
	step := script.Step{Workers: workers}
	for o := range step.Ops {
		p.Model.Play(o)
		for again := 1; again < repeat && o.Code == op.Advance; again++ {
			p.Model.Play(o)
		}
	}
	for o := range step.Ops {
		// Any write may have come after the last advance of the clock, so its deadline starts only now.
		p.noteWrite(o)
	}
	p.afterLoad = p.afterLoad || len(workers) > 1
}
