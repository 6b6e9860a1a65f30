// Package reference has two implementations that serve only as reference points in a benchmark. They show what
// the benchmark's tapes cost by themselves, and what any design must pay beyond that.
package reference

import (
	"iter"

	"github.com/headroom/headroom/capacity"
)

// Empty does nothing for every operation. What a tape costs against it is the floor: the cost of the replay itself.
func Empty() capacity.Implementation {
	return capacity.Implementation{
		NewUsersManager: func(capacity.Queue) (capacity.UsersManager, error) { return new(empty), nil },
		NewNodeTracker:  func(capacity.Cluster) capacity.NodeTracker { return new(empty) },
	}
}

type (
	empty    struct{}
	resource = capacity.Resource
	node     = capacity.Node
)

func (*empty) Submit(string, capacity.AppID) error                          { return nil }
func (*empty) Start(string, capacity.AppID) error                           { return nil }
func (*empty) Ask(string, capacity.AppID) error                             { return nil }
func (*empty) Satisfied(string, capacity.AppID) error                       { return nil }
func (*empty) Finish(string, capacity.AppID) error                          { return nil }
func (*empty) Allocate(string, string, resource) error                      { return nil }
func (*empty) Release(string, string, resource) error                       { return nil }
func (*empty) Limit(string, string, capacity.Scope, capacity.Mode) resource { return resource{} }
func (*empty) MayAssign(string, string, capacity.Mode) bool                 { return true }
func (*empty) Headroom(string, string, resource, resource) resource         { return resource{} }
func (*empty) ActiveUsers() int                                             { return 0 }
func (*empty) Users() []capacity.User                                       { return nil }
func (*empty) Reconfigure(capacity.Queue) error                             { return nil }

func (*empty) Add(node) error                             { return nil }
func (*empty) Remove(string) error                        { return nil }
func (*empty) Resize(string, resource) error              { return nil }
func (*empty) Relabel(string, string) error               { return nil }
func (*empty) SetAllocated(string, resource) error        { return nil }
func (*empty) SetUtilized(string, resource) error         { return nil }
func (*empty) Node(string) *node                          { return nil }
func (*empty) Count() int                                 { return 0 }
func (*empty) RackCount(string) int                       { return 0 }
func (*empty) Capacity() capacity.Capacity                { return capacity.Capacity{} }
func (*empty) PartitionCapacity(string) capacity.Capacity { return capacity.Capacity{} }
func (*empty) MaxAllocation() resource                    { return resource{} }
func (*empty) Lookup(string) ([]*node, error)             { return nil, nil }
func (*empty) All() iter.Seq[*node]                       { return func(func(*node) bool) {} }
func (*empty) Filter(func(*node) bool) []*node            { return nil }
func (*empty) Sorted(func(a, b *node) int) []*node        { return nil }
func (*empty) Best(capacity.Order, int) []*node           { return nil }

func (*empty) TryAllocate(string, string, resource, capacity.Mode) (capacity.Decision, error) {
	return capacity.Granted, nil
}
func (*empty) TryPlace(string, resource) (bool, error) { return true, nil }
func (*empty) Vacate(string, resource) error           { return nil }

func (*empty) Close() {}
