package audit

import (
	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
	"github.com/headroom/headroom/properties/internal/possible"
	"github.com/headroom/headroom/properties/internal/script"
)

// queue keeps running totals beside the model of one queue, because the model would add up every user for every
// answer. The tapes use only the default partition.
type queue struct {
	model    *model.UsersManager
	settings capacity.Queue
	totals   capacity.Totals
	// active caches the model's count of active users. It is nil after an application has changed.
	active *int

	// inBatch covers the states of the batch that is being played.
	inBatch span
	// sinceSettled covers the states of all batches so far.
	sinceSettled span
}

// span stands for many states of a queue, by the least and the most that each user was.
//
// Say that a user holds 10 GiB, and in one batch is granted 4 and releases 3. In
// whichever order those came, it held from 7 to 14. Totals that count every user at its
// least, and totals that count each at its most, enclose those of any instant. They also
// enclose those of a refresh that saw each user at a different instant.
type span struct {
	// users holds only the users that were written to.
	users map[string]*extremes
	// least and most are set when the batch is closed.
	least, most       capacity.Totals
	applicationEvents int
	// reconfigured is set if the settings changed, in which case no one formula held throughout.
	reconfigured bool
}

// extremes are the least and the most that a user added to the totals. A user that was absent added nothing.
type extremes struct{ least, most capacity.Member }

func (e *extremes) widen(least, most capacity.Member) {
	e.least.Weight, e.most.Weight = min(e.least.Weight, least.Weight), max(e.most.Weight, most.Weight)
	e.least.Active, e.most.Active = e.least.Active && least.Active, e.most.Active || most.Active
	e.least.Used, e.most.Used = e.least.Used.Least(least.Used), e.most.Used.Most(most.Used)
}

func newQueue(manager *model.UsersManager) *queue {
	q := &queue{model: manager, sinceSettled: span{users: map[string]*extremes{}}}
	q.sumAfresh()
	q.openBatch()
	return q
}

func (q *queue) sumAfresh() {
	q.settings = q.model.Queue()
	q.totals.Rule = q.settings.Rule(capacity.DefaultPartition)
	q.totals.Usage, q.totals.Weights = q.model.Totals(capacity.DefaultPartition)
}

func (q *queue) member(name string) capacity.Member {
	return q.model.Member(name, capacity.DefaultPartition)
}

// isSettled reports whether nothing has been written since the limits were found to be exact.
func (q *queue) isSettled() bool {
	return len(q.inBatch.users)+len(q.sinceSettled.users) == 0 && !q.inBatch.reconfigured && !q.sinceSettled.reconfigured
}

func (q *queue) activeUsers() int {
	if q.active == nil {
		q.active = new(q.model.ActiveUsers())
	}
	return *q.active
}

// follow makes a write on the model. For a try-allocate, it allocates if the subject did.
func (q *queue) follow(m *script.Model, given answer) {
	o := *given.Op
	switch {
	case o.Code == op.Reconfigure:
		m.Play(&o)
		q.sumAfresh()
		q.inBatch.reconfigured = true
		return
	case o.Code == op.TryAllocate && given.got.Decision != capacity.Granted:
		return
	case o.Code == op.TryAllocate:
		o.Code = op.Allocate
	}
	before := q.member(o.Name)
	m.Play(&o)
	after := q.member(o.Name)
	q.totals.Remove(before)
	q.totals.Add(after)

	e := q.inBatch.users[o.Name]
	if e == nil {
		e = &extremes{before, before}
		q.inBatch.users[o.Name] = e
	}
	switch o.Code {
	case op.Allocate:
		e.most.Used = e.most.Used.Add(o.Amount)
	case op.Release:
		e.least.Used = e.least.Used.Sub(o.Amount).Most(capacity.Resource{})
	default: // Another worker may have changed another of the user's applications, in either order.
		e.least.Active, e.most.Active = false, true
		q.inBatch.applicationEvents++
		q.active = nil
	}
	e.widen(after, after)
}

func (q *queue) openBatch() { q.inBatch = span{users: map[string]*extremes{}} }

func (q *queue) closeBatch() {
	for name, e := range q.inBatch.users {
		if earlier := q.sinceSettled.users[name]; earlier != nil {
			earlier.widen(e.least, e.most)
		} else {
			q.sinceSettled.users[name] = new(*e)
		}
	}
	q.sinceSettled.reconfigured = q.sinceSettled.reconfigured || q.inBatch.reconfigured
	q.enclose(&q.inBatch)
	q.enclose(&q.sinceSettled)
}

func (q *queue) enclose(s *span) {
	s.least, s.most = q.totals, q.totals
	for name, e := range s.users {
		now := q.member(name)
		s.least.Remove(now)
		s.least.Add(e.least)
		s.most.Remove(now)
		s.most.Add(e.most)
	}
}

// present returns the span of the one state that the model is in.
func (q *queue) present() *span { return &span{least: q.totals, most: q.totals} }

func (q *queue) possibleUsage(inFlight bool) possible.Amounts {
	if inFlight {
		return possible.Amounts{Least: q.inBatch.least.Usage.All, Most: q.inBatch.most.Usage.All}
	}
	return possible.Just(q.totals.Usage.All)
}

// possibleUser returns the ranges of an operation's user over a span of states. They also allow for totals that are
// off by slack, which is a fraction of the queue. If known is false, the ranges do not hold, and the answer cannot
// be judged.
func (q *queue) possibleUser(states *span, slack float64, o *op.Op) (user possible.User, known bool) {
	scope, rule := capacity.ActiveUsers, q.totals.Rule
	if o.Code == op.AllLimit {
		scope = capacity.AllUsers
	}
	off := oracle.Slack(&q.settings, o.Partition, slack)
	low, high, bounded := rule.Between(states.least, states.most, &capacity.Slack{Amount: off, Shares: rule.Share(off)},
		scope, o.Mode)

	weight := q.model.Weight(o.Name)
	user = possible.User{
		Settings:  &q.settings,
		Limit:     possible.Amounts{Least: rule.Limit(low, weight), Most: rule.Limit(high, weight)},
		Used:      possible.Just(q.model.Used(o.Name, o.Partition)),
		QueueUsed: possible.Amounts{Least: states.least.Usage.All.Sub(off), Most: states.most.Usage.All.Add(off)},
	}
	if e := states.users[o.Name]; e != nil {
		user.Used = possible.Amounts{Least: e.least.Used, Most: e.most.Used}
	}
	return user, bounded && !states.reconfigured
}
