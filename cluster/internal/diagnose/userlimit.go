package diagnose

import (
	"fmt"
	"math"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

// totals returns those of the leaf, with the settings and the user as the situation has them.
func (s *situation) totals() capacity.Totals {
	sums := s.sumsOf(s.leaf, s.label)
	totals := sums.Totals
	if inputs := (ruleInputs{s.mulp, s.factor, s.own().min, s.own().max, s.total}); inputs != sums.inputs {
		totals.Rule = s.rule(s.leaf, s.label, inputs)
	}
	if s.member != nil {
		totals.Remove(*s.member)
	}
	totals.Add(capacity.Member{Weight: s.weight, Active: !s.isIdle, Used: s.held})
	if s.settings.Release.SharesOutCurrentCapacity() {
		current := s.calculator.Max(s.total, s.own().min.RoundUp(s.step), totals.Usage.All.Add(s.step))
		totals.Usage.Active = current.Sub(s.step) // to which the formula adds one allocation
	}
	return totals
}

func (s *situation) computedLimit() capacity.Resource {
	totals := s.totals()
	return totals.Limit(s.weight, capacity.ActiveUsers, s.mode())
}

func (s *situation) limit() (capacity.Resource, *capacity.Rule) {
	if s.inForce.user != nil {
		return *s.inForce.user, s.totals().Rule
	}
	return s.computedLimit(), s.totals().Rule
}

// trustsServedLimit holds where the limit that /scheduler shows for the user must be this demand's. Hadoop keeps only the
// last that it worked out, for whichever partition, and works it out afresh only for a user that runs and asks.
func (s *situation) trustsServedLimit() bool {
	return s.stage == asking && s.sized && s.holder.asks && !s.holder.servedLimit.IsZero() && len(s.partitions) == 1 &&
		!s.described.holdings
}

// terms returns the candidates for the limit, each rounded up as the limit is.
func (s *situation) terms() capacity.Terms {
	totals := s.totals()
	t := totals.Rule.Terms(&totals.Usage, &totals.Weights, capacity.ActiveUsers, s.mode())
	t.EvenShare, t.Floor, t.Cap = t.EvenShare.RoundUp(s.step), t.Floor.RoundUp(s.step), t.Cap.RoundUp(s.step)
	return t
}

// Term is a part of the formula that can set a user's limit.
type Term string

// The terms.
const (
	EvenShare   Term = "even-share"
	UserMinimum Term = "minimum-user-limit-percent"
	UserFactor  Term = "user-limit-factor"
	Maximum     Term = "maximum-capacity"
)

// term names the one that the formula chooses. On a tie it names the cap, since
// raising the other would change nothing.
func (s *situation) term() Term {
	switch t := s.terms(); {
	case s.compare(t.Cap, t.EvenShare) <= 0 || s.compare(t.Cap, t.Floor) <= 0:
		return s.capTerm()
	case s.compare(t.Floor, t.EvenShare) >= 0:
		return UserMinimum
	}
	return EvenShare
}

func (s *situation) capTerm() Term {
	if s.hasFactor() {
		return UserFactor
	}
	return Maximum
}

func (s *situation) compare(a, b capacity.Resource) int { return s.calculator.Compare(s.total, a, b) }

// isOverLimit does not count the container: a user at its limit still gets one more.
func (s *situation) isOverLimit() bool {
	if !s.sized {
		return false
	}
	limit, rule := s.limit()
	return !rule.Admits(s.held.Sub(s.reserved), limit)
}

func (s *situation) hasFactor() bool {
	hasGuarantee := !s.own().min.IsZero()
	return s.factor != capacity.NoFactor && !s.borrows && (hasGuarantee || s.settings.Release.AlwaysCapsByFactor())
}

// isOverServedLimitAlone holds if the ResourceManager refuses the user, and the formula would not.
func (s *situation) isOverServedLimitAlone() bool {
	computed := s.copy()
	computed.inForce.user = nil
	return s.isOverLimit() && !computed.isOverLimit()
}

func (s *situation) whyOverLimit() string {
	limit, _ := s.limit()
	var origin string
	switch term := s.term(); {
	case s.Counted(limit) != s.Counted(s.computedLimit()):
		origin = "the one that the ResourceManager served, where the settings would give " + s.show(s.computedLimit())
	case term == UserFactor && s.own().min.IsZero():
		origin = fmt.Sprintf("a user-limit-factor of %v times one minimum allocation, since the queue has no guarantee, "+
			"and this Hadoop is older than 3.4", s.factor)
	case term == EvenShare && s.settings.Release.SharesOutCurrentCapacity():
		origin = "an even share, among the asking users, of the queue's guarantee or its usage if that is more"
	case term == UserFactor:
		origin = fmt.Sprintf("a user-limit-factor of %v times the queue's guarantee of %s", s.factor, s.show(s.own().min))
	case term == Maximum:
		origin = "the queue's maximum"
	case term == UserMinimum:
		origin = fmt.Sprintf("a minimum-user-limit-percent of %v, of the queue's guarantee or its usage if that "+
			"is more", s.mulp)
	default:
		origin = "an even share of what the asking users hold, and rises as the others catch up"
	}
	text := fmt.Sprintf("%s holds %s against a limit of %s%s. The limit is %s.",
		s.user, s.show(s.held.Sub(s.reserved)), s.show(limit), s.inPlace(), origin)
	if s.weight != 1 {
		text += fmt.Sprintf(" It is multiplied by the user's weight of %v.", s.weight)
	}
	return text
}

// key returns the key by which an operator changes a setting of the leaf.
func (s *situation) key(setting string) string { return s.settings.Key(s.leaf.Queue, setting) }

func (s *situation) weightKey() string {
	return settings.Prefix + s.leaf.Path + "." + settings.WeightSetting(s.user)
}

func (s *situation) factorKnob() knob {
	k := knob{
		key:   s.key(settings.FactorSetting),
		value: func(s *situation) *float32 { return &s.factor },
		most:  100_000, steps: 100, // float32 still tells hundredths apart
	}
	if !s.hasFactor() {
		k.most = capacity.NoFactor // so that it cannot be raised
	}
	return k
}

func (s *situation) raiseLimit() remedy {
	if s.isOverServedLimitAlone() {
		return advise("Refresh the queues, which has Hadoop work the limit out again.",
			"If it stays, check the release and the minimum allocation that were assumed.")
	}
	// Hadoop refuses a weight above 100 over the percentage.
	heaviest := float64(max(s.sumsOf(s.leaf, s.label).heaviest, 1))
	factor := s.factorKnob()
	mulp := knob{
		key:   s.key(settings.MULPSetting),
		value: func(s *situation) *float32 { return &s.mulp },
		most:  100 / heaviest, steps: 1,
	}
	weight := knob{
		key:   s.weightKey(),
		value: func(s *situation) *float32 { return &s.weight },
		most:  100 / min(max(float64(s.mulp), 1), 100), steps: 100,
	}
	for _, knobs := range [][]knob{{factor}, {mulp}, {factor, mulp}, {weight}, {weight, factor}} {
		if changes, cleared := s.turn((*situation).isOverLimit, knobs...); cleared {
			return remedy{changes: changes, words: s.furtherFactor(knobs[0].key == factor.key)}
		}
	}
	return advise("No factor, percentage or weight that Hadoop accepts is enough. Wait for the user's " +
		"containers to end.")
}

// furtherFactor says what an operator more often wants than one more container.
func (s *situation) furtherFactor(wasRaised bool) []string {
	if filling := s.factorFor(s.ceiling()); wasRaised && filling > s.factor {
		return []string{fmt.Sprintf("That allows one more container. A factor of %s lets one user reach the "+
			"queue's maximum.", decimal(filling))}
	}
	return nil
}

// factorFor returns the factor, to two decimals, that lets the user have target.
func (s *situation) factorFor(target capacity.Resource) float32 {
	guarantee := s.Share(s.calculator.Max(s.total, s.own().min, s.step), s.total)
	return float32(math.Ceil(100*s.Share(target, s.total)/guarantee/float64(s.weight)) / 100)
}
