package concurrent

import (
	"maps"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// tally sums up the users, each as a refresh last saw it. Only refreshes use it.
type tally struct {
	rules   *account.Rules
	usage   []capacity.Usage // by partition number
	weights capacity.Weights
	// unusual holds each user's weight where it is not 1. Published limits share
	// the map, so it is copied before it is changed again.
	unusual       map[string]float32
	unusualShared bool
	// seen lets a user be taken out again. It is nil in a tally that serves one refresh.
	seen map[string]sighting
}

// sighting is what one user adds to a tally.
type sighting struct {
	active bool
	home   capacity.Resource // held in the default partition
	away   []holding
}

type holding struct {
	partition string
	used      capacity.Resource
}

func (s *sighting) holdings(yield func(partition string, used *capacity.Resource) bool) {
	more := yield(capacity.DefaultPartition, &s.home)
	for i := 0; more && i < len(s.away); i++ {
		more = yield(s.away[i].partition, &s.away[i].used)
	}
}

func newTally(rules *account.Rules) *tally {
	return &tally{rules: rules, usage: make([]capacity.Usage, len(rules.Of)), unusual: map[string]float32{}}
}

// see reads a user, who is then up to date until its next write.
func (u *user) see() (s sighting, exists bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.journaled = false
	s.active = u.Active()
	for partition, used := range u.Holdings {
		if partition == capacity.DefaultPartition {
			s.home = used
		} else {
			s.away = append(s.away, holding{partition, used})
		}
	}
	return s, u.Exists()
}

// update replaces what a user added before with what it adds now. A nil user adds nothing.
func (t *tally) update(name string, u *user) {
	var now sighting
	var exists bool
	if u != nil {
		now, exists = u.see()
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
		t.setUnusual(name, weight, exists)
	}
}

func (t *tally) add(s *sighting, weight float32) {
	t.weights.Add(weight, s.active)
	for partition, used := range s.holdings {
		t.charge(partition, &capacity.Resource{}, used, s.active)
	}
}

func (t *tally) remove(s *sighting, weight float32) {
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

func (t *tally) setUnusual(name string, weight float32, exists bool) {
	if t.unusualShared {
		t.unusual, t.unusualShared = maps.Clone(t.unusual), false
	}
	if exists {
		t.unusual[name] = weight
	} else {
		delete(t.unusual, name)
	}
}

// refreshTally brings the tally up to date. In a quiet queue it visits only the
// users that were written, so that those who merely wait cost nothing.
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
		m.tally.seen = map[string]sighting{}
	}
	m.users.Range(func(name string, u *user) bool {
		m.tally.update(name, u)
		return true
	})
}

// journalRoom grows with the users, so that a visit to them all is paid for by
// the writes that overflowed the journal. The proposal always visits them all.
func (m *manager) journalRoom() int {
	if m.faithful {
		return 0
	}
	return max(16, m.users.Size()/8)
}
