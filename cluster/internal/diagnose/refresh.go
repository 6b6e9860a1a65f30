package diagnose

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

// refusal is one reason for which refreshQueues would refuse a change, and leave every queue as it was.
type refusal struct {
	queue, reason string
	steps         []string
	firstChanges  []change // These must be in force before the operator's change can be.
}

const restart = "Restart the ResourceManager with the change, which keeps the running applications only if recovery is on."

// refusals checks the operator's change against the queues that the ResourceManager has now.
func (c *Cluster) refusals() (findings []Finding) {
	if c.before == nil || !c.settings.IsChanged() {
		return nil
	}
	var refusals []refusal
	if c.isStoreMutable() {
		refusals = append(refusals, refusal{queue: "root",
			reason: "The scheduler keeps its configuration in a store, so it reads no file and refuses refreshQueues.",
			steps:  []string{storeAdvice},
		})
	}
	for _, resolved := range c.before.Queues {
		if r, refused := c.refusalFor(c.before.byPath[resolved.Path]); refused {
			refusals = append(refusals, r)
		}
	}
	for _, r := range refusals {
		f := Finding{Queue: r.queue, Cause: RefreshRefused, Reason: r.reason, Changes: []string{}, Next: None}
		f.Advice = slices.Concat(r.steps, []string{"The other findings take the change to be in force."})
		for _, first := range r.firstChanges {
			f.Changes = append(f.Changes, first.line())
		}
		findings = append(findings, f)
	}
	return findings
}

const storeAdvice = "Make the change with yarn schedulerconf, or with a PUT to /ws/v1/cluster/scheduler-conf."

func (c *Cluster) isStoreMutable() bool { return c.settings.HasStore || c.answers.ServesConfig }

func (c *Cluster) refusalFor(old *queue) (r refusal, refused bool) {
	changed := c.byPath[old.Path]
	switch {
	case old.Kind != settings.Static:
		return r, false
	case changed == nil:
		// Stopping a parent stops the queues below it, so only the highest queue that is removed is named.
		return c.unlessStopped(old, "remove it"), c.byPath[old.parent.Path] != nil && !c.mayGo(old)
	case old.Users != nil && changed.Users == nil:
		return c.unlessStopped(old, "make it a parent"), !c.mayGo(old)
	case old.Users == nil && (old.Creates == settings.Legacy) != (changed.Creates == settings.Legacy):
		return c.conversion(old), true
	case old.Users != nil:
		return c.lowerAllocation(old, changed)
	}
	return r, false
}

// mayGo reports whether a refresh may remove a queue, or turn a leaf into a parent. It goes by the state that is in
// force. A stopped queue that still has applications is DRAINING, which is not enough.
func (c *Cluster) mayGo(old *queue) bool {
	isStopped := old.Stopped && old.applications == 0
	return c.settings.Release.RemovesQueues() && (isStopped || c.settings.StopsInTheSameRefresh(old.Path))
}

func (c *Cluster) unlessStopped(old *queue, deed string) refusal {
	r := refusal{queue: old.Path}
	key := settings.Prefix + old.Path + "." + settings.StateSetting
	switch {
	case !c.settings.Release.RemovesQueues():
		r.reason = fmt.Sprintf("A refresh of Hadoop %v cannot %s.", c.settings.Release, deed)
		r.steps = []string{fmt.Sprintf("Let the applications of %s end.", old.Path), restart}
	case old.Stopped:
		r.reason = fmt.Sprintf("%s is DRAINING, and a refresh can %s only once it is STOPPED.", old.Path, deed)
		r.steps = []string{"Wait for its applications to end, or move them.", "Then refresh with this change."}
	default:
		r.reason = fmt.Sprintf("%s is RUNNING, and a refresh can %s only once it is STOPPED.", old.Path, deed)
		r.steps = []string{fmt.Sprintf("First set %s to STOPPED, and refresh with that alone.", key)}
		if old.applications > 0 {
			r.steps = append(r.steps, "Wait for its applications to end, or move them.")
		}
		r.steps = append(r.steps, "Then refresh with this change.")
		r.firstChanges = []change{{key, "STOPPED"}}
	}
	return r
}

func (c *Cluster) conversion(old *queue) refusal {
	return refusal{
		queue:  old.Path,
		reason: fmt.Sprintf("A refresh cannot turn %s on or off in the parent %s.", settings.LegacyCreation, old.Path),
		steps: []string{
			"Stop it in one refresh, remove it in a second once its applications have ended, and add it again in a third.",
			"Or r" + restart[1:],
		},
	}
}

func (c *Cluster) lowerAllocation(old, changed *queue) (r refusal, refused bool) {
	for i := range capacity.Dimensions {
		// If no answer and no file shows the present maximum, it need not be Hadoop's default, so it is not compared.
		isKnown := old.OwnAllocation || c.before.settings.Knows(c.settings.MaxAllocationKeys[i])
		if isKnown && changed.MaxAllocation.At(i) < old.MaxAllocation.At(i) {
			return refusal{
				queue: old.Path,
				reason: fmt.Sprintf("A refresh cannot lower the maximum allocation of %s from %s to %s.",
					old.Path, c.showOne(old.MaxAllocation, i), c.showOne(changed.MaxAllocation, i)),
				steps: []string{restart},
			}, true
		}
	}
	return r, false
}

const calculatorKey = settings.Prefix + settings.CalculatorSetting

// keysOfARestart are read only when the ResourceManager starts. A refresh takes no notice of them.
var keysOfARestart = []string{calculatorKey, settings.MinMemoryKey, settings.PreemptionKey, settings.ACLKey}

// RestartWarnings names the changes that a refresh would accept and not carry out.
func (c *Cluster) RestartWarnings() (warnings []string) {
	if c.before == nil {
		return nil
	}
	for _, key := range keysOfARestart {
		isOtherCalculator := key == calculatorKey && c.calculator != c.before.calculator
		if isOtherCalculator || c.settings.Changes(key, c.before.settings) {
			warnings = append(warnings, key+" takes effect only when the ResourceManager restarts, and not on a refresh")
		}
	}
	return warnings
}

// howToApply returns the further advice that changes need if a refresh alone would not put them in force.
func (c *Cluster) howToApply(changes []change) []string {
	switch {
	case slices.ContainsFunc(changes, func(each change) bool { return slices.Contains(keysOfARestart, each.key) }):
		return []string{"That takes a restart of the ResourceManager."}
	case len(changes) > 0 && c.isStoreMutable():
		return []string{"The scheduler reads no file, and refuses refreshQueues. " + storeAdvice}
	}
	return nil
}
