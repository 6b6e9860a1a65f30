package diagnose

import (
	"fmt"
	"math"
	"sort"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
)

// explainNone words the finding of a demand that no rule blocks. It says how many containers the user can get, and
// what could not be checked.
func (s *demandState) explainNone(f *Finding) {
	switch {
	case s.phase == submitted:
		f.Reason = fmt.Sprintf("Nothing that was checked keeps a master of %s from starting.", s.show(s.size))
	case s.phase < asking:
		f.Reason = fmt.Sprintf("Nothing that was checked holds back its master of %s now.", s.show(s.size)) +
			" The scheduler looks at it again when an application of the queue comes or goes, and on a refresh."
	case s.sizeAssumed && s.answers.ShowsUsage():
		f.Reason = "Nothing that was checked keeps it from the smallest container, and the size that it asks for is not shown."
	default:
		f.Reason = fmt.Sprintf("Nothing that was checked keeps it from a container of %s.", s.show(s.size))
		if s.hasSize {
			containers, later := s.growth()
			f.Next = later.cause()
			if f.Next != None {
				f.Reason += fmt.Sprintf(" If no other user grows, it gets %s before %v binds, with these figures: %s",
					display.Plural(containers, "more container"), f.Next, rules[f.Next].reason(later))
			}
		}
	}
	if s.diagnostics != "" {
		f.Reason += fmt.Sprintf(" Hadoop's own diagnostics say %.300q.", s.diagnostics)
	}
	for _, gap := range s.unchecked() {
		f.Advice = append(f.Advice, "Not checked: "+gap+".")
	}
}

// growth returns how many containers the user gets before a rule blocks it, and the demand's state at that point.
func (s *demandState) growth() (containers int64, later *demandState) {
	later = s.copy()
	isBlocked := func(n int) bool {
		later.grow(int64(n))
		return later.cause() != None
	}
	// The user is blocked at the latest when the partition is full. Usually it gets only a few containers, so the
	// search tries bounds of 16, 256 and so on before it bisects.
	most, bound := int(min(s.total.MemoryMB/max(s.size.MemoryMB, 1)+1, math.MaxInt32)), 16
	for bound < most && !isBlocked(bound) {
		bound *= 16
	}
	containers = int64(sort.Search(min(bound, most), isBlocked))
	later.grow(containers)
	return containers, later
}

// unchecked lists what could block the demand and was not checked, with the input that would let it be.
func (s *demandState) unchecked() (gaps []string) {
	isServed := s.answers.ShowsUsage()
	for _, gap := range []struct {
		applies bool
		text    string
	}{
		{!s.hasSize, "the limits that follow from the size of " + s.place() + " (give the answer of /nodes, or --nodes)"},
		{s.calculator == capacity.DominantCalculator && s.lacksVCores(), "vcores (give them with the cluster's size)"},
		{s.hasSize && !s.knowsNodes(), "whether any one node has room (give --nodes, or the answer of /nodes)"},
		{s.knowsNodes() && !s.partition(s.label).knowsFree, "on which nodes the containers are (/nodes shows it)"},
		{s.sizeAssumed && isServed && !s.isHidden, "the true size of the request (give the answer of /apps)"},
		{s.sizeAssumed && !isServed, "a container above the minimum allocation (give --container)"},
		{!isServed && !s.described.otherQueues && len(s.Queues) > len(s.levels), "what other queues hold (give --used)"},
		{!isServed && !s.described.submission, "whether a further application would start (give --masters and --submit)"},
		{!isServed && s.phase == submitted && !s.described.masters, "the applications that run already (give --masters)"},
		{!isServed && s.phase == submitted, "applications that wait, or run in other queues (give --state)"},
		{
			s.answers.Scheduler != nil && s.phase == submitted && len(s.answers.Configs) == 0,
			"the scheduler's maximum-applications and the user's max-parallel-apps (give capacity-scheduler.xml)",
		},
		{s.strict, "the nodes or racks that the request insists on, which are a likely cause"},
		{s.uncheckedPermission() != "", s.uncheckedPermission()},
		{s.phase == submitted, "queue mappings"},
		{true, "locality, placement constraints and blacklisted nodes (see /ws/v1/cluster/scheduler/app-activities)"},
	} {
		if gap.applies {
			gaps = append(gaps, gap.text)
		}
	}
	return gaps
}
