package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// tolerance is how far siblings' fractions may be from summing to 0 or 1.
const tolerance = 0.0005

var unitNames = [...]string{
	capacity.Percentage: "a percentage", capacity.Weighted: "a weight", capacity.Absolute: "an absolute amount",
}

// checkChildren holds a parent and its children to the rules of Hadoop's legacy
// queue mode. Only the partitions in which the parent has a quota count.
func (r *reader) checkChildren(q *capacity.TreeQueue) {
	ownUnit, childUnit := r.unit(q, q), r.unit(q, q.Children...)
	if q.Path != "root" && (ownUnit == capacity.Absolute) != (childUnit == capacity.Absolute) {
		r.fail(Prefix+q.Path+".capacity", "is %s, and its children's is %s: below the root, a parent and its "+
			"children are both absolute or both not",
			unitNames[ownUnit], unitNames[childUnit])
	}

	fractions, amounts := map[string]float32{}, map[string]capacity.Resource{}
	for _, child := range q.Children {
		for label, quota := range child.Quotas {
			fractions[label] += quota.ConfiguredMin.Number / 100
			amounts[label] = amounts[label].Add(quota.ConfiguredMin.Amount)
		}
	}
	zeroSumKey := Prefix + q.Path + ".allow-zero-capacity-sum"
	mustMatchParent := !r.flag(zeroSumKey, false) && ownUnit == capacity.Percentage
	for _, label := range slices.Sorted(maps.Keys(q.Quotas)) {
		own, sum := q.Quotas[label].ConfiguredMin, fractions[label]
		full, empty := max(1-sum, sum-1) <= tolerance, sum <= tolerance
		switch {
		case r.exceeds(amounts[label], own.Amount):
			r.failSum(q, label, r.types.Format(amounts[label]), "more than the parent's "+r.types.Format(own.Amount))
		case childUnit != capacity.Percentage:
		case !full && !empty:
			r.failSum(q, label, fmt.Sprintf("%.5g", sum*100), "and must sum to 100")
		case empty && mustMatchParent && own.Number/100 > tolerance:
			r.failSum(q, label, "0", fmt.Sprintf("and must sum to 100 as the parent has %v, unless %s is true",
				own.Number, zeroSumKey))
		case full && mustMatchParent && own.Number == 0:
			r.failSum(q, label, "100", fmt.Sprintf("and must sum to 0 as the parent has 0, unless %s is true", zeroSumKey))
		}
	}
}

// unit returns the one unit that queues use in parent's partitions. A capacity
// of 0 goes with any unit, and the root may mix them.
func (r *reader) unit(parent *capacity.TreeQueue, queues ...*capacity.TreeQueue) capacity.Unit {
	unit, firstKey := capacity.Percentage, ""
	for i, q := range queues {
		for _, label := range slices.Sorted(maps.Keys(q.Quotas)) {
			minimum := q.Quotas[label].ConfiguredMin
			if _, counts := parent.Quotas[label]; !counts || minimum == (capacity.Allotment{}) {
				continue
			}
			switch key := r.quotaKey(q.Path, label, CapacitySetting); {
			case q.Path == "root":
				unit = max(unit, minimum.Unit)
			case firstKey == "":
				unit, firstKey = minimum.Unit, key
			case unit == capacity.Percentage && minimum.Unit == capacity.Absolute:
				r.warn(key, "is an absolute amount, and %s is a percentage: Hadoop overlooks the mix in this order only, "+
					"and their guarantees may add up to more than there is", firstKey)
				unit, firstKey = minimum.Unit, key
			case minimum.Unit != unit && !isCancelled(queues[i:], minimum.Unit, unit):
				r.fail(key, "is %s, and %s is %s: siblings cannot mix the two, in any partition",
					unitNames[minimum.Unit], firstKey, unitNames[unit])
			}
		}
	}
	return unit
}

// isCancelled reports whether Hadoop overlooks a percentage because it stands between two absolute amounts. As Hadoop
// goes through the siblings, each amount makes it forget the percentages before that one.
func isCancelled(rest []*capacity.TreeQueue, unit, earlier capacity.Unit) bool {
	isAbsolute := func(q *capacity.TreeQueue) bool { return q.Quotas[""].ConfiguredMin.Unit == capacity.Absolute }
	return unit == capacity.Percentage && earlier == capacity.Absolute && slices.ContainsFunc(rest, isAbsolute)
}

func (r *reader) failSum(parent *capacity.TreeQueue, label, sum, rule string) {
	if r.err != nil {
		return
	}
	const listed = 12
	var terms []string
	for _, child := range parent.Children[:min(len(parent.Children), listed)] {
		key := r.quotaKey(child.Path, label, CapacitySetting)
		if text, given := r.text(key); given {
			shown := cmp.Or(r.set.Environment(key), printable(text))
			terms = append(terms, fmt.Sprintf("%s = %s (%s)", key, shown, r.set.Source(key)))
		} else {
			terms = append(terms, key+" is not set")
		}
	}
	if more := len(parent.Children) - listed; more > 0 {
		terms = append(terms, fmt.Sprintf("and %d more", more))
	}
	partition := ""
	if label != capacity.DefaultPartition {
		partition = fmt.Sprintf(" for the label %q", label)
	}
	if leftovers := r.leftoversOf(label); parent.Path == "root" && sum == "0" && leftovers != nil {
		terms = []string{"No queue below the root names that label. If it is no longer used, remove " +
			strings.Join(leftovers, " and ") + "."}
	}
	r.fail(Prefix+parent.Path+".queues", "has capacities that sum to %s%s, %s:\n  %s", sum, partition, rule,
		strings.Join(terms, "\n  "))
}

// leftoversOf returns the root's keys for a label, if no other queue has one.
func (r *reader) leftoversOf(label string) (keys []string) {
	for key := range r.under(Prefix + "root.") {
		if strings.HasPrefix(key, Prefix+"root"+labelsKey+label+".") {
			keys = append(keys, key)
		} else if strings.Contains(key, labelsKey+label+".") {
			return nil
		}
	}
	return keys
}
