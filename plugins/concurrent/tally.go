package concurrent

import (
	"maps"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// A tally sums up the users, each as a refresh last saw it. Only refreshes use it.
type tally struct {
	rules   *account.Rules
	usage   []capacity.Usage // It is indexed by partition number.
	weights capacity.Weights
	// customWeights holds the weight of each user whose weight is not 1. Once published limits share the map,
	// it is copied before it is changed again.
	customWeights       map[string]float32
	customWeightsShared bool
	// seen has what each user last added, so that it can be subtracted again. It is nil in a tally that serves
	// only one refresh.
	seen map[string]contribution
}

// A contribution is what one user adds to a tally.
type contribution struct {
	active    bool
	inDefault capacity.Resource
	inOthers  []holding
}

type holding struct {
	partition string
	used      capacity.Resource
}

func (s *contribution) holdings(yield func(partition string, used *capacity.Resource) bool) {
	more := yield(capacity.DefaultPartition, &s.inDefault)
	for i := 0; more && i < len(s.inOthers); i++ {
		more = yield(s.inOthers[i].partition, &s.inOthers[i].used)
	}
}

func newTally(rules *account.Rules) *tally {
	return &tally{rules: rules, usage: make([]capacity.Usage, len(rules.Of)), customWeights: map[string]float32{}}
}

// readContribution reads a user for a refresh. It clears journaled, so the user's next write lists it again.
func (u *user) readContribution() (s contribution, exists bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.journaled = false
	s.active = u.Active()
	for partition, used := range u.Holdings {
		if partition == capacity.DefaultPartition {
			s.inDefault = used
		} else {
			s.inOthers = append(s.inOthers, holding{partition, used})
		}
	}
	return s, u.Exists()
}

// update replaces what a user added before with what it adds now. A nil user adds nothing.
func (t *tally) update(name string, u *user) {
	var now contribution
	var exists bool
	if u != nil {
		now, exists = u.readContribution()
	}
	before, existed := t.seen[name]
	weight := t.rules.Weight(name)
	if existed {
		t.remove(&before, weight)
		delete(t.seen, name)
	}
	if exists {
		t.add(&now, weight)
		if t.seen != nil {
			t.seen[name] = now
		}
	}
	if weight != 1 && exists != existed {
		t.setCustomWeight(name, weight, exists)
	}
}

func (t *tally) add(s *contribution, weight float32) {
	t.weights.Add(weight, s.active)
	for partition, used := range s.holdings {
		t.charge(partition, &capacity.Resource{}, used, s.active)
	}
}

func (t *tally) remove(s *contribution, weight float32) {
	t.weights.Remove(weight, s.active)
	for partition, used := range s.holdings {
		t.charge(partition, used, &capacity.Resource{}, s.active)
	}
}

func (t *tally) charge(partition string, before, after *capacity.Resource, active bool) {
	if n := t.rules.Number(partition); n != account.Unknown && *before != *after {
		t.usage[n].Charge(t.rules.Of[n], before, after, active)
	}
}

func (t *tally) setCustomWeight(name string, weight float32, exists bool) {
	if t.customWeightsShared {
		t.customWeights, t.customWeightsShared = maps.Clone(t.customWeights), false
	}
	if exists {
		t.customWeights[name] = weight
	} else {
		delete(t.customWeights, name)
	}
}

// refreshTally brings the tally up to date. If the journal has not overflowed, it visits only the users that
// were written, so that those who merely wait cost nothing.
func (m *manager) refreshTally() {
	rules := m.rules.Load()
	written, quiet := m.journal.take(m.journalRoom())
	if quiet && m.tally.seen != nil && m.tally.rules == rules {
		for _, name := range written {
			u, _ := m.users.Load(name)
			m.tally.update(name, u)
		}
		return
	}
	m.tally = newTally(rules)
	if quiet {
		m.tally.seen = map[string]contribution{}
	}
	m.users.Range(func(name string, u *user) bool {
		m.tally.update(name, u)
		return true
	})
}

// journalRoom returns how many names the journal may hold. That grows with the number of users, so a visit to
// them all is paid for by the writes that overflowed the journal. With 8,000 users, for example, it takes
// writes to more than 1,000. YARN-11412 always visits every user, so the faithful option has no room.
func (m *manager) journalRoom() int {
	if m.faithful {
		return 0
	}
	return max(16, m.users.Size()/8)
}
