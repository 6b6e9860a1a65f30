package engine

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// History holds the calls of a race and all the calls after it, in the form that the linearizability checker
// Porcupine takes.
type History struct {
	// start is the state of the model before the race.
	start *script.Model
	// racing holds the workers' operations, in the order in which they were called.
	racing []porcupine.Operation
	// after holds the calls that followed the race, except reads of limits that may still have been stale.
	after []porcupine.Operation
}

// race plays a race and every call after it, and passes the history to each property that judges races. The later
// calls belong to the history because their right answers depend on which worker won.
func (p *Playback) race(workers [][]op.Op) error {
	results, err := p.Subject.Record(p.Context, op.Compile(workers...))
	if err != nil {
		return err
	}
	h, end := &History{start: p.Model.Clone()}, int64(0)
	for worker, tape := range workers {
		for i := range tape {
			result := &results[worker][i]
			if tape[i].Code == op.Advance {
				p.Model.Do(&tape[i])
				continue
			}
			if !p.hasOneAnswer(&tape[i], false) {
				continue
			}
			h.racing = append(h.racing, porcupine.Operation{
				ClientId: worker, Input: &tape[i], Output: result, Call: result.Call, Return: result.Return,
			})
			end = max(end, result.Return)
		}
	}
	for _, each := range h.racing {
		// Any write may have come after the last advance of the clock, so its deadline starts only now.
		p.noteWrite(each.Input.(*op.Op))
	}
	slices.SortFunc(h.racing, func(a, b porcupine.Operation) int { return cmp.Compare(a.Call, b.Call) })

	after := p.callsFrom(p.at + 1)
	p.at += len(after)
	answers, err := p.Record(after)
	if err != nil {
		return err
	}
	for i := range after {
		switch o := &after[i]; {
		case o.Code == op.Advance:
			p.Model.Do(o)
		case !p.hasOneAnswer(o, o.Code.OnUsers() && p.settled(o.Queue)):
		case !o.Code.Spec().ByLimit || p.settled(o.Queue) ||
			o.Code == op.MayAssign && script.DecidesExactly(p.Offer.Promise):
			p.noteWrite(o)
			// The later calls get made-up times that follow the race and never overlap. If the race ended at 10,
			// they last from 11 to 12, from 13 to 14, and so on.
			end += 2
			h.after = append(h.after, porcupine.Operation{
				ClientId: len(workers), Input: o, Output: &answers[i], Call: end - 1, Return: end,
			})
		}
	}
	for _, j := range p.judges {
		if j.guarantee.OnRace != nil {
			err = cmp.Or(err, j.guarantee.OnRace(j, h))
		}
	}
	return err
}

// searchTime is how long Porcupine may look for an order of one history.
const searchTime = 20 * time.Second

// Linearize requires that some order of the operations, played one by one on the model, gives the answers that the
// subject gave. The order covers the racing writes, the racing reads for which atomic reports true, and the calls
// after the race.
//
// A try-allocate makes two decisions: whether the user is within its limit, and whether the queue has room. Unless
// atomic reports true for it, the model accepts the subject's first decision and judges only the second.
func (j Judge) Linearize(h *History, atomic func(op.Code) bool) error {
	racing := slices.DeleteFunc(slices.Clone(h.racing), func(each porcupine.Operation) bool {
		code := each.Input.(*op.Op).Code
		return !code.Writes() && !atomic(code)
	})
	countContention(racing, j.Evidence())
	play := (*script.Model).Follow
	if atomic(op.TryAllocate) {
		play = func(m *script.Model, o *op.Op, _ *op.Result) op.Result { return m.Do(o) }
	}
	history, model := slices.Concat(racing, h.after), j.porcupineModel(h.start, play)
	verdict := searchForOrder(model, history)
	if verdict == porcupine.Unknown {
		j.Evidence().Undecided++
	}
	if !j.Fails(verdict != porcupine.Illegal) {
		return nil
	}
	_, info := porcupine.CheckOperationsVerbose(model, history, searchTime)
	o, want, got := stuckAt(h.start, play, history, info)
	expected, actual := script.Contrast(o.Code, want, *got)
	var picture bytes.Buffer
	err := porcupine.Visualize(model, info, &picture)
	expected += ", after the longest order that explains the answers before it"
	violation := j.Violate(script.Tell(o), expected, actual)
	violation.Op, violation.Picture = o, picture.Bytes()
	return err
}

// searchForOrder asks Porcupine whether a history is linearizable. Porcupine's timeout goes by the wall clock, so
// the search is repeated if its time ran out while this process was suspended.
func searchForOrder(model porcupine.Model, history []porcupine.Operation) porcupine.CheckResult {
	began := awake.Now()
	for {
		verdict := porcupine.CheckOperationsTimeout(model, history, searchTime)
		if verdict != porcupine.Unknown || awake.Since(began) > searchTime-time.Second {
			return verdict
		}
	}
}

// countContention adds to the evidence how many operations began while another was under way, and how often a
// worker resumed after another worker's call. The history must be in order of calls.
func countContention(history []porcupine.Operation, e *Evidence) {
	seen, end := map[int]bool{}, int64(0)
	for i, o := range history {
		if o.Call < end {
			e.Overlapped++
		}
		if seen[o.ClientId] && o.ClientId != history[i-1].ClientId {
			e.Interleaved++
		}
		seen[o.ClientId], end = true, max(end, o.Return)
	}
}

// player performs an operation on the model, and returns the right answer.
type player func(m *script.Model, o *op.Op, got *op.Result) op.Result

func (p *Playback) porcupineModel(start *script.Model, play player) porcupine.Model {
	// The model's clock stands at the end of the history, so it cannot say what
	// the maximum allocation was during a registration wait.
	waits := p.Script.Setup.Cluster.RegistrationWait > 0
	return porcupine.Model{
		Init: func() any { return start },
		Step: func(state, input, output any) (bool, any) {
			m, o, got := state.(*script.Model), input.(*op.Op), output.(*op.Result)
			if o.Code.Writes() {
				m = m.Clone()
			}
			return p.same(new(play(m, o, got)), got) || waits && o.Code == op.MaxAllocation, m
		},
		Equal: func(a, b any) bool { return a.(*script.Model).Equal(b.(*script.Model)) },
		DescribeOperation: func(input, output any) string {
			return script.Tell(input.(*op.Op)) + ": " + script.Answer(input.(*op.Op).Code, output.(*op.Result))
		},
		DescribeState: func(state any) string { return state.(*script.Model).String() },
	}
}

// stuckAt picks the operation to blame for a history that no order explains. It takes the longest order that
// explains a part of the history. Of the operations outside that order, it returns the one that ended first, with
// the model's answer after that order and the subject's answer.
func stuckAt(
	start *script.Model, play player, history []porcupine.Operation, info porcupine.LinearizationInfo,
) (*op.Op, op.Result, *op.Result) {
	var longest []int
	for _, order := range slices.Concat(info.PartialLinearizations()...) {
		if len(order) > len(longest) {
			longest = order
		}
	}
	m, next := start.Clone(), -1
	for _, i := range longest {
		play(m, history[i].Input.(*op.Op), history[i].Output.(*op.Result))
	}
	for i := range history {
		if !slices.Contains(longest, i) && (next < 0 || history[i].Return < history[next].Return) {
			next = i
		}
	}
	o, got := history[next].Input.(*op.Op), history[next].Output.(*op.Result)
	return o, play(m, o, got), got
}
