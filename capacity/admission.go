package capacity

import "github.com/headroom/headroom/internal/enum"

// Admitter is a [UsersManager] that can decide on an allocation and record it atomically. A scheduler with
// several goroutines needs one, because another goroutine can come between its MayAssign and its Allocate.
//
// To place a container, call TryAllocate and then [Placer.TryPlace]. If the node refuses, call Release.
type Admitter interface {
	// TryAllocate does what Allocate does, if the user is within its limit, as MayAssign says, and the queue's
	// usage plus amount fits [Queue.Maximum]. Otherwise it changes nothing and says which of the two refused.
	// If both would, it names the user's limit. The caller must enforce any parent queue's maximum.
	//
	// If amount is not InRange, it returns ErrBadAmount before any decision. If it would grant the amount but
	// the user's new usage would not be InRange, it returns ErrBadAmount too.
	//
	// A grant never takes the queue past its maximum. The user's limit is as fresh as the implementation's
	// [Promise] says.
	TryAllocate(user, partition string, amount Resource, mode Mode) (Decision, error)
}

// Placer is a [NodeTracker] that can put containers on a node that several goroutines share. Like the tracker's
// other methods, these two check first for ErrBadAmount and then for ErrUnknownNode. After an error nothing has
// changed.
type Placer interface {
	// TryPlace adds to a node's allocation if every component of the sum fits
	// the node's Total, with no over-commit. Otherwise it changes nothing.
	TryPlace(node string, amount Resource) (placed bool, err error)
	// Vacate takes from a node's allocation, or returns ErrOverRelease if any
	// component is more than is there.
	Vacate(node string, amount Resource) error
}

// Decision is the answer of [Admitter.TryAllocate].
type Decision uint8

const (
	// Undecided is returned together with an error.
	Undecided Decision = iota
	// Granted means that the amount is now the user's.
	Granted
	// OverUserLimit means that the user is above its limit already.
	OverUserLimit
	// OverQueueMaximum means that the queue has no room for the amount.
	OverQueueMaximum
)

var decisions = enum.Of[Decision]("decision", "undecided", "granted", "over the user's limit",
	"over the queue's maximum")

func (d Decision) String() string { return decisions.Name(d) }

// Maximum returns the most that admission lets the queue hold in a partition:
// its quota, or the whole partition if exclusivity is ignored. The calculator
// decides what fits, so a component that it does not count has no bound.
func (q *Queue) Maximum(partition string, mode Mode) Resource {
	maximum := q.Partitions[partition].Max
	if mode == IgnoreExclusivity {
		maximum = q.Partitions[partition].Total
	}
	if q.Calculator == DefaultCalculator {
		const unbounded = 1 << 62
		return Resource{maximum.MemoryMB, unbounded, unbounded, unbounded}
	}
	return maximum
}
