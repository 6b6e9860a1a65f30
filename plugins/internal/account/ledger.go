package account

import (
	"slices"

	"github.com/headroom/headroom/capacity"
)

// Ledger keeps a queue's totals, and remembers the limits that follow from them.
//
// A limit is rounded to whole containers, so few writes change it. Say that 10
// users ask, and hold 103 containers between them. Each may then have
// (103 + 1) / 10, which is rounded up to 11. That stays so while they hold from
// 100 to 109, so the limit has a margin of 3 containers down and 6 up. When the
// ledger computes a limit it also finds a [Margin] of nearly that size, and a write
// within it needs no formula.
//
// A user that arrives or leaves holds nothing, and so changes only the weights. In a partition where that has
// lately happened, a margin also covers a change of weights, and is narrower in usage to make up for it.
//
// The invariant is that each limit that a [Page] knows is the one that the present totals give, and stays so
// after any change within what is left of its margin.
type Ledger struct {
	Rules *Rules
	Pages []Page // It is indexed by partition number.
	Totals
}

// Page is what a Ledger remembers of one partition.
type Page struct {
	// The fields before Bases share a cache line, and a change of weights touches no others.
	Known LimitSet
	// HasMargin is false if no margin was found. Any change of usage then empties Known.
	HasMargin bool
	// marginsWithWeights is how many of the next margins will cover a change of weights.
	marginsWithWeights uint8
	// weights is how much further the active users' weights may change within the margin.
	weights weightMargin
	// writes counts the writes that the margin has covered.
	writes int

	// Bases has the [capacity.Rule.Base] of each known limit.
	Bases [Limits]capacity.Resource

	margin Margin
	spent  capacity.Drift // This much of the margin has been used.
	unread int            // It counts the writes since a limit was last known.
	// scale is the half-width of the next margin where there is no better guess, as a fraction of the queue's
	// guarantee. It grows when a margin is used up, and shrinks when one cannot be proved.
	scale   float64
	backoff Backoff // It pauses the search for a margin while margins do not last.
}

const (
	// Finding a margin costs about as much as computing a limit this many times.
	marginCost = 6
	// After this many writes with no read, a partition gets a margin although it knows no limit. That lets the
	// sharded design lend credit in a queue that is only written.
	longUnread = 64
	// After a change of weights, this many margins leave room for another such change.
	marginsAfterArrival = 4
)

// NewLedger returns a ledger that has no accounts.
func NewLedger(rules *Rules) *Ledger {
	l := &Ledger{Rules: rules, Totals: NewTotals(rules), Pages: make([]Page, len(rules.Of))}
	for n := range l.Pages {
		l.Pages[n].scale = firstScale
	}
	return l
}

// Adopt gives a new ledger the totals of the one that it replaces, and reports whether
// it could. If not, every account must be included again.
func (l *Ledger) Adopt(old *Ledger) bool {
	if old == nil || !l.Rules.sumsLike(old.Rules) {
		return false
	}
	l.Totals = old.Totals
	l.Usage = slices.Clone(old.Usage)
	return true
}

// Base returns a limit's base, and makes it known.
func (l *Ledger) Base(partition int, limit Limit) capacity.Resource {
	page := &l.Pages[partition]
	if !page.Known.Has(limit) {
		l.compute(partition, limit)
	}
	return page.Bases[limit]
}

func (l *Ledger) compute(partition int, limit Limit) {
	page := &l.Pages[partition]
	page.Known |= 1 << limit
	page.HasMargin, page.unread = false, 0 // Any earlier margin was not proved for this limit.
	page.Bases[limit] = l.Totals.Base(l.Rules, partition, limit.scope(), limit.mode())
	if page.backoff.Due() {
		l.findMargin(partition)
	}
}

// Left returns what is left of the page's margin.
func (p *Page) Left() Margin {
	return Margin{minus(&p.margin.Low, &p.spent), minus(&p.margin.High, &p.spent)}
}

// Charge records a change in one of an account's holdings, and reports whether the known limits are still
// valid.
func (l *Ledger) Charge(partition int, a *Account, change *Change) (limitsStand bool) {
	if partition == Unknown {
		return true
	}
	var drift capacity.Drift
	drift.Set(l.Rules.Of[partition], &change.Before, &change.After, a.Active())
	return l.Move(partition, &drift, 1)
}

// Move records the drift of some number of writes, and reports whether the known limits are still valid.
func (l *Ledger) Move(partition int, drift *capacity.Drift, writes int) (limitsStand bool) {
	l.Usage[partition].Move(drift)
	page := &l.Pages[partition]
	if page.HasMargin && page.margin.Spend(&page.spent, drift) {
		page.writes += writes
		return true
	}
	if page.HasMargin {
		page.scale = min(page.scale*1.1, largestScale)
	}
	page.forget()
	page.backoff.Wait()
	page.unread++
	if page.unread > longUnread && page.backoff.Due() {
		l.findMargin(partition)
	}
	return false
}

func (p *Page) forget() {
	if p.HasMargin {
		p.backoff.Ended(p.writes - marginCost)
	}
	p.Known, p.HasMargin = 0, false
}

// Moves reports whether a change in an account's status could change a known limit, or changes the active
// users' usage.
func (l *Ledger) Moves(name string, a *Account, before, after Status) bool {
	var gain int64
	if before.Active != after.Active {
		if a.holdsAnything() {
			return true
		}
		gain = l.gain(name, after)
	}
	for n := range l.Pages {
		page := &l.Pages[n]
		if before.Exists != after.Exists && page.Known&ofAllUsers != 0 {
			return true
		}
		if gain != 0 && page.Known != 0 && (!page.HasMargin || !page.weights.covers(gain)) {
			return true
		}
	}
	return false
}

// gain returns the change in the active weights when a user starts or stops asking.
func (l *Ledger) gain(name string, after Status) int64 {
	weight := capacity.WeightUnits(l.Rules.Weight(name))
	if after.Active {
		return weight
	}
	return -weight
}

// ChangeStatus records that an account has gone from one status to another.
func (l *Ledger) ChangeStatus(name string, a *Account, before, after Status) {
	if l.Moves(name, a, before, after) {
		for n := range l.Pages {
			l.Pages[n].forget()
		}
	}
	if before.Active != after.Active && !a.holdsAnything() {
		gain := l.gain(name, after)
		// The loop skips Unknown, so a margin there never covers a change of weights.
		for n := Unknown + 1; n < len(l.Pages); n++ {
			l.Pages[n].spendWeight(gain)
		}
	}
	l.Totals.ChangeStatus(l.Rules, name, a, before, after)
}

func (p *Page) spendWeight(gain int64) {
	p.marginsWithWeights = marginsAfterArrival
	p.weights = p.weights.after(gain)
	p.writes++
}

// Decide applies the rule of [capacity.Admitter] to a user that holds held and asks for amount. The base must
// be that of the ActiveUsers limit.
func (l *Ledger) Decide(name string, partition int, held, amount, base capacity.Resource, mode capacity.Mode) capacity.Decision {
	switch {
	case !l.Rules.Admits(name, held, partition, base):
		return capacity.OverUserLimit
	case !l.Usage[partition].All.Add(amount).Fits(l.Rules.Maxima[partition][mode]):
		return capacity.OverQueueMaximum
	}
	return capacity.Granted
}
