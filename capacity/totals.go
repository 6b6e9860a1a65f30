package capacity

// Totals are the running totals of a queue's users in one partition, from which every limit there follows. To
// change a user, Remove its old state and Add its new one. Each call costs O(1), and the totals never drift,
// whatever the order of the calls.
//
// Every user that exists must be added, even one that holds nothing in this partition. A design with many
// partitions can avoid that by keeping the two halves apart: one [Weights] for the queue, and a [Usage] for
// each partition.
//
// Totals{Rule: rule} has no users. A copy is independent of the original. Nothing here locks.
type Totals struct {
	Rule    *Rule
	Usage   Usage
	Weights Weights
}

// Member is what one user adds to the [Totals] of a partition.
type Member struct {
	Weight float32
	Active bool // One of the user's applications is asking.
	Used   Resource
}

// Add counts a user.
func (t *Totals) Add(m Member) {
	t.Weights.Add(m.Weight, m.Active)
	t.Usage.Charge(t.Rule, &Resource{}, &m.Used, m.Active)
}

// Remove takes out a user. The Member must equal the one that was added.
func (t *Totals) Remove(m Member) {
	t.Weights.Remove(m.Weight, m.Active)
	t.Usage.Charge(t.Rule, &m.Used, &Resource{}, m.Active)
}

// Base is [Rule.Base] of the totals.
func (t *Totals) Base(scope Scope, mode Mode) Resource {
	return t.Rule.Base(&t.Usage, &t.Weights, scope, mode)
}

// Limit returns the limit of a user of the given weight.
func (t *Totals) Limit(weight float32, scope Scope, mode Mode) Resource {
	return t.Rule.Limit(t.Base(scope, mode), weight)
}

// Usage is what a queue's users hold in one partition.
type Usage struct {
	All    Resource
	Active Resource // This is the part of All that active users hold.
	Shares Sum      // This is the sum of each user's [Rule.Share].
}

// Charge records that one user's holding has gone from before to after.
func (u *Usage) Charge(rule *Rule, before, after *Resource, active bool) {
	var drift Drift
	drift.Set(rule, before, after, active)
	u.Move(&drift)
}

// Move applies a drift.
func (u *Usage) Move(d *Drift) {
	u.All = u.All.Add(d.All)
	u.Active = u.Active.Add(d.Active)
	u.Shares = u.Shares.Add(d.Shares)
}

// Drift is a change in a [Usage]. Drifts add up, so a design can gather them
// away from its totals and apply them later.
type Drift struct {
	All, Active Resource
	Shares      int64
}

// Set makes d the drift of one user's holding going from before to after.
func (d *Drift) Set(rule *Rule, before, after *Resource, active bool) {
	d.All = after.Sub(*before)
	d.Active = Resource{}
	if active {
		d.Active = d.All
	}
	d.Shares = rule.Share(*after) - rule.Share(*before)
}

// Add adds o to d.
func (d *Drift) Add(o *Drift) {
	d.All = d.All.Add(o.All)
	d.Active = d.Active.Add(o.Active)
	d.Shares += o.Shares
}

// Weights are the sums of users' [WeightUnits].
type Weights struct {
	All, Active Sum
}

// Add counts a user that exists.
func (w *Weights) Add(weight float32, active bool) { w.move(WeightUnits(weight), active) }

// Remove takes out a user. The arguments must equal those with which it was added.
func (w *Weights) Remove(weight float32, active bool) { w.move(-WeightUnits(weight), active) }

func (w *Weights) move(units int64, active bool) {
	w.All = w.All.Add(units)
	if active {
		w.Active = w.Active.Add(units)
	}
}

// WeightUnits converts a user's weight to the units that [Weights] sums.
func WeightUnits(weight float32) int64 { return int64(weight / weightUnit) }

// of returns the sum of the weights among which a scope's limit divides.
func (w *Weights) of(scope Scope) float32 {
	if scope == AllUsers {
		return w.All.float() * weightUnit
	}
	return w.Active.float() * weightUnit
}
