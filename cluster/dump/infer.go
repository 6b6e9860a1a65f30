package dump

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

const usualMinAllocation = 1024

// inferred returns the scheduler-wide settings that are not served, but can be deduced from the figures that are.
func (s *State) inferred() (values []settings.Value) {
	infer := func(key, text string) {
		values = append(values, settings.Value{Setting: key, Text: text, Inferred: true})
	}
	var byVectors bool
	var divisor int64
	s.Scheduler.Walk(func(q *Queue) {
		// Hadoop rounds every limit and container to the minimum allocation, so that divides their greatest common
		// divisor. Limits of 1,536 and 4,096 MB, for example, suggest a minimum allocation of 512 MB.
		for _, limit := range q.limits() {
			divisor = gcd(divisor, limit.MemoryMB)
		}
		for _, u := range q.Users {
			for _, usage := range u.Usages {
				divisor = gcd(divisor, usage.Used.MemoryMB)
			}
		}
		byVectors = byVectors || q.mixesUnits()
	})
	for _, a := range s.applications {
		if a.Request != nil {
			divisor = gcd(divisor, a.Request.Size.MemoryMB)
		}
	}
	if s.showsDominant() {
		infer(settings.Prefix+settings.CalculatorSetting, settings.DominantClass)
	}
	if byVectors {
		infer(settings.Prefix+settings.LegacyMode, "false")
	}
	if divisor%usualMinAllocation != 0 && divisor < math.MaxInt32 {
		infer(settings.MinMemoryKey, strconv.FormatInt(divisor, 10))
	}
	return values
}

func (q *Queue) limits() []capacity.Resource {
	limits := slices.Collect(maps.Values(q.MasterLimits))
	for _, u := range q.Users {
		limits = append(limits, u.Limit)
	}
	return limits
}

// showsDominant reports whether the served limits show the dominant calculator at work. The default calculator gives
// every limit just one vcore.
func (s *State) showsDominant() (dominant bool) {
	s.Scheduler.Walk(func(q *Queue) {
		dominant = dominant || slices.ContainsFunc(q.limits(), func(limit capacity.Resource) bool { return limit.VCores > 1 })
	})
	return dominant
}

// UsedShare says in words how full /scheduler shows the cluster to be, for when its size is not known.
func (s *State) UsedShare() string {
	if s.Scheduler == nil || !(s.Scheduler.usedFraction > 0) {
		return ""
	}
	var used, leastTotal int64
	s.Scheduler.Walk(func(q *Queue) {
		leastTotal = max(leastTotal, q.MasterLimits[capacity.DefaultPartition].MemoryMB)
		if q.isLeaf && len(q.Usages) > 0 {
			used += q.Usages[0].Used.MemoryMB
		}
	})
	resource := "its scarcest resource"
	if float64(used) < s.Scheduler.usedFraction*float64(leastTotal) { // Memory alone would make a smaller share.
		resource = "vcores"
	}
	return fmt.Sprintf("%.3g%% used, by %s", 100*s.Scheduler.usedFraction, resource)
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// mixesUnits reports whether a queue's children are configured as the legacy mode forbids.
func (q *Queue) mixesUnits() bool {
	var units unitSet
	for _, child := range q.Children {
		for unit, used := range child.units {
			units[unit] = units[unit] || used
		}
	}
	relative := units[capacity.Percentage] || units[capacity.Weighted]
	unlikeParent := q.units[capacity.Absolute] && relative || !q.units[capacity.Absolute] && units[capacity.Absolute]
	weightsAndOthers := units[capacity.Weighted] && (units[capacity.Percentage] || units[capacity.Absolute])
	return units[capacity.Mixed] || weightsAndOthers ||
		q.Path != "root" && unlikeParent && !slices.ContainsFunc(q.Children, isLegacyLeaf)
}

func isLegacyLeaf(q *Queue) bool { return q.kind == settings.Legacy }

// Totals returns the size of each partition, as far as the answers show it.
func (s *State) Totals() map[string]capacity.Resource {
	totals := map[string]capacity.Resource{}
	if s.HasNodes {
		totals[capacity.DefaultPartition] = capacity.Resource{}
	}
	for _, n := range s.Nodes {
		if n.IsSchedulable() {
			totals[n.Partition] = totals[n.Partition].Add(n.Total)
		}
	}
	if s.Scheduler == nil {
		return totals
	}
	// The scheduler's own figure is preferred to the nodes' sum, since it is from the same moment as the usage.
	for label, quota := range s.Scheduler.Quotas {
		if totals[label].IsZero() || !quota.Min.IsZero() {
			totals[label] = quota.Min
		}
	}
	if _, known := totals[capacity.DefaultPartition]; !known {
		if total := s.Scheduler.impliedTotal(s.showsDominant()); total.MemoryMB > 0 {
			totals[capacity.DefaultPartition] = total
		}
	}
	return totals
}

// impliedTotal works out the size of the default partition from a child's maximum and the share that this is, or else
// from the usage. For example, a maximum of 40 GB that is served as 50% implies 80 GB. Under the dominant calculator
// the usage says nothing of the size, since its share may be that of any resource.
func (root *Queue) impliedTotal(isDominant bool) (total capacity.Resource) {
	var used int64
	var largestShare float64
	for _, q := range root.Children {
		if maximum := q.Quotas[capacity.DefaultPartition].Max; q.maximumShare > largestShare && !maximum.IsZero() {
			largestShare = q.maximumShare
			for i := range capacity.Dimensions {
				total = total.With(i, whole(maximum.At(i), q.maximumShare/100))
			}
		}
		for _, usage := range q.Usages {
			if usage.Partition == capacity.DefaultPartition {
				used += usage.Used.MemoryMB
			}
		}
	}
	if total.IsZero() && root.usedFraction > 0 && !isDominant {
		total.MemoryMB = whole(used, root.usedFraction)
	}
	return total
}

func whole(part int64, fraction float64) int64 {
	return int64(min(math.Round(float64(part)/fraction), capacity.MaxAmount-1))
}
