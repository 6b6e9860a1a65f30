package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

// configuredMaximum returns the leaf's maximum allocation. In a served state, a resource is unbounded if no answer and
// no file gives its maximum, since a real cluster may well have changed Hadoop's default.
func (s *demandState) configuredMaximum() capacity.Resource {
	maximum := s.leaf.MaxAllocation
	for i, key := range s.settings.MaxAllocationKeys {
		if s.answers.ShowsUsage() && !s.settings.Knows(key) && maximum.At(i) == s.settings.MaxAllocation.At(i) {
			maximum = maximum.With(i, capacity.MaxAmount)
		}
	}
	return maximum
}

// isTooLarge reports whether the request is above the maximum allocation in any resource, whatever the calculator.
func (s *demandState) isTooLarge() bool { return !s.asked.Fits(s.maxAllocation) }

// excess returns the first resource in which amount is above bound, or -1.
func excess(amount, bound capacity.Resource) int {
	for i := range capacity.Dimensions {
		if amount.At(i) > bound.At(i) {
			return i
		}
	}
	return -1
}

func (s *demandState) whyTooLarge() string {
	if i := excess(s.asked, s.largestNode()); i >= 0 {
		return fmt.Sprintf("It asks for %s, and the maximum allocation is lowered to the largest node: none has "+
			"more than %s.",
			s.showOne(s.asked, i), s.showOne(s.largestNode(), i))
	}
	maximum := s.configuredMaximum()
	i := excess(s.asked, maximum)
	text := fmt.Sprintf("It asks for %s, and the maximum allocation in %s is %s.",
		s.showOne(s.asked, i), s.leaf.Path, s.showOne(maximum, i))
	if key := s.settings.MaxAllocationKeys[i]; !s.leaf.OwnAllocation && !s.settings.Knows(key) {
		text += fmt.Sprintf(" That is Hadoop's default, as no file sets %s: give yarn-site.xml too if it does.", key)
	}
	return text
}

func (s *demandState) allowSize() (r remedy) {
	maximum := s.maxAllocation
	i := excess(s.asked, maximum)
	if !s.asked.Fits(s.largestNode()) {
		return advise(fmt.Sprintf("Ask for at most %s, or add a node that has %s.",
			s.showOne(maximum, i), s.showOne(s.asked, i)))
	}
	s.size = s.normalized(s.asked).Least(s.largestNode())
	configured, scheduler := s.configuredMaximum(), s.settings.MaxAllocation
	vectorKey := s.key(settings.AllocationSetting)
	needsVector := s.leaf.OwnAllocation && s.settings.Knows(vectorKey)
	for i, key := range s.settings.MaxAllocationKeys {
		if s.asked.At(i) <= configured.At(i) {
			continue
		}
		key, value := cmp.Or(key, "yarn.resource-types."+s.types.Name(i)+".maximum-allocation"), fmt.Sprint(s.size.At(i))
		if s.size.At(i) > scheduler.At(i) {
			r.changes = append(r.changes, change{key, value})
			r.words = []string{"The scheduler's maximum is in yarn-site.xml."}
		}
		needsVector = needsVector || s.leaf.OwnAllocation && i >= 2
		if s.leaf.OwnAllocation && !needsVector {
			r.changes = append(r.changes, change{vectorKey + []string{"-mb", "-vcores"}[i], value})
		}
	}
	if needsVector {
		r.changes = append(r.changes, change{vectorKey, s.allocationText(s.leaf.MaxAllocation.Most(s.size))})
	}
	r.words = append(r.words, fmt.Sprintf("Or ask for at most %s.", s.showOne(maximum, i)))
	return r
}

func (s *demandState) allocationText(maximum capacity.Resource) string {
	items := []string{fmt.Sprintf("memory-mb=%d,vcores=%d", maximum.MemoryMB, maximum.VCores)}
	for i, name := range *s.types {
		items = append(items, fmt.Sprintf("%s=%d", name, min(maximum.At(2+i), s.largestNode().At(2+i))))
	}
	return strings.Join(items, ",")
}
