// Package op is the one vocabulary of operations that benchmarks, property
// tests, saved counterexamples and the plugin protocol share. An [Op] is for
// people and files; a [Program] is the same, packed for replay.
//
// The table in table.go says all that other packages may know of an operation,
// and [Player] performs it.
package op

import (
	"cmp"
	"strings"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/enum"
)

// Op is one operation and its arguments. The operation's row in the table says which arguments apply.
type Op struct {
	Code      Code              `json:"op"`
	Queue     int               `json:"queue,omitempty"` // Queue is the index of a leaf queue.
	Name      string            `json:"name,omitempty"`  // Name names a user, node, host or rack.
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
	On        string            `json:"-"` // On is the id of the node of a placement.
}

// Sort names a comparator. The last two leave ties for the tracker to break.
type Sort uint8

// These are the comparators. The first two have the same values as in capacity.Order.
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
