package sharded

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

func (m *manager) Allocate(user, partition string, amount capacity.Resource) error {
	return m.charge(user, partition, amount, account.Allocate)
}

func (m *manager) Release(user, partition string, amount capacity.Resource) error {
	return m.charge(user, partition, amount, account.Release)
}

// request is a charge that is under way, with its user locked.
type request struct {
	*user
	name, partition string
	account.Change
}

// begin fills in r where it is, as copying a request would cost a tenth of a charge.
func (m *manager) begin(r *request, name, partition string) {
	r.user, r.name, r.partition = m.lockUser(name), name, partition
}

// A charge tries for credit twice: first with no shared lock, and again with
// the ledger's, since whoever held that may have just dealt.

func (m *manager) charge(name, partition string, amount capacity.Resource, direction account.Direction) error {
	var r request
	m.begin(&r, name, partition)
	defer m.unlockUser(name, r.user)
	if err := r.Plan(direction, partition, amount, &r.Change); err != nil {
		return err
	}
	if !m.books.Load().chargeOnCredit(&r) {
		m.chargeLedger(&r)
	}
	return nil
}

func (m *manager) chargeLedger(r *request) {
	b := m.lockLedger()
	defer m.ledger.Unlock()
	if b.chargeOnCredit(r) {
		return
	}
	b.recall(b.rules.Number(r.partition))
	b.charge(r.name, &r.Account, r.partition, &r.Change)
}

func (b *books) chargeOnCredit(r *request) bool {
	n := b.rules.Number(r.partition)
	seen := b.partitions[n].load()
	return seen.isDealt() && b.spend(n, seen, r)
}

// spend makes a change without the ledger, if the partition is still in the
// state that the caller saw and its stripe has the credit.
func (b *books) spend(n int, seen state, r *request) bool {
	if !r.ExistsThroughout(&r.Change) {
		return false
	}
	var drift capacity.Drift
	drift.Set(b.rules.Of[n], &r.Before, &r.After, r.Active())
	p := &b.partitions[n]
	s := p.lockStripe()
	covered := p.load() == seen && p.credit.Holds(&s.drift, &drift)
	if covered {
		s.drift.Add(&drift)
		s.writes++
		r.Commit(r.partition, &r.Change)
	}
	s.mu.Unlock()
	return covered
}

func (m *manager) TryAllocate(
	name, partition string, amount capacity.Resource, mode capacity.Mode,
) (capacity.Decision, error) {
	if !amount.InRange() {
		return capacity.Undecided, capacity.ErrBadAmount
	}
	var r request
	m.begin(&r, name, partition)
	defer m.unlockUser(name, r.user)
	r.Before = r.Used(partition)
	r.After = r.Before.Add(amount)
	if decision := m.books.Load().tryOnCredit(&r, mode); decision != capacity.Undecided {
		return decision, nil
	}
	return m.tryLedger(&r, amount, mode)
}

// tryOnCredit decides by what is published, or leaves it to the ledger.
func (b *books) tryOnCredit(r *request, mode capacity.Mode) capacity.Decision {
	n := b.rules.Number(r.partition)
	switch base, seen, published := b.partitions[n].base(account.LimitOf(capacity.ActiveUsers, mode)); {
	case !published:
		return capacity.Undecided
	case !b.rules.Admits(r.name, r.Before, n, base):
		return capacity.OverUserLimit
	case seen&fitsMaximum[mode] != 0 && r.After.InRange() && b.spend(n, seen, r):
		return capacity.Granted
	}
	return capacity.Undecided
}

// tryLedger decides by the true totals.
func (m *manager) tryLedger(r *request, amount capacity.Resource, mode capacity.Mode) (capacity.Decision, error) {
	b := m.lockLedger()
	defer m.ledger.Unlock()
	n := b.rules.Number(r.partition)
	if b.partitions[n].load().isDealt() {
		if decision := b.tryOnCredit(r, mode); decision != capacity.Undecided {
			return decision, nil
		}
	}
	b.recall(n)
	b.partitions[n].admits[mode] = true
	base := b.ledger.Base(n, account.LimitOf(capacity.ActiveUsers, mode))
	if decision := b.ledger.Decide(r.name, &r.Account, r.partition, amount, base, mode); decision != capacity.Granted {
		b.deal(n)
		return decision, nil
	}
	if !r.After.InRange() {
		return capacity.Undecided, capacity.ErrBadAmount
	}
	b.charge(r.name, &r.Account, r.partition, &r.Change)
	return capacity.Granted, nil
}
