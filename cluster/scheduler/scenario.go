package scheduler

import (
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/preempt"
	"github.com/headroom/headroom/cluster/reclaim"
)

// Scenario is all that a schedule depends on. Its parts refer to each other by index.
type Scenario struct {
	Nodes     []capacity.Node
	Heartbeat time.Duration   // of each node; their turns are spread evenly over it
	Policy    *preempt.Policy // for preemption within a queue, or nil
	Reclaim   *reclaim.Policy // for preemption between queues, or nil
	// PerHeartbeat is the most containers that one heartbeat gives, or 0 for as many as fit.
	PerHeartbeat int
	Queues       []Queue // the root first, and a parent before its children
	Users        []User
	Sizes        []capacity.Resource // of containers, in multiples of the minimum allocation
	Jobs         []Job               // by submission
}

// Queue is one queue of the tree.
type Queue struct {
	Path     string
	Parent   int
	Min, Max capacity.Resource
	Leaf     *capacity.Queue   // nil for a parent
	Ordering capacity.Ordering `json:",omitempty"` // of a leaf
	Exempt   bool              `json:",omitempty"` // from preemption between queues

	MasterShare     float32 `json:",omitempty"` // a leaf's maximum-am-resource-percent
	MaxAllocationMB int64   `json:",omitempty"` // of a leaf, which only paces its reservations
	MaxJobs         int     // that it accepts; the root's is the scheduler's
	MaxUserJobs     int     // that a leaf accepts of one user
	MaxParallel     int     // of its jobs that run at once
}

// User is one user of one leaf queue.
type User struct {
	Name        string
	Queue       int
	MaxParallel int // of the jobs of that name that run at once, in all queues
}

// Job is one application.
type Job struct {
	Submit time.Duration `json:"s"`
	User   int           `json:"u"`
	Tasks  []Task        `json:"t"` // by stage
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
	// Duration is positive, but for a master, which runs until its job ends.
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
