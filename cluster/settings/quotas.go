package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
)

const labelsKey = ".accessible-node-labels."

// maxPercent bounds a maximum-capacity, which Hadoop does not check in the default partition.
const maxPercent = 1000

// InLabel returns the name that a setting has in one partition.
func InLabel(label, setting string) string {
	if label == capacity.DefaultPartition {
		return setting
	}
	return labelsKey[1:] + label + "." + setting
}

// labels returns the partitions in which a queue has a quota: the default one
// and those that any of its keys names. The root has all that any key names,
// even the key of a queue that is not in the tree.
func (r *reader) labels(path string) []string {
	starts := []string{Prefix + path + labelsKey}
	switch {
	case path == "root":
		starts = []string{Prefix}
	case r.kinds[path] == Legacy:
		starts = append(starts, Prefix+parentOf(path)+".leaf-queue-template"+labelsKey)
	case r.kinds[path] == Flexible: // Hadoop looks for labels in this template only.
		starts = append(starts, Prefix+parentOf(path)+".auto-queue-creation-v2.template"+labelsKey)
	}
	labels := labelSet{capacity.DefaultPartition: true}
	for _, start := range starts {
		for key := range r.under(start) {
			if _, rest, found := strings.Cut(key, labelsKey); found {
				label, _, hasSetting := strings.Cut(rest, ".")
				if !hasSetting || printable(label) != label {
					r.fail(key, "must end in accessible-node-labels.LABEL.SETTING, with a printable label")
				}
				labels[label] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(labels))
}

func (r *reader) quotaKey(path, label, setting string) string {
	return r.key(path, InLabel(label, setting))
}

func (r *reader) quotas(path string, parent capacity.Quotas, access labelSet) capacity.Quotas {
	quotas, isRoot := capacity.Quotas{}, path == "root"
	for _, label := range r.labels(path) {
		minKey, maxKey := r.quotaKey(path, label, CapacitySetting), r.quotaKey(path, label, MaximumSetting)
		minimum, maximum := r.minimum(minKey, isRoot), r.maximum(maxKey, label, isRoot)
		switch given := r.set.Has(minKey); {
		case r.kinds[path] == Flexible && r.legacy && minimum.Unit != capacity.Weighted:
			minimum = capacity.Allotment{Unit: capacity.Weighted, Number: 1}
		case r.kinds[path] == Flexible && !given:
			minimum, maximum = capacity.Allotment{Unit: capacity.Weighted, Number: 1}, capacity.Allotment{Number: 100}
		case !r.legacy && !given && !isRoot && r.kinds[path] == Static:
			continue // Outside the legacy mode, a queue with no capacity has no maximum either.
		}

		absolute := minimum.Unit == capacity.Absolute
		_, parentHasLabel := parent[label]
		switch {
		case isRoot || !r.legacy || r.inForce[minKey]:
		case label != capacity.DefaultPartition && absolute != (quotas[""].ConfiguredMin.Unit == capacity.Absolute):
			r.fail(minKey, "and %s must both be absolute amounts, or neither", r.key(path, CapacitySetting))
		case absolute && !parentHasLabel:
			r.fail(minKey, "is an absolute amount, and the parent queue has no capacity for the label %q: "+
				"Hadoop cannot start with that", label)
		case absolute && maximum.Unit == capacity.Percentage && maximum.Number != 100:
			r.warn(maxKey, "is a percentage, which Hadoop ignores where the capacity is an absolute amount")
		case !absolute && maximum.Unit == capacity.Absolute:
			r.warn(maxKey, "is an absolute amount, which Hadoop ignores unless the capacity is one too")
		}
		isPercent := minimum.Unit == capacity.Percentage && maximum.Unit == capacity.Percentage
		if isPercent && !isRoot && minimum.Number > maximum.Number && r.kinds[path] == Static {
			r.warn(maxKey, "is %v, below the queue's capacity of %v: Hadoop 3.5 loads that, an older one may refuse it, "+
				"and the queue may never reach its guarantee", maximum.Number, minimum.Number)
		}
		if !access.allows(label) && (minimum.Number > 0 || absolute) {
			r.warn(minKey, "gives a quota that the queue cannot use: %q is not among its accessible-node-labels", label)
		}

		parentMax, show := parent[label].ConfiguredMax, r.types.Format
		if r.exceeds(maximum.Amount, parentMax.Amount) {
			r.fail(maxKey, "is %s, more than the parent's maximum of %s", show(maximum.Amount), show(parentMax.Amount))
		}
		bound := maximum
		if maximum.Amount.IsZero() && !minimum.Amount.IsZero() && !parentMax.Amount.IsZero() {
			bound = parentMax
		}
		if r.exceeds(minimum.Amount, bound.Amount) {
			r.fail(minKey, "is %s, more than the queue's maximum of %s", show(minimum.Amount), show(bound.Amount))
		}
		if r.legacy {
			maximum = bound
		}
		maximum.Amount = bound.Amount // The children's maximums are checked against this.
		quotas[label] = capacity.Quota{ConfiguredMin: minimum, ConfiguredMax: maximum}
	}
	return quotas
}

// exceeds reports whether amount is above bound, which is no bound if it is zero. It compares them as a
// ResourceManager does when it starts, with no nodes.
func (r *reader) exceeds(amount, bound capacity.Resource) bool {
	return !bound.IsZero() && r.calculator.Compare(capacity.Resource{}, amount, bound) > 0
}

const noWeight = "-1w"

func (r *reader) minimum(key string, isRoot bool) (a capacity.Allotment) {
	switch text, given := r.text(key); {
	case strings.HasPrefix(text, "["):
		var heeded bool
		a, heeded = r.vector(key, text)
		if !heeded && isRoot {
			a.Number = 100
		}
	case strings.HasSuffix(text, "w") && text != noWeight:
		if !strings.HasSuffix(r.untrimmed(key), "w") && !isRoot {
			r.unloadable(key, "remove the space after the w")
		}
		a = capacity.Allotment{Unit: capacity.Weighted, Number: r.parseNumber(key, strings.TrimSpace(text[:len(text)-1]))}
		if a.Number < 0 || a.Number > 10000 {
			r.fail(key, "is %q, and a weight must be from 0 to 10000", text)
		}
	case isRoot:
		a.Number = 100
	case given && text != noWeight:
		a.Number = r.parseNumber(key, text)
		if a.Number < 0 || a.Number > 100 {
			r.fail(key, "is %v, and must be from 0 to 100", a.Number)
		}
	}
	return a
}

func (r *reader) maximum(key, label string, isRoot bool) capacity.Allotment {
	whole := capacity.Allotment{Number: 100}
	if !r.legacy {
		// This stands for the parent's maximum, which 100% of it can miss by rounding.
		whole = capacity.Allotment{Unit: capacity.Absolute}
	}
	text, given := r.text(key)
	switch {
	case !given:
		return whole
	case strings.HasPrefix(text, "["):
		a, heeded := r.vector(key, text)
		if !heeded {
			return whole
		}
		for _, component := range a.Vector {
			if component.Unit == capacity.Weighted {
				r.fail(key, "is %q, and a maximum cannot be a weight", text)
			}
		}
		return a
	case isRoot && label != capacity.DefaultPartition:
		return whole
	}
	percent := r.parseNumber(key, text)
	switch {
	case 0 <= percent && percent <= 100:
	case label != capacity.DefaultPartition:
		r.fail(key, "is %v, and must be from 0 to 100", percent)
	case percent == -1:
		return whole
	case percent > maxPercent:
		r.fail(key, "is %v, and must be from 0 to 100, or -1", percent)
	default:
		r.warn(key, "is %v: Hadoop accepts that, but a percentage is meant to be from 0 to 100, or -1", percent)
	}
	return capacity.Allotment{Number: max(percent, 0)}
}
