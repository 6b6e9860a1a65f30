package faulty

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// These are the faults in how limits are computed from the accounts.
const (
	tornRead       = "torn-read"
	staleHeadroom  = "stale-headroom"
	limitBypass    = "limit-bypass"
	partitionMixUp = "partition-mix-up"
	driftingRatio  = "drifting-ratio"
	lostDelta      = "lost-delta"
	heldActivity   = "held-activity"
	slackPerShard  = "slack-per-shard"
	staleDecision  = "stale-decision"
	twoCorners     = "two-corners"
)

const slack = 0.01

// view is what limits are computed from.
type view struct {
	shown     *account.Rules
	published account.Totals
	latest    account.Totals
	// held is the change in shares that has not been published yet, for each partition number.
	held  []int64
	armed bool

	// ratios holds the drifting sum of shares, for each partition number.
	ratios []float32
	// lastBase caches a limit before its weight, by scope and mode, until the next write.
	lastBase map[[2]uint8]capacity.Resource
	// lastLimits caches a limit by user and partition, until that user's next write.
	lastLimits map[[2]string]capacity.Resource
}

func (m *manager) rebuild() {
	m.shown, m.latest, m.held = m.rules, account.NewTotals(m.rules), make([]int64, len(m.rules.Of))
	for name, a := range m.users {
		m.latest.Include(m.rules, name, a)
	}
	m.published = m.latest
	m.published.Usage = slices.Clone(m.latest.Usage)
	m.ratios = make([]float32, len(m.rules.Of))
	m.lastBase = map[[2]uint8]capacity.Resource{}
	m.lastLimits = map[[2]string]capacity.Resource{}
}

func (m *manager) noteCharge(a *account.Account, partition string, change *account.Change) {
	if m.guarantee == capacity.Eventual {
		return
	}
	n := m.rules.Number(partition)
	m.latest.Charge(m.rules, n, a, change)
	exactly := m.rules.Of[n].Share(change.After) - m.rules.Of[n].Share(change.Before)
	m.held[n] += exactly
	if shares, before := &m.latest.Usage[n].Shares, m.ratios[n]; m.fault == driftingRatio {
		// The sum is kept in a float32, so each change brings a rounding along.
		m.ratios[n] += float32(exactly)
		*shares = shares.Add(int64(m.ratios[n]) - int64(before) - exactly)
	}
}

func (m *manager) noteStatus(user string, a *account.Account, before, after account.Status) {
	clear(m.lastBase)
	for key := range m.lastLimits {
		if key[0] == user {
			delete(m.lastLimits, key)
		}
	}
	if m.guarantee == capacity.Eventual {
		m.arm()
		return
	}
	m.latest.ChangeStatus(m.rules, user, a, before, after)
	if m.guarantee == capacity.Exact || before != after && m.fault != heldActivity || !m.withinSlack() {
		m.publish()
	} else {
		m.arm()
	}
}

func (m *manager) withinSlack() bool {
	allowed := slack
	if m.fault == slackPerShard {
		allowed *= float64(min(len(m.users), 4)) // This is as if each of four shards held back the whole slack.
	}
	for n, rule := range m.rules.Of {
		s, a, b := rule.Slack(allowed), &m.latest.Usage[n], &m.published.Usage[n]
		drift := a.All.Sub(b.All).Most(b.All.Sub(a.All)).Most(a.Active.Sub(b.Active)).Most(b.Active.Sub(a.Active))
		if m.rules.Calculator == capacity.DefaultCalculator {
			drift = capacity.Resource{MemoryMB: drift.MemoryMB}
		}
		if !drift.Fits(s.Amount) || max(m.held[n], -m.held[n]) > s.Shares {
			return false
		}
	}
	return true
}

func (m *manager) publish() {
	m.published.Weights = m.latest.Weights
	copy(m.published.Usage, m.latest.Usage)
	clear(m.held)
	if m.fault == lostDelta {
		m.unlockBriefly() // A change that comes in this gap is overwritten by the next line.
		copy(m.latest.Usage, m.published.Usage)
	}
}

func (m *manager) weight(user string) float32 {
	if a := m.users[user]; a == nil || !a.Exists() {
		return 1
	}
	return m.shown.Weight(user)
}

func (m *manager) limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	n := m.shown.Number(partition)
	base := m.published.Base(m.shown, n, scope, mode)
	if key := [2]uint8{uint8(scope), uint8(mode)}; m.fault == partitionMixUp {
		if cached, hit := m.lastBase[key]; hit {
			base = cached
		}
		m.lastBase[key] = base
	}
	return m.shown.Of[n].Limit(base, m.weight(user))
}

func (m *manager) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	m.mu.Lock()
	defer m.mu.Unlock()
	if rules := m.shown; m.fault == tornRead {
		n := rules.Number(partition)
		usage := m.published.Usage[n]
		m.unlockBriefly() // The usage is from before this gap, and the weights from after it.
		return rules.Of[n].Limit(rules.Of[n].Base(&usage, &m.published.Weights, scope, mode), m.weight(user))
	}
	return m.limit(user, partition, scope, mode)
}

func (m *manager) MayAssign(user, partition string, mode capacity.Mode) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := m.shown.Number(partition)
	rule, usage := m.shown.Of[n], m.published.Usage[n]
	admits := func(base capacity.Resource) bool {
		return rule.Admits(m.used(user, partition), rule.Limit(base, m.weight(user)))
	}
	corner := func(sign float64) bool {
		s := rule.Slack(slack)
		shift := func(r capacity.Resource) capacity.Resource {
			return r.Add(s.Amount.Scale(sign)).Most(capacity.Resource{})
		}
		at := capacity.Usage{
			All:    shift(usage.All),
			Active: shift(usage.Active),
			Shares: usage.Shares.Add(int64(sign) * s.Shares),
		}
		return admits(rule.Base(&at, &m.published.Weights, capacity.ActiveUsers, mode))
	}
	switch {
	case m.fault == limitBypass && !usage.All.IsZero() && usage.All.Fits(m.shown.Partitions[partition].Min):
		return true // The queue has room, so the user's limit is ignored.
	case m.fault == twoCorners && corner(-1):
		return true
	case m.fault == twoCorners && !corner(+1):
		return false
	case m.guarantee == capacity.Bounded && m.fault != staleDecision:
		m.publish()
	}
	return rule.Admits(m.used(user, partition), m.limit(user, partition, capacity.ActiveUsers, mode))
}

func (m *manager) Headroom(user, partition string, queueLimit, free capacity.Resource) capacity.Resource {
	m.mu.Lock()
	defer m.mu.Unlock()
	limit := m.limit(user, partition, capacity.ActiveUsers, capacity.RespectExclusivity)
	if key := [2]string{user, partition}; m.fault == staleHeadroom && m.users[user] != nil {
		if stored, hit := m.lastLimits[key]; hit {
			limit = stored
		}
		m.lastLimits[key] = limit
	}
	n := m.shown.Number(partition)
	return m.shown.Of[n].Headroom(limit, m.used(user, partition), queueLimit, m.published.Usage[n].All, free)
}
