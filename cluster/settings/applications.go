package settings

import "github.com/headroom/headroom/capacity"

// Guarantees say how large the queues are. The limits on applications follow from that.
type Guarantees struct {
	Of func(q *Queue, label string) capacity.Resource
	// Share returns the largest part that an amount is of a partition, in any resource that is counted.
	Share      func(amount capacity.Resource, label string) float64
	HasNoNodes bool
}

// ApplicationLimit returns how many applications a leaf accepts.
func (s *Settings) ApplicationLimit(leaf *Queue, guarantees Guarantees) (limit int) {
	system, forAny := s.MaxApplications, s.QueueApplications
	if forAny > 0 {
		system = min(system, forAny)
	}
	isAbsolute := leaf.Quotas[capacity.DefaultPartition].ConfiguredMin.Unit == capacity.Absolute
	switch {
	case leaf.MaxApplications >= 0:
		return leaf.MaxApplications
	case forAny > 0 && !isAbsolute, s.Tree.ByVectors && guarantees.HasNoNodes:
		return system
	}
	for label := range leaf.Quotas {
		limit = max(limit, int(float32(system)*s.absoluteCapacity(leaf, label, guarantees)))
	}
	return limit
}

// UserApplicationLimit returns how many applications one user may have in a leaf that accepts queueLimit.
func UserApplicationLimit(queueLimit int, mulp, factor float32) int {
	if factor == capacity.NoFactor {
		return queueLimit
	}
	return int(min(float64(queueLimit), float64(float32(queueLimit)*(mulp/100)*factor)))
}

// CountsApplications reports whether the limits on the number of applications apply to a leaf. Since Hadoop 3.4 they
// do not apply to a legacy auto-created one.
func (s *Settings) CountsApplications(leaf *Queue) bool {
	return leaf.Kind != Legacy || s.Release.isBefore(Release{3, 4, 0})
}

// absoluteCapacity is a queue's part of a partition, with Hadoop's float32 roundings.
func (s *Settings) absoluteCapacity(q *Queue, label string, guarantees Guarantees) float32 {
	quota, configured := q.Quotas[label]
	switch {
	case !configured:
		return 0
	case q.Parent == nil:
		return 1
	}
	ofParent := s.absoluteCapacity(q.Parent, label, guarantees)
	switch minimum := quota.ConfiguredMin; {
	case s.Tree.ByVectors || minimum.Unit == capacity.Absolute:
		own, parents := guarantees.Of(q, label), guarantees.Of(q.Parent, label)
		if guarantees.Share(parents, label) == 0 {
			return 0
		}
		if s.Tree.Calculator == capacity.DefaultCalculator {
			return float32(own.MemoryMB) / float32(parents.MemoryMB) * ofParent
		}
		return float32(guarantees.Share(own, label)/guarantees.Share(parents, label)) * ofParent
	case minimum.Unit == capacity.Weighted && minimum.Number > 0:
		return minimum.Number / s.weightsBelow(q.Parent, label) * ofParent
	default:
		return minimum.Number / 100 * ofParent
	}
}

func (s *Settings) weightsBelow(parent *Queue, label string) float32 {
	key := [2]string{parent.Path, label}
	if _, known := s.weightSums[key]; !known {
		for _, child := range parent.Children {
			s.weightSums[key] += child.Quotas[label].ConfiguredMin.Number
		}
	}
	return s.weightSums[key]
}
