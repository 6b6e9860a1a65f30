// Package nodeset holds the indexes that the node trackers share.
//
// A write changes a node's [Entry] in place, and allocates nothing. The work of
// showing it is put off until somebody looks: the first reader makes the
// immutable snapshot that callers get, and [Ranking] is repaired when the best
// nodes are asked for.
package nodeset

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/spin"
)

// Entry is one node, from its addition to its removal. It fills three cache
// lines, of which a placement writes only the first.
type Entry struct {
	// Mutex guards the node's state. A tracker whose writers exclude all others
	// need not take it.
	spin.Mutex
	// snapshot is the present state, or nil if nobody has looked since it changed.
	snapshot  atomic.Pointer[capacity.Node]
	born      uint64 // the roster's count of additions, with this one
	stage     stage
	unranked  bool // it is on the Ranking's list of changes
	allocated capacity.Resource

	total, utilized capacity.Resource

	// rest is right in all but Allocated and Utilized. It is immutable.
	rest *capacity.Node
	slot int32    // in the Roster
	seat [2]int32 // in Groups, by Name
	rank [2]int32 // in the Ranking's heaps, by capacity.Order
	// ranked is the state by which the Ranking has it, and nil while it has not.
	ranked       *capacity.Node
	nextUnranked *Entry
	id           string
}

// stage says whether the node is there. The indexes only lead to the entry, so
// they need not gain or lose it together for all readers to agree on that.
type stage uint8

const (
	arriving stage = iota
	present
	retired
)

// NewEntry returns an entry that is absent until it is admitted. It keeps node.
func NewEntry(node *capacity.Node) *Entry {
	return &Entry{id: node.ID, rest: node, total: node.Total, allocated: node.Allocated, utilized: node.Utilized}
}

// Admit makes the node present, once every index has its entry. Like Apply, it is
// for a caller that keeps other writers of this node out.
func (e *Entry) Admit() {
	e.stage = present
	e.snapshot.Store(e.rest)
}

// Node returns a state that the node had during the call, or nil if it was
// absent. The caller must not hold the entry's lock.
func (e *Entry) Node() *capacity.Node {
	if node := e.snapshot.Load(); node != nil {
		return node
	}
	return e.lockAndLook()
}

func (e *Entry) lockAndLook() *capacity.Node {
	e.Lock()
	defer e.Unlock()
	return e.look()
}

// look is Node for a caller that keeps writers out.
func (e *Entry) look() *capacity.Node {
	node := e.snapshot.Load()
	if node == nil && e.stage == present {
		node = new(*e.rest)
		node.Total, node.Allocated, node.Utilized = e.total, e.allocated, e.utilized
		e.snapshot.Store(node)
	}
	return node
}

func (e *Entry) changed() {
	if e.snapshot.Load() != nil {
		e.snapshot.Store(nil)
	}
}

// Retire makes the node absent, and returns its names and what it offered. Like
// Apply, it is for a caller that keeps other writers of this node out.
func (e *Entry) Retire() *capacity.Node {
	e.stage = retired
	e.changed()
	return e.rest
}

// Apply makes an edit, or returns an error and changes nothing.
func (e *Entry) Apply(edit Edit, amount capacity.Resource) error {
	if e.stage != present {
		return capacity.ErrUnknownNode
	}
	switch edit {
	case Place:
		sum := e.allocated.Add(amount)
		if !sum.Fits(e.total) {
			return errNoRoom
		}
		e.allocated = sum
	case Vacate:
		if !amount.Fits(e.allocated) {
			return capacity.ErrOverRelease
		}
		e.allocated = e.allocated.Sub(amount)
	case SetAllocated:
		e.allocated = amount
	case SetUtilized:
		e.utilized = amount
	}
	e.changed()
	return nil
}
