package capacity

import "math"

// vectorPass computes the effective quotas of one partition outside Hadoop's legacy queue mode. Each resource
// is shared out separately. Absolute amounts come first, percentages apply to what those leave, and weights
// share the rest. For example, if a parent has 100 vcores and its children have 20, 50% and 1w, they get 20, 40
// and 40.
//
// The float operations are in Hadoop's order, because the order decides which way a result rounds.
type vectorPass struct {
	partition string
	total     Resource
	unvisited []Resolved // They are in the order in which descend reaches them.
}

func (p *vectorPass) root(root *TreeQueue) Quota {
	quota, configured := root.Quotas[p.partition]
	if configured {
		quota.Min, quota.Max = p.total, p.total
	}
	return quota
}

func (p *vectorPass) descend(q *TreeQueue, own Quota) {
	p.unvisited[0].Effective[p.partition] = own
	p.unvisited = p.unvisited[1:]

	quotas := make([]Quota, len(q.Children))
	var configured []*Quota
	for i, child := range q.Children {
		if quota, has := child.Quotas[p.partition]; has {
			quotas[i] = quota
			configured = append(configured, &quotas[i])
		}
	}
	for i := range Dimensions {
		if own.Max.At(i) > 0 {
			p.shareOut(i, own, configured)
		}
	}
	for i, child := range q.Children {
		p.descend(child, quotas[i])
	}
}

// shareOut gives the children their minimum and maximum of resource i.
func (p *vectorPass) shareOut(i int, parent Quota, children []*Quota) {
	var sums [Absolute + 1]float64
	for _, child := range children {
		unit, number := child.ConfiguredMin.component(i)
		sums[unit] += number
	}
	total, guarantee := float64(p.total.At(i)), float64(parent.Min.At(i))
	left := guarantee
	for _, turn := range []Unit{Absolute, Percentage, Weighted} {
		pool := left
		for _, child := range children {
			unit, number := child.ConfiguredMin.component(i)
			if unit != turn {
				continue
			}
			var minimum float64
			switch poolFraction := guarantee / total * (pool / guarantee); {
			case guarantee == 0 || number == 0 || i > 0 && child.Min.MemoryMB == 0:
			case unit == Absolute:
				minimum = math.Floor(float64(float32(min(guarantee, sums[unit]))/float32(sums[unit])) * number)
			case unit == Percentage:
				minimum = math.Floor(total * (poolFraction * number / 100))
			default:
				minimum = math.Round(total * (poolFraction * (number / sums[unit])))
			}
			maximum := p.maximum(i, parent, child.ConfiguredMax)
			minimum = min(minimum, maximum, left)
			left -= minimum
			child.Min, child.Max = child.Min.With(i, int64(minimum)), child.Max.With(i, int64(maximum))
		}
	}
}

// maximum returns a child's maximum of resource i. As in Hadoop, a maximum of zero stands for the parent's
// maximum.
func (p *vectorPass) maximum(i int, parent Quota, configured Allotment) float64 {
	total, ceiling := float64(p.total.At(i)), float64(parent.Max.At(i))
	unit, number := configured.component(i)
	if unit == Percentage {
		number = total * (ceiling / total * number / 100)
	}
	if number < 1 {
		return ceiling
	}
	return min(math.Floor(number), ceiling)
}

// component returns what a says of resource i. Hadoop reads each number as a float32.
func (a Allotment) component(i int) (Unit, float64) {
	switch a.Unit {
	case Mixed:
		return a.Vector[i].Unit, float64(a.Vector[i].Number)
	case Absolute:
		return Absolute, float64(float32(a.Amount.At(i)))
	}
	return a.Unit, float64(a.Number)
}
