package capacity

// quotaPass computes the effective quotas of one partition, with the float
// widths of Hadoop's legacy queue mode.
type quotaPass struct {
	calculator     Calculator
	partition      string
	total, cluster Resource
	unvisited      []Resolved // They are in the order in which descend reaches them.
}

// A portion is a queue's quota, together with its minimum and maximum as fractions of the partition. A child in
// percentage or weight mode multiplies those fractions by its own.
type portion struct {
	Quota
	minFraction, maxFraction float32
}

func (p *quotaPass) root(root *TreeQueue) portion {
	quota, configured := root.Quotas[p.partition]
	if !configured {
		return portion{}
	}
	quota.Min, quota.Max = p.total, p.total
	return portion{quota, 1, quota.ConfiguredMax.maxFraction()}
}

func (p *quotaPass) descend(q *TreeQueue, own portion) {
	p.unvisited[0].Effective[p.partition] = own.Quota
	p.unvisited = p.unvisited[1:]

	var weights float32
	var amounts Resource
	for _, child := range q.Children {
		minimum := child.Quotas[p.partition].ConfiguredMin
		amounts = amounts.Add(p.amount(minimum))
		if minimum.Unit == Weighted {
			weights += minimum.Number
		}
	}
	// With no nodes yet, the root's children keep their configured amounts.
	emptyRoot := p.total.IsZero() && q.Path == "root"
	short := !emptyRoot && p.calculator.Compare(p.cluster, own.Min, amounts) < 0

	for _, child := range q.Children {
		switch quota, configured := child.Quotas[p.partition]; {
		case !configured:
			p.descend(child, portion{})
		case quota.ConfiguredMin.Unit == Absolute:
			quota.Min = p.amount(quota.ConfiguredMin)
			if short {
				quota.Min = quota.Min.rescale(own.Min, amounts)
			}
			p.descend(child, p.absolute(quota, own))
		default:
			p.descend(child, p.relative(quota, own, weights))
		}
	}
}

func (p *quotaPass) relative(quota Quota, parent portion, weights float32) portion {
	var part float32
	switch minimum := quota.ConfiguredMin; {
	case minimum.Unit == Percentage:
		part = minimum.Number / 100
	case weights > 1e-6:
		part = minimum.Number / weights
	}
	own := portion{quota, part * parent.minFraction, quota.ConfiguredMax.maxFraction() * parent.maxFraction}
	own.Min, own.Max = p.total.Scale(float64(own.minFraction)), p.total.Scale(float64(own.maxFraction))
	return own
}

// absolute completes a quota whose Min is known. A parent's configured maximum
// counts even where it exceeds the partition.
func (p *quotaPass) absolute(quota Quota, parent portion) portion {
	quota.Max = p.amount(parent.ConfiguredMax)
	if quota.Max.IsZero() {
		quota.Max = parent.Max
	}
	if own := p.amount(quota.ConfiguredMax); !own.IsZero() {
		quota.Max = p.calculator.Min(p.total, own, quota.Max)
	}
	return portion{
		quota, p.ratio(quota.Min, parent.Min) * parent.minFraction, p.ratio(quota.Max, parent.Max) * parent.maxFraction,
	}
}

// amount returns an allotment's absolute amount, without the further resource types that no node has. Hadoop
// does the same with a type that is not declared.
func (p *quotaPass) amount(a Allotment) Resource {
	for i := 2; i < Dimensions; i++ {
		if p.cluster.At(i) == 0 {
			a.Amount = a.Amount.With(i, 0)
		}
	}
	return a.Amount
}

func (p *quotaPass) ratio(part, whole Resource) float32 {
	if p.calculator == DefaultCalculator {
		return fraction[float32](part.MemoryMB, whole.MemoryMB)
	}
	if share := sortedShares(whole, p.cluster)[0]; share > 0 {
		return float32(sortedShares(part, p.cluster)[0] / share)
	}
	return 0
}

// maxFraction is the part of the parent's maximum that a queue in percentage or
// weight mode may reach. An absolute maximum does not restrict such a queue.
func (a Allotment) maxFraction() float32 {
	if a.Unit == Absolute {
		return 1
	}
	return a.Number / 100
}

// rescale multiplies each component by available/wanted. It does so even where more is available than is
// wanted, so such a component grows.
func (r Resource) rescale(available, wanted Resource) Resource {
	for i := range Dimensions {
		r = r.With(i, truncate(float64(float32(r.At(i))*fraction[float32](available.At(i), wanted.At(i)))))
	}
	return r
}
