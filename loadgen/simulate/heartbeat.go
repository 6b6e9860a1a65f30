package simulate

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/headroom/headroom/capacity"
)

// nextTurn returns the next heartbeat that could place anything, or -1. Those
// before it would only hear the same answers again.
func (s *simulation) nextTurn() int64 {
	next := int64(-1)
	for q := range s.waitingQueues {
		if !s.couldUse(q, q.room()) {
			continue
		}
		turn := s.cluster.turnWithRoom(s.now, func(free capacity.Resource) bool { return s.scale.fits(q.need, free) })
		if next < 0 || turn >= 0 && turn < next {
			next = turn
		}
	}
	return next
}

func (s *simulation) couldUse(q *queue, room capacity.Resource) bool {
	return !q.allRefused && s.scale.fits(q.need, room)
}

// heartbeat fills a node, one container at a time.
func (s *simulation) heartbeat(node int) {
	for id := s.Nodes[node].ID; s.err == nil; {
		seen := s.cluster.tracker.Node(id)
		if seen == nil || seen.Total != s.Nodes[node].Total || seen.Allocated != s.cluster.allocated(node) {
			s.fail("the node tracker gives %+v for %q, which has %v allocated of %v", seen, id, s.cluster.allocated(node), s.Nodes[node].Total)
			return
		}
		u := s.choose(s.root, seen.Total.Sub(seen.Allocated))
		if u == nil {
			return
		}
		s.launch(u, node)
	}
}

// choose returns the user below q that gets a container, or nil. At each level
// the queue that uses the least of its guarantee goes first.
func (s *simulation) choose(q *queue, room capacity.Resource) *user {
	room = room.Least(q.Max.Sub(q.used))
	if q.Leaf != nil {
		return s.chooseUser(q, room)
	}
	asking := make([]*queue, 0, 8)
	for _, child := range q.children {
		if child.askers > 0 {
			asking = append(asking, child)
		}
	}
	slices.SortStableFunc(asking, func(a, b *queue) int { return cmp.Compare(s.served(a), s.served(b)) })
	for _, child := range asking {
		if u := s.choose(child, room); u != nil {
			return u
		}
	}
	return nil
}

func (s *simulation) served(q *queue) float64 {
	if guaranteed := s.scale.amount(q.Min); guaranteed > 0 {
		return float64(s.scale.amount(q.used)) / float64(guaranteed)
	}
	return math.Inf(1)
}

// chooseUser goes down the line, and only the user limit skips anyone: if the
// first admitted user's container does not fit, those behind it wait too.
func (s *simulation) chooseUser(q *queue, room capacity.Resource) (chosen *user) {
	if s.skipNothing {
		q.need, q.allRefused = q.Leaf.MinAllocation, false
	}
	if !s.couldUse(q, room) {
		return nil
	}
	wronged := false
	q.allRefused, q.stalled = true, 0
	q.line.Scan(func(u *user) bool {
		d := s.decide(u)
		if !d.granted {
			wronged = wronged || d.admitted && s.scale.fits(s.Sizes[u.next().Size], room)
			return true
		}
		if q.need, q.allRefused = s.Sizes[u.next().Size], false; s.scale.fits(q.need, room) {
			chosen = u
			s.meter.OvershootMax = max(s.meter.OvershootMax, d.overshoot)
		}
		return false
	})
	if wronged && chosen == nil {
		q.line.Scan(func(u *user) bool {
			q.stalled += s.grantable(u)
			return true
		})
	}
	return chosen
}

type decision struct {
	granted   bool // by the implementation
	admitted  bool // by the exact limit
	overshoot float64
}

// decide asks the implementation about one user, and judges its answers.
func (s *simulation) decide(u *user) decision {
	s.progress.Add(1)
	q, m := u.queue, &s.meter
	// The limit is read first, because deciding may refresh it.
	published := s.scale.amount(q.manager.Limit(u.name, partition, capacity.ActiveUsers, mode))
	limit := q.exact.limit(&u.standing, capacity.ActiveUsers)
	d := decision{granted: q.manager.MayAssign(u.name, partition, mode), admitted: q.exact.rule.Admits(u.used, limit)}

	exact := s.scale.amount(limit)
	base := float64(max(exact, s.scale.amount(q.Leaf.MinAllocation), 1)) // a limit can be zero
	m.Decisions++
	m.limitErrors.add(math.Abs(float64(published)-float64(exact)) / base)
	switch {
	case d.granted && !d.admitted:
		m.WrongGrants++
		d.overshoot = float64(s.scale.amount(u.used)-exact) / base
	case d.admitted && !d.granted:
		m.WrongRefusals++
	}
	return d
}

// grantable is the amount that exact limits would give an asking user in a
// queue with room. Some asking user is always within the even share, which
// climbs with every grant, so in the end only the cap stops them.
func (s *simulation) grantable(u *user) int64 {
	size := s.Sizes[u.next().Size]
	wanted, each := s.scale.amount(u.wanted), max(s.scale.amount(size), 1)
	containers := sort.Search(int(wanted/each)+1, func(n int) bool {
		return !u.queue.exact.rule.Admits(u.used.Add(size.Scale(float64(n))), u.ceiling)
	})
	return min(wanted, int64(containers)*each)
}
