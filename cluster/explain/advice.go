package explain

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
)

const keyPrefix = "yarn.scheduler.capacity."

// advice says why a term sets the limit, and which setting lifts it.
func (s *situation) advice(t term, u standing) string {
	queue, key := &s.leaf.Queue, s.keyOf
	weightKey := keyPrefix + s.leaf.Path + ".user-settings." + u.Name + ".weight"
	// A term binds only where it leaves the user nothing.
	verb := "sets the limit"
	switch {
	case t != u.binding:
		verb = "will set the limit"
	case s.compare(u.Holds, u.activeLimit) >= 0:
		verb = "binds"
	}
	switch {
	case u.weight == 0:
		return fmt.Sprintf("a weight of 0 binds, whatever the other terms. Raise %s.", weightKey)
	case t == userFactor:
		return s.factorAdvice(verb, key(userFactor), u.weight)
	case t == queueMaximum && u.weight < 1 && !s.reachesCeiling(s.rule.Limit(s.terms.Cap, u.weight)):
		return fmt.Sprintf("maximum-capacity %s, times a weight of %v. Raise %s.", verb, u.weight, weightKey)
	case t == queueMaximum:
		return s.maximumAdvice(verb, key(userFactor), u.weight)
	case s.asking <= 1 || min(queue.MULP, 100)*u.weight >= 100:
		return "the limit rises with what this user holds, and stays ahead of it."
	case t == userMinimum && queue.MULP >= 100:
		return fmt.Sprintf("a weight of %v holds the limit below the queue's current capacity. Raise %s.", u.weight,
			weightKey)
	case t == userMinimum:
		return fmt.Sprintf("minimum-user-limit-percent %s: the limit is %v%% of the queue's current capacity%s, "+
			"and rises as the asking users' usage grows. To lift it now, raise %s%s.%s",
			verb, queue.MULP, timesWeight(u.weight), key(userMinimum), s.orWeight(weightKey, u.weight), s.mulpBound())
	}
	// At 100 percent the floor is the queue's current capacity.
	whole := *queue
	whole.MULP = 100
	current := whole.Rule(s.label).Terms(&s.usage, &s.weights, capacity.ActiveUsers, capacity.RespectExclusivity).Floor
	percent := 100 * s.share(s.terms.EvenShare.RoundUp(s.tree.MinAllocation), s.Total) / s.share(current, s.Total)
	text := fmt.Sprintf("the even share %s: the asking users divide what they hold together%s, "+
		"so the limit rises with their usage.", verb, timesWeight(u.weight))
	if percent < 100 {
		text += fmt.Sprintf(" To lift it now, raise %s to %v or more%s.%s",
			key(userMinimum), math.Floor(percent)+1, s.orWeight(weightKey, u.weight), s.mulpBound())
	}
	return text
}

// keyOf returns the key that changes a term for the leaf.
func (s *situation) keyOf(t term) string { return s.key(s.leaf.Path, string(t)) }

func (s *situation) key(path, setting string) string {
	if s.cluster != nil {
		return s.cluster.Key(path, setting)
	}
	return keyPrefix + path + "." + setting
}

func timesWeight(weight float32) string {
	if weight == 1 {
		return ""
	}
	return fmt.Sprintf(", at a weight of %v", weight)
}

// orWeight offers a greater weight, where Hadoop would accept one.
func (s *situation) orWeight(key string, weight float32) string {
	switch most := 100 / min(s.leaf.Queue.MULP, 100); {
	case weight >= most:
		return ""
	case s.leaf.Queue.MULP > 0:
		return fmt.Sprintf(", or %s (at most %v)", key, math.Floor(float64(most)*100)/100)
	}
	return ", or " + key
}

// mulpBound says how far the configured weights let MULP rise.
func (s *situation) mulpBound() string {
	if s.heaviest <= 1 {
		return ""
	}
	return fmt.Sprintf(" While a weight of %v is set, Hadoop accepts no percentage above %v.",
		s.heaviest, math.Floor(10000/float64(s.heaviest))/100)
}

// factorFor returns the factor, to two decimals, that lets one user have target.
func (s *situation) factorFor(target capacity.Resource, weight float32) string {
	guaranteed := s.share(s.tree.Calculator.Max(s.Total, s.Min, s.tree.MinAllocation), s.Total)
	return strconv.FormatFloat(math.Ceil(100*s.share(target, s.Total)/guaranteed/float64(weight))/100, 'f', -1, 64)
}

func (s *situation) whole() string {
	if len(s.partitions) > 1 {
		return partitionName(s.label)
	}
	return "the cluster"
}

func (s *situation) factorAdvice(verb, key string, weight float32) string {
	text := fmt.Sprintf("user-limit-factor %s: one user may have %v times the queue's guarantee%s. ",
		verb, s.leaf.Queue.Factor, timesWeight(weight))
	if restricting := s.restrictingKeys(); len(restricting) > 0 {
		return text + fmt.Sprintf("Set %s to %s to reach the queue's maximum. To fill %s, set it to %s and raise %s.",
			key, s.factorFor(s.ceiling, weight), s.whole(), s.factorFor(s.Total, weight), strings.Join(restricting, " and "))
	}
	return text + fmt.Sprintf("Set %s to %s to fill %s, or to -1 for no cap.",
		key, s.factorFor(s.Total, weight), s.whole())
}

func (s *situation) maximumAdvice(verb, factorKey string, weight float32) string {
	for _, q := range s.lineage {
		if _, configured := q.Quotas[s.label]; !configured && q.Path != "root" {
			return fmt.Sprintf("maximum-capacity binds: %s has no quota in %s. Set %s.",
				q.Path, partitionName(s.label), s.quotaKey(q.Path, "capacity"))
		}
	}
	if restricting := s.restrictingKeys(); len(restricting) > 0 {
		text := fmt.Sprintf("maximum-capacity %s: the whole queue stops at %s. Raise %s.",
			verb, s.amount(s.ceiling, s.Total), strings.Join(restricting, " and "))
		if s.hasFactor() && s.compare(s.rule.Limit(s.terms.Cap.RoundUp(s.tree.MinAllocation), weight), s.Total) < 0 {
			text += fmt.Sprintf(" To fill %s, also set %s to %s.", s.whole(), factorKey, s.factorFor(s.Total, weight))
		}
		return text
	}
	return fmt.Sprintf("its user limit allows all of %s.", partitionName(s.label))
}

// restrictingKeys returns the maximum-capacity keys that keep the leaf from the
// whole partition, from the root down.
func (s *situation) restrictingKeys() (keys []string) {
	absolute := s.lineage[len(s.lineage)-1].Quotas[s.label].ConfiguredMin.Unit == capacity.Absolute
	var inherited capacity.Resource
	for _, q := range s.lineage {
		maximum := q.Quotas[s.label].ConfiguredMax
		byAmount := !maximum.Amount.IsZero() && maximum.Amount != inherited && s.compare(maximum.Amount, s.Total) < 0
		if absolute && byAmount || !absolute && maximum.Unit == capacity.Percentage && maximum.Number < 100 {
			keys = append(keys, s.quotaKey(q.Path, "maximum-capacity"))
		}
		inherited = maximum.Amount
	}
	return keys
}

func (s *situation) quotaKey(path, setting string) string {
	if s.label != capacity.DefaultPartition {
		setting = "accessible-node-labels." + s.label + "." + setting
	}
	return s.key(path, setting)
}
