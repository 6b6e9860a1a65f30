package diagnose

import (
	"fmt"
	"math"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

// totals returns the leaf's totals, with the settings and this user's usage as s has them.
func (s *demandState) totals() capacity.Totals {
	sums := s.sumsOf(s.leaf, s.label)
	totals := sums.Totals
	if inputs := (ruleInputs{s.mulp, s.factor, s.leafLevel().min, s.leafLevel().max, s.total}); inputs != sums.inputs {
		totals.Rule = s.rule(s.leaf, s.label, inputs)
	}
	if s.member != nil {
		totals.Remove(*s.member)
	}
	totals.Add(capacity.Member{Weight: s.weight, Active: !s.isIdle, Used: s.held})
	if s.settings.Release.SharesOutCurrentCapacity() {
		guarantee := s.leafLevel().min.RoundUp(s.minAllocation)
		current := s.calculator.Max(s.total, guarantee, totals.Usage.All.Add(s.minAllocation))
		totals.Usage.Active = current.Sub(s.minAllocation) // The formula adds one minimum allocation back.
	}
	return totals
}

func (s *demandState) computedLimit() capacity.Resource {
	totals := s.totals()
	return totals.Limit(s.weight, capacity.ActiveUsers, s.mode())
}

func (s *demandState) limit() (capacity.Resource, *capacity.Rule) {
	if s.inForce.user != nil {
		return *s.inForce.user, s.totals().Rule
	}
	return s.computedLimit(), s.totals().Rule
}

// trustsServedLimit reports whether the limit that /scheduler shows for the user is sure to be the one for this
// demand. Hadoop keeps only the last limit that it worked out, for whichever partition, and works it out afresh only
// for a user that runs and asks.
func (s *demandState) trustsServedLimit() bool {
	return s.phase == asking && s.hasSize && s.leafUser.asks && !s.leafUser.servedLimit.IsZero() &&
		len(s.partitions) == 1 && !s.described.holdings
}

// terms returns the candidates for the limit, each rounded up as the limit is.
func (s *demandState) terms() capacity.Terms {
	totals := s.totals()
	t := totals.Rule.Terms(&totals.Usage, &totals.Weights, capacity.ActiveUsers, s.mode())
	t.EvenShare = t.EvenShare.RoundUp(s.minAllocation)
	t.Floor = t.Floor.RoundUp(s.minAllocation)
	t.Cap = t.Cap.RoundUp(s.minAllocation)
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

// term returns the term that sets the limit. On a tie it returns the cap, since raising the other term would change
// nothing.
func (s *demandState) term() Term {
	switch t := s.terms(); {
	case s.compare(t.Cap, t.EvenShare) <= 0 || s.compare(t.Cap, t.Floor) <= 0:
		return s.capTerm()
	case s.compare(t.Floor, t.EvenShare) >= 0:
		return UserMinimum
	}
	return EvenShare
}

func (s *demandState) capTerm() Term {
	if s.hasFactor() {
		return UserFactor
	}
	return Maximum
}

func (s *demandState) compare(a, b capacity.Resource) int { return s.calculator.Compare(s.total, a, b) }

// isOverLimit reports whether the user limit refuses the demand. The container itself is not counted, so a user that
// holds just its limit still gets one more.
func (s *demandState) isOverLimit() bool {
	if !s.hasSize {
		return false
	}
	limit, rule := s.limit()
	return !rule.Admits(s.held.Sub(s.reserved), limit)
}

// hasFactor reports whether user-limit-factor caps the user.
func (s *demandState) hasFactor() bool {
	hasGuarantee := !s.leafLevel().min.IsZero()
	return s.factor != capacity.NoFactor && !s.borrows && (hasGuarantee || s.settings.Release.AlwaysCapsByFactor())
}

// isOverServedLimitAlone reports whether the served limit refuses the user though the computed one would not.
func (s *demandState) isOverServedLimitAlone() bool {
	computed := s.copy()
	computed.inForce.user = nil
	return s.isOverLimit() && !computed.isOverLimit()
}

func (s *demandState) whyOverLimit() string {
	limit, _ := s.limit()
	var origin string
	switch term := s.term(); {
	case s.Counted(limit) != s.Counted(s.computedLimit()):
		origin = "the one that the ResourceManager served, where the settings would give " + s.show(s.computedLimit())
	case term == UserFactor && s.leafLevel().min.IsZero():
		origin = fmt.Sprintf("a user-limit-factor of %v times one minimum allocation, since the queue has no guarantee, "+
			"and this Hadoop is older than 3.4", s.factor)
	case term == EvenShare && s.settings.Release.SharesOutCurrentCapacity():
		origin = "an even share, among the asking users, of the queue's guarantee or its usage if that is more"
	case term == UserFactor:
		origin = fmt.Sprintf("a user-limit-factor of %v times the queue's guarantee of %s",
			s.factor, s.show(s.leafLevel().min))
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
func (s *demandState) key(setting string) string { return s.settings.Key(s.leaf.Queue, setting) }

func (s *demandState) weightKey() string {
	return settings.Prefix + s.leaf.Path + "." + settings.WeightSetting(s.user)
}

func (s *demandState) tunableFactor() tunable {
	k := tunable{
		key:   s.key(settings.FactorSetting),
		value: func(s *demandState) *float32 { return &s.factor },
		most:  100_000, perUnit: 100, // Up to 100,000, a float32 still tells hundredths apart.
	}
	if !s.hasFactor() {
		k.most = capacity.NoFactor // No value is below this one, so the factor cannot be raised.
	}
	return k
}

func (s *demandState) raiseLimit() remedy {
	if s.isOverServedLimitAlone() {
		return advise("Refresh the queues, which has Hadoop work the limit out again.",
			"If it stays, check the release and the minimum allocation that were assumed.")
	}
	// Hadoop refuses a weight above 100 divided by the MULP. With a weight of 4, for example, the MULP can be at most
	// 25.
	heaviest := float64(max(s.sumsOf(s.leaf, s.label).heaviest, 1))
	factor := s.tunableFactor()
	mulp := tunable{
		key:   s.key(settings.MULPSetting),
		value: func(s *demandState) *float32 { return &s.mulp },
		most:  100 / heaviest, perUnit: 1,
	}
	weight := tunable{
		key:   s.weightKey(),
		value: func(s *demandState) *float32 { return &s.weight },
		most:  100 / min(max(float64(s.mulp), 1), 100), perUnit: 100,
	}
	for _, tunables := range [][]tunable{{factor}, {mulp}, {factor, mulp}, {weight}, {weight, factor}} {
		if changes, cleared := s.raiseUntilClear((*demandState).isOverLimit, tunables...); cleared {
			return remedy{changes: changes, words: s.furtherFactor(tunables[0].key == factor.key)}
		}
	}
	return advise("No factor, percentage or weight that Hadoop accepts is enough. Wait for the user's " +
		"containers to end.")
}

// furtherFactor advises the factor that lets one user grow to the queue's maximum, which an operator wants more often
// than one more container. It does so only if the remedy has raised the factor, and to less than that.
func (s *demandState) furtherFactor(wasRaised bool) []string {
	if filling := s.factorFor(s.ceiling()); wasRaised && filling > s.factor {
		return []string{fmt.Sprintf("That allows one more container. A factor of %s lets one user reach the "+
			"queue's maximum.", decimal(filling))}
	}
	return nil
}

// factorFor returns the factor, rounded up to two decimals, that lets the user hold target. For example, with a
// guarantee of 30 GB and a weight of 1, a target of 100 GB needs 3.34.
func (s *demandState) factorFor(target capacity.Resource) float32 {
	guarantee := s.Share(s.calculator.Max(s.total, s.leafLevel().min, s.minAllocation), s.total)
	return float32(math.Ceil(100*s.Share(target, s.total)/guarantee/float64(s.weight)) / 100)
}
