package sharded

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// A charge, which is an allocation or a release, tries twice to spend a till's credit. The first try does not
// lock the ledger. The second is made under the ledger's lock, because the previous holder of that lock may
// just have lent new credit.

func (m *manager) Allocate(user, partition string, amount capacity.Resource) error {
	return m.charge(user, partition, amount, account.Allocate)
}

func (m *manager) Release(user, partition string, amount capacity.Resource) error {
	return m.charge(user, partition, amount, account.Release)
}

func (m *manager) charge(name, partition string, amount capacity.Resource, direction account.Direction) error {
	u, b := m.users.Find(name), m.bank.Load()
	p := &b.partitions[b.rules.Number(partition)]
	if seen := p.load(); u != nil && seen.isLent() {
		var change account.Change
		u.mu.Lock()
		isDone := u.Plan(direction, partition, amount, &change) == nil && m.spend(p, seen, u, partition, &change)
		u.mu.Unlock()
		if isDone {
			return nil
		}
	}
	b, u = m.lockBoth(name, u)
	defer m.unlockBoth(name, u)
	return m.chargeLedger(b, u, name, partition, amount, direction)
}

func (m *manager) chargeLedger(
	b *bank, u *user, name, partition string, amount capacity.Resource, direction account.Direction,
) error {
	var change account.Change
	if err := u.Plan(direction, partition, amount, &change); err != nil {
		return err
	}
	n := b.rules.Number(partition)
	p := &b.partitions[n]
	if seen := p.load(); !seen.isLent() || !m.spend(p, seen, u, partition, &change) {
		b.settle(n)
		b.charge(name, u, partition, &change)
	}
	return nil
}

// tillsTried is how many tills a write tries: its processor's own, and the next two. Using a neighbour's till
// moves one cache line between cores, whereas settling would move those of all the tills.
const tillsTried = 3

// spend changes a locked user's holding without the ledger, and reports whether it could. It can if the
// partition is still in the state that the caller saw, and a till has enough credit.
func (m *manager) spend(p *partition, seen state, u *user, partition string, change *account.Change) bool {
	if !u.ExistsThroughout(change) {
		return false
	}
	var drift capacity.Drift
	drift.Set(p.rule, &change.Before, &change.After, u.Active())
	own := m.processor()
	for processor := own; processor < own+min(tillsTried, seen.tillsLent()); processor++ {
		t := p.tillOf(processor, seen)
		t.mu.Lock()
		if p.load() == seen && p.credit.Spend(&t.spent, &drift) {
			t.writes++
			u.commit(partition, change)
			t.mu.Unlock()
			return true
		}
		t.mu.Unlock()
	}
	return false
}

func (m *manager) TryAllocate(
	name, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	if !amount.InRange() {
		return capacity.Undecided, capacity.ErrBadAmount
	}
	u := m.users.Find(name)
	if decision := m.tryPosted(u, name, partition, amount, mode); decision != capacity.Undecided {
		return decision, nil
	}
	return m.tryLedger(u, name, partition, amount, mode)
}

// tryPosted decides from the posted limit and the tills' credit. It returns Undecided if the ledger must
// decide.
func (m *manager) tryPosted(u *user, name, partition string, amount capacity.Resource, mode capacity.Mode) capacity.Decision {
	b := m.bank.Load()
	n, limit := b.rules.Number(partition), account.LimitOf(capacity.ActiveUsers, mode)
	p := &b.partitions[n]
	seen := p.load()
	if u == nil || !seen.posted().Has(limit) {
		return capacity.Undecided
	}
	base := p.base(limit)
	if held := u.heldAtRefusal(partition); !held.IsZero() && !b.rules.Admits(name, held, n, base) && p.load() == seen {
		return capacity.OverUserLimit
	}
	if seen&fitsMaximum[mode] == 0 {
		return capacity.Undecided
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	held := u.Used(partition)
	change := account.Change{Before: held, After: held.Add(amount)}
	switch isWithinLimit := b.rules.Admits(name, held, n, base); {
	case isWithinLimit && change.After.InRange() && m.spend(p, seen, u, partition, &change):
		return capacity.Granted
	case !isWithinLimit && p.load() == seen:
		u.noteRefusal(partition, held)
		return capacity.OverUserLimit
	}
	return capacity.Undecided
}

// tryLedger decides under the ledger's lock. Unless new credit covers the amount, it settles to get the true
// totals.
func (m *manager) tryLedger(
	found *user, name, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	b, u := m.lockBoth(name, found)
	defer m.unlockBoth(name, u)
	n, limit := b.rules.Number(partition), account.LimitOf(capacity.ActiveUsers, mode)
	p, held := &b.partitions[n], u.Used(partition)
	change := account.Change{Before: held, After: held.Add(amount)}
	if seen := p.load(); seen&fitsMaximum[mode] != 0 && seen.posted().Has(limit) && change.After.InRange() {
		if b.rules.Admits(name, held, n, p.base(limit)) && m.spend(p, seen, u, partition, &change) {
			return capacity.Granted, nil
		}
	}
	b.settle(n)
	p.admits[mode] = true
	decision := b.ledger.Decide(name, n, held, amount, b.ledger.Base(n, limit), mode)
	if decision == capacity.Granted && change.After.InRange() {
		b.charge(name, u, partition, &change)
		return decision, nil
	}
	b.lend(n)
	switch decision {
	case capacity.Granted:
		return capacity.Undecided, capacity.ErrBadAmount
	case capacity.OverUserLimit:
		u.noteRefusal(partition, held)
	}
	return decision, nil
}
