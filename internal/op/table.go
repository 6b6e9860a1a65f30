package op

import (
	"fmt"
	"slices"
	"strings"
)

// Code says which operation to perform. The numbers are part of the plugin
// protocol, and the names part of stored files: add new ones at the end. A
// number says nothing else about an operation, which is the table's job.
type Code uint8

// These are the operations.
const (
	Submit Code = iota
	Start
	Ask
	Satisfied
	Finish
	Allocate
	Release
	ActiveLimit
	AllLimit
	MayAssign
	Headroom
	ActiveUsers
	Users
	Reconfigure
	AddNode
	RemoveNode
	Resize
	Relabel
	SetAllocated
	SetUtilized
	GetNode
	CountNodes
	CountRack
	ClusterCapacity
	PartitionCapacity
	MaxAllocation
	Lookup
	Iterate
	Filter
	Sorted
	Best
	Advance
	TryAllocate
	TryPlace
	Vacate
	Place
	PlaceBest
	Tick
)

// Spec is one row of the table of operations.
type Spec struct {
	Name      string
	Component Component
	About     About
	Variant   Variant
	Argument  Argument
	Answer    Answer
	// Writes is set if the operation can change the state of a component.
	Writes bool
	// ByLimit is set if the answer follows from a user limit, and so may be stale.
	ByLimit bool
	// OptIn is set if a plugin lacks the operation unless it declares that it has it. Every new operation must set
	// it, since a plugin cannot decline what it has never heard of.
	OptIn bool
	// Phrase describes the operation in words. A name in braces stands for that field of the Op.
	Phrase string
}

var table = [...]Spec{
	Submit: {
		Name: "submit", Component: OnUsers, About: AUser, Argument: AnApp, Writes: true,
		Phrase: "{name} submits application {app}",
	},
	Start: {
		Name: "start", Component: OnUsers, About: AUser, Argument: AnApp, Writes: true,
		Phrase: "{name}'s application {app} starts",
	},
	Ask: {
		Name: "ask", Component: OnUsers, About: AUser, Argument: AnApp, Writes: true,
		Phrase: "{name}'s application {app} asks",
	},
	Satisfied: {
		Name: "satisfied", Component: OnUsers, About: AUser, Argument: AnApp, Writes: true,
		Phrase: "{name}'s application {app} is satisfied",
	},
	Finish: {
		Name: "finish", Component: OnUsers, About: AUser, Argument: AnApp, Writes: true,
		Phrase: "{name}'s application {app} finishes",
	},
	Allocate: {
		Name: "allocate", Component: OnUsers, About: AUser, Argument: AnAmount, Writes: true,
		Phrase: "{name} is allocated {amount}{where}",
	},
	Release: {
		Name: "release", Component: OnUsers, About: AUser, Argument: AnAmount, Writes: true,
		Phrase: "{name} releases {amount}{where}",
	},
	ActiveLimit: {
		Name: "active-limit", Component: OnUsers, About: AUser, Variant: AMode, Answer: GivesAmount, ByLimit: true,
		Phrase: "read {name}'s active limit{where}",
	},
	AllLimit: {
		Name: "all-limit", Component: OnUsers, About: AUser, Variant: AMode, Answer: GivesAmount, ByLimit: true,
		Phrase: "read {name}'s all-users limit{where}",
	},
	MayAssign: {
		Name: "may-assign", Component: OnUsers, About: AUser, Variant: AMode, Answer: GivesYesOrNo, ByLimit: true,
		Phrase: "ask whether {name} may be assigned{where}",
	},
	Headroom: {
		Name: "headroom", Component: OnUsers, About: AUser, Argument: TwoAmounts, Answer: GivesAmount, ByLimit: true,
		Phrase: "read {name}'s headroom{where}, with the queue limited to {amount} and {free} free",
	},
	ActiveUsers: {
		Name: "active-users", Component: OnUsers, Answer: GivesCount,
		Phrase: "count the active users",
	},
	Users: {
		Name: "users", Component: OnUsers, Answer: GivesUsers,
		Phrase: "list the users",
	},
	Reconfigure: {
		Name: "reconfigure", Component: OnUsers, Argument: NewSettings, Writes: true,
		Phrase: "reconfigure to {settings}",
	},

	AddNode: {
		Name: "add-node", Component: OnNodes, Argument: NewNode, Writes: true,
		Phrase: "add node {node}",
	},
	RemoveNode: {
		Name: "remove-node", Component: OnNodes, About: ANode, Writes: true,
		Phrase: "remove node {name}",
	},
	Resize: {
		Name: "resize", Component: OnNodes, About: ANode, Argument: AnAmount, Writes: true,
		Phrase: "resize node {name} to {amount}",
	},
	Relabel: {
		Name: "relabel", Component: OnNodes, About: ANode, Writes: true,
		Phrase: "move node {name} to {partition}",
	},
	SetAllocated: {
		Name: "set-allocated", Component: OnNodes, About: ANode, Argument: AnAmount, Writes: true,
		Phrase: "node {name} has {amount} allocated",
	},
	SetUtilized: {
		Name: "set-utilized", Component: OnNodes, About: ANode, Argument: AnAmount, Writes: true,
		Phrase: "node {name} has {amount} utilized",
	},
	GetNode: {
		Name: "get-node", Component: OnNodes, About: ANode, Answer: GivesNodes,
		Phrase: "get node {name}",
	},
	CountNodes: {
		Name: "count-nodes", Component: OnNodes, Answer: GivesCount,
		Phrase: "count the nodes",
	},
	CountRack: {
		Name: "count-rack", Component: OnNodes, About: AGroup, Answer: GivesCount,
		Phrase: "count the nodes in rack {name}",
	},
	ClusterCapacity: {
		Name: "cluster-capacity", Component: OnNodes, Answer: GivesAmount,
		Phrase: "read the cluster's capacity",
	},
	PartitionCapacity: {
		Name: "partition-capacity", Component: OnNodes, Answer: GivesAmount,
		Phrase: "read the capacity of {partition}",
	},
	MaxAllocation: {
		Name: "max-allocation", Component: OnNodes, Answer: GivesAmount,
		Phrase: "read the maximum allocation",
	},
	Lookup: {
		Name: "lookup", Component: OnNodes, About: AGroup, Answer: GivesNodes,
		Phrase: "look up {name}",
	},
	Iterate: {
		Name: "iterate", Component: OnNodes, Answer: GivesNodes,
		Phrase: "iterate over the nodes",
	},
	Filter: {
		Name: "filter", Component: OnNodes, Argument: AnAmount, Answer: GivesNodes,
		Phrase: "list the nodes of {partition} with {amount} free",
	},
	Sorted: {
		Name: "sorted", Component: OnNodes, Variant: ASort, Answer: GivesSortedNodes,
		Phrase: "sort the nodes, {sort}",
	},
	Best: {
		Name: "best", Component: OnNodes, Variant: AnOrder, Argument: ACount, Answer: GivesSortedNodes,
		Phrase: "list the {count} {sort} nodes",
	},

	Advance: {
		Name: "advance", Component: OnClock, Argument: AWait,
		Phrase: "{wait} pass",
	},

	TryAllocate: {
		Name: "try-allocate", Component: OnUsers, About: AUser, Variant: AMode, Argument: AnAmount, Answer: GivesDecision,
		Writes: true, OptIn: true,
		Phrase: "{name} tries for {amount}{where}",
	},
	TryPlace: {
		Name: "try-place", Component: OnNodes, About: ANode, Argument: AnAmount, Answer: GivesYesOrNo, Writes: true,
		OptIn:  true,
		Phrase: "try to put {amount} on node {name}",
	},
	Vacate: {
		Name: "vacate", Component: OnNodes, About: ANode, Argument: AnAmount, Writes: true, OptIn: true,
		Phrase: "take {amount} off node {name}",
	},
	Place: {
		Name: "place", Component: OnBoth, About: AUser, Argument: AContainer, Writes: true, OptIn: true,
		Phrase: "place {amount} for {name}",
	},
	PlaceBest: {
		Name: "place-best", Component: OnBoth, About: AUser, Argument: AContainer, Writes: true, OptIn: true,
		Phrase: "place {amount} for {name}, on one of the least allocated nodes",
	},
	Tick: {
		Name: "tick", Component: OnClock, Argument: ACount, Answer: GivesCount, OptIn: true,
		Phrase: "{count} nanoseconds pass, and the clock tells when its next timer is due",
	},
}

// unknown is the row of a code that the table lacks.
var unknown Spec

// Spec returns c's row, which the caller must not change.
func (c Code) Spec() *Spec {
	if int(c) < len(table) {
		return &table[c]
	}
	return &unknown
}

// Known reports whether the table has a row for c.
func (c Code) Known() bool { return c.Spec().Name != "" }

// OnUsers reports whether c is an operation of the users manager.
func (c Code) OnUsers() bool { return c.Spec().Component == OnUsers }

// OnNodes reports whether c is an operation of the node tracker.
func (c Code) OnNodes() bool { return c.Spec().Component == OnNodes }

// Places reports whether c is a whole placement.
func (c Code) Places() bool { return c.Spec().Component == OnBoth }

// Writes reports whether c can change the state of a component.
func (c Code) Writes() bool { return c.Spec().Writes }

// Codes returns the operations whose rows match, in order.
func Codes(match func(*Spec) bool) (codes []Code) {
	for code := range Code(len(table)) {
		if match(code.Spec()) {
			codes = append(codes, code)
		}
	}
	return codes
}

func (c Code) String() string {
	if !c.Known() {
		return fmt.Sprintf("operation(%d)", uint8(c))
	}
	return c.Spec().Name
}

// MarshalText writes the operation's name.
func (c Code) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (c *Code) UnmarshalText(text []byte) error {
	var names []string
	for _, spec := range table {
		names = append(names, spec.Name)
	}
	code := slices.Index(names, string(text))
	if code < 0 {
		return fmt.Errorf("unknown operation %q: use one of %s", text, strings.Join(names, ", "))
	}
	*c = Code(code)
	return nil
}

func errUnknown(c Code) error { return fmt.Errorf("operation %d is unknown to this build", uint8(c)) }
