package audit

import (
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/internal/op"
)

const (
	// longestWait is how long an audit waits for a deadline.
	longestWait = 5 * time.Second
	// grace is how much longer it waits for a refresh that a busy machine may have held up.
	grace     = 2 * time.Second
	pollEvery = 20 * time.Millisecond

	// A brief sweep asks about this many users, and a thorough one about sixteen times as many.
	sweptUsers = 256
	// A thorough sweep gets about this many nodes, and looks up the racks of one in sixteen.
	sweptNodes = 4096
)

// awaitLimits reads limits, decisions and headrooms until they are all exact, or overdue.
func (a *auditor) awaitLimits(lastWrite time.Time) error {
	questions := a.userQuestions()
	if questions == nil {
		return nil
	}
	var deadline time.Duration
	if promise := a.offer.Promise; promise.Guarantee != capacity.Exact {
		deadline = promise.DeadlineFor(a.model.UserCount())
	}
	due := lastWrite.Add(min(deadline, longestWait))
	if a.Depth == Thorough && deadline <= longestWait {
		// The audit waits out the whole deadline, so that no refresh is still pending when the writes begin again.
		a.sleep(time.Until(due))
	}
	var late string
	for began := awake.Now() + awake.Instant(time.Until(due)); ; a.sleep(pollEvery) {
		overdue, judged, earlier := awake.Since(began), a.Judged, len(a.Departures)
		_, err := a.play(questions)
		wrong := a.Departures[earlier:]
		switch {
		case len(wrong) == 0 || deadline == 0:
			a.LateLimit = late
			return err
		case overdue >= 0 && deadline > longestWait:
			wrong[0].Flaw = Unexplained
			wrong[0].Detail = fmt.Sprintf("%v after the last write, and so before its deadline, %s", longestWait, wrong[0].Detail)
			return errFound
		case overdue >= grace:
			wrong[0].Detail = fmt.Sprintf("%v after its deadline, %s", grace, wrong[0].Detail)
			return err
		case overdue >= 0:
			late = "at its deadline, " + wrong[0].Detail
		}
		a.Judged, a.Departures = judged, a.Departures[:earlier]
	}
}

func (a *auditor) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-a.ctx.Done(): // The next call of the subject reports the cancellation.
	}
}

// userQuestions returns the reads of the users manager. The limits come first, since a wrong limit would explain a
// wrong decision.
func (a *auditor) userQuestions() (questions []op.Op) {
	modes, most := []capacity.Mode{capacity.RespectExclusivity}, sweptUsers
	if a.Depth == Thorough {
		modes, most = append(modes, capacity.IgnoreExclusivity), 16*sweptUsers
	}
	users := a.someUsers(most)
	for _, code := range []op.Code{op.ActiveLimit, op.AllLimit, op.Headroom, op.MayAssign} {
		for _, o := range users {
			o.Code = code
			if code == op.Headroom {
				quota := a.queues[o.Queue].settings.Partitions[capacity.DefaultPartition]
				o.Amount, o.Free = quota.Max, quota.Total
			}
			for _, o.Mode = range modes {
				if a.scope.Offers(code) && (code != op.Headroom || o.Mode == capacity.RespectExclusivity) {
					questions = append(questions, o)
				}
			}
		}
	}
	return questions
}

// someUsers picks about most users, evenly spaced among all. It adds every user that has a weight of its own,
// unless its queue has more than most weights.
func (a *auditor) someUsers(most int) (named []op.Op) {
	all := 0
	for _, q := range a.queues {
		all += q.model.Count()
	}
	stride := (all + most - 1) / most
	for number, q := range a.queues {
		for i, user := range a.model.Do(&op.Op{Code: op.Users, Queue: number}).Users {
			if i%stride == 0 || user.Weight != 1 && len(q.settings.Weights) <= most {
				named = append(named, op.Op{Queue: number, Name: user.Name})
			}
		}
	}
	return named
}

// sweepNodes makes every kind of read, whether or not the tapes do.
func (a *auditor) sweepNodes() error {
	all := a.model.Do(&op.Op{Code: op.Iterate}).Nodes
	if len(all) == 0 {
		return nil
	}
	questions := []op.Op{{Code: op.CountNodes}, {Code: op.ClusterCapacity}, {Code: op.MaxAllocation}}
	stride := (len(all) + sweptNodes - 1) / sweptNodes
	for i := 0; i < len(all); i += stride {
		node := all[i]
		questions = append(questions, op.Op{Code: op.GetNode, Name: node.ID}, op.Op{Code: op.Lookup, Name: node.Host})
		if i%(16*stride) == 0 {
			questions = append(questions, op.Op{Code: op.Lookup, Name: node.Rack}, op.Op{Code: op.CountRack, Name: node.Rack})
		}
	}
	if questions = a.askable(slices.Concat(questions, scans(), rankings())); questions != nil {
		if _, err := a.play(questions); err != nil {
			return err
		}
	}
	return a.rankAgain()
}

// scans returns the reads that visit every node. It leaves out iterate, which the comparison of accounts has
// already made.
func scans() []op.Op {
	return []op.Op{
		{Code: op.Filter, Amount: capacity.Resource{MemoryMB: 64 << 10, VCores: 64}},
		{Code: op.Sorted, Sort: op.LeastAllocated},
		{Code: op.Lookup, Name: "*"},
	}
}

func rankings() (questions []op.Op) {
	for _, count := range []int{1, 8, 512} {
		questions = append(questions,
			op.Op{Code: op.Best, Sort: op.LeastAllocated, Count: count}, op.Op{Code: op.Best, Sort: op.LeastUtilized, Count: count})
	}
	return questions
}

// askable leaves out the reads that the subject lacks, or that depend on a field of a node that it does not keep.
func (a *auditor) askable(questions []op.Op) []op.Op {
	one := capacity.Resource{MemoryMB: 1}
	kept := a.nodes.keep(capacity.Node{Allocated: one, Utilized: one})
	var askable []op.Op
	for _, o := range questions {
		goesByField := o.Code == op.Filter || o.Code.Spec().Answer == op.GivesSortedNodes
		if a.scope.Offers(o.Code) && (!goesByField || !capacity.Order(o.Sort).Key(&kept).IsZero()) {
			askable = append(askable, o)
		}
	}
	return askable
}

// rankAgain removes the best few nodes and adds them again, which must leave the rankings as they were.
func (a *auditor) rankAgain() error {
	questions := a.askable(rankings())
	if questions == nil || !a.offer.Offers(op.RemoveNode) {
		return nil
	}
	history, err := a.play([]op.Op{{Code: op.Best, Sort: questions[0].Sort, Count: 8}})
	if err != nil {
		return err
	}
	var ops []op.Op
	for _, best := range slices.Backward(history[0][0].Nodes) {
		if node := a.model.Nodes().Node(best.ID); node != nil {
			ops = append(ops, op.Op{Code: op.RemoveNode, Name: node.ID}, op.Op{Code: op.AddNode, Node: node})
		}
	}
	_, err = a.play(append(ops, questions...))
	return err
}
