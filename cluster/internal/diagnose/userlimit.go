package diagnose

import (
	"fmt"
	"math"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

// formula returns the user limit's rule, and the totals that it reads. The user counts as asking.
func (s *situation) formula() (rule *capacity.Rule, usage capacity.Usage, weights capacity.Weights) {
	users, own := *s.leaf.Users, s.own()
	users.MULP, users.Factor = s.mulp, s.factor
	rule = s.rule(users, s.label, capacity.Quota{Min: own.min, Max: own.max}, s.total)

	sums, was := s.sumsOf(s.leaf, s.label), s.holder.held[s.label]
	usage, weights = sums.usage, sums.weights
	if s.holder.asks {
		usage.Active = usage.Active.Sub(was)
		weights.Active = weights.Active.Add(-capacity.WeightUnits(users.Weight(s.user)))
	}
	usage.All, usage.Active = usage.All.Sub(was).Add(s.held), usage.Active.Add(s.held)
	usage.Shares = usage.Shares.Add(rule.Share(s.held) - rule.Share(was))
	weights.Active = weights.Active.Add(capacity.WeightUnits(s.weight))
	return rule, usage, weights
}

func (s *situation) limit() (capacity.Resource, *capacity.Rule) {
	rule, usage, weights := s.formula()
	base := rule.Base(&usage, &weights, capacity.ActiveUsers, capacity.RespectExclusivity)
	return rule.Limit(base, s.weight), rule
}

func (s *situation) terms() capacity.Terms {
	rule, usage, weights := s.formula()
	return rule.Terms(&usage, &weights, capacity.ActiveUsers, capacity.RespectExclusivity)
}

// isOverLimit does not count the container: a user at its limit still gets one more.
func (s *situation) isOverLimit() bool {
	if !s.sized {
		return false
	}
	limit, rule := s.limit()
	return !rule.Admits(s.held.Sub(s.reserved), limit)
}

func (s *situation) hasFactor() bool { return s.factor != capacity.NoFactor && !s.own().min.IsZero() }

func (s *situation) whyOverLimit() string {
	limit, _ := s.limit()
	terms := s.terms()
	var origin string
	switch wanted := s.calculator.Max(s.total, terms.EvenShare, terms.Floor); {
	case s.calculator.Compare(s.total, terms.Cap, wanted) <= 0 && s.hasFactor():
		origin = fmt.Sprintf("a user-limit-factor of %v times the queue's guarantee of %s", s.factor, s.show(s.own().min))
	case s.calculator.Compare(s.total, terms.Cap, wanted) <= 0:
		origin = "the queue's maximum"
	case wanted == terms.Floor:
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

func (s *situation) factorKnob() knob {
	k := knob{
		key:   s.settings.Key(s.leaf.Queue, settings.FactorSetting),
		value: func(s *situation) *float32 { return &s.factor },
		most:  100_000, steps: 100, // float32 still tells hundredths apart
	}
	if !s.hasFactor() {
		k.most = capacity.NoFactor // so that it cannot be raised
	}
	return k
}

func (s *situation) raiseLimit() remedy {
	// Hadoop refuses a weight above 100 over the percentage.
	heaviest := float64(max(s.sumsOf(s.leaf, s.label).heaviest, 1))
	factor := s.factorKnob()
	mulp := knob{
		key:   s.settings.Key(s.leaf.Queue, settings.MULPSetting),
		value: func(s *situation) *float32 { return &s.mulp },
		most:  100 / heaviest, steps: 1,
	}
	weight := knob{
		key:   settings.Prefix + s.leaf.Path + "." + settings.WeightSetting(s.user),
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
	if !wasRaised {
		return nil
	}
	own := s.own()
	guarantee := s.share(s.calculator.Max(s.total, own.min, s.step), s.label)
	filling := math.Ceil(100*s.share(own.max.Least(s.total), s.label)/guarantee/float64(s.weight)) / 100
	if float32(filling) <= s.factor {
		return nil
	}
	return []string{fmt.Sprintf("That allows one more container. A factor of %v lets one user reach the "+
		"queue's maximum.", filling)}
}
