package sharded

import (
	"math/bits"

	"github.com/headroom/headroom/capacity"
)

// answer names something that follows from the ledger's totals in a partition.
type answer uint8

// Each of the first four has one for each mode.
const (
	activeBase answer = 2 * iota
	allBase
	lowBound  // of the true activeBase, whatever the shards hold
	highBound // computed together with lowBound
	queueUsed
	answers = queueUsed + 1
)

// answerSet has a bit for each answer.
type answerSet uint16

const (
	everything answerSet = 1<<answers - 1
	ofAllUsers answerSet = 0b11 << allBase
)

// partition caches the answers that readers have lately wanted. Whoever changes
// the totals recomputes those before it unlocks, so a read takes no lock and
// sees every write that had returned.
type partition struct {
	allowance allowance
	wanted    answerSet
	caches    [answers]cache
}

func (l *ledger) answer(n int, a answer) capacity.Resource {
	if value, current := l.partitions[n].caches[a].load(); current {
		return value
	}
	return l.want(n, a)
}

func (l *ledger) want(n int, a answer) capacity.Resource {
	l.mu.Lock()
	defer l.mu.Unlock()
	p, computed := &l.partitions[n], a
	if a&^1 == highBound {
		computed -= highBound - lowBound
	}
	if p.wanted&(1<<computed) == 0 {
		p.wanted |= 1 << computed
		l.compute(n, computed)
	}
	return p.caches[a].read()
}

// forget stops the upkeep of all answers, until they are wanted again.
func (l *ledger) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for n := range l.partitions {
		p := &l.partitions[n]
		p.wanted = 0
		for a := range p.caches {
			p.caches[a].clear()
		}
	}
}

func (l *ledger) recomputeAll(affected answerSet) {
	for n := range l.partitions {
		l.recompute(n, affected)
	}
}

func (l *ledger) recompute(n int, affected answerSet) {
	for wanted := l.partitions[n].wanted & affected; wanted != 0; wanted &= wanted - 1 {
		l.compute(n, answer(bits.TrailingZeros16(uint16(wanted))))
	}
}

func (l *ledger) compute(n int, a answer) {
	p, mode := &l.partitions[n], capacity.Mode(a&1)
	switch a &^ 1 {
	case activeBase:
		p.caches[a].store(l.totals.Base(l.rules, n, capacity.ActiveUsers, mode))
	case allBase:
		p.caches[a].store(l.totals.Base(l.rules, n, capacity.AllUsers, mode))
	case lowBound:
		low, high := l.bounds(n, mode)
		p.caches[a].store(low)
		p.caches[highBound+answer(mode)].store(high)
	case queueUsed:
		p.caches[a].store(l.totals.Usage[n].All)
	}
}

func (l *ledger) bounds(n int, mode capacity.Mode) (low, high capacity.Resource) {
	if l.holding == 0 {
		base := l.totals.Base(l.rules, n, capacity.ActiveUsers, mode)
		return base, base
	}
	each := &l.partitions[n].allowance
	slack := capacity.Slack{Amount: each.amount.wide().Scale(float64(l.holding)), Shares: each.shares * int64(l.holding)}
	return l.rules.Of[n].Bounds(&l.totals.Usage[n], &slack, &l.totals.Weights, capacity.ActiveUsers, mode)
}

// base computes the ActiveUsers base afresh, and does not keep it up.
func (l *ledger) base(n int, mode capacity.Mode) capacity.Resource {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.totals.Base(l.rules, n, capacity.ActiveUsers, mode)
}
