package properties

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

var usersModel = &guarantee{
	name:      "users-model",
	statement: "a users manager answers as the reference model does",
	lacking:   needs(replay.UsersManager),
}

type limitKey struct {
	code            op.Code
	queue           int
	user, partition string
	mode            capacity.Mode
}

// reading is one answer about a limit, and the state in which it was given.
type reading struct {
	*op.Op
	settings     capacity.Queue
	weight       float32
	used         capacity.Resource
	exact, given capacity.Resource // the limit; for a headroom or a decision, only exact is
	moved, bound bool
	settled      bool
}

func (r *reading) scope() capacity.Scope {
	if r.Code == op.AllLimit {
		return capacity.AllUsers
	}
	return capacity.ActiveUsers
}

func (r *reading) isLimit() bool { return r.Code == op.ActiveLimit || r.Code == op.AllLimit }

func (t *trial) read(o *op.Op, want, got *op.Result) *reading {
	m := t.model.Users(o.Queue)
	r := &reading{
		Op: o, settings: m.Queue(), weight: m.Weight(o.Name), used: m.Used(o.Name, o.Partition),
		exact: want.Amount, given: got.Amount, settled: t.settled(o.Queue),
	}
	if !r.isLimit() {
		r.exact = m.Limit(o.Name, o.Partition, capacity.ActiveUsers, o.Mode)
	}
	key := limitKey{o.Code, o.Queue, o.Name, o.Partition, o.Mode}
	r.moved = t.lastRead[key] != nil && t.lastRead[key].exact != r.exact
	r.bound = !r.exact.IsZero() && r.settings.Calculator.Compare(r.total(), r.used, r.exact) >= 0
	t.lastRead[key] = r
	return r
}

func (r *reading) total() capacity.Resource { return r.settings.Partitions[r.Partition].Total }

// witness adds a reading to the evidence for g, and returns g.
func (t *trial) witness(g *guarantee, r *reading) *guarantee {
	e := t.tally(g)
	e.limits++
	if r.moved {
		e.moved++
	}
	if r.bound {
		e.bound++
	}
	return g
}

// judgeLimit holds an answer about a limit to all that is promised by now.
func (t *trial) judgeLimit(o *op.Op, want, got *op.Result) {
	r, promise := t.read(o, want, got), t.offer.Promise
	if o.Code == op.MayAssign && exactDecisions.isPromised(t.offer) {
		t.judgeDecision(r, want, got)
	}
	switch {
	case exact(promise):
		t.compare(t.witness(t.accountable(o.Code), r), o, want, got)
	case t.awaited:
		t.compare(realClockConvergence, o, want, got)
	case r.settled:
		t.compare(t.witness(convergence, r), o, want, got)
	case promise.Guarantee == capacity.Bounded:
		t.judgeStaleness(r, want, got)
	}
	if r.isLimit() {
		if r.settled {
			t.judgeMinimumShare(r)
			t.judgeFactorCap(r)
			t.judgeWeightOrder(r)
		}
		t.inThisState = append(t.inThisState, r)
	}
}
