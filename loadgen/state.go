package loadgen

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// State is the reference model at some point of a load's tapes.
type State struct {
	Player op.Player // It plays operations on the model.

	load     *Load
	managers []*model.UsersManager
	nodes    *model.NodeTracker
}

// StateAt returns the state that the workers should have left, except for the containers that they placed, which
// [State.Hold] adds. Each worker owns everything else that it changes, so the order in which their tapes are applied
// does not matter.
func (l *Load) StateAt(workers []replay.Progress) *State {
	nodes := model.NewNodeTracker(l.Setup.Cluster, capacity.RealClock{})
	s := &State{Player: op.Player{Tracker: nodes, Record: true}, load: l, nodes: nodes}
	for _, queue := range l.Setup.Queues {
		manager := model.NewUsersManager(queue)
		s.managers, s.Player.Managers = append(s.managers, manager), append(s.Player.Managers, manager)
	}
	s.apply(l.Populate, l.Populate.Tapes[0])
	for i, w := range workers {
		s.apply(l.Tapes, l.Tapes.Tapes[i][:w.Position])
	}
	return s
}

func (s *State) apply(program *op.Program, tape op.Tape) {
	for i := range tape {
		if o := &tape[i]; o.Code.Writes() && !o.Code.Places() {
			if err := s.Player.Do(program, o, nil); err != nil {
				panic(fmt.Sprintf("the tape is invalid at %v: %v", o.Code, err))
			}
		}
	}
}

// Hold adds the containers that the workers say they still hold, even to a node that they overfill. If one of them is
// impossible, such as one on an unknown node, Hold describes it. Otherwise it returns "".
func (s *State) Hold(workers []replay.Progress) string {
	for _, w := range workers {
		if w.Held == nil {
			continue
		}
		for _, c := range w.Held.Containers {
			node := s.nodes.Node(c.Node)
			if node == nil || c.Queue < 0 || c.Queue >= len(s.managers) ||
				s.managers[c.Queue].Allocate(c.User, capacity.DefaultPartition, c.Amount) != nil ||
				s.nodes.SetAllocated(c.Node, node.Allocated.Add(c.Amount)) != nil {
				return fmt.Sprintf("a worker holds %+v, which cannot be", c)
			}
		}
	}
	return ""
}

// OverLimit draws users as the tapes do, and counts those whom the model would refuse a container.
func (s *State) OverLimit() (refused, drawn int) {
	for i, limit := range s.probedLimits() {
		u := s.load.probes[i]
		rule := s.load.Setup.Queues[u.queue].Rule(capacity.DefaultPartition)
		if !rule.Admits(s.managers[u.queue].Used(u.name, capacity.DefaultPartition), limit) {
			refused++
		}
	}
	return refused, len(s.load.probes)
}

// probedLimits returns the limit of each probed user. It sums each queue once, where the model would sum it again for
// every user.
func (s *State) probedLimits() (limits []capacity.Resource) {
	totals := map[int]*capacity.Totals{}
	for _, u := range s.load.probes {
		manager := s.managers[u.queue]
		if totals[u.queue] == nil {
			usage, weights := manager.Totals(capacity.DefaultPartition)
			rule := new(manager.Queue()).Rule(capacity.DefaultPartition)
			totals[u.queue] = &capacity.Totals{Rule: rule, Usage: usage, Weights: weights}
		}
		limit := totals[u.queue].Limit(manager.Weight(u.name), capacity.ActiveUsers, capacity.RespectExclusivity)
		limits = append(limits, limit)
	}
	return limits
}
