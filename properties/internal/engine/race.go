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

// History is a race, and all the calls after it.
type History struct {
	start  *script.Model
	racing []porcupine.Operation // in order of their calls
	after  []porcupine.Operation // without the limits that may still be stale
}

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
		p.noteWrite(each.Input.(*op.Op)) // it may have come after every advance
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

const searchTime = 20 * time.Second

// Linearize requires an order that explains the racing writes, those racing
// reads that are promised to be atomic, and all that followed. Unless
// try-allocate is promised to be, only its half about the queue is judged.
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

// searchForOrder tries again if a pause of this process used up its time.
func searchForOrder(model porcupine.Model, history []porcupine.Operation) porcupine.CheckResult {
	began := awake.Now()
	for {
		verdict := porcupine.CheckOperationsTimeout(model, history, searchTime)
		if verdict != porcupine.Unknown || awake.Since(began) > searchTime-time.Second {
			return verdict
		}
	}
}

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

// stuckAt returns the first operation to return of those that the longest
// partial order leaves out, with the model's answer there and the subject's.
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
