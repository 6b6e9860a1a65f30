package account

import (
	"math"

	"github.com/headroom/headroom/capacity"
)

// Margin is how far a partition's usage may fall and rise, in each component.
type Margin struct{ Low, High capacity.Drift }

// Spend adds a change to what has been spent, and reports whether the sum is
// within the margin. If it is not, nothing changes.
func (m *Margin) Spend(spent, change *capacity.Drift) bool {
	shares := spent.Shares + change.Shares
	if shares < m.Low.Shares || shares > m.High.Shares {
		return false
	}
	all := spent.All.Add(change.All)
	if !m.Low.All.Fits(all) || !all.Fits(m.High.All) {
		return false
	}
	active := spent.Active.Add(change.Active)
	if !m.Low.Active.Fits(active) || !active.Fits(m.High.Active) {
		return false
	}
	spent.All, spent.Active, spent.Shares = all, active, shares
	return true
}

// Split divides m by n, so that any n drifts within the result add up to a drift within m. For example, 3 down
// and 6 up, split in two, is 1 down and 3 up. The zero drift must be within m.
func (m *Margin) Split(n int) Margin { return Margin{part(&m.Low, n), part(&m.High, n)} }

// part divides a drift by n, rounding towards zero.
func part(d *capacity.Drift, n int) capacity.Drift {
	divide := func(r capacity.Resource) capacity.Resource {
		for i := range capacity.Dimensions {
			r = r.With(i, r.At(i)/int64(n))
		}
		return r
	}
	return capacity.Drift{All: divide(d.All), Active: divide(d.Active), Shares: d.Shares / int64(n)}
}

// Width returns how many times amount fits between the margin's two ends, in the component where it fits least
// often.
func (m *Margin) Width(amount capacity.Resource) int64 {
	span := m.High.All.Sub(m.Low.All).Least(m.High.Active.Sub(m.Low.Active))
	width := int64(math.MaxInt64)
	for i := range capacity.Dimensions {
		if amount.At(i) > 0 {
			width = min(width, span.At(i)/amount.At(i))
		}
	}
	return width
}

func minus(d, o *capacity.Drift) capacity.Drift {
	return capacity.Drift{All: d.All.Sub(o.All), Active: d.Active.Sub(o.Active), Shares: d.Shares - o.Shares}
}

// weightMargin is how far the active users' weights may fall and rise, in [capacity.WeightUnits].
type weightMargin struct{ down, up int64 }

var oneUser = capacity.WeightUnits(1)

func (w weightMargin) covers(gain int64) bool { return -w.down <= gain && gain <= w.up }

func (w weightMargin) after(gain int64) weightMargin { return weightMargin{w.down + gain, w.up - gain} }
