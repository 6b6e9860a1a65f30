package diagnose

import (
	"fmt"

	"github.com/headroom/headroom/internal/enum"
)

// Cause is why an application does not get what it wants.
type Cause uint8

// The causes, in the order in which they are tested.
const (
	AboveMaximumAllocation Cause = iota
	NotAllowed
	QueueStopped
	MaximumApplications
	MaxParallelApps
	NoNodes
	QueueMasterLimit
	UserMasterLimit
	PartitionFull
	QueueMaximum
	UserLimit
	FitsNoNode
	None
	// The next two causes have no rule. Only a forecast finds them, for a demand that no limit stops.
	WaitsBehind
	MastersDeadlock
	// RefreshRefused is about the operator's change, and not about any application.
	RefreshRefused
)

var causes = enum.Of[Cause]("cause",
	"above-maximum-allocation", "not-allowed", "queue-stopped", "maximum-applications", "max-parallel-apps", "no-nodes",
	"queue-am-limit", "user-am-limit", "partition-full", "queue-maximum", "user-limit", "fits-no-node", "none",
	"waits-behind", "masters-deadlock", "refresh-refused")

func (c Cause) String() string { return causes.Name(c) }

// MarshalText gives the name.
func (c Cause) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// rule holds the test, the explanation and the remedy of one cause.
type rule struct {
	blocks func(*demandState) bool
	reason func(*demandState) string
	// remedy returns the advice. It also applies the advice to the state that it is given, where it can, so that the
	// caller can see which cause comes next.
	remedy func(*demandState) remedy
}

var rules = [None]rule{
	AboveMaximumAllocation: {(*demandState).isTooLarge, (*demandState).whyTooLarge, (*demandState).allowSize},
	NotAllowed:             {(*demandState).isNotAllowed, (*demandState).whyNotAllowed, (*demandState).allowUser},
	QueueStopped:           {(*demandState).isStopped, (*demandState).whyStopped, (*demandState).startQueues},
	MaximumApplications:    {(*demandState).isOneTooMany, (*demandState).whyTooMany, (*demandState).allowMore},
	MaxParallelApps:        {(*demandState).isHeldBack, (*demandState).whyHeldBack, (*demandState).allowParallel},
	NoNodes:                {(*demandState).hasNoNodes, (*demandState).whyNoNodes, (*demandState).startNodes},
	QueueMasterLimit:       {(*demandState).exceedsMasters, (*demandState).whyMasters, (*demandState).allowMaster},
	UserMasterLimit:        {(*demandState).exceedsUserMasters, (*demandState).whyUserMasters, (*demandState).allowUserMaster},
	PartitionFull:          {(*demandState).isFull, (*demandState).whyFull, (*demandState).addNode},
	QueueMaximum:           {(*demandState).isAtMaximum, (*demandState).whyAtMaximum, (*demandState).raiseMaximum},
	UserLimit:              {(*demandState).isOverLimit, (*demandState).whyOverLimit, (*demandState).raiseLimit},
	FitsNoNode:             {(*demandState).fitsNoNode, (*demandState).whyNoNodeFits, (*demandState).makeRoom},
}

// cause returns the first cause whose rule blocks the demand, or None.
func (s *demandState) cause() Cause {
	for cause, rule := range rules {
		if !s.isRemoved[cause] && rule.blocks(s) {
			return Cause(cause)
		}
	}
	return None
}

// Finding says why one application, or one user, does not get a container.
type Finding struct {
	Application string   `json:"application"`
	User        string   `json:"user"`
	Queue       string   `json:"queue"`
	Partition   string   `json:"partition"`
	Cause       Cause    `json:"cause"`
	Reason      string   `json:"reason"`
	Advice      []string `json:"advice"`
	Changes     []string `json:"changes"` // These are the settings that Advice asks for, as KEY=VALUE.
	// Next is the cause that would hold once Cause is removed. If Cause is None, it is the cause that stops the user
	// after it has got all the containers that it can.
	Next Cause `json:"next"`

	// Alone is the cause that the demand would have if nobody else asked.
	Alone Cause `json:"-"`
	// remedied is the state once Changes are in force. It is set only while it is open whether others would then get
	// the room first, which the last sentence of Advice then says.
	remedied *demandState
}

// Findings returns a finding for each demand, in the order of the applications. If a refresh would refuse the
// operator's change, the findings that say so come first.
func (c *Cluster) Findings() []Finding {
	findings := append(make([]Finding, 0, len(c.demands)), c.refusals()...)
	c.aloneFindings = make(map[demand]Finding, len(c.demands))
	subjects := make([]*application, len(findings), cap(findings))
	for i := range c.demands {
		a := &c.demands[i]
		if a.isLeftOut {
			continue
		}
		f := c.alone(a.demand)
		c.weighRivals(a, &f)
		if f.Cause != None || !a.mayNotAsk {
			f.Application = a.id
			findings, subjects = append(findings, f), append(subjects, a)
		}
	}
	c.tryRemedies(findings, subjects)
	return findings
}

// alone returns the finding that a demand would have if nobody competed with it.
func (c *Cluster) alone(d demand) Finding {
	f, found := c.aloneFindings[d]
	if !found {
		f = c.find(d)
		f.Alone = f.Cause
		c.aloneFindings[d] = f
	}
	return f
}

// find applies the rules to one demand, and words the result.
func (c *Cluster) find(d demand) Finding {
	f := Finding{User: d.user, Queue: d.queueName, Partition: d.label, Cause: None, Changes: []string{}, Next: None}
	if d.leaf != nil {
		f.Queue = d.leaf.Path
	}
	switch {
	case d.rejected && (d.leaf == nil || d.rejectedFor == None || !c.stillRejects(d)):
		f.Cause, f.Reason, f.Advice = d.rejectedFor, fmt.Sprintf("It was rejected: %.400q.", d.message), pastAdvice(d)
		return f
	case d.waitsFor == acceptance:
		f.Reason = "It has not reached the scheduler yet."
		f.Advice = []string{"Not checked: the state store and the renewal of tokens (see the ResourceManager's log)."}
		return f
	case d.waitsFor == registration:
		f.Reason = "It asks the scheduler for nothing: its master may start, and has not registered yet."
		f.Advice = []string{"Not checked: the launch of the master (see its log, and its NodeManager's)."}
		return f
	case d.leaf == nil:
		f.Reason = "Its queue is not among the leaves that were read, or several have that name."
		f.Advice = []string{"Nothing could be checked: give the answer of /scheduler, saved at the same moment."}
		return f
	}
	s, ofOtherPlaces := c.stateOf(d).bestPartition()
	f.Cause = s.cause()
	if d.rejected && rules[d.rejectedFor].blocks(s) {
		f.Cause = d.rejectedFor
	}
	if f.Cause == None {
		s.explainNone(&f)
	} else {
		s.explain(&f)
	}
	f.Reason += ofOtherPlaces
	if d.isHidden {
		f.Reason += " " + hiddenByACLs(d.user)
	}
	return f
}

// stillRejects reports whether the cause of a rejection shows in the state as it was served.
func (c *Cluster) stillRejects(d demand) bool {
	if c.before != nil {
		if leaf := c.before.byPath[d.leaf.Path]; leaf != nil && leaf.Users != nil {
			c, d.leaf = c.before, leaf
		}
	}
	return rules[d.rejectedFor].blocks(c.stateOf(d))
}

// pastAdvice returns the advice for a rejection whose cause does not show in the state that was read.
func pastAdvice(d demand) []string {
	if d.rejectedFor == None {
		return []string{"Queue mappings are not checked: the message names what to mend."}
	}
	return []string{"The state that was read does not show that limit as reached. " +
		"Submit it again, or give the ResourceManager's configuration beside its answers."}
}

const nothingElseStands = "Then nothing else that was checked stands in the way."

// explain fills in the reason, the advice and the next cause of a finding whose cause is already set.
func (s *demandState) explain(f *Finding) {
	rule, changed := rules[f.Cause], s.copy()
	remedy := rule.remedy(changed)
	changed.isRemoved[f.Cause] = true
	f.Reason = rule.reason(s) + s.assumptions()
	for _, change := range remedy.changes {
		f.Advice = append(f.Advice, fmt.Sprintf("Set %s to %s.", change.key, change.value))
		f.Changes = append(f.Changes, change.line())
	}
	f.Advice = append(f.Advice, s.howToApply(remedy.changes)...)
	f.Advice = append(f.Advice, remedy.words...)
	if remedy.isOpenEnded {
		return
	}
	f.Next = changed.cause()
	// For these two causes a forecast will say whether others get the room first, so the advice need not warn of it.
	isAboutRoom := f.Cause == PartitionFull || f.Cause == FitsNoNode
	switch {
	case f.Next != None:
		figures := rules[f.Next].reason(changed)
		f.Advice = append(f.Advice, fmt.Sprintf("Then %v would bind, with these figures: %s", f.Next, figures))
	case len(s.demands) > 1 && !isAboutRoom:
		f.Advice = append(f.Advice,
			"Then no other limit that was checked stands in the way, though others may get the room first.")
		if len(remedy.changes) > 0 && !s.borrows {
			f.remedied = changed
		}
	default:
		f.Advice = append(f.Advice, nothingElseStands)
	}
}

// assumptions returns sentences that say what was assumed of the demand, each with a space before it.
func (s *demandState) assumptions() (text string) {
	if s.mayNotAsk {
		text += " The answers do not show whether it asks for more."
	}
	if s.sizeAssumed && s.phase == pending && !s.countsMasters() {
		text += " The master's size was not served, and is assumed."
	}
	return text
}
