package capacity

// Rule is the user-limit formula for one queue in one partition. It is
// immutable, and its methods are pure.
type Rule struct {
	calculator    Calculator
	formula       Formula
	mulp          float32
	minAllocation Resource
	total         Resource    // This is the size of the partition.
	cluster       Resource    // This is the size of all partitions together.
	guaranteed    Resource    // This is the queue's guarantee, or one minimum allocation if that is more.
	caps          [2]Resource // It is indexed by Mode.
}

// Rule returns the formula for a partition. An unknown one has zero quota.
func (q *Queue) Rule(partition string) *Rule {
	c, p := q.Calculator, q.Partitions[partition]
	r := &Rule{
		calculator: c, formula: q.Formula, mulp: q.MULP,
		minAllocation: c.counted(q.MinAllocation), total: c.counted(p.Total),
	}
	for _, each := range q.Partitions {
		r.cluster = r.cluster.Add(each.Total)
	}
	r.guaranteed = c.Max(r.total, c.counted(p.Min), r.minAllocation)
	r.caps[IgnoreExclusivity] = r.total
	if q.Factor == NoFactor || p.Min.IsZero() {
		r.caps[RespectExclusivity] = c.counted(p.Max).RoundDown(r.minAllocation)
	} else {
		r.caps[RespectExclusivity] = r.guaranteed.Scale(float64(q.Factor))
	}
	return r
}

// Share returns one user's part of the usage ratio, in the units that
// [Usage.Shares] sums. A resource that the partition lacks adds none.
func (r *Rule) Share(used Resource) int64 {
	share := fraction[float32](used.MemoryMB, r.total.MemoryMB)
	if r.calculator == DominantCalculator {
		share = max(share, fraction[float32](used.VCores, r.total.VCores),
			fraction[float32](used.third, r.total.third), fraction[float32](used.fourth, r.total.fourth))
	}
	if share > maxShare {
		share = maxShare
	}
	return int64(share / shareUnit)
}

// Terms are the three candidates for a limit, before rounding and weight.
type Terms struct {
	// EvenShare is the usage or capacity that the users share, divided by the sum of their weights.
	EvenShare Resource
	// Floor is MULP percent of the queue's current capacity.
	Floor Resource
	// Cap comes from the factor, from the queue's maximum or from the size of the partition.
	Cap Resource
}

// Terms returns the candidates from which Base chooses.
func (r *Rule) Terms(usage *Usage, weights *Weights, scope Scope, mode Mode) Terms {
	return r.terms(r.consumed(usage.Shares), usage, weights, scope, mode)
}

func (r *Rule) terms(consumed Resource, usage *Usage, weights *Weights, scope Scope, mode Mode) Terms {
	current := r.guaranteed
	if r.calculator.Compare(r.total, consumed, current) >= 0 {
		current = consumed.Add(r.minAllocation)
	}
	return Terms{r.evenShare(usage, current, weights, scope), current.percent(r.mulp), r.caps[mode]}
}

// Base returns the limit of a user of weight 1. Pass it to [Rule.Limit] to get a particular user's limit.
//
// It is the even share, raised to the floor, lowered to the cap, and rounded up to a multiple of the minimum
// allocation. Say that a queue is guaranteed 100 containers, with MULP 20 and a factor of 1, and that its
// active users hold 60. Two active users then get (60 + 1) / 2, rounded up to 31. Ten would get 7, so the floor
// of 20 applies.
func (r *Rule) Base(usage *Usage, weights *Weights, scope Scope, mode Mode) Resource {
	return r.choose(r.Terms(usage, weights, scope, mode))
}

// PlainBase is Base as YARN-11412's class computes it. It takes the queue's consumption to be the plain sum of
// its usage, and not the sum of its users' dominant shares.
func (r *Rule) PlainBase(usage *Usage, weights *Weights, scope Scope, mode Mode) Resource {
	return r.choose(r.terms(r.calculator.counted(usage.All), usage, weights, scope, mode))
}

func (r *Rule) choose(t Terms) Resource {
	c := r.calculator
	return c.Min(r.total, c.Max(r.total, t.EvenShare, t.Floor), t.Cap).RoundUp(r.minAllocation)
}

// Limit applies a user's weight to base. The weight is applied after the cap, so a weighted limit can exceed
// both the factor and the queue's maximum.
func (r *Rule) Limit(base Resource, weight float32) Resource {
	if weight != 1 {
		base = base.Scale(float64(weight)).RoundDown(r.minAllocation)
	}
	return r.calculator.reported(base)
}

// Admits reports whether a user may be assigned another container. The container's size is not counted, so a
// user can overshoot the limit by one container.
func (r *Rule) Admits(used, limit Resource) bool {
	if r.calculator == DefaultCalculator {
		return used.MemoryMB <= limit.MemoryMB
	}
	return used.Fits(limit) || compareShares(r.cluster, used, limit) <= 0 // Fits usually saves the divisions.
}

// Headroom returns what a user can still get: the least of what remains of
// its limit, of the queue's limit, and of the partition.
func (r *Rule) Headroom(limit, used, queueLimit, queueUsed, free Resource) Resource {
	room := limit.Sub(used).Least(queueLimit.Sub(queueUsed))
	room.MemoryMB, room.VCores = max(room.MemoryMB, 0), max(room.VCores, 0)
	return r.calculator.Min(r.total, free, r.calculator.reported(room.RoundDown(r.minAllocation)))
}

// consumed turns the usage ratio back into resources. Under the dominant calculator the ratio is the sum of the
// users' dominant shares, so the result can exceed what they hold (YARN-3388). For example, if one user holds
// half of the memory and another half of the vcores, the whole partition counts as consumed.
func (r *Rule) consumed(shares Sum) Resource {
	ratio := shares.float() * shareUnit
	if r.calculator == DominantCalculator {
		return r.total.scaleUp(ratio).RoundUp(r.minAllocation)
	}
	// The outer conversion keeps arm64 from fusing the multiply with the add.
	memory := truncate(float64(float64(r.total.MemoryMB)*float64(ratio)) + 0.5)
	return Resource{MemoryMB: roundUp(memory, r.minAllocation.MemoryMB)}
}

func (r *Rule) evenShare(usage *Usage, current Resource, weights *Weights, scope Scope) Resource {
	if scope == AllUsers {
		return current.divideUp(weights.of(AllUsers))
	}
	pool := usage.Active
	if r.formula == Branch2 {
		pool = usage.All
	}
	return r.calculator.counted(pool).Add(r.minAllocation).divideUp(weights.of(ActiveUsers))
}
