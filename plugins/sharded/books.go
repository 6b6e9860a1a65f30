package sharded

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// books is a queue's ledger under one set of rules, and what it publishes. The
// fields never change, and the methods are for the holder of the ledger's lock.
type books struct {
	rules      *account.Rules
	partitions []partition // by number
	ledger     *account.Ledger
	// weighted has the users for whom the rules set a weight. The map never changes.
	weighted map[string]*weightedUser
}

// weightedUser lets a reader of a limit know, with no lock, whether the weight applies.
type weightedUser struct {
	weight float32
	// exists changes only while every limit is withdrawn.
	exists atomic.Bool
}

// dealCost is about how many writes a deal must spare the ledger, to pay for
// itself and for its recall.
const dealCost = 8

func newBooks(rules *account.Rules, stripes int) *books {
	b := &books{rules: rules, ledger: account.NewLedger(rules), partitions: make([]partition, len(rules.Of))}
	for n := account.Unknown + 1; n < len(b.partitions); n++ {
		b.partitions[n].stripes = make([]stripe, stripes)
	}
	b.weighted = map[string]*weightedUser{}
	for name, weight := range rules.Weights {
		b.weighted[name] = &weightedUser{weight: weight}
	}
	return b
}

// weightOf returns the weight in a user's limit, which is 1 unless the user exists.
func (b *books) weightOf(name string) float32 {
	if b.rules.MayHaveWeight(name) {
		if w := b.weighted[name]; w != nil && w.exists.Load() {
			return w.weight
		}
	}
	return 1
}

func (b *books) isWeighted(name string) bool {
	return b.rules.MayHaveWeight(name) && b.weighted[name] != nil
}

func (b *books) noteExistence(name string, exists bool) {
	if b.isWeighted(name) {
		b.weighted[name].exists.Store(exists)
	}
}

// recall takes back a partition's credit, so that the ledger's totals are the
// true ones. The drifts add up to one within the box, so the limits stand.
func (b *books) recall(n int) {
	p := &b.partitions[n]
	if !p.load().isDealt() {
		return
	}
	// A writer that locks a stripe after this sees that it has no credit.
	p.store(p.load() & knownLimits)
	var sum capacity.Drift
	writes := 0
	for i := range p.stripes {
		s := &p.stripes[i]
		s.mu.Lock()
		if s.writes > 0 {
			sum.Add(&s.drift)
			writes += s.writes
			s.drift, s.writes = capacity.Drift{}, 0
		}
		s.mu.Unlock()
	}
	b.ledger.Move(n, &sum, writes)
	p.pace.Ended(writes - dealCost)
}

func (b *books) recallAll() {
	for n := range b.partitions {
		b.recall(n)
	}
}

// deal publishes a recalled partition's limits, and hands out its box if it has one.
func (b *books) deal(n int) {
	p, memo := &b.partitions[n], &b.ledger.Memos[n]
	p.wanted |= memo.Known
	if !memo.Boxed || !p.pace.Due() || n == account.Unknown {
		p.pace.Wait()
		p.publish(memo, 0)
		return
	}
	room, used, flags := memo.Room(), b.ledger.Usage[n].All, dealt
	for mode, maximum := range b.rules.Maxima[n] {
		if p.admits[mode] && used.Fits(maximum) {
			room.High.All = room.High.All.Least(maximum.Sub(used))
			flags |= fitsMaximum[mode]
		}
	}
	p.credit = room.Part(len(p.stripes))
	p.publish(memo, flags)
}

// base returns a limit's base, and publishes it.
func (b *books) base(n int, limit account.Limit) capacity.Resource {
	if memo := &b.ledger.Memos[n]; memo.Known.Has(limit) {
		return memo.Bases[limit]
	}
	b.recall(n)
	defer b.deal(n)
	return b.ledger.Base(n, limit)
}

// recompute works out the limits that readers have lately wanted, so that they
// need not come to the ledger, and withdraws any that moved. Readers leave no
// trace, so now and then it lets the limits lapse, to see who asks again.
func (b *books) recompute(n int) {
	p, memo := &b.partitions[n], &b.ledger.Memos[n]
	if p.wanted&^memo.Known != 0 {
		p.upkeep++
		if p.upkeep == 0 {
			p.wanted = 0
		}
		for limit := range account.Limit(account.Limits) {
			if p.wanted.Has(limit) {
				b.ledger.Base(n, limit)
			}
		}
	}
	p.withdraw(memo)
}

// charge records a change in a holding, in a partition that is recalled, and deals again.
func (b *books) charge(name string, a *account.Account, partition string, change *account.Change) {
	n, before := b.rules.Number(partition), a.Standing()
	a.Commit(partition, change)
	b.ledger.Charge(n, a, change)
	if !b.restate(name, a, before) {
		b.recompute(n)
		b.deal(n)
	}
}

// restate records any change in a user's standing, and reports whether it had
// to deal again. Every limit that moved is withdrawn before the first is
// published, so no reader sees an old one after a new one.
func (b *books) restate(name string, a *account.Account, before account.Standing) (dealtAgain bool) {
	after := a.Standing()
	if after == before {
		return false
	}
	weightApplies := after.Exists != before.Exists && b.isWeighted(name)
	if !weightApplies && !b.ledger.Moves(name, a, before, after) {
		b.ledger.Restate(name, a, before, after)
		return false
	}
	b.recallAll()
	b.ledger.Restate(name, a, before, after)
	for n := range b.partitions {
		b.recompute(n)
		if weightApplies {
			b.partitions[n].store(0)
		}
	}
	if weightApplies {
		b.noteExistence(name, after.Exists)
	}
	for n := range b.partitions {
		b.deal(n)
	}
	return true
}
