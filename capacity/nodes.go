package capacity

import (
	"cmp"
	"iter"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/enum"
)

// NodeTracker keeps the nodes of a cluster. It is safe for concurrent use.
//
// A *Node that it hands out is a snapshot: it never changes, and the caller
// must not change it. A call that names an absent node returns ErrUnknownNode,
// and one with an amount that is not InRange returns ErrBadAmount first.
type NodeTracker interface {
	// Add returns the error of [Node.Validate], or ErrDuplicateNode.
	Add(Node) error
	Remove(id string) error
	Resize(id string, total Resource) error
	Relabel(id, partition string) error
	// SetAllocated overwrites the node's allocation. Goroutines that share a node need a [Placer] instead.
	SetAllocated(id string, allocated Resource) error
	SetUtilized(id string, utilized Resource) error

	// Node returns the node with this id, or nil if there is none.
	Node(id string) *Node
	Count() int
	RackCount(rack string) int
	Capacity() Capacity
	PartitionCapacity(partition string) Capacity
	// MaxAllocation returns the configured maximum. Once there are nodes and the RegistrationWait has passed,
	// each component is lowered to the most that any node has.
	MaxAllocation() Resource

	// Lookup returns all nodes for "*". For another name it returns the nodes on the host of that name, or if
	// there are none, those in the rack of that name. They are in no particular order. For the empty name it
	// returns ErrEmptyName.
	Lookup(name string) ([]*Node, error)
	// All yields each node that is present throughout exactly once, and any
	// other at most once. What it says of one node agrees with the other calls
	// on that node. The loop's body must not call the tracker.
	All() iter.Seq[*Node]
	// Filter returns the nodes of All that keep accepts. Keep may call the tracker.
	Filter(keep func(*Node) bool) []*Node
	// Sorted returns the nodes of All in order. Ties are broken by id.
	Sorted(compare func(a, b *Node) int) []*Node
	// Best returns the first n nodes of Sorted(order.Compare).
	Best(order Order, n int) []*Node

	// Close stops background work. No call may follow it.
	Close()
}

// Cluster holds the settings of a NodeTracker.
type Cluster struct {
	MaxAllocation Resource `json:"max_allocation"`
	// RegistrationWait is how long after its start a tracker ignores the
	// nodes' sizes in MaxAllocation. Zero is no wait.
	RegistrationWait time.Duration `json:"registration_wait_ns,omitempty"`
}

// Node is the state of one machine.
type Node struct {
	ID        string   `json:"id"`
	Host      string   `json:"host"`
	Rack      string   `json:"rack"`
	Partition string   `json:"partition,omitempty"`
	Total     Resource `json:"total"`
	Allocated Resource `json:"allocated,omitzero"`
	Utilized  Resource `json:"utilized,omitzero"` // This is the use measured on the node.
	// Overcommit inflates Total in Capacity.Inflated. Zero means 1.
	Overcommit float32 `json:"overcommit,omitempty"`
}

const maxOvercommit = 100

// Validate returns ErrEmptyName for a node with no id, and ErrBadAmount for an
// amount that is not InRange or an over-commit factor outside 0 to 100.
func (n *Node) Validate() error {
	switch {
	case n.ID == "":
		return ErrEmptyName
	case n.Total.InRange() && n.Allocated.InRange() && n.Utilized.InRange() &&
		0 <= n.Overcommit && n.Overcommit <= maxOvercommit:
		return nil
	}
	return ErrBadAmount
}

// Capacity is what a set of nodes offers.
type Capacity struct {
	Plain    Resource `json:"plain"`
	Inflated Resource `json:"inflated"`
}

// Capacity returns what n adds to its cluster.
func (n *Node) Capacity() Capacity {
	return Capacity{n.Total, n.Total.Scale(float64(cmp.Or(n.Overcommit, 1)))}
}

// Order ranks nodes for placement: by memory, then vcores, then id.
type Order uint8

// NodeTracker.Best offers these orders.
const (
	LeastAllocated Order = iota
	LeastUtilized
)

var orders = enum.Of[Order]("order", "least-allocated", "least-utilized")

func (o Order) String() string { return orders.Name(o) }

// Key returns the amount by which o ranks n.
func (o Order) Key(n *Node) Resource {
	if o == LeastUtilized {
		return n.Utilized
	}
	return n.Allocated
}

// Compare is negative if a is the better node.
func (o Order) Compare(a, b *Node) int {
	x, y := o.Key(a), o.Key(b)
	switch {
	case x.MemoryMB != y.MemoryMB:
		return cmp.Compare(x.MemoryMB, y.MemoryMB)
	case x.VCores != y.VCores:
		return cmp.Compare(x.VCores, y.VCores)
	}
	return strings.Compare(a.ID, b.ID)
}
