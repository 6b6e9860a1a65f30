package account

import "github.com/headroom/headroom/capacity"

// A margin is found by guessing one and then proving it. The guess may be rough, since a margin is used only if
// [capacity.Rule.IsSteady] proves that no limit changes within it.

const (
	firstScale    = 1.0 / 16
	smallestScale = 1.0 / (1 << 30)
	largestScale  = 1 << 10
	guesses       = 3 // Each guess is narrower than the one before.
	// unbounded is the extent of a margin in a direction that moves no limit.
	unbounded = 1 << 56
	// mostUsers keeps the margin of the weights from overflowing.
	mostUsers = 1 << 20
)

var everything = capacity.Resource{MemoryMB: unbounded, VCores: unbounded}.With(2, unbounded).With(3, unbounded)

// findMargin tries to give a partition a margin within which none of its known limits changes.
func (l *Ledger) findMargin(partition int) {
	page := &l.Pages[partition]
	down, up := l.guessPool(partition, weightMargin{})
	var weights weightMargin
	if page.marginsWithWeights > 0 {
		page.marginsWithWeights--
		weights = l.guessWeights(partition, down, up)
		down, up = l.guessPool(partition, weights)
	}
	slack := l.Rules.Of[partition].Slack(page.scale)
	for guess := range guesses {
		switch guess {
		case 1:
			slack.Shares /= 4
		case 2:
			slack.Shares /= 4
			down, up = down.Least(slack.Amount).Scale(1.0/8), up.Least(slack.Amount).Scale(1.0/8)
			weights = weightMargin{}
		}
		down, up = evenWidth(down, up)
		if l.isSteady(partition, down, up, slack.Shares, weights) {
			page.margin, page.weights = l.marginOf(down, up, slack.Shares), weights
			page.spent, page.writes, page.HasMargin = capacity.Drift{}, 0, true
			return
		}
		page.scale = max(page.scale/2, smallestScale)
	}
	page.backoff.Ended(-marginCost)
}

// guessPool returns how far the pool, which is the usage that the active users share, could fall and rise
// before their even share rounds to another base. The even share is (pool + minimum allocation) / weights.
//
// Say that 10 users hold 103 containers, so the base is 11. It stays 11 while pool + 1 is above 10 × 10 and at
// most 11 × 10. The guess keeps just inside both ends, so it is a little under 4 containers down and a little
// under 6 up.
//
// If the even share is outside that range already, then MULP or a cap decides the base, and the pool can move
// further in that direction without limit.
func (l *Ledger) guessPool(partition int, weights weightMargin) (down, up capacity.Resource) {
	page, pool := &l.Pages[partition], l.Usage[partition].Active
	if l.Rules.Formula == capacity.Branch2 {
		pool = l.Usage[partition].All
	}
	// The tolerance allows for the formula's float32 arithmetic. The 1 that is subtracted below allows for
	// rounding.
	const tolerance = 1e-6
	heaviest := (l.activeWeight + float64(weights.up)/float64(oneUser)) * (1 + tolerance)
	lightest := (l.activeWeight - float64(weights.down)/float64(oneUser)) * (1 - tolerance)
	down, up = everything, everything
	for mode := range capacity.Mode(2) {
		limit := LimitOf(capacity.ActiveUsers, mode)
		for i := 0; i < l.Rules.counted() && page.Known.Has(limit) && l.activeWeight > 0; i++ {
			step, base := l.Rules.MinAllocation.At(i), float64(page.Bases[limit].At(i))
			shared, lowerBase := float64(pool.At(i)+step), base-float64(max(step, 1))
			if fall := shared - lowerBase*heaviest - 1; fall >= 0 {
				down = down.With(i, int64(min(fall, float64(down.At(i)))))
			} else if shared > lowerBase*l.activeWeight {
				down = down.With(i, 0)
			}
			if rise := base*lightest - shared - 1; rise >= 0 {
				up = up.With(i, int64(min(rise, float64(up.At(i)))))
			} else if shared <= base*l.activeWeight {
				up = up.With(i, 0)
			}
		}
	}
	return down, up
}

// guessWeights converts three quarters of the pool's margin into a margin for users that arrive or leave. One
// active user fewer raises the even share about as much as adding one base to the pool does. For example, with
// a base of 10 containers, a margin of 40 containers up lets 0.75 × 40 / 10 = 3 users leave.
func (l *Ledger) guessWeights(partition int, down, up capacity.Resource) weightMargin {
	const taken = 0.75
	page := &l.Pages[partition]
	fewer := min(l.activeWeight/2, mostUsers)
	more := fewer
	for mode := range capacity.Mode(2) {
		limit := LimitOf(capacity.ActiveUsers, mode)
		for i := 0; i < l.Rules.counted() && page.Known.Has(limit); i++ {
			if base := float64(page.Bases[limit].At(i)); base > 0 {
				fewer = min(fewer, taken*float64(up.At(i))/base)
				more = min(more, taken*float64(down.At(i))/base)
			}
		}
	}
	return weightMargin{down: int64(fewer) * oneUser, up: int64(more) * oneUser}
}

// evenWidth trims a range to an even width, so that its centre is a whole number. IsSteady needs a centre.
func evenWidth(down, up capacity.Resource) (capacity.Resource, capacity.Resource) {
	for i := range capacity.Dimensions {
		odd := (down.At(i) + up.At(i)) % 2
		if down.At(i) > up.At(i) {
			down = down.With(i, down.At(i)-odd)
		} else {
			up = up.With(i, up.At(i)-odd)
		}
	}
	return down, up
}

// isSteady reports whether it can prove that no known limit changes within a margin.
func (l *Ledger) isSteady(partition int, down, up capacity.Resource, shares int64, weights weightMargin) bool {
	page, centre := &l.Pages[partition], l.Usage[partition]
	slack := capacity.Slack{Shares: shares}
	for i := range capacity.Dimensions {
		slack.Amount = slack.Amount.With(i, (down.At(i)+up.At(i))/2)
	}
	shift := up.Sub(slack.Amount)
	centre.All, centre.Active = centre.All.Add(shift), centre.Active.Add(shift)
	lightest, heaviest := l.Weights, l.Weights
	lightest.Active, heaviest.Active = lightest.Active.Add(-weights.down), heaviest.Active.Add(weights.up)
	rule := l.Rules.Of[partition]
	for limit := range Limit(Limits) {
		if page.Known.Has(limit) && !rule.IsSteady(&centre, &slack, &lightest, &heaviest, limit.scope(), limit.mode()) {
			return false
		}
	}
	return true
}

// marginOf builds a Margin that bounds only the parts of the usage that the formula reads.
func (l *Ledger) marginOf(down, up capacity.Resource, shares int64) Margin {
	if l.Rules.Calculator == capacity.DefaultCalculator {
		down, up = everything.With(0, down.MemoryMB), everything.With(0, up.MemoryMB)
	}
	below := capacity.Drift{All: everything, Active: down, Shares: shares}
	above := capacity.Drift{All: everything, Active: up, Shares: shares}
	if l.Rules.Formula == capacity.Branch2 {
		below.All, below.Active = down, everything
		above.All, above.Active = up, everything
	}
	return Margin{minus(new(capacity.Drift), &below), above}
}
