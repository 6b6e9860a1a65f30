package diagnose

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/display"
)

// masterBase returns the amount of which maximum-am-resource-percent is a fraction. That is the queue's guarantee. In
// the default partition it is what the queue could hold beside the other queues, if that is more.
//
// For example, take a cluster of 100 GB and a child of the root with a guarantee of 20 GB and a maximum of 80 GB. The
// base is 80 GB while the other queues hold nothing, 50 GB while they hold 50, and 20 GB while they hold 90.
func (s *demandState) masterBase() capacity.Resource {
	own := s.leafLevel()
	if s.label != capacity.DefaultPartition {
		return own.min
	}
	limit := s.whole.Most(s.total)
	for i, parent := range s.levels[:len(s.levels)-1] {
		limit = s.calculator.Min(s.whole, limit, parent.max)
		limit = limit.Sub(parent.used).Add(s.levels[i+1].used).RoundDown(s.minAllocation)
	}
	limit = s.calculator.Min(s.whole, own.max.RoundDown(s.minAllocation), limit)
	if s.fits(own.min, limit) {
		return limit
	}
	return own.min
}

func (s *demandState) masterRule() scheduler.MasterRule {
	return scheduler.MasterRule{
		Calculator: s.calculator, Step: s.minAllocation, Share: s.masterShare, MULP: s.mulp, Factor: s.factor,
	}
}

func (s *demandState) masterLimit() capacity.Resource {
	if s.inForce.masters != nil {
		return *s.inForce.masters
	}
	return s.masterRule().QueueLimit(s.masterBase())
}

// userPart returns the fraction of the queue's allowance for masters that one user has, before the factor is applied.
func (s *demandState) userPart() float32 {
	return s.masterRule().UserPart(s.sumsOf(s.leaf, s.label).claimants, s.weight)
}

func (s *demandState) userMasterLimit() capacity.Resource {
	if s.inForce.userMasters != nil {
		return *s.inForce.userMasters
	}
	return s.calculator.Min(s.whole, s.masterRule().UserLimit(s.leafLevel().min, s.userPart()), s.masterLimit())
}

// mastersAreTested reports whether the limits on masters apply to the demand. They do not apply to a master that has
// been let in, nor to the first master of a queue or a partition, which always starts.
func (s *demandState) mastersAreTested() bool {
	return s.phase <= pending && s.leaf.active > 0 && s.leaf.masters[s.label].MemoryMB > 0
}

// countsMasters reports whether the scheduler limits the number of masters and not their size, as Hadoop 2.6.0 does.
func (s *demandState) countsMasters() bool {
	return s.phase <= pending && s.leaf.served != nil && s.leaf.served.MaxActive != dump.Unknown
}

func (s *demandState) exceedsMasters() bool {
	if s.countsMasters() {
		return s.leaf.active >= s.leaf.served.MaxActive
	}
	return s.mastersAreTested() && (s.hasSize || s.inForce.masters != nil) &&
		!s.fits(s.leaf.masters[s.label].Add(s.size), s.masterLimit())
}

func (s *demandState) exceedsUserMasters() bool {
	if s.countsMasters() {
		return s.leaf.served.UserActive != dump.Unknown && s.leafUser.active >= s.leaf.served.UserActive
	}
	return s.mastersAreTested() && (s.hasSize || s.inForce.userMasters != nil) &&
		!s.fits(s.leafUser.masters[s.label].Add(s.size), s.userMasterLimit())
}

func (s *demandState) whyMasters() string {
	if s.countsMasters() {
		return fmt.Sprintf("%s runs %s, and may run %d at once.",
			s.leaf.Path, display.Plural(s.leaf.active, "application"), s.leaf.served.MaxActive)
	}
	limit, base := s.masterLimit(), s.masterBase()
	text := fmt.Sprintf("The masters in %s use %s of the %s that they may%s, and this one needs %s.",
		s.leaf.Path, s.show(s.leaf.masters[s.label]), s.show(limit), s.inPlace(), s.show(s.size))
	switch own := s.leafLevel(); {
	case !s.hasSize:
	case s.Counted(limit) != s.Counted(s.masterRule().QueueLimit(base)):
		text += " That limit is the one in force, which the ResourceManager worked out at an earlier moment."
	case base == own.min:
		text += fmt.Sprintf(" The limit is %v of the queue's guarantee of %s.", s.masterShare, s.show(base))
	default:
		text += fmt.Sprintf(" The limit is %v of the %s that the queue could hold now.", s.masterShare, s.show(base))
	}
	return text + s.historyCaveat()
}

// historyCaveat warns that the real limit on masters may be higher than the computed one, because Hadoop may have
// worked it out when the other queues held less. It returns "" if the limit was served, or if even the highest
// possible limit would not let the master in.
func (s *demandState) historyCaveat() string {
	highest := s.masterRule().QueueLimit(s.leafLevel().max.RoundDown(s.minAllocation))
	if s.leaf.served != nil || s.label != capacity.DefaultPartition ||
		!s.fits(s.leaf.masters[s.label].Add(s.size), highest) {
		return ""
	}
	return fmt.Sprintf(" Hadoop may still have up to %s in force, from when other queues held less: "+
		"/scheduler shows it.",
		s.show(highest))
}

func (s *demandState) whyUserMasters() string {
	if s.countsMasters() {
		return fmt.Sprintf("%s runs %s in %s, and one user may run %d at once.",
			s.user, display.Plural(s.leafUser.active, "application"), s.leaf.Path, s.leaf.served.UserActive)
	}
	limit := s.userMasterLimit()
	text := fmt.Sprintf("The masters of %s use %s of the %s that one user's may in %s%s, and this one needs %s.",
		s.user, s.show(s.leafUser.masters[s.label]), s.show(limit), s.leaf.Path, s.inPlace(), s.show(s.size))
	computed := s.copy()
	computed.inForce.userMasters = nil
	switch {
	case s.Counted(limit) != s.Counted(computed.userMasterLimit()):
		text += " That is the limit by which the ResourceManager last refused it."
	case s.factor == capacity.NoFactor || s.userPart() == 1 && s.factor == 1:
		text += fmt.Sprintf(" The limit is %v of the queue's guarantee of %s.", s.masterShare, s.show(s.leafLevel().min))
	default:
		text += fmt.Sprintf(" The limit is %v of the queue's guarantee of %s, times the user's share of %.3g "+
			"and a factor of %v.",
			s.masterShare, s.show(s.leafLevel().min), s.userPart(), s.factor)
	}
	return text + fmt.Sprintf(" All the queue's masters may use %s.", s.show(s.masterLimit()))
}

func (s *demandState) tunableMasterShare() tunable {
	key := s.key(settings.InLabel(s.label, settings.MastersSetting))
	return tunable{key, func(s *demandState) *float32 { return &s.masterShare }, 1, 100}
}

// adviceWithoutFigures returns advice that names no value, and true, if the state lacks the figures from which a value
// would follow.
func (s *demandState) adviceWithoutFigures() (r remedy, lacksFigures bool) {
	if s.hasSize && !s.countsMasters() {
		return r, false
	}
	return advise(fmt.Sprintf("Raise %s, or wait for an application to end.", s.tunableMasterShare().key)), true
}

// smallerMasterAdvice returns the advice for a master that no maximum-am-resource-percent would let in.
func (s *demandState) smallerMasterAdvice() remedy {
	if s.leaf.Kind == settings.Legacy && s.leafLevel().min.IsZero() {
		return advise("The queue was created on demand and has no guarantee, so it runs one application at a time. " +
			"It gets one when its parent has room, if QueueManagementDynamicEditPolicy is among the scheduler's monitors.")
	}
	key := s.key(settings.InLabel(s.label, settings.CapacitySetting))
	return advise("No maximum-am-resource-percent up to 1 is enough.",
		fmt.Sprintf("Wait for an application to end, use a smaller master, or raise %s.", key))
}

func (s *demandState) allowMaster() remedy {
	if r, lacksFigures := s.adviceWithoutFigures(); lacksFigures {
		return r
	}
	all := s.copy()
	changes, cleared := s.raiseUntilClear((*demandState).exceedsMasters, s.tunableMasterShare())
	if !cleared {
		return s.smallerMasterAdvice()
	}
	r := remedy{changes: changes}
	if waiting := s.leaf.waitingMasters[s.label]; s.phase == pending && waiting.MemoryMB > s.size.MemoryMB {
		words := fmt.Sprintf("That makes room for one master, and those that wait here need %s in all", s.show(waiting))
		all.size = waiting
		if _, cleared := all.raiseUntilClear((*demandState).exceedsMasters, all.tunableMasterShare()); cleared {
			words += ", which takes " + decimal(all.masterShare)
		}
		r.words = []string{words + "."}
	}
	return r
}

func (s *demandState) allowUserMaster() remedy {
	if r, lacksFigures := s.adviceWithoutFigures(); lacksFigures {
		return r
	}
	// After a refresh the queue's limit is worked out again, and must hold too.
	blocks := func(s *demandState) bool { return s.exceedsMasters() || s.exceedsUserMasters() }
	share, factor := s.tunableMasterShare(), s.tunableFactor()
	for _, tunables := range [][]tunable{{share}, {factor}, {factor, share}} {
		if changes, cleared := s.raiseUntilClear(blocks, tunables...); cleared {
			return remedy{changes: changes}
		}
	}
	return s.smallerMasterAdvice()
}
