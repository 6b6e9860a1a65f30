package account

import "github.com/headroom/headroom/capacity"

// Drawing a box is a guess and a proof. The guess may be rough, since only a box
// that [capacity.Rule.IsSteady] certifies is ever used.

const (
	firstReach    = 1.0 / 16
	shortestReach = 1.0 / (1 << 30)
	longestReach  = 1 << 10
	drawTries     = 3 // each narrower than the last
	// unbounded is the extent of a box in a direction that moves no limit.
	unbounded = 1 << 56
	// mostVisitors keeps a box's room for weights from overflowing.
	mostVisitors = 1 << 20
)

var everything = capacity.Resource{MemoryMB: unbounded, VCores: unbounded}.With(2, unbounded).With(3, unbounded)

// draw gives a partition a box in which all its known limits are constant, if it can.
func (l *Ledger) draw(partition int) {
	m := &l.Memos[partition]
	down, up := l.guessPool(partition, leeway{})
	var weights leeway
	if m.forVisitors > 0 {
		m.forVisitors--
		weights = l.guessWeights(partition, down, up)
		down, up = l.guessPool(partition, weights)
	}
	reach := l.Rules.Of[partition].Slack(m.reach)
	for try := range drawTries {
		switch try {
		case 1:
			reach.Shares /= 4
		case 2:
			reach.Shares /= 4
			down, up = down.Least(reach.Amount).Scale(1.0/8), up.Least(reach.Amount).Scale(1.0/8)
			weights = leeway{}
		}
		down, up = evenWidth(down, up)
		if l.certify(partition, down, up, reach.Shares, weights) {
			m.box, m.weights = l.boxOf(down, up, reach.Shares), weights
			m.moved, m.served, m.Boxed = capacity.Drift{}, 0, true
			return
		}
		m.reach = max(m.reach/2, shortestReach)
	}
	m.pace.Ended(-boxCost)
}

// guessPool returns how far the usage that the active users share could fall and
// rise before their even share, (pool + step) / weights, rounds to another base.
// If it is outside that range already, then MULP or a cap decides, and the pool
// can go on that way for ever.
func (l *Ledger) guessPool(partition int, weights leeway) (down, up capacity.Resource) {
	m, pool := &l.Memos[partition], l.Usage[partition].Active
	if l.Rules.Formula == capacity.Branch2 {
		pool = l.Usage[partition].All
	}
	const margin = 1e-6 // for the formula's float32, as 1 is for rounding
	heaviest := (l.activeWeight + float64(weights.heavier)/float64(oneUser)) * (1 + margin)
	lightest := (l.activeWeight - float64(weights.lighter)/float64(oneUser)) * (1 - margin)
	down, up = everything, everything
	for mode := range capacity.Mode(2) {
		limit := LimitOf(capacity.ActiveUsers, mode)
		for i := 0; i < l.Rules.counted() && m.Known.Has(limit) && l.activeWeight > 0; i++ {
			step, base := l.Rules.MinAllocation.At(i), float64(m.Bases[limit].At(i))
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

// guessWeights turns most of the pool's room into room for whole users. One user
// fewer raises the even share about as much as one base more in the pool does.
func (l *Ledger) guessWeights(partition int, down, up capacity.Resource) leeway {
	const taken = 0.75
	m := &l.Memos[partition]
	fewer := min(l.activeWeight/2, mostVisitors)
	more := fewer
	for mode := range capacity.Mode(2) {
		limit := LimitOf(capacity.ActiveUsers, mode)
		for i := 0; i < l.Rules.counted() && m.Known.Has(limit); i++ {
			if base := float64(m.Bases[limit].At(i)); base > 0 {
				fewer = min(fewer, taken*float64(up.At(i))/base)
				more = min(more, taken*float64(down.At(i))/base)
			}
		}
	}
	return leeway{lighter: int64(fewer) * oneUser, heavier: int64(more) * oneUser}
}

// evenWidth trims a range so that it has a centre, which IsSteady needs.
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

func (l *Ledger) certify(partition int, down, up capacity.Resource, shares int64, weights leeway) bool {
	m, centre := &l.Memos[partition], l.Usage[partition]
	slack := capacity.Slack{Shares: shares}
	for i := range capacity.Dimensions {
		slack.Amount = slack.Amount.With(i, (down.At(i)+up.At(i))/2)
	}
	shift := up.Sub(slack.Amount)
	centre.All, centre.Active = centre.All.Add(shift), centre.Active.Add(shift)
	lightest, heaviest := l.Weights, l.Weights
	lightest.Active, heaviest.Active = lightest.Active.Add(-weights.lighter), heaviest.Active.Add(weights.heavier)
	rule := l.Rules.Of[partition]
	for limit := range Limit(Limits) {
		if m.Known.Has(limit) && !rule.IsSteady(&centre, &slack, &lightest, &heaviest, limit.scope(), limit.mode()) {
			return false
		}
	}
	return true
}

// boxOf bounds only the usage that the formula reads.
func (l *Ledger) boxOf(down, up capacity.Resource, shares int64) Box {
	if l.Rules.Calculator == capacity.DefaultCalculator {
		down, up = everything.With(0, down.MemoryMB), everything.With(0, up.MemoryMB)
	}
	below := capacity.Drift{All: everything, Active: down, Shares: shares}
	above := capacity.Drift{All: everything, Active: up, Shares: shares}
	if l.Rules.Formula == capacity.Branch2 {
		below.All, below.Active = down, everything
		above.All, above.Active = up, everything
	}
	return Box{minus(new(capacity.Drift), &below), above}
}
