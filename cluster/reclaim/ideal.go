package reclaim

import (
	"math"

	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

// claim is a queue that could take more than its ideal is so far.
type claim struct {
	*Queue
	place  int
	filled float64 // This is its ideal, as a part of its guarantee.
}

func isNeedier(a, b claim) bool {
	if a.filled != b.filled {
		return a.filled < b.filled
	}
	return a.place < b.place
}

// fill sets the ideals of some siblings out of what is left of the whole, and returns what they leave. In each turn
// the neediest are offered their part of what is left. One that takes none of it drops out.
func (c calculation) fill(queues []*Queue, whole, left capacity.Resource) capacity.Resource {
	claims := btree.NewBTreeGOptions(isNeedier, btree.Options{NoLocks: true})
	var guarantees capacity.Resource // This is the sum over the claims.
	enter := func(q *Queue, place int) {
		filled := math.Inf(1)
		if guaranteed := dominantShare(q.Min, whole); guaranteed > 0 {
			filled = dominantShare(q.ideal, whole) / guaranteed
		}
		claims.Set(claim{q, place, filled})
		guarantees = guarantees.Add(q.Min)
	}
	for place, q := range queues {
		q.ideal = q.Used
		if c.exceeds(whole, q.Used, q.Min) {
			q.ideal = q.Min.Least(q.Used).Add(q.untouchable)
		}
		left = left.Sub(q.ideal)
		if c.exceeds(whole, q.Used.Add(q.Pending), q.ideal) {
			enter(q, place)
		}
	}
	for claims.Len() > 0 && c.exceeds(whole, left, nothing) {
		shared, among, count := left, guarantees, claims.Len()
		for _, needy := range popNeediest(claims) {
			guarantees = guarantees.Sub(needy.Min)
			taken := c.taken(needy.Queue, whole, partOf(shared, needy.Min, among, count).Least(left))
			needy.ideal = needy.ideal.Add(taken)
			left = left.Sub(taken).Most(nothing)
			if c.exceeds(whole, taken, nothing) {
				enter(needy.Queue, needy.place)
			}
		}
	}
	return left
}

func popNeediest(claims *btree.BTreeG[claim]) (neediest []claim) {
	for {
		next, found := claims.Min()
		if !found || len(neediest) > 0 && next.filled != neediest[0].filled {
			return neediest
		}
		claims.PopMin()
		neediest = append(neediest, next)
	}
}

// partOf returns a queue's part of what is shared, in proportion to its guarantee. A resource in which no queue has a
// guarantee is shared evenly.
func partOf(shared, guarantee, guarantees capacity.Resource, queues int) (part capacity.Resource) {
	for i := range capacity.Dimensions {
		fraction := 1 / float64(queues)
		if guarantees.At(i) > 0 {
			fraction = float64(guarantee.At(i)) / float64(guarantees.At(i))
		}
		part = part.With(i, int64(math.Ceil(float64(shared.At(i))*fraction)))
	}
	return part
}

// taken returns how much of an offer a queue can use. Unless the pass balances, a leaf may keep what it holds above
// its guarantee, but claims no more.
func (c calculation) taken(q *Queue, whole, offer capacity.Resource) capacity.Resource {
	wanted := q.Used.Add(q.Unreserved)
	if c.CountsReserved {
		wanted = q.Used.Add(q.Pending)
	}
	taken := c.Calculator.Min(whole, offer, wanted.Sub(q.ideal)).Least(q.Max.Sub(q.ideal))
	if !c.Balances && len(q.Children) == 0 {
		taken = c.Calculator.Min(whole, taken, c.Calculator.Max(whole, q.Used, q.Min).Sub(q.ideal))
	}
	return taken.Least(offer).Most(nothing)
}
