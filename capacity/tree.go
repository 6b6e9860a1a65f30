package capacity

// Tree is a hierarchy of queues as configured, for a cluster of any size.
// Package config builds and validates one. Its methods change nothing.
type Tree struct {
	Calculator    Calculator
	MinAllocation Resource
	Root          *TreeQueue
	// ByVectors shares out each resource separately, as Hadoop does outside its legacy queue mode.
	ByVectors bool
}

// TreeQueue is one queue of a Tree.
type TreeQueue struct {
	Path     string // This is the full path, as in root.a.b.
	Quotas   Quotas // Only ConfiguredMin and ConfiguredMax are set.
	Children []*TreeQueue
	Stopped  bool     // The queue accepts no new application.
	Ordering Ordering // A leaf serves its applications in this order.
	// MasterShare is a leaf's maximum-am-resource-percent in the default partition, as in 0.1.
	MasterShare float32
	// Users holds a leaf's formula, MULP, factor and weights. It is nil for a parent. Test this, and not
	// Children, to tell the two apart: a parent whose children are created on demand may have none.
	Users *Queue
}

// Quotas holds a queue's quota by partition. An unknown partition has zero.
type Quotas map[string]Quota

// Quota is a queue's minimum and maximum in one partition.
type Quota struct {
	ConfiguredMin, ConfiguredMax Allotment
	Min, Max                     Resource // These are the effective amounts, given the partition's size.
}

// Allotment is a capacity or a maximum capacity, as configured.
type Allotment struct {
	Unit   Unit
	Number float32  // This is the percentage or the weight.
	Amount Resource // This is the amount of an Absolute allotment. Zero means that it is not set.
	// Vector has a unit and a number for each resource, if the Allotment is Mixed.
	Vector [Dimensions]struct {
		Unit   Unit
		Number float32
	}
}

// Unit says how an Allotment is written.
type Unit uint8

const (
	// Percentage is a share of the parent's capacity, as in 25.
	Percentage Unit = iota
	// Weighted is a share of the parent's capacity in proportion to the siblings' weights, as in 3w.
	Weighted
	// Absolute is an amount, as in [memory=4096,vcores=4].
	Absolute
	// Mixed has a unit for each resource, as in [memory=50%,vcores=2w]. It needs [Tree.ByVectors].
	Mixed
)

// Resolved is a queue with its effective quotas.
type Resolved struct {
	*TreeQueue
	Effective Quotas // It has every partition of the cluster.
}

// Leaf is a queue that runs applications, ready for a users manager.
type Leaf struct {
	Path  string
	Queue Queue
}

// Resolve computes every queue's quotas in one pass from the root, for the
// given size of each partition. A parent comes before its children.
func (t *Tree) Resolve(totals map[string]Resource) []Resolved {
	var queues []Resolved
	var list func(*TreeQueue)
	list = func(q *TreeQueue) {
		queues = append(queues, Resolved{q, make(Quotas, len(totals))})
		for _, child := range q.Children {
			list(child)
		}
	}
	list(t.Root)

	var cluster Resource
	for _, total := range totals {
		cluster = cluster.Add(total)
	}
	for name, total := range totals {
		if t.ByVectors {
			pass := vectorPass{name, total, queues}
			pass.descend(t.Root, pass.root(t.Root))
		} else {
			pass := quotaPass{t.Calculator, name, total, cluster, queues}
			pass.descend(t.Root, pass.root(t.Root))
		}
	}
	return queues
}

// Leaves returns the leaf queues of [Tree.Resolve], in the same order.
func (t *Tree) Leaves(totals map[string]Resource) []Leaf {
	var leaves []Leaf
	for _, q := range t.Resolve(totals) {
		if q.Users == nil {
			continue
		}
		queue := *q.Users
		queue.Calculator, queue.MinAllocation = t.Calculator, t.MinAllocation
		queue.Partitions = make(map[string]Partition, len(totals))
		for name, quota := range q.Effective {
			queue.Partitions[name] = Partition{totals[name], quota.Min, quota.Max}
		}
		leaves = append(leaves, Leaf{q.Path, queue})
	}
	return leaves
}
