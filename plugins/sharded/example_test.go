package sharded_test

import (
	"errors"
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/sharded"
)

// One of two asking users takes containers for as long as it may be assigned
// one.
func Example_usersManager() {
	design, err := sharded.Open(capacity.RealClock{}, sharded.DefaultOptions())
	if err != nil {
		panic(err)
	}
	defer design.Close()

	container, cluster := capacity.Resource{MemoryMB: 1024, VCores: 1}, capacity.Resource{MemoryMB: 100 * 1024, VCores: 100}
	users, err := design.NewUsersManager(capacity.Queue{
		MinAllocation: container, MULP: 25, Factor: 1,
		Partitions: map[string]capacity.Partition{capacity.DefaultPartition: {Total: cluster, Min: cluster, Max: cluster}},
	})
	if err != nil {
		panic(err)
	}
	defer users.Close()

	for _, user := range []string{"etl", "reports"} {
		if err := errors.Join(users.Submit(user, 1), users.Start(user, 1), users.Ask(user, 1)); err != nil {
			panic(err)
		}
	}
	granted := 0
	for ; users.MayAssign("etl", capacity.DefaultPartition, capacity.RespectExclusivity); granted++ {
		if err := users.Allocate("etl", capacity.DefaultPartition, container); err != nil {
			panic(err)
		}
	}
	fmt.Println("etl stops at", granted, "containers while reports waits")
	// Output: etl stops at 26 containers while reports waits
}

// The tracker finds the least allocated nodes without sorting them all.
func Example_nodeTracker() {
	design, err := sharded.Open(capacity.RealClock{}, sharded.DefaultOptions())
	if err != nil {
		panic(err)
	}
	defer design.Close()
	size := capacity.Resource{MemoryMB: 64 * 1024, VCores: 16}
	nodes := design.NewNodeTracker(capacity.Cluster{MaxAllocation: size})
	defer nodes.Close()

	for _, host := range []string{"a", "b", "c"} {
		if err := nodes.Add(capacity.Node{ID: host + ":8041", Host: host, Rack: "/rack-1", Total: size}); err != nil {
			panic(err)
		}
	}
	if err := nodes.SetAllocated("a:8041", capacity.Resource{MemoryMB: 8192, VCores: 2}); err != nil {
		panic(err)
	}
	for _, node := range nodes.Best(capacity.LeastAllocated, 2) {
		fmt.Println(node.ID)
	}
	fmt.Println(nodes.Capacity().Plain)
	// Output:
	// b:8041
	// c:8041
	// memory=192Gi,vcores=48
}
