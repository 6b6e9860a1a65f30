package diagnose

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/scheduler"
)

// stageSet is one partition as a scenario, at the moment at which a play begins. Reservations are left out, since the
// scheduler makes them again.
type stageSet struct {
	scheduler.Scenario
	*Cluster
	variant
	label string

	cast   []*application     // by job
	held   [][]scheduler.Held // by job
	askers int
	*play

	numbers map[*queue]int
	users   map[scheduler.User]int
	sizes   map[capacity.Resource]int
	// unplaced is what each node has in use that no container of the play accounts for yet.
	unplaced []capacity.Resource
	unfilled []int // the nodes that may hold more, in the order of their turns
}

func (c *Cluster) newStage(label string, v variant) *stageSet {
	st := &stageSet{
		Cluster: c, variant: v, label: label,
		play:    &play{fates: map[*application]*fate{}, firstIn: map[*queue]*application{}},
		numbers: map[*queue]int{}, users: map[scheduler.User]int{}, sizes: map[capacity.Resource]int{},
	}
	st.Heartbeat = time.Second
	if v.preempts {
		st.Reclaim = new(c.settings.Reclaim)
		st.Reclaim.ClearsNodes = st.Reclaim.ClearsNodes || v.clearsNode
	}
	st.addNodes()
	st.addQueues()
	st.addJobs()
	st.scheduleEnds()
	return st
}

// addNodes takes a partition whose nodes are not known for one large node.
func (st *stageSet) addNodes() {
	p := st.partition(st.label)
	totals := p.nodes
	if totals == nil {
		totals = []capacity.Resource{p.total}
	}
	for i, total := range totals {
		node := capacity.Node{Total: total}
		if p.placed {
			node.Allocated = total.Sub(p.left[i])
		}
		st.Nodes, st.unplaced = append(st.Nodes, node), append(st.unplaced, node.Allocated)
		st.unfilled = append(st.unfilled, i)
	}
	if !st.newNode.IsZero() {
		st.Nodes = append(st.Nodes, capacity.Node{Total: st.newNode})
	}
}

func (st *stageSet) addQueues() {
	total := st.partition(st.label).total
	for _, resolved := range st.Cluster.Queues {
		q := st.byPath[resolved.Path]
		l := level{queue: q, min: q.quotas[st.label].Min, max: q.quotas[st.label].Max}
		if !st.newNode.IsZero() {
			l.enlarge(st.label, total, total.Add(st.newNode))
		}
		made := scheduler.Queue{
			Path: q.Path, Parent: st.numbers[q.parent], Min: l.min, Max: l.max, Ordering: q.Ordering,
			Exempt: st.isExempt(q), MaxAllocationMB: q.MaxAllocation.MemoryMB,
		}
		if q.Users != nil {
			in := ruleInputs{q.Users.MULP, q.Users.Factor, l.min, l.max, total.Add(st.newNode)}
			if q == st.leaf && st.isFair {
				made.Ordering = capacity.Fair
			} else if q == st.leaf {
				in.mulp = st.mulp
			}
			made.Leaf = st.usersOf(q, st.label, in)
		}
		st.numbers[q] = len(st.Scenario.Queues)
		st.Scenario.Queues = append(st.Scenario.Queues, made)
	}
}

// holding is what one application, one user or one queue has, without reservations.
type holding struct{ all, masters capacity.Resource }

func (h holding) without(part holding) holding {
	return holding{h.all.Sub(part.all).Most(capacity.Resource{}), h.masters.Sub(part.masters).Most(capacity.Resource{})}
}

// endless stands for a demand whose end is not known. It is more than any play can place.
const endless = 2 * mostPlayed

// addJobs makes a job of each application that asks, and one of the rest that each user and each queue holds.
func (st *stageSet) addJobs() {
	rest, loose := map[*user]holding{}, map[*queue]capacity.Resource{}
	restOf := func(u *user) holding {
		if left, known := rest[u]; known {
			return left
		}
		return holding{u.held[st.label], u.masters[st.label]}
	}
	for i := range st.demands {
		a := &st.demands[i]
		if a.label != st.label || !st.competes(a) {
			continue
		}
		own := a.holds
		if u := a.leaf.users[a.user]; u != nil {
			if a.id == "" && a.stage == asking {
				own = restOf(u).without(holding{all: a.reserved})
			}
			rest[u] = restOf(u).without(own).without(holding{all: a.reserved})
		}
		st.addJob(a, st.numbers[a.leaf], a.user, own)
		loose[a.leaf] = loose[a.leaf].Sub(own.all)
	}
	for _, resolved := range slices.Backward(st.Cluster.Queues) {
		q := st.byPath[resolved.Path]
		for _, name := range slices.Sorted(maps.Keys(q.users)) {
			if left := restOf(q.users[name]); !left.all.IsZero() {
				st.addJob(nil, st.numbers[q], name, left)
				loose[q] = loose[q].Sub(left.all)
			}
		}
		used := q.used[st.label].Sub(q.reserved[st.label])
		loose[q.parent] = loose[q.parent].Sub(used)
		if left := loose[q].Add(used); left.MemoryMB > 0 {
			st.addJob(nil, st.leafFor(q), "", holding{all: left.Most(capacity.Resource{})})
		}
	}
}

// leafFor returns a queue that can hold what is known only to be somewhere in q.
func (st *stageSet) leafFor(q *queue) int {
	own := st.Scenario.Queues[st.numbers[q]]
	if q.Users != nil {
		return st.numbers[q]
	}
	own.Parent, own.Leaf = st.numbers[q], &capacity.Queue{
		Calculator: st.calculator, MinAllocation: st.step, MULP: 100, Factor: 1,
		Partitions: map[string]capacity.Partition{capacity.DefaultPartition: {}},
	}
	st.Scenario.Queues = append(st.Scenario.Queues, own)
	return len(st.Scenario.Queues) - 1
}

func (st *stageSet) addJob(a *application, leaf int, user string, own holding) {
	job := scheduler.Job{User: intern(st.users, &st.Scenario.Users, scheduler.User{Name: user, Queue: leaf})}
	piece := st.step
	if a != nil {
		size := st.situation(a.demand).size
		count := a.count
		if a.stage != asking || a.isForMaster {
			count = 1
		} else if count == 0 {
			count = endless
		}
		job.Tasks = []scheduler.Task{{Size: st.sizeOf(size), Count: count, Duration: scheduler.Horizon}}
		st.askers++
		if !a.isForMaster && a.stage == asking {
			piece = size // what it holds is likely to be like what it asks for
		}
	}
	if a == nil {
		st.hasContentMaster = st.hasContentMaster || !own.masters.IsZero()
	} else {
		st.waitingMasters = st.waitingMasters.Add(own.masters)
	}
	held := st.place(own.masters.Least(own.all), st.step, true)
	held = append(held, st.place(own.all.Sub(own.masters.Least(own.all)), piece, false)...)
	st.Jobs, st.cast, st.held = append(st.Jobs, job), append(st.cast, a), append(st.held, held)
}

func (st *stageSet) sizeOf(size capacity.Resource) int { return intern(st.sizes, &st.Sizes, size) }

// place cuts an amount into containers of about a size, and deals them to the nodes in turn. No answer says where a
// container is, only how much each node has in use.
func (st *stageSet) place(amount, size capacity.Resource, areMasters bool) (held []scheduler.Held) {
	for amount.MemoryMB > 0 {
		node, room := st.nodeWithRoom()
		memory := min(size.MemoryMB, amount.MemoryMB, room)
		piece := amount.Scale(float64(memory)/float64(amount.MemoryMB)).With(0, memory)
		amount, st.unplaced[node] = amount.Sub(piece), st.unplaced[node].Sub(piece)
		if !st.partition(st.label).placed {
			st.Nodes[node].Allocated = st.Nodes[node].Allocated.Add(piece)
		}
		held = append(held, scheduler.Held{Node: node, Size: st.sizeOf(piece), IsMaster: areMasters, Left: scheduler.Never})
	}
	return held
}

// nodeWithRoom returns the next node that can hold more, and how much memory. Once all are full, the first
// takes any amount.
func (st *stageSet) nodeWithRoom() (node int, room int64) {
	for len(st.unfilled) > 0 {
		node, st.unfilled = st.unfilled[0], st.unfilled[1:]
		room = st.unplaced[node].MemoryMB
		if !st.partition(st.label).placed {
			room += st.Nodes[node].Total.MemoryMB
		}
		if room > 0 {
			st.unfilled = append(st.unfilled, node)
			return node, room
		}
	}
	return 0, math.MaxInt64
}

// scheduleEnds has every job lose its tasks at an even rate, as they would if all ran equally long.
func (st *stageSet) scheduleEnds() {
	type ending struct {
		held *scheduler.Held
		at   float64
	}
	var endings []ending
	for _, held := range st.held {
		for i := range held {
			if !held[i].IsMaster {
				endings = append(endings, ending{&held[i], float64(i+1) / float64(len(held))})
			}
		}
	}
	slices.SortStableFunc(endings, func(a, b ending) int { return cmp.Compare(a.at, b.at) })
	for i, e := range endings {
		e.held.Left = firstAct + time.Duration(i)*betweenEnds + 1
	}
	st.tasks = len(endings)
}

func intern[T comparable](indexes map[T]int, list *[]T, value T) int {
	if _, known := indexes[value]; !known {
		indexes[value], *list = len(*list), append(*list, value)
	}
	return indexes[value]
}
