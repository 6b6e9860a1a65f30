package script

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// Fit returns the script without the operations that the subject must not be sent, and without those that would
// leave the right answers in doubt. Generators and shrinkers therefore need not keep their scripts valid.
func (s *Script) Fit(offer replay.Declaration, avoid ...Avoidance) *Script {
	fit := &Script{Setup: s.Setup}
	fit.Setup.VirtualClock = s.Setup.VirtualClock && offer.Has(replay.VirtualTime) && offer.Offers(op.Advance)
	f := fitter{
		offer:        offer,
		avoid:        avoid,
		virtualClock: fit.Setup.VirtualClock,
		model:        NewModel(s.Setup),
		cameOrWent:   map[int]bool{},
	}
	raced := false
	for _, step := range s.Steps {
		if raced && step.Kind != Call || !f.fit(&step) {
			continue
		}
		fit.Steps = append(fit.Steps, step)
		// A try-allocate that goes by a stale limit may or may not be granted. The state after it is then as
		// uncertain as after a race, so only calls may follow.
		raced = raced || step.Kind == Race ||
			step.Kind == Call && step.Code == op.TryAllocate && !DecidesExactly(offer.Promise)
		if step.Kind == Fill || step.Kind == Close || step.Kind == Rush {
			break
		}
	}
	return fit
}

// DecidesExactly reports whether, with no write in flight, a decision has one right answer.
func DecidesExactly(p capacity.Promise) bool {
	return p.Guarantee == capacity.Exact || p.ExactDecisions || p.AtomicDecisions
}

type fitter struct {
	offer        replay.Declaration
	virtualClock bool
	avoid        []Avoidance
	model        *Model
	// step is the move being fitted, as it was before anything was dropped from it.
	step *Step
	// before is the state before that move. It is set only if several workers run at once, and a test needs that
	// state.
	before *Model
	// cameOrWent is set for a queue whose users have changed since its usage or settings last did.
	cameOrWent map[int]bool
}

// fit drops the unsuitable operations from a move, plays the rest on the model, and reports whether anything is
// left.
func (f *fitter) fit(step *Step) bool {
	mayRefuse := f.offer.Has(replay.TypedErrors)
	anything := func(_ int, o *op.Op) bool { return f.model.Accepts(o) || mayRefuse }
	c := claims{f.model, step.Kind == Burst, map[ownable]int{}, map[ownable]capacity.Resource{}}
	f.step, f.before = new(*step), nil
	if step.Kind.sideBySide() && len(step.Workers) > 1 &&
		(len(f.avoid) > 0 || !f.offer.Has(replay.AllocationWithoutApplication)) {
		f.before = f.model.Clone()
	}
	switch step.Kind {
	case Call:
		step.Op = f.trimmed(step.Op)
		return f.takes(0, step.Op, anything)
	case Close:
		return f.offer.Has(replay.Inspecting)
	case Await:
		return !f.virtualClock && f.keep(step, func(_ int, o *op.Op) bool { return o.Code.Spec().ByLimit })
	case Fill:
		return f.keep(step, func(_ int, o *op.Op) bool { return o.Code == op.Allocate && o.Amount.InRange() })
	case Rush:
		isTry := func(_ int, o *op.Op) bool {
			return (o.Code == op.TryAllocate || o.Code == op.TryPlace) && f.model.Clone().Accepts(o)
		}
		return f.keep(step, isTry) && len(step.Workers[0]) == 1
	case Churn:
		before := f.model.Clone()
		kept := f.offer.Has(replay.Inspecting) && f.keep(step, anything) && f.model.Equal(before)
		f.model = before
		return kept
	case Race:
		if mayRefuse {
			return f.keep(step, func(worker int, o *op.Op) bool { return o.Code != op.Advance || c.play(worker, o) })
		}
	}
	kept := f.keep(step, c.play)
	if step.Repeat > 1 && !f.repeats(step) {
		step.Repeat = 0
	}
	return kept
}

// takes reports whether an operation stays in the script. The function accept has the last word, and plays the
// operation on the model if it stays.
func (f *fitter) takes(worker int, o *op.Op, accept func(worker int, o *op.Op) bool) bool {
	if !f.offers(o) {
		return false
	}
	if len(f.avoid) == 0 || !o.Code.OnUsers() || !o.Code.Writes() {
		return accept(worker, o)
	}
	users := f.model.Users(o.Queue).Count()
	accepted := accept(worker, o)
	if accepted {
		f.noteUsers(o, users)
	}
	return accepted
}

func (f *fitter) offers(o *op.Op) bool {
	if o.Code == op.TryAllocate && !DecidesExactly(f.offer.Promise) && !f.offer.Has(replay.TypedErrors) {
		// The subject might not grant what the model does, and would then have to refuse a later release.
		return false
	}
	if !f.offer.Offers(o.Code) || o.Code == op.Advance && !f.virtualClock {
		return false
	}
	if o.Code.Spec().Answer == op.GivesSortedNodes && o.Sort == op.LeastUtilized && !f.offer.Offers(op.SetUtilized) {
		return false
	}
	if !f.offer.Has(replay.AllocationWithoutApplication) && f.leavesHolderWithoutApplication(o) {
		return false
	}
	return !slices.ContainsFunc(f.avoid, func(a Avoidance) bool { return a.covers(f, o) })
}

// trimmed returns an operation without the fields that the subject does not keep.
func (f *fitter) trimmed(o *op.Op) *op.Op {
	if o.Node == nil || f.offer.Keeps(*o.Node) == *o.Node {
		return o
	}
	o = new(*o)
	o.Node = new(f.offer.Keeps(*o.Node))
	return o
}

func (f *fitter) keep(step *Step, accept func(worker int, o *op.Op) bool) bool {
	var workers [][]op.Op
	for worker, tape := range step.Workers {
		kept := make([]op.Op, 0, len(tape))
		for i := range tape {
			if o := f.trimmed(&tape[i]); f.takes(worker, o, accept) {
				kept = append(kept, *o)
			}
		}
		workers = append(workers, kept)
	}
	step.Workers = slices.DeleteFunc(workers, func(tape []op.Op) bool { return len(tape) == 0 })
	return len(step.Workers) > 0
}

// repeats reports whether each worker's second pass ends as its first did, and
// so every later one too.
func (f *fitter) repeats(step *Step) bool {
	again := f.model.Clone()
	for _, tape := range step.Workers {
		for i := range tape {
			if tape[i].Code != op.Advance && !again.Accepts(&tape[i]) {
				return false
			}
		}
		if !again.Equal(f.model) {
			return false
		}
	}
	return true
}

// ownable is something that only one worker of a move may change: an application, a field of a node, a queue's
// settings, the clock, or that worker's part of what a user holds.
type ownable struct {
	kind            op.Code
	queue, number   int
	name, partition string
}

// claims records which worker of a move owns what, so that the move ends in the same state in any interleaving.
type claims struct {
	model *Model
	// byField lets several workers edit one node, as long as none adds or removes it and each edits different
	// fields.
	byField bool
	owners  map[ownable]int
	held    map[ownable]capacity.Resource
}

// unclaimed takes the place of a worker's number in the key for what a user held before the move, less what workers
// have claimed of it.
const unclaimed = -1

// play performs an operation on the model and reports true, unless some interleaving of the workers could refuse
// it.
func (c *claims) play(worker int, o *op.Op) bool {
	var owned []ownable
	switch {
	case o.Code == op.Allocate || o.Code == op.Release:
		return c.charge(worker, o)
	case o.Code == op.TryAllocate:
		return false // Its answer depends on what the other workers have done.
	case o.Code == op.Reconfigure || o.Code == op.Advance:
		owned = []ownable{{kind: o.Code, queue: o.Queue}}
	case !o.Code.Writes():
		return c.model.Accepts(o)
	case o.Code.OnNodes():
		wholeNode := !c.byField || !slices.Contains(NodeEdits, o.Code)
		for _, field := range NodeEdits {
			if wholeNode || field == o.Code {
				owned = append(owned, ownable{kind: field, name: Target(o)})
			}
		}
	default:
		owned = []ownable{{kind: op.Submit, queue: o.Queue, name: o.Name, number: int(o.App)}}
	}
	for _, each := range owned {
		if owner, taken := c.owners[each]; taken && owner != worker {
			return false
		}
	}
	for _, each := range owned {
		c.owners[each] = worker
	}
	return c.model.Accepts(o)
}

// charge plays an allocation or a release, if it is valid in any interleaving. A worker may release what it has
// allocated itself, and beyond that it claims from what the user held before the move.
//
// Suppose that alice held 4 GiB. Worker 1 allocates 1 and releases 3, which claims 2 of the 4. Worker 2 may then
// release 2, but not 3, whatever the others have allocated, because it might run before they do.
func (c *claims) charge(worker int, o *op.Op) bool {
	own := ownable{op.Allocate, o.Queue, worker, o.Name, o.Partition}
	common := ownable{op.Allocate, o.Queue, unclaimed, o.Name, o.Partition}
	if _, seen := c.held[common]; !seen {
		c.held[common] = c.model.Users(o.Queue).Used(o.Name, o.Partition)
	}
	after := c.held[own].Add(o.Amount)
	if o.Code == op.Release {
		after = c.held[own].Sub(o.Amount)
	}
	shortfall := capacity.Resource{}.Sub(after).Most(capacity.Resource{})
	if !shortfall.Fits(c.held[common]) || !c.model.Accepts(o) {
		return false
	}
	c.held[own], c.held[common] = after.Add(shortfall), c.held[common].Sub(shortfall)
	return true
}
