package account

import "github.com/headroom/headroom/capacity"

// Ledger keeps a queue's totals, and remembers the limits that follow from them.
//
// A limit is rounded to whole containers, so it is a step function of the
// totals, and few writes change it. When the ledger computes a limit, it also
// draws a box around the totals in which [capacity.Rule.IsSteady] certifies that
// the limit is constant. Writes that stay in the box then need no formula.
//
// A visitor is a user that starts or stops asking while it holds nothing, as one
// does that arrives or leaves. It changes only the weights. Where there have
// lately been visitors, a box has room for some, at the cost of room for usage.
//
// The invariant: each limit that a partition's Memo knows is the one that the
// present totals give, and so would be after any further drift in its Room,
// together with any visits that the box has room for.
type Ledger struct {
	Rules *Rules
	Memos []Memo // by partition number
	Totals
}

// Limit names one of the four limits of a partition.
type Limit uint8

// Limits is their number.
const Limits = 4

// LimitOf returns the limit for a scope and a mode.
func LimitOf(scope capacity.Scope, mode capacity.Mode) Limit { return Limit(scope)*2 + Limit(mode) }

func (l Limit) scope() capacity.Scope { return capacity.Scope(l / 2) }
func (l Limit) mode() capacity.Mode   { return capacity.Mode(l % 2) }

// LimitSet has a bit for each Limit.
type LimitSet uint8

// Has reports whether the limit is in the set.
func (s LimitSet) Has(l Limit) bool { return s&(1<<l) != 0 }

// Memo is what a Ledger remembers of one partition.
type Memo struct {
	// A visit touches only the fields up to Bases, which share a cache line.
	Known LimitSet
	Boxed bool // without a box, any change of usage ends what is known
	// forVisitors is how many more boxes are to have room for visitors, if none comes.
	forVisitors uint8
	weights     leeway // that is left in the box
	served      int    // writes that the box has taken

	// Bases has the [capacity.Rule.Base] of each known limit.
	Bases [Limits]capacity.Resource

	box    Box
	moved  capacity.Drift // since the box was drawn
	unread int            // writes since a limit was last known
	// reach is the half-width of the next box where there is no better guess, as
	// a part of the queue's guarantee. It grows when boxes are left, and shrinks when they cannot be certified.
	reach float64
	pace  Pace
}

const (
	// Drawing a box costs about as much as computing a limit this many times.
	boxCost = 6
	// After this many writes with no read, a partition gets a box for no limit at all.
	longUnread = 64
	// After a visit, this many boxes expect another.
	boxesAfterVisit = 4
)

// NewLedger returns the ledger of no accounts.
func NewLedger(rules *Rules) *Ledger {
	l := &Ledger{Rules: rules, Totals: NewTotals(rules), Memos: make([]Memo, len(rules.Of))}
	for n := range l.Memos {
		l.Memos[n].reach = firstReach
	}
	return l
}

// Base returns a limit's base, and makes it known.
func (l *Ledger) Base(partition int, limit Limit) capacity.Resource {
	m := &l.Memos[partition]
	if m.Known.Has(limit) {
		return m.Bases[limit]
	}
	m.Known |= 1 << limit
	m.Boxed, m.unread = false, 0 // any box was for the other limits
	m.Bases[limit] = l.Totals.Base(l.Rules, partition, limit.scope(), limit.mode())
	if m.pace.Due() {
		l.draw(partition)
	}
	return m.Bases[limit]
}

// Room returns how far a boxed partition's usage may go from where it is now.
func (m *Memo) Room() Box { return Box{minus(&m.box.Low, &m.moved), minus(&m.box.High, &m.moved)} }

// Charge records a change in one holding of a.
func (l *Ledger) Charge(partition int, a *Account, change *Change) {
	if partition == Unknown {
		return
	}
	var drift capacity.Drift
	drift.Set(l.Rules.Of[partition], &change.Before, &change.After, a.Active())
	l.Move(partition, &drift, 1)
}

// Move records the drift of some number of writes.
func (l *Ledger) Move(partition int, drift *capacity.Drift, writes int) {
	l.Usage[partition].Move(drift)
	m := &l.Memos[partition]
	if m.Boxed && m.box.Holds(&m.moved, drift) {
		m.moved.Add(drift)
		m.served += writes
		return
	}
	if m.Boxed {
		m.reach = min(m.reach*1.1, longestReach)
	}
	m.forget()
	m.pace.Wait()
	m.unread++
	if m.unread > longUnread && m.pace.Due() {
		l.draw(partition)
	}
}

func (m *Memo) forget() {
	if m.Boxed {
		m.pace.Ended(m.served - boxCost)
	}
	m.Known, m.Boxed = 0, false
}

// ofAllUsers are the limits that depend on who exists.
const ofAllUsers LimitSet = 0b1100

// Moves reports whether a change in the standing of a could move a limit that is
// known, or moves the usage of the active users.
func (l *Ledger) Moves(name string, a *Account, before, after Standing) bool {
	var gain int64
	if before.Active != after.Active {
		if a.holdsAnything() {
			return true
		}
		gain = l.gain(name, after)
	}
	for n := range l.Memos {
		m := &l.Memos[n]
		if before.Exists != after.Exists && m.Known&ofAllUsers != 0 {
			return true
		}
		if gain != 0 && m.Known != 0 && (!m.Boxed || !m.weights.holds(gain)) {
			return true
		}
	}
	return false
}

// gain returns the change in the active weights when a user starts or stops asking.
func (l *Ledger) gain(name string, after Standing) int64 {
	weight := capacity.WeightUnits(l.Rules.Weight(name))
	if after.Active {
		return weight
	}
	return -weight
}

// Restate records that a has gone from one standing to another.
func (l *Ledger) Restate(name string, a *Account, before, after Standing) {
	if l.Moves(name, a, before, after) {
		for n := range l.Memos {
			l.Memos[n].forget()
		}
	}
	if before.Active != after.Active && !a.holdsAnything() {
		gain := l.gain(name, after)
		for n := Unknown + 1; n < len(l.Memos); n++ { // so no box at Unknown has room for one
			l.Memos[n].visit(gain)
		}
	}
	l.Totals.Restate(l.Rules, name, a, before, after)
}

func (m *Memo) visit(gain int64) {
	m.forVisitors = boxesAfterVisit
	m.weights = m.weights.after(gain)
	m.served++
}

// Decide is the rule of [capacity.Admitter], given the ActiveUsers base.
func (l *Ledger) Decide(
	name string, a *Account, partition string, amount, base capacity.Resource, mode capacity.Mode,
) capacity.Decision {
	n := l.Rules.Number(partition)
	switch {
	case !l.Rules.Admits(name, a.Used(partition), n, base):
		return capacity.OverUserLimit
	case !l.Usage[n].All.Add(amount).Fits(l.Rules.Maxima[n][mode]):
		return capacity.OverQueueMaximum
	}
	return capacity.Granted
}
