package capacity

// Slack is how far a [Usage] may be from the truth, in either direction.
type Slack struct {
	Amount Resource // for All and for Active
	Shares int64
}

// Slack returns the given fraction of the queue's guaranteed capacity.
func (r *Rule) Slack(part float64) Slack {
	amount := r.guaranteed.Scale(part)
	return Slack{amount, r.Share(amount)}
}

// Bounds returns two vectors between which, in every component, lies the Base
// of any usage within slack of the given one.
//
// Evaluating Base at the two corners would not do. Under the dominant
// calculator each comparison picks a whole vector, so a component can fall as
// usage rises. Where the corners leave a comparison open, both sides are kept.
func (r *Rule) Bounds(usage *Usage, slack *Slack, weights *Weights, scope Scope, mode Mode) (low, high Resource) {
	totals := Totals{r, *usage, *weights}
	low, high, _ = r.Between(totals, totals, slack, scope, mode) // which are bounded, as the weights are known
	return low, high
}

// IsSteady reports whether Base is surely the same for any usage within slack of
// the given one, and any weights from lightest to heaviest.
func (r *Rule) IsSteady(usage *Usage, slack *Slack, lightest, heaviest *Weights, scope Scope, mode Mode) bool {
	least, most := Totals{r, *usage, *lightest}, Totals{r, *usage, *heaviest}
	low, high, bounded := r.Between(least, most, slack, scope, mode)
	return bounded && low == high
}

// Between is like [Rule.Bounds], for any totals from least to most, with usage that is
// off by the slack besides. There are no bounds if the weights may or may not be
// zero, since a share rises as they fall, but is zero once there are none.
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
	current := r.ifBelow(consumed, guaranteed, guaranteed, span{consumed.low.Add(r.step), consumed.high.Add(r.step)})
	share := span{r.evenShare(least, current.low, heaviest, scope), r.evenShare(most, current.high, lightest, scope)}
	floor, ceiling := span{current.low.percent(r.mulp), current.high.percent(r.mulp)}, span{r.caps[mode], r.caps[mode]}
	uncapped := r.ifBelow(share, floor, floor, share)
	base := r.ifBelow(ceiling, uncapped, ceiling, uncapped)
	return base.low.RoundUp(r.step), base.high.RoundUp(r.step)
}

// span holds every vector between low and high in each component.
type span struct{ low, high Resource }

// ifBelow spans every result of "if a < b then yes else no".
func (r *Rule) ifBelow(a, b, yes, no span) span {
	switch {
	case r.calculator.Compare(r.total, a.high, b.low) < 0:
		return yes
	case r.calculator.Compare(r.total, a.low, b.high) >= 0:
		return no
	}
	return span{yes.low.Least(no.low), yes.high.Most(no.high)}
}
