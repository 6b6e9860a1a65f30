package loadgen

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// AccountingErrors compares a subject's users, nodes and totals with the state's. It asks only the questions that the
// subject offers to answer. For each answer that differs, it returns the first difference in words.
func (s *State) AccountingErrors(
	ctx context.Context, subject replay.Subject, offer replay.Declaration,
) (map[op.Code]string, error) {
	var questions []op.Op
	ask := func(o op.Op) {
		if offer.Offers(o.Code) {
			questions = append(questions, o)
		}
	}
	for queue := range s.load.Setup.Queues {
		ask(op.Op{Code: op.Users, Queue: queue})
		if offer.Has(replay.ExactActiveCount) {
			ask(op.Op{Code: op.ActiveUsers, Queue: queue})
		}
	}
	if s.nodes.Count() > 0 {
		for _, code := range []op.Code{op.Iterate, op.CountNodes, op.ClusterCapacity, op.MaxAllocation} {
			ask(op.Op{Code: code})
		}
		if offer.Offers(op.Relabel) {
			ask(op.Op{Code: op.PartitionCapacity})
		}
	}
	if questions == nil {
		return nil, nil
	}
	program := op.Compile(questions)
	history, err := subject.Record(ctx, program)
	if err != nil {
		return nil, err
	}
	differences := map[op.Code]string{}
	for i, got := range history[0] {
		wanted := s.Player.Result(program, &program.Tapes[0][i])
		if !keptOf(offer, questions[i].Code, got).Equal(keptOf(offer, questions[i].Code, wanted)) {
			differences[questions[i].Code] = fmt.Sprintf("%v gave %s", questions[i].Code, difference(&got, &wanted))
		}
	}
	return differences, nil
}

// keptOf returns an answer without what the subject does not keep.
func keptOf(offer replay.Declaration, code op.Code, result op.Result) *op.Result {
	if !offer.Has(replay.InflatedCapacity) {
		result.Inflated = capacity.Resource{}
	}
	if code == op.Iterate {
		result.Amount = offer.Keeps(capacity.Node{Allocated: result.Amount}).Allocated
	}
	result.Nodes = slices.Clone(result.Nodes)
	for i, node := range result.Nodes {
		result.Nodes[i] = new(offer.Keeps(*node))
	}
	return &result
}

func difference(got, want *op.Result) string {
	for i := range min(len(got.Users), len(want.Users)) {
		if !op.SameUser(got.Users[i], want.Users[i]) {
			return fmt.Sprintf("%+v, not %+v", got.Users[i], want.Users[i])
		}
	}
	for i := range min(len(got.Nodes), len(want.Nodes)) {
		if *got.Nodes[i] != *want.Nodes[i] {
			return fmt.Sprintf("%+v, not %+v", *got.Nodes[i], *want.Nodes[i])
		}
	}
	size := func(r *op.Result) int { return r.Count + len(r.Users) + len(r.Nodes) }
	switch {
	case got.Err != "":
		return fmt.Sprintf("the error %q", got.Err)
	case size(got) != size(want):
		return fmt.Sprintf("a count of %d, not %d", size(got), size(want))
	case got.Amount != want.Amount:
		return fmt.Sprintf("%v, not %v", got.Amount, want.Amount)
	}
	return fmt.Sprintf("an inflated capacity of %v, not %v", got.Inflated, want.Inflated)
}
