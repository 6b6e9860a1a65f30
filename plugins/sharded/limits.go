package sharded

import "github.com/headroom/headroom/capacity"

func (m *manager) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	l := m.ledger.Load()
	weight := l.rules.Weight(user)
	if weight != 1 {
		if _, exists := m.users.Load(user); !exists {
			weight = 1
		}
	}
	n := l.rules.Number(partition)
	return l.rules.Of[n].Limit(l.base(n, scope, mode), weight)
}

// MayAssign is exact. The true limit lies between two bounds that allow for all
// that the shards may hold back, and only a user between them needs it.
func (m *manager) MayAssign(user, partition string, mode capacity.Mode) bool {
	l := m.ledger.Load()
	n := l.rules.Number(partition)
	rule := l.rules.Of[n]
	used, weight := m.standing(l, user, partition)
	low, high := l.bounds(n, mode)
	switch {
	case rule.Admits(used, rule.Limit(low, weight)):
		return true
	case !rule.Admits(used, rule.Limit(high, weight)):
		return false
	}
	m.gather(l)
	return rule.Admits(used, rule.Limit(l.base(n, capacity.ActiveUsers, mode), weight))
}

func (m *manager) Headroom(user, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	l := m.ledger.Load()
	n := l.rules.Number(partition)
	rule := l.rules.Of[n]
	used, weight := m.standing(l, user, partition)
	limit := rule.Limit(l.base(n, capacity.ActiveUsers, capacity.RespectExclusivity), weight)
	return rule.Headroom(limit, used, queueLimit, l.used(n), free)
}

// standing returns what a user holds, and the weight in its limit.
func (m *manager) standing(l *ledger, name, partition string) (used capacity.Resource, weight float32) {
	u, exists := m.users.Load(name)
	if !exists {
		return used, 1
	}
	u.shard.mu.Lock()
	used = u.Used(partition)
	u.shard.mu.Unlock()
	return used, l.rules.Weight(name)
}
