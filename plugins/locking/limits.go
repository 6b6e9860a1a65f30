package locking

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// base returns a limit's base. The caller must hold the lock for writing.
func (m *manager) base(n int, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	if m.noCache {
		return m.ledger.Totals.Base(m.rules, n, scope, mode)
	}
	return m.ledger.Base(n, account.LimitOf(scope, mode))
}

// lockBase takes the lock and returns the partition's number and a limit's base. It locks for reading if the
// ledger knows that base, and otherwise for writing. The caller must pass writing to unlock.
func (m *manager) lockBase(
	partition string, scope capacity.Scope, mode capacity.Mode,
) (n int, base capacity.Resource, writing bool) {
	if !m.noCache {
		m.mu.RLock()
		n = m.rules.Number(partition)
		if page, limit := &m.ledger.Pages[n], account.LimitOf(scope, mode); page.Known.Has(limit) {
			return n, page.Bases[limit], false
		}
		m.mu.RUnlock()
	}
	m.mu.Lock()
	n = m.rules.Number(partition)
	return n, m.base(n, scope, mode), true
}

func (m *manager) unlock(writing bool) {
	if writing {
		m.mu.Unlock()
	} else {
		m.mu.RUnlock()
	}
}

func (m *manager) account(name string) *account.Account {
	if u := m.users.Find(name); u != nil {
		return &u.Account
	}
	return &account.Nobody
}

func (m *manager) Limit(name, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	n, base, writing := m.lockBase(partition, scope, mode)
	defer m.unlock(writing)
	return m.rules.Of[n].Limit(base, m.weightOf(name))
}

// weightOf returns the weight in a user's limit, which is 1 unless the user exists.
func (m *manager) weightOf(name string) float32 {
	weight := m.rules.Weight(name)
	if weight != 1 && m.users.Find(name) == nil {
		return 1
	}
	return weight
}

func (m *manager) MayAssign(name, partition string, mode capacity.Mode) bool {
	n, base, writing := m.lockBase(partition, capacity.ActiveUsers, mode)
	defer m.unlock(writing)
	return m.rules.Admits(name, m.account(name).Used(partition), n, base)
}

func (m *manager) Headroom(name, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	n, base, writing := m.lockBase(partition, capacity.ActiveUsers, capacity.RespectExclusivity)
	defer m.unlock(writing)
	rule := m.rules.Of[n]
	limit := rule.Limit(base, m.weightOf(name))
	return rule.Headroom(limit, m.account(name).Used(partition), queueLimit, m.ledger.Usage[n].All, free)
}
