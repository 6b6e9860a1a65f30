package capacity

import (
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/enum"
)

// Implementation is one design, ready to make the components that it offers.
type Implementation struct {
	Promise Promise
	// NewUsersManager is called once per leaf queue. It may be nil.
	NewUsersManager func(Queue) (UsersManager, error)
	// NewNodeTracker may be nil.
	NewNodeTracker func(Cluster) NodeTracker
	// Lacks names the operations that must not be called, such as "headroom".
	Lacks []string
	// Close, unless nil, stops what the components share. It is called last.
	Close func()
}

// Clock is the only source of time for an Implementation, so that checks and
// simulations can run it in virtual time.
type Clock interface {
	Now() time.Time
	// AfterFunc is like [time.AfterFunc]. A virtual clock calls f on the goroutine that advances it, and
	// assumes that the work is done when f returns.
	AfterFunc(d time.Duration, f func()) (stop func() bool)
}

// RealClock is the Clock of package time.
type RealClock struct{}

// Now calls [time.Now].
func (RealClock) Now() time.Time { return time.Now() }

// AfterFunc calls [time.AfterFunc].
func (RealClock) AfterFunc(d time.Duration, f func()) func() bool { return time.AfterFunc(d, f).Stop }

// Promise is what an Implementation declares about its limits and its nodes. Under every promise, no allocation
// or release may be lost or counted twice.
type Promise struct {
	// Guarantee is the users manager's promise: exact, bounded or eventual. It covers the node tracker too,
	// unless Nodes is set.
	Guarantee Guarantee   `json:"guarantee"`
	Nodes     NodePromise `json:"nodes,omitempty"`
	// Deadline is how long after the last write the limits may take to become exact.
	Deadline time.Duration `json:"deadline_ns,omitempty"`
	// DeadlinePerUser is added to the Deadline once for each user in all queues. It is for a design whose
	// background work grows with the number of users. That work takes no virtual time, so nothing is added on a
	// virtual clock.
	DeadlinePerUser time.Duration `json:"deadline_per_user_ns,omitempty"`
	// Slack bounds the error in a Bounded implementation's usage totals, as a
	// fraction of the queue's guaranteed capacity: see [Rule.Slack].
	Slack float64 `json:"slack,omitempty"`
	// ExactDecisions promises that, with no write in flight, MayAssign answers
	// by the exact limit, however stale Limit is. Exact implies it.
	ExactDecisions bool `json:"exact_decisions,omitempty"`
	// AtomicDecisions promises that TryAllocate, MayAssign and Limit are
	// linearizable: each is right at one instant between its call and its return,
	// whatever writes are in flight. Exact implies it, and it implies ExactDecisions.
	AtomicDecisions bool `json:"atomic_decisions,omitempty"`
	// WholeLimits promises that a limit never mixes two states. If there has been at most one write since the
	// limits were last exact, Limit returns the exact limit from either before or after that write, even during
	// the write or a refresh. The same holds for MayAssign and Headroom. No other promise implies this one.
	WholeLimits bool `json:"whole_limits,omitempty"`
}

// String describes the promise in words.
func (p Promise) String() string {
	text := p.Guarantee.String()
	if p.Guarantee == Exact && p.HasExactNodes() {
		return text + ": every operation is linearizable"
	} else if p.Guarantee == Exact {
		return text + ": every operation of the users manager is linearizable, and so is every write to a node"
	}
	if p.Deadline == 0 {
		text += ": limits are exact whenever no write is in flight"
	} else {
		text += fmt.Sprintf(": limits are exact within %v of the last write", p.Deadline)
	}
	if p.DeadlinePerUser > 0 {
		text += fmt.Sprintf(", and %v more for each user", p.DeadlinePerUser)
	}
	if p.Guarantee == Bounded && p.Deadline > 0 {
		text += fmt.Sprintf(", and until then, between writes, usage is off by at most %.4g%% of the queue", 100*p.Slack)
	}
	if p.AtomicDecisions {
		text += "; try-allocate, may-assign and limits are linearizable, with writes in flight too"
	} else if p.ExactDecisions {
		text += "; decisions are exact while no write is in flight"
	}
	if p.WholeLimits && !p.AtomicDecisions {
		text += "; with one write since they settled, a limit is that of before it or after it"
	}
	if p.HasExactNodes() {
		text += "; every operation of the node tracker is linearizable"
	}
	return text
}

// DeadlineFor returns the deadline on a real clock, given the number of users in all queues.
func (p Promise) DeadlineFor(users int) time.Duration {
	return p.Deadline + time.Duration(users)*p.DeadlinePerUser
}

// HasExactNodes reports whether every operation of the node tracker is linearizable.
func (p Promise) HasExactNodes() bool {
	return p.Nodes == ExactNodes || p.Nodes == NodesAsGuarantee && p.Guarantee == Exact
}

// NodePromise is what a node tracker promises while its nodes change. With no
// write in flight, every tracker must be exact.
type NodePromise uint8

const (
	// NodesAsGuarantee means ExactNodes if the promise is Exact, and otherwise NodeByNode.
	NodesAsGuarantee NodePromise = iota
	// ExactNodes makes every operation linearizable.
	ExactNodes
	// NodeByNode makes every write linearizable. A list shows each node in a state that it had during the call,
	// but neither a list nor a sum need reflect one single instant.
	NodeByNode
)

var nodePromises = enum.Of[NodePromise]("promise about nodes", "as-guarantee", "exact", "node-by-node")

func (n NodePromise) String() string { return nodePromises.Name(n) }

// MarshalText writes "as-guarantee", "exact" or "node-by-node".
func (n NodePromise) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (n *NodePromise) UnmarshalText(text []byte) error { return nodePromises.Parse(text, n) }

// Guarantee is the main part of a [Promise]. It says how fresh an Implementation's limits are.
type Guarantee uint8

const (
	// Exact makes every operation linearizable.
	Exact Guarantee = iota
	// Bounded promises all that Eventual does. In addition, whenever no write is in flight, the usage totals
	// behind a limit are within the Slack of the true ones. A change of active users, weights or configuration
	// takes effect at once.
	Bounded
	// Eventual makes limits exact within the Deadline after the last write, even if no further call is made.
	Eventual
)

var guarantees = enum.Of[Guarantee]("promise", "exact", "bounded", "eventual")

func (g Guarantee) String() string { return guarantees.Name(g) }

// MarshalText writes "exact", "bounded" or "eventual".
func (g Guarantee) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (g *Guarantee) UnmarshalText(text []byte) error { return guarantees.Parse(text, g) }
