package diagnose

import (
	"fmt"
	"math"
	"sort"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
)

// explainNone says how far the user gets, and what could not be checked.
func (s *situation) explainNone(f *Finding) {
	switch {
	case s.stage == submitted:
		f.Reason = fmt.Sprintf("Nothing that was checked keeps a master of %s from starting.", s.show(s.size))
	case s.stage < asking:
		f.Reason = fmt.Sprintf("Nothing that was checked holds back its master of %s now.", s.show(s.size)) +
			" The scheduler looks at it again when an application of the queue comes or goes, and on a refresh."
	case s.sizeAssumed && s.state.ShowsUsage():
		f.Reason = "Nothing that was checked keeps it from the smallest container, and the size that it asks for is not shown."
	default:
		f.Reason = fmt.Sprintf("Nothing that was checked keeps it from a container of %s.", s.show(s.size))
		if s.sized {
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

// growth returns how many containers the user gets, and its situation then.
func (s *situation) growth() (containers int64, later *situation) {
	later = s.copy()
	isBlocked := func(n int) bool {
		later.grow(int64(n))
		return later.cause() != None
	}
	// The partition is full at the latest. A search from below finds the usual few containers sooner.
	most, bound := int(min(s.total.MemoryMB/max(s.size.MemoryMB, 1)+1, math.MaxInt32)), 16
	for bound < most && !isBlocked(bound) {
		bound *= 16
	}
	containers = int64(sort.Search(min(bound, most), isBlocked))
	later.grow(containers)
	return containers, later
}

func (s *situation) unchecked() (gaps []string) {
	isServed := s.state.ShowsUsage()
	for _, gap := range []struct {
		applies bool
		text    string
	}{
		{!s.sized, "the limits that follow from the size of " + s.place() + " (give the answer of /nodes, or --nodes)"},
		{s.calculator == capacity.DominantCalculator && s.lacksVCores(), "vcores (give them with the cluster's size)"},
		{s.sized && !s.knowsNodes(), "whether any one node has room (give --nodes, or the answer of /nodes)"},
		{s.knowsNodes() && !s.partition(s.label).placed, "on which nodes the containers are (/nodes shows it)"},
		{s.sizeAssumed && isServed && !s.isHidden, "the true size of the request (give the answer of /apps)"},
		{s.sizeAssumed && !isServed, "a container above the minimum allocation (give --container)"},
		{!isServed && !s.described.otherQueues && len(s.Queues) > len(s.levels), "what other queues hold (give --used)"},
		{!isServed && !s.described.submission, "whether a further application would start (give --masters and --submit)"},
		{!isServed && s.stage == submitted && !s.described.masters, "the applications that run already (give --masters)"},
		{!isServed && s.stage == submitted, "applications that wait, or run in other queues (give --state)"},
		{
			s.state.Scheduler != nil && s.stage == submitted && len(s.state.Configs) == 0,
			"the scheduler's maximum-applications and the user's max-parallel-apps (give capacity-scheduler.xml)",
		},
		{s.strict, "the nodes or racks that the request insists on, which are a likely cause"},
		{s.uncheckedPermission() != "", s.uncheckedPermission()},
		{s.stage == submitted, "queue mappings"},
		{true, "locality, placement constraints and blacklisted nodes (see /ws/v1/cluster/scheduler/app-activities)"},
	} {
		if gap.applies {
			gaps = append(gaps, gap.text)
		}
	}
	return gaps
}
