package concurrent

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// limits is the result of one refresh.
type limits struct {
	rules  *account.Rules
	totals account.Totals
	bases  []account.PerLimit[capacity.Resource] // by partition number
}

// recompute takes no snapshot of the queue. Each user's weight and usage are
// read together, though, so the sums are of users as they really were, however
// many come and go meanwhile.
func (m *manager) recompute() {
	rules := m.rules.Load()
	l := &limits{rules, account.NewTotals(rules), make([]account.PerLimit[capacity.Resource], len(rules.Of))}
	m.each(func(name string, a *account.Account) { l.totals.Include(rules, name, a) })
	for partition := range l.bases {
		for scope := range l.bases[partition] {
			for mode := range l.bases[partition][scope] {
				l.bases[partition][scope][mode] = l.totals.Base(rules, partition, capacity.Scope(scope), capacity.Mode(mode))
			}
		}
	}
	m.limits.Store(l)
}

func (m *manager) limit(l *limits, user string, partition int, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	weight := m.rules.Load().Weight(user)
	if weight != 1 {
		if _, exists := m.users.Load(user); !exists {
			weight = 1
		}
	}
	return l.rules.Of[partition].Limit(l.bases[partition][scope][mode], weight)
}

func (m *manager) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	l := m.limits.Load()
	return m.limit(l, user, l.rules.Number(partition), scope, mode)
}

func (m *manager) MayAssign(user, partition string, mode capacity.Mode) bool {
	l := m.limits.Load()
	n := l.rules.Number(partition)
	return l.rules.Of[n].Admits(m.used(user, partition), m.limit(l, user, n, capacity.ActiveUsers, mode))
}

func (m *manager) Headroom(user, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	l := m.limits.Load()
	n := l.rules.Number(partition)
	limit := m.limit(l, user, n, capacity.ActiveUsers, capacity.RespectExclusivity)
	return l.rules.Of[n].Headroom(limit, m.used(user, partition), queueLimit, l.totals.Usage[n].All, free)
}
