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
	return l.rules.Of[n].Limit(l.answer(n, activeBase+2*answer(scope)+answer(mode)), weight)
}

// MayAssign is exact. The true limit lies between two bounds that allow for all
// that the shards may hold, and only a user between them needs the limit itself.
func (m *manager) MayAssign(user, partition string, mode capacity.Mode) bool {
	l := m.ledger.Load()
	n := l.rules.Number(partition)
	rule := l.rules.Of[n]
	used, weight := m.standing(l, user, partition)
	switch {
	case rule.Admits(used, rule.Limit(l.answer(n, lowBound+answer(mode)), weight)):
		return true
	case !rule.Admits(used, rule.Limit(l.answer(n, highBound+answer(mode)), weight)):
		return false
	}
	l.cool()
	m.gather(l)
	return rule.Admits(used, rule.Limit(l.base(n, mode), weight))
}

func (m *manager) Headroom(user, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	l := m.ledger.Load()
	n := l.rules.Number(partition)
	rule := l.rules.Of[n]
	used, weight := m.standing(l, user, partition)
	return rule.Headroom(rule.Limit(l.answer(n, activeBase), weight), used, queueLimit, l.answer(n, queueUsed), free)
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
