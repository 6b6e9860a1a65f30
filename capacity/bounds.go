package capacity

// Slack is how far a [Usage] may be from the truth, in either direction.
type Slack struct { // It applies to both Usage.All and Usage.Active.
	Amount Resource
	Shares int64
}

// Slack returns the given fraction of the queue's guaranteed capacity.
func (r *Rule) Slack(part float64) Slack {
	amount := r.guaranteed.Scale(part)
	return Slack{amount, r.Share(amount)}
}

// Bounds returns a lower and an upper bound, in every component, on the Base of any usage within slack of the
// given one.
//
// It would not be enough to evaluate Base at the lowest and the highest usage. Under the dominant calculator
// each comparison picks a whole vector, so a component can fall as usage rises. Say that the partition has 100
// GiB and 100 vcores, the floor is 10 GiB and 10 vcores, and the even share rises from 9 GiB and 2 vcores to 11
// GiB and 2 vcores. The larger of the two is first the floor and then the share, so its vcores fall from 10 to
// 2. Bounds therefore keeps both outcomes of any comparison that could go either way.
func (r *Rule) Bounds(usage *Usage, slack *Slack, weights *Weights, scope Scope, mode Mode) (low, high Resource) {
	totals := Totals{r, *usage, *weights}
	low, high, _ = r.Between(totals, totals, slack, scope, mode) // Fixed weights always give bounds.
	return low, high
}

// IsSteady reports whether Base is surely the same for any usage within slack of
// the given one, and any weights from lightest to heaviest.
func (r *Rule) IsSteady(usage *Usage, slack *Slack, lightest, heaviest *Weights, scope Scope, mode Mode) bool {
	least, most := Totals{r, *usage, *lightest}, Totals{r, *usage, *heaviest}
	low, high, bounded := r.Between(least, most, slack, scope, mode)
	return bounded && low == high
}

// Between is like [Rule.Bounds], for any totals from least to most, whose usage may also be off by the slack.
// It finds no bounds if the sum of the weights may or may not be zero. That is because the even share rises as
// the weights fall, but drops to zero when they reach zero.
func (r *Rule) Between(least, most Totals, slack *Slack, scope Scope, mode Mode) (low, high Resource, bounded bool) {
	if least.Weights.of(scope) == 0 && most.Weights.of(scope) > 0 {
		return low, high, false
	}
	least.Usage.Move(&Drift{Resource{}.Sub(slack.Amount), Resource{}.Sub(slack.Amount), -slack.Shares})
	least.Usage.All, least.Usage.Active = least.Usage.All.Most(Resource{}), least.Usage.Active.Most(Resource{})
	most.Usage.Move(&Drift{slack.Amount, slack.Amount, slack.Shares})
	low, high = r.bounds(&least.Usage, &most.Usage, &least.Weights, &most.Weights, scope, mode)
	return low, high, true
}

func (r *Rule) bounds(least, most *Usage, lightest, heaviest *Weights, scope Scope, mode Mode) (low, high Resource) {
	consumed, guaranteed := span{r.consumed(least.Shares), r.consumed(most.Shares)}, span{r.guaranteed, r.guaranteed}
	oneMore := span{consumed.low.Add(r.minAllocation), consumed.high.Add(r.minAllocation)}
	current := r.ifBelow(consumed, guaranteed, guaranteed, oneMore)
	share := span{r.evenShare(least, current.low, heaviest, scope), r.evenShare(most, current.high, lightest, scope)}
	floor, ceiling := span{current.low.percent(r.mulp), current.high.percent(r.mulp)}, span{r.caps[mode], r.caps[mode]}
	uncapped := r.ifBelow(share, floor, floor, share)
	base := r.ifBelow(ceiling, uncapped, ceiling, uncapped)
	return base.low.RoundUp(r.minAllocation), base.high.RoundUp(r.minAllocation)
}

// A span stands for every vector that lies between low and high in each component.
type span struct{ low, high Resource }

// ifBelow returns a span that holds every possible result of "if a < b then yes else no".
func (r *Rule) ifBelow(a, b, yes, no span) span {
	switch {
	case r.calculator.Compare(r.total, a.high, b.low) < 0:
		return yes
	case r.calculator.Compare(r.total, a.low, b.high) >= 0:
		return no
	}
	return span{yes.low.Least(no.low), yes.high.Most(no.high)}
}
