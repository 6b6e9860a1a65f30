package loadgen

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

const (
	// gibPerUser sizes the cluster of a workload that has no nodes.
	gibPerUser   = 150
	nodesPerRack = 40
)

// gib is an amount of memory, with a vcore for each GiB.
func gib(n int64) capacity.Resource { return capacity.Resource{MemoryMB: n * 1024, VCores: n} }

// startState is the state in which every tape begins and ends.
type startState struct {
	*Workload
	size    Size
	cluster capacity.Resource
	leaves  []capacity.Leaf
	users   []user    // The most popular comes first.
	members []float64 // It holds the number of users in each of leaves.
	// apps[k] belongs to user k mod users and to worker k mod workers, so that
	// every user and every worker has one.
	apps  []app
	nodes []capacity.Node // nodes[k] belongs to worker k mod workers.
}

type user struct {
	name  string
	queue int
}

type app struct{ asking bool }

func newStartState(w *Workload, size Size, random *rand.Rand) *startState {
	start := &startState{Workload: w, size: size, cluster: gib(gibPerUser * int64(size.Users))}
	if size.Nodes > 0 {
		start.addNodes(random)
	}
	if size.Users == 0 {
		return start
	}
	start.leaves = start.leavesIn(start.cluster)
	start.addUsers()
	start.capUsers()
	for range max(size.Users, size.Workers) {
		start.apps = append(start.apps, app{random.Float64() < w.asking})
	}
	return start
}

func (w *Workload) leavesIn(cluster capacity.Resource) []capacity.Leaf {
	return w.tree.Leaves(map[string]capacity.Resource{capacity.DefaultPartition: cluster})
}

func (w *startState) addNodes(random *rand.Rand) {
	w.cluster = capacity.Resource{}
	for k := range w.size.Nodes {
		node := newNode("host-"+strconv.Itoa(k), k/nodesPerRack, randomNodeSize(random))
		node.Allocated, node.Utilized = randomAllocation(random, node.Total), randomUtilization(random, node.Total)
		w.nodes, w.cluster = append(w.nodes, node), w.cluster.Add(node.Total)
	}
}

func newNode(host string, rack int, total capacity.Resource) capacity.Node {
	return capacity.Node{ID: host + ":8041", Host: host, Rack: "/rack-" + strconv.Itoa(rack), Total: total}
}

func randomNodeSize(random *rand.Rand) capacity.Resource { return gib(64 << random.IntN(3)) }

func randomAllocation(random *rand.Rand, total capacity.Resource) capacity.Resource {
	return gib(random.Int64N(total.VCores + 1))
}

func randomUtilization(random *rand.Rand, total capacity.Resource) capacity.Resource {
	return total.Scale(random.Float64())
}

func (w *Workload) takesUsers(leaf capacity.Leaf) bool {
	return w.usersIn == "" || w.usersIn == leaf.Path
}

// addUsers deals the users out over the queues that have a guarantee, or over all queues if none has. If a queue sets
// a weight for a name that is not among its users, one of its least popular users takes that name.
func (w *startState) addUsers() {
	var queues []int
	for pass := 0; len(queues) == 0; pass++ {
		for i, leaf := range w.leaves {
			if w.takesUsers(leaf) && (pass > 0 || leaf.Queue.Partitions[capacity.DefaultPartition].Min.MemoryMB > 0) {
				queues = append(queues, i)
			}
		}
	}
	unplaced := make([]map[string]float32, len(w.leaves))
	for i, leaf := range w.leaves {
		unplaced[i] = maps.Clone(leaf.Queue.Weights)
	}
	w.members = make([]float64, len(w.leaves))
	weighted := make([]bool, w.size.Users)
	for k := range w.size.Users {
		u := user{"user-" + strconv.Itoa(k+1), queues[k%len(queues)]}
		_, weighted[k] = unplaced[u.queue][u.name]
		delete(unplaced[u.queue], u.name)
		w.users = append(w.users, u)
		w.members[u.queue]++
	}
	names := make([][]string, len(w.leaves))
	for i := range names {
		names[i] = slices.Sorted(maps.Keys(unplaced[i]))
	}
	for k, u := range slices.Backward(w.users) {
		if left := names[u.queue]; len(left) > 0 && !weighted[k] {
			w.users[k].name, names[u.queue] = left[0], left[1:]
		}
	}
}

// capUsers sets each queue's user-limit-factor from the workload's cap, so that the cap stays near what the users hold
// at any size. With a cap of 2, a fill of 0.7 and 100 users in the queue, the factor is 0.014.
func (w *startState) capUsers() {
	for i, members := range w.members {
		if w.cap > 0 && members > 0 {
			w.leaves[i].Queue.Factor = float32(w.cap * w.fill / members)
		}
	}
}

// fullest is the largest fraction of a queue's maximum that is held at the start, if containers are to be placed.
const fullest = 0.98

// meanHolding returns the GiB that a queue's users hold at the start, on average.
func (w *startState) meanHolding(queue int) float64 {
	quota := w.leaves[queue].Queue.Partitions[capacity.DefaultPartition]
	held := w.fill * float64(quota.Min.MemoryMB)
	if w.Places() {
		held = min(held, fullest*float64(quota.Max.MemoryMB))
	}
	return held / 1024 / w.members[queue]
}

// appOp returns an operation on apps[k].
func (w *startState) appOp(code op.Code, k int) op.Op {
	u := w.users[k%len(w.users)]
	return op.Op{Code: code, Queue: u.queue, Name: u.name, App: capacity.AppID(k / len(w.users))}
}

// populate emits the operations that build the starting state. Users come in a random order, so that the popular ones
// do not end up side by side in memory.
func (w *startState) populate(random *rand.Rand, emit func(op.Op)) {
	for k := range w.nodes {
		emit(op.Op{Code: op.AddNode, Node: &w.nodes[k]})
	}
	means, filled := make([]float64, len(w.leaves)), make([]float64, len(w.leaves))
	for queue := range means {
		means[queue] = w.meanHolding(queue)
	}
	for _, k := range random.Perm(len(w.apps)) {
		if !w.accountsOnly {
			emit(w.appOp(op.Submit, k))
			emit(w.appOp(op.Start, k))
			if w.apps[k].asking {
				emit(w.appOp(op.Ask, k))
			}
		}
		if k < len(w.users) {
			u := w.users[k]
			multiple := 1 + w.spread*(2*random.Float64()-1)
			if w.exponential {
				// The multiples are the distribution's quantiles and not random draws, so that the queue is as full as
				// it should be.
				multiple = -math.Log((filled[u.queue] + 0.5) / w.members[u.queue])
				filled[u.queue]++
			}
			held := int64(math.Round(means[u.queue] * multiple))
			emit(op.Op{Code: op.Allocate, Queue: u.queue, Name: u.name, Amount: gib(min(held, capacity.MaxAmount/2/1024))})
		}
	}
}
