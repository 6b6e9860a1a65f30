package diagnose

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/display"
)

// masterBase is what maximum-am-resource-percent is a part of: the guarantee or, in the
// default partition and if that is more, what the queue could hold beside the others.
func (s *situation) masterBase() capacity.Resource {
	own := s.own()
	if s.label != capacity.DefaultPartition {
		return own.min
	}
	limit := s.whole.Most(s.total)
	for i, parent := range s.levels[:len(s.levels)-1] {
		limit = s.calculator.Min(s.whole, limit, parent.max)
		limit = limit.Sub(parent.used).Add(s.levels[i+1].used).RoundDown(s.step)
	}
	limit = s.calculator.Min(s.whole, own.max.RoundDown(s.step), limit)
	if s.fits(own.min, limit) {
		return limit
	}
	return own.min
}

func (s *situation) masterRule() scheduler.MasterRule {
	return scheduler.MasterRule{Calculator: s.calculator, Step: s.step, Share: s.fraction, MULP: s.mulp, Factor: s.factor}
}

func (s *situation) masterLimit() capacity.Resource {
	if s.inForce.masters != nil {
		return *s.inForce.masters
	}
	return s.masterRule().QueueLimit(s.masterBase())
}

// userPart is how much of the masters' part of the guarantee one user has.
func (s *situation) userPart() float32 {
	return s.masterRule().UserPart(s.sumsOf(s.leaf, s.label).claimants, s.weight)
}

func (s *situation) userMasterLimit() capacity.Resource {
	if s.inForce.userMasters != nil {
		return *s.inForce.userMasters
	}
	return s.calculator.Min(s.whole, s.masterRule().UserLimit(s.own().min, s.userPart()), s.masterLimit())
}

// mastersAreTested is false for the first master of a queue or a partition, which always starts.
func (s *situation) mastersAreTested() bool {
	return s.stage <= pending && s.leaf.active > 0 && s.leaf.masters[s.label].MemoryMB > 0
}

// countsMasters holds for Hadoop 2.6.0, which limits their number.
func (s *situation) countsMasters() bool {
	return s.stage <= pending && s.leaf.served != nil && s.leaf.served.MaxActive != dump.Unknown
}

func (s *situation) exceedsMasters() bool {
	if s.countsMasters() {
		return s.leaf.active >= s.leaf.served.MaxActive
	}
	return s.mastersAreTested() && (s.sized || s.inForce.masters != nil) &&
		!s.fits(s.leaf.masters[s.label].Add(s.size), s.masterLimit())
}

func (s *situation) exceedsUserMasters() bool {
	if s.countsMasters() {
		return s.leaf.served.UserActive != dump.Unknown && s.holder.active >= s.leaf.served.UserActive
	}
	return s.mastersAreTested() && (s.sized || s.inForce.userMasters != nil) &&
		!s.fits(s.holder.masters[s.label].Add(s.size), s.userMasterLimit())
}

func (s *situation) whyMasters() string {
	if s.countsMasters() {
		return fmt.Sprintf("%s runs %s, and may run %d at once.",
			s.leaf.Path, display.Plural(s.leaf.active, "application"), s.leaf.served.MaxActive)
	}
	limit, base := s.masterLimit(), s.masterBase()
	text := fmt.Sprintf("The masters in %s use %s of the %s that they may%s, and this one needs %s.",
		s.leaf.Path, s.show(s.leaf.masters[s.label]), s.show(limit), s.inPlace(), s.show(s.size))
	switch own := s.own(); {
	case !s.sized:
	case s.Counted(limit) != s.Counted(s.masterRule().QueueLimit(base)):
		text += " That limit is the one in force, which the ResourceManager worked out at an earlier moment."
	case base == own.min:
		text += fmt.Sprintf(" The limit is %v of the queue's guarantee of %s.", s.fraction, s.show(base))
	default:
		text += fmt.Sprintf(" The limit is %v of the %s that the queue could hold now.", s.fraction, s.show(base))
	}
	return text + s.historyCaveat()
}

// historyCaveat is for a limit that was not served, and that other queues have lowered.
func (s *situation) historyCaveat() string {
	highest := s.masterRule().QueueLimit(s.own().max.RoundDown(s.step))
	if s.leaf.served != nil || s.label != capacity.DefaultPartition ||
		!s.fits(s.leaf.masters[s.label].Add(s.size), highest) {
		return ""
	}
	return fmt.Sprintf(" Hadoop may still have up to %s in force, from when other queues held less: "+
		"/scheduler shows it.",
		s.show(highest))
}

func (s *situation) whyUserMasters() string {
	if s.countsMasters() {
		return fmt.Sprintf("%s runs %s in %s, and one user may run %d at once.",
			s.user, display.Plural(s.holder.active, "application"), s.leaf.Path, s.leaf.served.UserActive)
	}
	limit := s.userMasterLimit()
	text := fmt.Sprintf("The masters of %s use %s of the %s that one user's may in %s%s, and this one needs %s.",
		s.user, s.show(s.holder.masters[s.label]), s.show(limit), s.leaf.Path, s.inPlace(), s.show(s.size))
	computed := s.copy()
	computed.inForce.userMasters = nil
	switch {
	case s.Counted(limit) != s.Counted(computed.userMasterLimit()):
		text += " That is the limit by which the ResourceManager last refused it."
	case s.factor == capacity.NoFactor || s.userPart() == 1 && s.factor == 1:
		text += fmt.Sprintf(" The limit is %v of the queue's guarantee of %s.", s.fraction, s.show(s.own().min))
	default:
		text += fmt.Sprintf(" The limit is %v of the queue's guarantee of %s, times the user's share of %.3g "+
			"and a factor of %v.",
			s.fraction, s.show(s.own().min), s.userPart(), s.factor)
	}
	return text + fmt.Sprintf(" All the queue's masters may use %s.", s.show(s.masterLimit()))
}

func (s *situation) fractionKnob() knob {
	key := s.key(settings.InLabel(s.label, settings.MastersSetting))
	return knob{key, func(s *situation) *float32 { return &s.fraction }, 1, 100}
}

// blindAdvice is for a state that lacks the figures from which a value would follow.
func (s *situation) blindAdvice() (r remedy, blind bool) {
	if s.sized && !s.countsMasters() {
		return r, false
	}
	return advise(fmt.Sprintf("Raise %s, or wait for an application to end.", s.fractionKnob().key)), true
}

func (s *situation) smallerMasterAdvice() remedy {
	if s.leaf.Kind == settings.Legacy && s.own().min.IsZero() {
		return advise("The queue was created on demand and has no guarantee, so it runs one application at a time. " +
			"It gets one when its parent has room, if QueueManagementDynamicEditPolicy is among the scheduler's monitors.")
	}
	key := s.key(settings.InLabel(s.label, settings.CapacitySetting))
	return advise("No maximum-am-resource-percent up to 1 is enough.",
		fmt.Sprintf("Wait for an application to end, use a smaller master, or raise %s.", key))
}

func (s *situation) allowMaster() remedy {
	if r, blind := s.blindAdvice(); blind {
		return r
	}
	all := s.copy()
	changes, cleared := s.turn((*situation).exceedsMasters, s.fractionKnob())
	if !cleared {
		return s.smallerMasterAdvice()
	}
	r := remedy{changes: changes}
	if waiting := s.leaf.waitingMasters[s.label]; s.stage == pending && waiting.MemoryMB > s.size.MemoryMB {
		words := fmt.Sprintf("That makes room for one master, and those that wait here need %s in all", s.show(waiting))
		all.size = waiting
		if _, cleared := all.turn((*situation).exceedsMasters, all.fractionKnob()); cleared {
			words += ", which takes " + decimal(all.fraction)
		}
		r.words = []string{words + "."}
	}
	return r
}

func (s *situation) allowUserMaster() remedy {
	if r, blind := s.blindAdvice(); blind {
		return r
	}
	// After a refresh the queue's limit is worked out again, and must hold too.
	blocks := func(s *situation) bool { return s.exceedsMasters() || s.exceedsUserMasters() }
	for _, knobs := range [][]knob{{s.fractionKnob()}, {s.factorKnob()}, {s.factorKnob(), s.fractionKnob()}} {
		if changes, cleared := s.turn(blocks, knobs...); cleared {
			return remedy{changes: changes}
		}
	}
	return s.smallerMasterAdvice()
}
