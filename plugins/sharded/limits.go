package sharded

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

func (m *manager) Limit(name, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	b, limit := m.bank.Load(), account.LimitOf(scope, mode)
	n := b.rules.Number(partition)
	p := &b.partitions[n]
	seen := p.load()
	base, weight := p.base(limit), b.weightOf(name)
	if !seen.posted().Has(limit) || p.load() != seen {
		b = m.lockLedger()
		n = b.rules.Number(partition)
		base, weight = b.base(n, limit), b.weightOf(name)
		m.ledger.Unlock()
	}
	return b.rules.Of[n].Limit(base, weight)
}

func (m *manager) MayAssign(name, partition string, mode capacity.Mode) bool {
	u, b := m.users.Find(name), m.bank.Load()
	if u == nil {
		return true // An unknown user holds nothing, which is within any limit.
	}
	n, limit := b.rules.Number(partition), account.LimitOf(capacity.ActiveUsers, mode)
	p := &b.partitions[n]
	seen := p.load()
	base, held := p.base(limit), u.heldAtRefusal(partition)
	if held.IsZero() {
		u.mu.Lock()
		held = u.Used(partition)
		u.mu.Unlock()
	}
	if !seen.posted().Has(limit) || p.load() != seen {
		b, u = m.lockBoth(name, u)
		defer m.unlockBoth(name, u)
		n = b.rules.Number(partition)
		base, held = b.base(n, limit), u.Used(partition)
	}
	return b.rules.Admits(name, held, n, base)
}

// Headroom needs the queue's true usage, so it locks the ledger and looks into every till.
func (m *manager) Headroom(name, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	b, u := m.lockBoth(name, m.users.Find(name))
	defer m.unlockBoth(name, u)
	n := b.rules.Number(partition)
	rule, base := b.rules.Of[n], b.base(n, account.LimitOf(capacity.ActiveUsers, capacity.RespectExclusivity))
	queueUsed := b.ledger.Usage[n].All.Add(b.partitions[n].spent())
	return rule.Headroom(rule.Limit(base, b.weightOf(name)), u.Used(partition), queueLimit, queueUsed, free)
}
