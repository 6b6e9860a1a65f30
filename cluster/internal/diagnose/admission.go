package diagnose

import (
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/display"
)

// isStopped reports whether a stopped queue keeps the user out. A stopped queue still serves the applications that it
// has, so this holds only for a new application, or for a user who has none and would have to submit one.
func (s *demandState) isStopped() bool {
	isNewcomer := s.leaf.served == nil && !s.answers.HasApps && s.leafUser.active == 0 && s.held.IsZero() && s.grown == 0
	return s.leaf.Stopped && (s.phase == submitted || isNewcomer)
}

func (s *demandState) whyStopped() string {
	for _, l := range s.levels {
		if l.Stopped {
			return l.Path + " is STOPPED, and accepts no new application."
		}
	}
	return ""
}

// startQueues sets every stopped queue on the path to RUNNING. Starting the highest is not enough, since a refresh
// leaves a queue stopped unless its own key says otherwise.
func (s *demandState) startQueues() (r remedy) {
	for _, l := range s.levels {
		if l.Stopped {
			r.changes = append(r.changes, change{s.settings.Key(l.Queue, settings.StateSetting), "RUNNING"})
		}
	}
	return r
}

func (s *demandState) applicationLimit() int {
	if s.inForce.applications != nil {
		return *s.inForce.applications
	}
	guarantee := func(q *settings.Queue, label string) capacity.Resource { return s.byPath[q.Path].quotas[label].Min }
	return s.settings.ApplicationLimit(s.leaf.Queue,
		settings.Guarantees{Of: guarantee, Share: s.share, HasNoNodes: s.whole.IsZero()})
}

// share returns the largest fraction of a partition that amount takes in any counted resource. In Hadoop's legacy
// queue mode it is a fraction of the whole cluster.
func (c *Cluster) share(amount capacity.Resource, label string) float64 {
	if c.settings.Tree.ByVectors {
		return c.Share(amount, c.partition(label).total)
	}
	return c.Share(amount, c.whole)
}

func (s *demandState) userApplicationLimit(queueLimit int) int {
	if s.inForce.userApplications != nil {
		return *s.inForce.userApplications
	}
	return settings.UserApplicationLimit(queueLimit, s.mulp, s.factor)
}

// isSystemFull reports whether the scheduler has reached its own maximum-applications. /scheduler does not serve that
// limit, so a served state is held to it only if a file tells what it is.
func (s *demandState) isSystemFull() bool {
	isKnown := s.answers.Scheduler == nil || len(s.answers.Configs) > 0 ||
		s.settings.Knows(settings.Prefix+settings.ApplicationsSetting)
	return isKnown && s.root.applications >= s.settings.MaxApplications
}

// exceedsCount reports whether one more application would pass the queue's limit, or the user's limit that follows
// from it. Since Hadoop 3.4, a legacy auto-created leaf has neither limit.
func (s *demandState) exceedsCount(queueLimit int) bool {
	own := s.leafUser.active + s.leafUser.pending
	return s.settings.CountsApplications(s.leaf.Queue) &&
		(s.leaf.applications >= queueLimit || own >= s.userApplicationLimit(queueLimit))
}

func (s *demandState) isOneTooMany() bool {
	return s.phase == submitted && (s.isSystemFull() || s.exceedsCount(s.applicationLimit()))
}

func (s *demandState) whyTooMany() string {
	limit, count := s.applicationLimit(), display.Count[int]
	origin := ""
	if s.leaf.MaxApplications < 0 && s.settings.QueueApplications <= 0 && s.inForce.applications == nil {
		origin = fmt.Sprintf(": the scheduler's %s times the queue's share of the cluster",
			count(s.settings.MaxApplications))
	}
	switch {
	case s.isSystemFull():
		return fmt.Sprintf("The scheduler has %s, and accepts %s.",
			display.Plural(s.root.applications, "application"), count(s.settings.MaxApplications))
	case s.leaf.applications >= limit:
		return fmt.Sprintf("%s has %s, and accepts %s%s.",
			s.leaf.Path, display.Plural(s.leaf.applications, "application"), count(limit), origin)
	}
	return fmt.Sprintf("%s has %s in %s, which accepts %s of one user: its own %s, times %v%% and a factor of %v.",
		s.user, display.Plural(s.leafUser.active+s.leafUser.pending, "application"), s.leaf.Path,
		count(s.userApplicationLimit(limit)), count(limit), s.mulp, s.factor)
}

func (s *demandState) allowMore() (r remedy) {
	if s.isSystemFull() {
		r.changes = []change{{settings.Prefix + settings.ApplicationsSetting, strconv.Itoa(s.root.applications + 1)}}
	}
	if !s.exceedsCount(s.applicationLimit()) {
		return r
	}
	s.inForce.userApplications = nil
	least := sort.Search(settings.Unlimited, func(limit int) bool { return !s.exceedsCount(limit) })
	if least == settings.Unlimited {
		return advise(fmt.Sprintf("Raise both %s and %s above 0.",
			s.settings.Key(s.leaf.Queue, settings.MULPSetting), s.settings.Key(s.leaf.Queue, settings.FactorSetting)))
	}
	key := s.settings.Key(s.leaf.Queue, settings.ApplicationsSetting)
	r.changes = append(r.changes, change{key, strconv.Itoa(least)})
	return r
}

// parallelLimit is one max-parallel-apps that is reached.
type parallelLimit struct {
	owner, key     string
	running, limit int
}

func (s *demandState) parallelLimits() (reached []parallelLimit) {
	limit, key := s.settings.UserParallel(s.user)
	if running := s.runnable[s.user]; running >= limit && s.user != "" {
		reached = append(reached, parallelLimit{s.user, key, running, limit})
	}
	for _, l := range s.levels {
		if l.runnable >= l.MaxParallel {
			key := s.settings.Key(l.Queue, settings.ParallelSetting)
			reached = append(reached, parallelLimit{l.Path, key, l.runnable, l.MaxParallel})
		}
	}
	return reached
}

// isHeldByUnknownLimit reports whether the scheduler holds an application back though no known max-parallel-apps is
// reached. That can happen because /scheduler never shows a user's limit, and in Hadoop 3.3 does not show the queues'
// limits either.
func (s *demandState) isHeldByUnknownLimit() bool {
	if s.phase != nonRunnable || s.leaf.served == nil {
		return false
	}
	if s.before == nil {
		return len(s.parallelLimits()) == 0
	}
	d := s.demand
	d.leaf = s.before.byPath[d.leaf.Path]
	limit, _ := s.settings.UserParallel(s.user)
	isOverlaid := limit != settings.Unlimited || s.leaf.MaxParallel != d.leaf.MaxParallel
	return !isOverlaid && d.leaf.Users != nil && len(s.before.computedStateOf(d).parallelLimits()) == 0
}

func (s *demandState) isHeldBack() bool {
	return s.phase <= nonRunnable && (len(s.parallelLimits()) > 0 || s.isHeldByUnknownLimit())
}

func (s *demandState) whyHeldBack() string {
	var sentences []string
	for _, p := range s.parallelLimits() {
		sentences = append(sentences, fmt.Sprintf("%s has %s under way, and max-parallel-apps allows it %s.",
			p.owner, display.Plural(p.running, "application"), display.Count(p.limit)))
	}
	if sentences == nil && s.lacksQueuesParallelLimits() {
		return "The scheduler holds it back, so either its queue or its user has reached max-parallel-apps. " +
			"This release of Hadoop serves neither limit."
	}
	if sentences == nil {
		return "The scheduler holds it back though no queue has reached its max-parallel-apps, so its user has."
	}
	return strings.Join(sentences, " ")
}

func (s *demandState) lacksQueuesParallelLimits() bool {
	return !s.leaf.served.ShowsParallel && !s.settings.Gives(settings.Prefix+"root.queues")
}

func (s *demandState) allowParallel() (r remedy) {
	for _, p := range s.parallelLimits() {
		r.changes = append(r.changes, change{p.key, strconv.Itoa(p.running + 1)})
	}
	switch _, key := s.settings.UserParallel(s.user); {
	case r.changes == nil && s.lacksQueuesParallelLimits():
		return advise(fmt.Sprintf("Give capacity-scheduler.xml to learn which. It is %s, that of a parent, or the user's.",
			s.key(settings.ParallelSetting)))
	case r.changes == nil && s.user == "":
		return advise("Give the answer of /apps, to learn whose application it is.")
	case r.changes == nil:
		r.changes = []change{{key, strconv.Itoa(s.runnable[s.user] + 1)}}
	}
	return r
}
