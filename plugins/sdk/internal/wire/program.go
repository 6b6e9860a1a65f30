package wire

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
)

func FromProgram(p *op.Program) *pb.Program {
	return &pb.Program{
		Names: p.Names, Partitions: p.Partitions, Amounts: each(p.Amounts, fromResource),
		Settings: each(p.Settings, fromQueue), Nodes: each(p.Nodes, fromNode),
		Tapes: each(p.Tapes, func(tape op.Tape) []byte { return tape.Append(nil) }),
		Slots: int64(p.Slots),
		Containers: each(p.Containers, func(c op.Container) *pb.Program_Container {
			return &pb.Program_Container{Amount: c.Amount, Node: c.Node}
		}),
	}
}

func ToProgram(m *pb.Program) *op.Program {
	return &op.Program{
		Names: m.GetNames(), Partitions: m.GetPartitions(), Amounts: each(m.GetAmounts(), toResource),
		Settings: each(m.GetSettings(), toQueue), Nodes: each(m.GetNodes(), toNode), Tapes: each(m.GetTapes(), op.ReadTape),
		Slots: int(m.GetSlots()),
		Containers: each(m.GetContainers(), func(c *pb.Program_Container) op.Container {
			return op.Container{Amount: c.GetAmount(), Node: c.GetNode()}
		}),
	}
}

func FromHistory(history [][]op.Result) *pb.History {
	return &pb.History{Tapes: each(history, func(results []op.Result) *pb.History_Tape {
		return &pb.History_Tape{Results: each(results, fromResult)}
	})}
}

// ToHistory returns an error unless there is one result for each operation of the program.
func ToHistory(m *pb.History, program *op.Program) ([][]op.Result, error) {
	history := each(m.GetTapes(), func(tape *pb.History_Tape) []op.Result { return each(tape.GetResults(), toResult) })
	if len(history) != len(program.Tapes) {
		return nil, fmt.Errorf("results for %d tapes, not %d", len(history), len(program.Tapes))
	}
	for t, tape := range program.Tapes {
		if len(history[t]) != len(tape) {
			return nil, fmt.Errorf("%d results for %d operations", len(history[t]), len(tape))
		}
		for i, o := range tape {
			history[t][i].Normalize(o.Code)
		}
	}
	return history, nil
}

func fromResult(r op.Result) *pb.Result {
	return &pb.Result{
		Error: string(r.Err), Amount: fromResource(r.Amount), Inflated: fromResource(r.Inflated),
		Granted: r.Granted, Count: int64(r.Count), Users: each(r.Users, fromUser), Call: r.Call, Return: r.Return,
		Decision: pb.Result_Decision(r.Decision),
		Nodes:    each(r.Nodes, func(n *capacity.Node) *pb.Node { return fromNode(*n) }),
	}
}

func toResult(m *pb.Result) op.Result {
	return op.Result{
		Err: capacity.Error(m.GetError()), Amount: toResource(m.GetAmount()), Inflated: toResource(m.GetInflated()),
		Granted: m.GetGranted(), Count: int(m.GetCount()), Users: each(m.GetUsers(), toUser), Call: m.GetCall(),
		Return:   m.GetReturn(),
		Decision: capacity.Decision(m.GetDecision()),
		Nodes:    each(m.GetNodes(), func(n *pb.Node) *capacity.Node { return new(toNode(n)) }),
	}
}
