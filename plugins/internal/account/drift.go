package account

import "github.com/headroom/headroom/capacity"

// Box is a range of drifts, in each component.
type Box struct{ Low, High capacity.Drift }

// Holds reports whether the sum of two drifts is in the box.
func (b *Box) Holds(first, second *capacity.Drift) bool {
	all, active := first.All.Add(second.All), first.Active.Add(second.Active)
	shares := first.Shares + second.Shares
	return b.Low.Shares <= shares && shares <= b.High.Shares &&
		b.Low.All.Fits(all) && all.Fits(b.High.All) &&
		b.Low.Active.Fits(active) && active.Fits(b.High.Active)
}

// Part returns a box of which any n drifts add up to one in b. The zero drift must be in b.
func (b *Box) Part(n int) Box { return Box{part(&b.Low, n), part(&b.High, n)} }

// part rounds towards zero.
func part(d *capacity.Drift, n int) capacity.Drift {
	divide := func(r capacity.Resource) capacity.Resource {
		for i := range capacity.Dimensions {
			r = r.With(i, r.At(i)/int64(n))
		}
		return r
	}
	return capacity.Drift{All: divide(d.All), Active: divide(d.Active), Shares: d.Shares / int64(n)}
}

func minus(d, o *capacity.Drift) capacity.Drift {
	return capacity.Drift{All: d.All.Sub(o.All), Active: d.Active.Sub(o.Active), Shares: d.Shares - o.Shares}
}

// leeway is how far the active users' weights may fall and rise, in [capacity.WeightUnits].
type leeway struct{ lighter, heavier int64 }

var oneUser = capacity.WeightUnits(1)

func (l leeway) holds(gain int64) bool { return -l.lighter <= gain && gain <= l.heavier }

func (l leeway) after(gain int64) leeway { return leeway{l.lighter + gain, l.heavier - gain} }
