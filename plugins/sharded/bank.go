package sharded

import (
	"math"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// A bank is a queue's ledger under one set of rules, together with its tills and its posted limits. Its fields
// never change. Only the holder of the ledger's lock may call its methods, except for weightOf.
type bank struct {
	rules      *account.Rules
	partitions []partition // It is indexed by partition number.
	ledger     *account.Ledger
	// weighted has the users for whom the rules set a weight. The map never changes.
	weighted map[string]*weightedUser
}

// A weightedUser lets a reader of a limit know, without a lock, whether the user's weight applies.
type weightedUser struct {
	weight float32
	// exists changes only while no limit is posted.
	exists atomic.Bool
}

const (
	// lendingCost is about how many writes the tills must absorb to repay the work of lending and settling
	// once.
	lendingCost = 8
	// Readers write nothing, so the bank cannot tell whether a posted limit is still being read. After
	// forgetReadersAfter recomputations it therefore stops recomputing every limit, until a reader asks the
	// ledger for that limit again.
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

// settle takes back a partition's credit and adds what the tills have spent to the ledger, so that the ledger's
// totals are the true ones. The tills together have spent no more than the margin, so no limit changes.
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
	tills := p.tillsToLendTo(&margin)
	p.credit = margin.Split(tills)
	p.post(page, lent|state(tills)*oneTill)
}

// tillsToLendTo returns the number of tills among which a margin is split. With more tills, fewer processors
// share each one, but each runs out of credit sooner. Half the square root of the margin balances the two: a
// margin of 64 writes goes to 4 tills, and one of 1,024 writes goes to 16.
func (p *partition) tillsToLendTo(margin *account.Margin) int {
	const fewest = 2
	if len(p.tills) <= fewest {
		return len(p.tills)
	}
	size := p.lastAmount.Most(capacity.Resource{}.Sub(p.lastAmount)) // This is the absolute value.
	balanced := math.Sqrt(float64(margin.Width(size))) / 2
	return int(min(max(balanced, fewest), float64(len(p.tills))))
}

// base returns a limit's base. If the ledger does not know that limit yet, base computes and posts it.
func (b *bank) base(n int, limit account.Limit) capacity.Resource {
	if page := &b.ledger.Pages[n]; page.Known.Has(limit) {
		return page.Bases[limit]
	}
	b.settle(n)
	defer b.lend(n)
	return b.ledger.Base(n, limit)
}

// recompute works out the limits that readers have lately wanted, so that they need not lock the ledger to get
// them. It also takes down any posted limit that has changed.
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

// charge records a change in a user's holding, and lends again. The user must be locked, and the partition
// settled.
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

// noteStatus records any change in a user's status, and reports whether it had to settle and lend again. It
// takes down the changed limits of every partition before it posts any new one, so no reader sees an old limit
// after it has seen a new one.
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

// takeDownAll stops posting every limit, so that all readers must lock the ledger. The bank must be settled.
func (b *bank) takeDownAll() {
	for n := range b.partitions {
		b.partitions[n].store(0)
	}
}
