package properties

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/scenario"
)

var linearizability = &guarantee{
	name:      "linearizability",
	statement: "every operation seems to take effect at one instant between its call and its return",
	promised:  exact,
	lacking:   needsWrites,
	vacuous:   workersInTurn,
}

// atomicWrites is what remains of linearizability under a weaker promise: of
// two workers that add one node, or release one container, only one succeeds.
var atomicWrites = &guarantee{
	name:      "atomic-writes",
	statement: "the answers to contending writes, and the state that they leave, are those of some order of the writes",
	promised:  inexact,
	lacking:   needsWrites,
	vacuous:   workersInTurn,
}

var needsWrites = needsOneOf(op.Allocate, op.AddNode)

func workersInTurn(e *evidence) string {
	if e.interleaved == 0 {
		return "the workers never ran at the same time"
	}
	return ""
}

const searchTime = 20 * time.Second

// race takes a race and all the calls after it as one history.
func (t *trial) race(workers [][]op.Op) error {
	g := linearizability
	if inexact(t.offer.Promise) {
		g = atomicWrites
	}
	results, err := t.subject.Record(t.ctx, op.Compile(workers...))
	if err != nil {
		return err
	}
	var history []porcupine.Operation
	for worker, tape := range workers {
		for i := range tape {
			result := &results[worker][i]
			if t.noteWrite(&tape[i]); g == linearizability || tape[i].Code.Writes() {
				history = append(history, porcupine.Operation{ClientId: worker, Input: &tape[i], Output: result, Call: result.Call, Return: result.Return})
			}
		}
	}
	end := countContention(history, t.tally(g))

	start, after := t.model.Clone(), t.callsFrom(t.at+1)
	t.at += len(after)
	answers, err := t.record(after)
	if err != nil {
		return err
	}
	for i := range after {
		switch o := &after[i]; {
		case o.Code == op.Advance:
			t.model.Do(o)
		case !scenario.ReadsLimit(o.Code) || t.settled(o.Queue):
			t.noteWrite(o)
			end += 2
			history = append(history, porcupine.Operation{ClientId: len(workers), Input: o, Output: &answers[i], Call: end - 1, Return: end})
		}
	}
	return t.linearize(g, start, history)
}

// countContention sorts a history, and returns when it ends.
func countContention(history []porcupine.Operation, e *evidence) (end int64) {
	slices.SortFunc(history, func(a, b porcupine.Operation) int { return cmp.Compare(a.Call, b.Call) })
	seen := map[int]bool{}
	for i, o := range history {
		if o.Call < end {
			e.overlapped++
		}
		if seen[o.ClientId] && o.ClientId != history[i-1].ClientId {
			e.interleaved++
		}
		seen[o.ClientId], end = true, max(end, o.Return)
	}
	return end
}

func (t *trial) linearize(g *guarantee, start *scenario.Model, history []porcupine.Operation) error {
	// The model's clock stands at the end of the history, so it cannot say what
	// the maximum allocation was during a registration wait.
	waits := t.scenario.Setup.Cluster.RegistrationWait > 0
	model := porcupine.Model{
		Init: func() any { return start },
		Step: func(state, input, output any) (bool, any) {
			m, o := state.(*scenario.Model), input.(*op.Op)
			if o.Code.Writes() {
				m = m.Clone()
			}
			return t.same(new(m.Do(o)), output.(*op.Result)) || waits && o.Code == op.MaxAllocation, m
		},
		Equal: func(a, b any) bool { return a.(*scenario.Model).Equal(b.(*scenario.Model)) },
		DescribeOperation: func(input, output any) string {
			return scenario.Tell(input.(*op.Op)) + ": " + scenario.Answer(input.(*op.Op).Code, output.(*op.Result))
		},
		DescribeState: func(state any) string { return state.(*scenario.Model).String() },
	}
	verdict := porcupine.CheckOperationsTimeout(model, history, searchTime)
	if verdict == porcupine.Unknown {
		t.tally(g).undecided++
	}
	if !t.fails(g, verdict != porcupine.Illegal) {
		return nil
	}
	_, info := porcupine.CheckOperationsVerbose(model, history, searchTime)
	o, want, got := stuckAt(start, history, info)
	expected, actual := scenario.Contrast(o.Code, want, *got)
	var picture bytes.Buffer
	err := porcupine.Visualize(model, info, &picture)
	t.violate(g, scenario.Tell(o), expected+", after the longest order that explains the answers before it", actual).picture = picture.Bytes()
	return err
}

// stuckAt returns the first operation to return of those that the longest
// partial order leaves out, with the model's answer there and the subject's.
func stuckAt(start *scenario.Model, history []porcupine.Operation, info porcupine.LinearizationInfo) (*op.Op, op.Result, *op.Result) {
	var longest []int
	for _, order := range slices.Concat(info.PartialLinearizations()...) {
		if len(order) > len(longest) {
			longest = order
		}
	}
	m, next := start.Clone(), -1
	for _, i := range longest {
		m.Play(history[i].Input.(*op.Op))
	}
	for i := range history {
		if !slices.Contains(longest, i) && (next < 0 || history[i].Return < history[next].Return) {
			next = i
		}
	}
	o := history[next].Input.(*op.Op)
	return o, m.Do(o), history[next].Output.(*op.Result)
}
