// Package op is the one vocabulary of operations that benchmarks, property
// tests, saved counterexamples and the plugin protocol share. An [Op] is for
// people and files; a [Program] is the same, packed for replay.
package op

import (
	"cmp"
	"strings"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/enum"
)

// Code says which operation to perform. The numbers are part of the plugin
// protocol, and the names part of stored files: add new ones at the end.
type Code uint8

// The operations, each with the fields of Op that it reads. Those on a users
// manager read Queue too.
const (
	Submit      Code = iota // Name, App
	Start                   // Name, App
	Ask                     // Name, App
	Satisfied               // Name, App
	Finish                  // Name, App
	Allocate                // Name, Partition, Amount
	Release                 // Name, Partition, Amount
	ActiveLimit             // Name, Partition, Mode
	AllLimit                // Name, Partition, Mode
	MayAssign               // Name, Partition, Mode
	Headroom                // Name, Partition, Amount (the queue's limit), Free
	ActiveUsers
	Users
	Reconfigure // Settings

	AddNode      // Node
	RemoveNode   // Name
	Resize       // Name, Amount
	Relabel      // Name, Partition
	SetAllocated // Name, Amount
	SetUtilized  // Name, Amount
	GetNode      // Name
	CountNodes
	CountRack // Name
	ClusterCapacity
	PartitionCapacity // Partition
	MaxAllocation
	Lookup // Name
	Iterate
	Filter // Partition, Amount: the nodes there with that much unallocated
	Sorted // Sort
	Best   // Sort (one of the first two), Count

	Advance // Wait, in whole microseconds
)

var codes = enum.Of[Code]("operation",
	"submit", "start", "ask", "satisfied", "finish", "allocate", "release",
	"active-limit", "all-limit", "may-assign", "headroom", "active-users", "users", "reconfigure",
	"add-node", "remove-node", "resize", "relabel", "set-allocated", "set-utilized", "get-node",
	"count-nodes", "count-rack", "cluster-capacity", "partition-capacity", "max-allocation",
	"lookup", "iterate", "filter", "sorted", "best", "advance")

func (c Code) String() string                   { return codes.Name(c) }
func (c Code) MarshalText() ([]byte, error)     { return []byte(c.String()), nil }
func (c *Code) UnmarshalText(text []byte) error { return codes.Parse(text, c) }

// OnUsers reports whether c is an operation of the users manager.
func (c Code) OnUsers() bool { return c <= Reconfigure }

// OnNodes reports whether c is an operation of the node tracker.
func (c Code) OnNodes() bool { return AddNode <= c && c <= Best }

// Writes reports whether c can change the state of a component.
func (c Code) Writes() bool { return c <= Release || Reconfigure <= c && c <= SetUtilized }

// Op is one operation and its arguments.
type Op struct {
	Code      Code              `json:"op"`
	Queue     int               `json:"queue,omitempty"` // index of the leaf queue
	Name      string            `json:"name,omitempty"`  // of a user, node, host or rack
	Partition string            `json:"partition,omitempty"`
	App       capacity.AppID    `json:"app,omitempty"`
	Mode      capacity.Mode     `json:"mode,omitempty"`
	Amount    capacity.Resource `json:"amount,omitzero"`
	Free      capacity.Resource `json:"free,omitzero"`
	Settings  *capacity.Queue   `json:"settings,omitempty"`
	Node      *capacity.Node    `json:"node,omitempty"`
	Sort      Sort              `json:"sort,omitempty"`
	Count     int               `json:"count,omitempty"`
	Wait      time.Duration     `json:"wait_ns,omitempty"`
}

// Sort names a comparator. The last two leave ties for the tracker to break.
type Sort uint8

// The comparators. The first two are the values of capacity.Order.
const (
	LeastAllocated Sort = iota
	LeastUtilized
	MostFreeMemory
	ByRack
)

var sorts = enum.Of[Sort]("sort", "least-allocated", "least-utilized", "most-free-memory", "by-rack")

func (s Sort) String() string                   { return sorts.Name(s) }
func (s Sort) MarshalText() ([]byte, error)     { return []byte(s.String()), nil }
func (s *Sort) UnmarshalText(text []byte) error { return sorts.Parse(text, s) }

// Comparator returns the function that s names.
func (s Sort) Comparator() func(a, b *capacity.Node) int {
	switch s {
	case MostFreeMemory:
		return func(a, b *capacity.Node) int {
			return cmp.Compare(b.Total.MemoryMB-b.Allocated.MemoryMB, a.Total.MemoryMB-a.Allocated.MemoryMB)
		}
	case ByRack:
		return func(a, b *capacity.Node) int { return strings.Compare(a.Rack, b.Rack) }
	}
	return capacity.Order(s).Compare
}

// HasRoom is the predicate of Filter.
func HasRoom(node *capacity.Node, partition string, amount capacity.Resource) bool {
	return node.Partition == partition && node.Allocated.Add(amount).Fits(node.Total)
}
