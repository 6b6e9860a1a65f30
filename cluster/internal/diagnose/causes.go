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
	// The next two are found by a play, for a demand that would otherwise be told of room.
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

// rule is all that is known of one cause.
type rule struct {
	blocks func(*situation) bool
	reason func(*situation) string
	// remedy changes the situation, so that blocks no longer holds.
	remedy func(*situation) remedy
}

var rules = [None]rule{
	AboveMaximumAllocation: {(*situation).isTooLarge, (*situation).whyTooLarge, (*situation).allowSize},
	NotAllowed:             {(*situation).isNotAllowed, (*situation).whyNotAllowed, (*situation).allowUser},
	QueueStopped:           {(*situation).isStopped, (*situation).whyStopped, (*situation).start},
	MaximumApplications:    {(*situation).isOneTooMany, (*situation).whyTooMany, (*situation).allowMore},
	MaxParallelApps:        {(*situation).isParked, (*situation).whyParked, (*situation).allowParallel},
	NoNodes:                {(*situation).hasNoNodes, (*situation).whyNoNodes, (*situation).startNodes},
	QueueMasterLimit:       {(*situation).exceedsMasters, (*situation).whyMasters, (*situation).allowMaster},
	UserMasterLimit:        {(*situation).exceedsUserMasters, (*situation).whyUserMasters, (*situation).allowUserMaster},
	PartitionFull:          {(*situation).isFull, (*situation).whyFull, (*situation).addNode},
	QueueMaximum:           {(*situation).isAtMaximum, (*situation).whyAtMaximum, (*situation).raiseMaximum},
	UserLimit:              {(*situation).isOverLimit, (*situation).whyOverLimit, (*situation).raiseLimit},
	FitsNoNode:             {(*situation).fitsNoNode, (*situation).whyNoNodeFits, (*situation).makeRoom},
}

func (s *situation) cause() Cause {
	for cause, rule := range rules {
		if !s.lifted[cause] && rule.blocks(s) {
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
	Changes     []string `json:"changes"` // the settings that Advice asks for, as KEY=VALUE
	Next        Cause    `json:"next"`    // once Cause is lifted; with None, once the user has grown

	// Alone is the cause that it would have if nobody else asked. Next goes by that too.
	Alone Cause `json:"-"`
}

// Findings returns one for each demand, in the order of the applications. Any that a refresh would refuse come first.
func (c *Cluster) Findings() []Finding {
	findings := append(make([]Finding, 0, len(c.demands)), c.refusals()...)
	c.judged = make(map[demand]Finding, len(c.demands))
	for i := range c.demands {
		a := &c.demands[i]
		if a.isLeftOut {
			continue
		}
		f := c.alone(a.demand)
		c.weighRivals(a, &f)
		if f.Cause != None || !a.mayBeContent {
			f.Application = a.id
			findings = append(findings, f)
		}
	}
	return findings
}

// alone returns the finding of a demand that nobody competes with.
func (c *Cluster) alone(d demand) Finding {
	f, found := c.judged[d]
	if !found {
		f = c.find(d)
		f.Alone = f.Cause
		c.judged[d] = f
	}
	return f
}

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
	s, ofOtherPlaces := c.situation(d).bestPlace()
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
	return rules[d.rejectedFor].blocks(c.situation(d))
}

func pastAdvice(d demand) []string {
	if d.rejectedFor == None {
		return []string{"Queue mappings are not checked: the message names what to mend."}
	}
	return []string{"The state that was read does not show that limit as reached. " +
		"Submit it again, or give the ResourceManager's configuration beside its answers."}
}

func (s *situation) explain(f *Finding) {
	rule, changed := rules[f.Cause], s.copy()
	remedy := rule.remedy(changed)
	changed.lifted[f.Cause] = true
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
	isAboutRoom := f.Cause == PartitionFull || f.Cause == FitsNoNode // and so a play will look at the others
	switch {
	case f.Next != None:
		figures := rules[f.Next].reason(changed)
		f.Advice = append(f.Advice, fmt.Sprintf("Then %v would bind, with these figures: %s", f.Next, figures))
	case len(s.demands) > 1 && !isAboutRoom:
		f.Advice = append(f.Advice,
			"Then no other limit that was checked stands in the way, though others may get the room first.")
	default:
		f.Advice = append(f.Advice, "Then nothing else that was checked stands in the way.")
	}
}

func (s *situation) assumptions() (text string) {
	if s.mayBeContent {
		text += " The answers do not show whether it asks for more."
	}
	if s.sizeAssumed && s.stage == pending && !s.countsMasters() {
		text += " The master's size was not served, and is assumed."
	}
	return text
}
