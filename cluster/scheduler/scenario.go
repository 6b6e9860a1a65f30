package scheduler

import (
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/preempt"
	"github.com/headroom/headroom/cluster/reclaim"
)

// Scenario is all that a schedule depends on. Its parts refer to each other by index.
type Scenario struct {
	Nodes []capacity.Node
	// Heartbeat is the time between two heartbeats of a node. The nodes' turns are spread evenly over it.
	Heartbeat time.Duration
	Policy    *preempt.Policy // Preemption within a queue is off if this is nil.
	Reclaim   *reclaim.Policy // Preemption between queues is off if this is nil.
	// HasLabel says that the nodes are those of a label. Hadoop does not see their reservations in a parent, so none moves
	// while a parent is full.
	HasLabel bool `json:",omitempty"`
	// PerHeartbeat is the most containers that one heartbeat gives, or 0 for as many as fit.
	PerHeartbeat int
	Queues       []Queue // The root comes first, and a parent before its children.
	Users        []User
	Sizes        []capacity.Resource // These sizes of containers are multiples of the minimum allocation.
	Jobs         []Job               // The jobs are in the order of their submission.
}

// Queue is one queue of the tree.
type Queue struct {
	Path     string
	Parent   int
	Min, Max capacity.Resource
	Leaf     *capacity.Queue   // It is nil for a parent.
	Ordering capacity.Ordering `json:",omitempty"`
	Exempt   bool              `json:",omitempty"` // Preemption between queues takes nothing from it.

	MasterShare   float32           `json:",omitempty"` // This is a leaf's maximum-am-resource-percent.
	MaxAllocation capacity.Resource `json:",omitzero"`  // Here it only decides how soon a job gets a spare reservation.
	MaxJobs       int               // It accepts so many jobs. The root has the limit of the whole scheduler.
	MaxUserJobs   int               // A leaf accepts so many jobs of one user.
	MaxParallel   int               // So many of its jobs may run at once.
}

// User is one user of one leaf queue.
type User struct {
	Name        string
	Queue       int
	MaxParallel int // So many jobs of that name may run at once, in all queues together.
}

// Job is one application.
type Job struct {
	Submit time.Duration `json:"s"`
	User   int           `json:"u"`
	Tasks  []Task        `json:"t"` // The tasks are in the order of their stages.
	// Lifetime, unless zero, makes it a service with one stage after its master.
	// It asks again for each container that ends, until this long after its
	// submission. Then it ends, or as soon as its master runs.
	Lifetime time.Duration `json:"l,omitempty"`
}

// Task is a number of containers that are alike.
type Task struct {
	Stage Stage `json:"g,omitempty"`
	Size  int   `json:"z,omitempty"`
	Count int   `json:"n"`
	// Duration is positive. A master has none, because it runs until its job ends.
	Duration time.Duration `json:"d"`
	// NotBefore is a delay that counts from its job's submission.
	NotBefore time.Duration `json:"b,omitempty"`
}

// Stage orders the tasks of a job.
type Stage uint8

// Maps begin once the master runs, and reduces once the maps are done.
const (
	Map Stage = iota
	Reduce
	Master
)
