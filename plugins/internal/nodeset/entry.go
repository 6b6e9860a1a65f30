// Package nodeset holds the indexes that the node trackers share.
//
// A write changes a node's [Entry] in place, and allocates nothing. All other work is put off until somebody
// reads. The first reader makes the immutable snapshot that callers get, and the [Ranking] is repaired when the
// best nodes are asked for.
package nodeset

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/spin"
)

// Entry is one node, from its addition to its removal. It fills three cache
// lines, of which a placement writes only the first.
type Entry struct {
	// Mutex guards the node's state. A tracker need not take it for a write that already excludes all other
	// readers and writers.
	spin.Mutex
	// snapshot is the node's present state, or nil if nobody has read the node since it changed.
	snapshot  atomic.Pointer[capacity.Node]
	addedAt   uint64 // The Roster had made this many additions, including this one.
	stage     stage
	unranked  bool // The entry is on the Ranking's list of changes.
	allocated capacity.Resource

	total, utilized capacity.Resource

	// template is the node, except that its Allocated and Utilized may be out of date. It is never modified,
	// only replaced.
	template  *capacity.Node
	slot      int32    // This is the entry's position in the Roster.
	groupSlot [2]int32 // These are its positions in Groups, by Name.
	rank      [2]int32 // These are its positions in the Ranking's heaps, by capacity.Order.
	// ranked is the state by which the Ranking last ordered the node. It is nil until the node is first ranked.
	ranked       *capacity.Node
	nextUnranked *Entry
	id           string
}

// A stage says whether a node is present. Every index leads to the same entry, and only its stage decides. So
// all readers agree on when a node came or went, although the indexes are updated one after another.
type stage uint8

const (
	arriving stage = iota
	present
	retired
)

// NewEntry returns an entry that is absent until it is admitted. The entry keeps node, which must not change
// afterwards.
func NewEntry(node *capacity.Node) *Entry {
	return &Entry{id: node.ID, template: node, total: node.Total, allocated: node.Allocated, utilized: node.Utilized}
}

// Admit makes the node present. Call it once every index has the entry. As with Apply, the caller must exclude
// other writers of this node.
func (e *Entry) Admit() {
	e.stage = present
	e.snapshot.Store(e.template)
}

// Node returns a state that the node had during the call, or nil if it was
// absent. The caller must not hold the entry's lock.
func (e *Entry) Node() *capacity.Node {
	if node := e.snapshot.Load(); node != nil {
		return node
	}
	return e.lockAndRead()
}

func (e *Entry) lockAndRead() *capacity.Node {
	e.Lock()
	defer e.Unlock()
	return e.nodeLocked()
}

// nodeLocked does the work of Node, for a caller that already excludes writers.
func (e *Entry) nodeLocked() *capacity.Node {
	node := e.snapshot.Load()
	if node == nil && e.stage == present {
		node = new(*e.template)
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

// Retire makes the node absent, and returns a copy in which its names and its size are up to date. As with
// Apply, the caller must exclude other writers of this node.
func (e *Entry) Retire() *capacity.Node {
	e.stage = retired
	e.changed()
	return e.template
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
