package concurrent

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// limits is the result of one refresh. Each call reads from just one such value, so its answer never mixes two
// refreshes.
type limits struct {
	rules   *account.Rules
	usage   []capacity.Usage                      // It is indexed by partition number.
	bases   []account.PerLimit[capacity.Resource] // It is indexed by partition number.
	weights map[string]float32                    // It has each existing user whose weight is not 1.
}

// recompute publishes new limits. It takes no snapshot of the queue, so it may see different users at different
// instants. But it reads each user's weight and usage together, so every user is counted in a state that it
// really had, however many come and go meanwhile.
func (m *manager) recompute() {
	m.refreshTally()
	t := m.tally
	t.customWeightsShared = true
	l := &limits{
		rules:   t.rules,
		usage:   slices.Clone(t.usage),
		bases:   make([]account.PerLimit[capacity.Resource], len(t.rules.Of)),
		weights: t.customWeights,
	}
	formula := (*capacity.Rule).Base
	if m.faithful {
		formula = (*capacity.Rule).PlainBase
	}
	for partition, rule := range t.rules.Of {
		usage, bases := &l.usage[partition], &l.bases[partition]
		for scope := range bases {
			for mode := range bases[scope] {
				bases[scope][mode] = formula(rule, usage, &t.weights, capacity.Scope(scope), capacity.Mode(mode))
			}
		}
	}
	m.limits.Store(l)
}

func (l *limits) weightOf(user string) float32 {
	if l.rules.MayHaveWeight(user) {
		if weight, existed := l.weights[user]; existed {
			return weight
		}
	}
	return 1
}

func (l *limits) of(user string, partition int, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	return l.rules.Of[partition].Limit(l.bases[partition][scope][mode], l.weightOf(user))
}

func (m *manager) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	l := m.limits.Load()
	return l.of(user, l.rules.Number(partition), scope, mode)
}

func (m *manager) MayAssign(user, partition string, mode capacity.Mode) bool {
	l := m.limits.Load()
	n := l.rules.Number(partition)
	return l.rules.Of[n].Admits(m.used(user, partition), l.of(user, n, capacity.ActiveUsers, mode))
}

func (m *manager) Headroom(user, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	l := m.limits.Load()
	n := l.rules.Number(partition)
	limit := l.of(user, n, capacity.ActiveUsers, capacity.RespectExclusivity)
	return l.rules.Of[n].Headroom(limit, m.used(user, partition), queueLimit, l.usage[n].All, free)
}
