package sharded

import (
	"math"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// bank is a queue's ledger under one set of rules, with its tills and its posted limits.
// The fields never change, and the methods are for the holder of the ledger's lock.
type bank struct {
	rules      *account.Rules
	partitions []partition // by number
	ledger     *account.Ledger
	// weighted has the users for whom the rules set a weight. The map never changes.
	weighted map[string]*weightedUser
}

// weightedUser lets a reader of a limit know, with no lock, whether the weight applies.
type weightedUser struct {
	weight float32
	// exists changes only while no limit is posted.
	exists atomic.Bool
}

const (
	// lendingCost is about how many writes the tills must spare the ledger, to pay for lending and settling.
	lendingCost = 8
	// Readers leave no trace. So after this many recomputations no limit is kept up, until one is asked for again.
	forgetReadersAfter = 256
)

func newBank(rules *account.Rules, tills int) *bank {
	b := &bank{rules: rules, ledger: account.NewLedger(rules), partitions: make([]partition, len(rules.Of))}
	for n := account.Unknown + 1; n < len(b.partitions); n++ {
		b.partitions[n].rule, b.partitions[n].tills = rules.Of[n], make([]till, tills)
	}
	b.weighted = map[string]*weightedUser{}
	for name, weight := range rules.Weights {
		b.weighted[name] = &weightedUser{weight: weight}
	}
	return b
}

// weightOf returns the weight in a user's limit, which is 1 unless the user exists.
func (b *bank) weightOf(name string) float32 {
	if b.rules.MayHaveWeight(name) {
		if w := b.weighted[name]; w != nil && w.exists.Load() {
			return w.weight
		}
	}
	return 1
}

func (b *bank) isWeighted(name string) bool {
	return b.rules.MayHaveWeight(name) && b.weighted[name] != nil
}

func (b *bank) noteExistence(name string, exists bool) {
	if b.isWeighted(name) {
		b.weighted[name].exists.Store(exists)
	}
}

// settle takes back a partition's credit, so that the ledger's totals are the
// true ones. What the tills have spent adds up to within the margin, so the limits stand.
func (b *bank) settle(n int) {
	p := &b.partitions[n]
	tills := p.tills[:p.load().tillsLent()]
	if len(tills) == 0 {
		return
	}
	// A writer that locks a till after this sees that it has no credit.
	p.store(p.load() & postedLimits)
	var sum capacity.Drift
	writes := 0
	for i := range tills {
		t := &tills[i]
		t.mu.Lock()
		if t.writes > 0 {
			sum.Add(&t.spent)
			writes += t.writes
			t.spent, t.writes = capacity.Drift{}, 0
		}
		t.mu.Unlock()
	}
	b.ledger.Move(n, &sum, writes)
	p.backoff.Ended(writes - lendingCost)
}

func (b *bank) settleAll() {
	for n := range b.partitions {
		b.settle(n)
	}
}

// lend posts a settled partition's limits, and gives its tills credit if it has a margin.
func (b *bank) lend(n int) {
	p, page := &b.partitions[n], &b.ledger.Pages[n]
	p.wanted |= page.Known
	if !page.HasMargin || !p.backoff.Due() || n == account.Unknown {
		p.backoff.Wait()
		p.post(page, 0)
		return
	}
	margin, used := page.Left(), b.ledger.Usage[n].All
	var lent state
	for mode, maximum := range b.rules.Maxima[n] {
		if p.admits[mode] && used.Fits(maximum) {
			margin.High.All = margin.High.All.Least(maximum.Sub(used))
			lent |= fitsMaximum[mode]
		}
	}
	tills := p.tillsToFeed(&margin)
	p.credit = margin.Split(tills)
	p.post(page, lent|state(tills)*oneTill)
}

// tillsToFeed returns among how many tills a margin is split. With more of them, fewer processors share one,
// but each runs out sooner. The square root balances the two: a margin of 64 writes feeds 4 tills, and one of 1,024 feeds 16.
func (p *partition) tillsToFeed(margin *account.Margin) int {
	const fewest = 2
	if len(p.tills) <= fewest {
		return len(p.tills)
	}
	size := p.lastAmount.Most(capacity.Resource{}.Sub(p.lastAmount))
	fed := math.Sqrt(float64(margin.Width(size))) / 2
	return int(min(max(fed, fewest), float64(len(p.tills))))
}

// base returns a limit's base, and posts it.
func (b *bank) base(n int, limit account.Limit) capacity.Resource {
	if page := &b.ledger.Pages[n]; page.Known.Has(limit) {
		return page.Bases[limit]
	}
	b.settle(n)
	defer b.lend(n)
	return b.ledger.Base(n, limit)
}

// recompute works out the limits that readers have lately wanted, so that they
// need not come to the ledger, and takes down any that moved.
func (b *bank) recompute(n int) {
	p, page := &b.partitions[n], &b.ledger.Pages[n]
	if p.wanted&^page.Known != 0 {
		p.recomputed++
		if p.recomputed == forgetReadersAfter {
			p.wanted, p.recomputed = 0, 0
		}
		for limit := range account.Limit(account.Limits) {
			if p.wanted.Has(limit) {
				b.ledger.Base(n, limit)
			}
		}
	}
	p.takeDown(page)
}

// charge records a change in a locked user's holding, in a partition that is settled, and lends again.
func (b *bank) charge(name string, u *user, partition string, change *account.Change) {
	n, stays := b.rules.Number(partition), u.ExistsThroughout(change)
	existed := stays || u.Exists()
	u.commit(partition, change)
	b.partitions[n].lastAmount = change.After.Sub(change.Before)
	limitsStand := b.ledger.Charge(n, &u.Account, change)
	if !stays && b.noteStatus(name, &u.Account, account.Status{Exists: existed}) {
		return
	}
	if !limitsStand {
		b.recompute(n)
	}
	b.lend(n)
}

// noteStatus records any change in a user's status, and reports whether it had
// to settle and lend again. Every limit that moved is taken down before the first is
// posted, so no reader sees an old one after a new one.
func (b *bank) noteStatus(name string, a *account.Account, before account.Status) (lentAgain bool) {
	after := a.Status()
	if after == before {
		return false
	}
	weightApplies := after.Exists != before.Exists && b.isWeighted(name)
	if !weightApplies && !b.ledger.Moves(name, a, before, after) {
		b.ledger.ChangeStatus(name, a, before, after)
		return false
	}
	b.settleAll()
	b.ledger.ChangeStatus(name, a, before, after)
	for n := range b.partitions {
		b.recompute(n)
	}
	if weightApplies {
		b.takeDownAll()
		b.noteExistence(name, after.Exists)
	}
	for n := range b.partitions {
		b.lend(n)
	}
	return true
}

// takeDownAll sends every reader of a settled bank to the ledger's lock.
func (b *bank) takeDownAll() {
	for n := range b.partitions {
		b.partitions[n].store(0)
	}
}
