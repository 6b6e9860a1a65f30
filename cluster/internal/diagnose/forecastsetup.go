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

// forecastSetup builds the scenario with which a forecast begins, from the state of one partition. Reservations are
// left out, since the scheduler makes them again.
type forecastSetup struct {
	scheduler.Scenario
	*Cluster
	variant
	label string

	// These two lists are indexed by job.
	applications []*application
	held         [][]scheduler.Held
	askers       int
	*forecast

	// These maps give the index that each queue, user and size has in the scenario.
	queueIndexes map[*queue]int
	users        map[scheduler.User]int
	sizes        map[capacity.Resource]int
	// unplaced is, for each node, the usage that no container of the scenario accounts for yet.
	unplaced []capacity.Resource
	unfilled []int // These nodes may hold more, and are in the order of their turns.
}

func (c *Cluster) newForecastSetup(label string, v variant) *forecastSetup {
	fs := &forecastSetup{
		Cluster: c, variant: v, label: label,
		forecast:     &forecast{outcomes: map[*application]*outcome{}, firstIn: map[*queue]*application{}},
		queueIndexes: map[*queue]int{}, users: map[scheduler.User]int{}, sizes: map[capacity.Resource]int{},
	}
	fs.Heartbeat, fs.HasLabel = time.Second, label != capacity.DefaultPartition
	if v.preempts {
		fs.Reclaim = new(c.settings.Reclaim)
		fs.Reclaim.ClearsNodes = fs.Reclaim.ClearsNodes || v.clearsNode
	}
	fs.addNodes()
	fs.addQueues()
	fs.addJobs()
	fs.scheduleEnds()
	return fs
}

// addNodes adds the partition's nodes, and the variant's new node if it has one. If the nodes are not known, one large
// node stands for the whole partition.
func (fs *forecastSetup) addNodes() {
	p := fs.partition(fs.label)
	totals := p.nodes
	if totals == nil {
		totals = []capacity.Resource{p.total}
	}
	for i, total := range totals {
		node := capacity.Node{Total: total}
		if p.knowsFree {
			node.Allocated = total.Sub(p.freeByNode[i])
		}
		fs.Nodes, fs.unplaced = append(fs.Nodes, node), append(fs.unplaced, node.Allocated)
		fs.unfilled = append(fs.unfilled, i)
	}
	if !fs.newNode.IsZero() {
		fs.Nodes = append(fs.Nodes, capacity.Node{Total: fs.newNode})
	}
}

func (fs *forecastSetup) addQueues() {
	total := fs.partition(fs.label).total
	for _, resolved := range fs.Cluster.Queues {
		q := fs.byPath[resolved.Path]
		l := level{queue: q, min: q.quotas[fs.label].Min, max: q.quotas[fs.label].Max}
		if !fs.newNode.IsZero() {
			l.enlarge(fs.label, total, total.Add(fs.newNode))
		}
		if fs.remedied != nil {
			if i := slices.IndexFunc(fs.remedied.levels, func(each level) bool { return each.queue == q }); i >= 0 {
				l = fs.remedied.levels[i]
			}
		}
		made := scheduler.Queue{
			Path: q.Path, Parent: fs.queueIndexes[q.parent], Min: l.min, Max: l.max, Ordering: q.Ordering,
			Exempt: fs.isExempt(q), MaxAllocation: q.MaxAllocation,
		}
		if q.Users != nil {
			in := ruleInputs{q.Users.MULP, q.Users.Factor, l.min, l.max, total.Add(fs.newNode)}
			if q == fs.leaf && fs.isFair {
				made.Ordering = capacity.Fair
			} else if q == fs.leaf {
				in.mulp = fs.mulp
			}
			made.Leaf = fs.usersOf(q, fs.label, in)
			if fs.remedied != nil && fs.remedied.leaf == q {
				made.Leaf = fs.remedied.usersAfterRemedy(*made.Leaf)
			}
		}
		fs.queueIndexes[q] = len(fs.Scenario.Queues)
		fs.Scenario.Queues = append(fs.Scenario.Queues, made)
	}
}

// holding is what one application, one user or one queue has, without reservations.
type holding struct{ all, masters capacity.Resource }

func (h holding) without(part holding) holding {
	return holding{h.all.Sub(part.all).Most(capacity.Resource{}), h.masters.Sub(part.masters).Most(capacity.Resource{})}
}

// endless is the number of containers of a demand that does not say how many it wants. It is more than any forecast
// can place.
const endless = 2 * maxForecastWork

// addJobs adds a job for each application that competes. What a user or a queue holds beyond those applications
// becomes one further job, which asks for nothing.
func (fs *forecastSetup) addJobs() {
	rest, loose := map[*user]holding{}, map[*queue]capacity.Resource{}
	restOf := func(u *user) holding {
		if left, known := rest[u]; known {
			return left
		}
		return holding{u.held[fs.label], u.masters[fs.label]}
	}
	for i := range fs.demands {
		a := &fs.demands[i]
		if a.label != fs.label || !fs.competes(a) && a != fs.newcomer {
			continue
		}
		own := a.holds
		if u := a.leaf.users[a.user]; u != nil {
			if a.id == "" && a.phase == asking {
				own = restOf(u).without(holding{all: a.reserved})
			}
			rest[u] = restOf(u).without(own).without(holding{all: a.reserved})
		}
		fs.addJob(a, fs.queueIndexes[a.leaf], a.user, own)
		loose[a.leaf] = loose[a.leaf].Sub(own.all)
	}
	for _, resolved := range slices.Backward(fs.Cluster.Queues) {
		q := fs.byPath[resolved.Path]
		for _, name := range slices.Sorted(maps.Keys(q.users)) {
			if left := restOf(q.users[name]); !left.all.IsZero() {
				fs.addJob(nil, fs.queueIndexes[q], name, left)
				loose[q] = loose[q].Sub(left.all)
			}
		}
		used := q.used[fs.label].Sub(q.reserved[fs.label])
		loose[q.parent] = loose[q.parent].Sub(used)
		if left := loose[q].Add(used); left.MemoryMB > 0 {
			fs.addJob(nil, fs.leafFor(q), "", holding{all: left.Most(capacity.Resource{})})
		}
	}
}

// leafFor returns the index of a leaf that can hold usage which is known only to be somewhere in q. If q is a parent,
// it adds such a leaf below it.
func (fs *forecastSetup) leafFor(q *queue) int {
	own := fs.Scenario.Queues[fs.queueIndexes[q]]
	if q.Users != nil {
		return fs.queueIndexes[q]
	}
	own.Parent, own.Leaf = fs.queueIndexes[q], &capacity.Queue{
		Calculator: fs.calculator, MinAllocation: fs.minAllocation, MULP: 100, Factor: 1,
		Partitions: map[string]capacity.Partition{capacity.DefaultPartition: {}},
	}
	fs.Scenario.Queues = append(fs.Scenario.Queues, own)
	return len(fs.Scenario.Queues) - 1
}

// addJob adds a job that already holds own. If a is nil, the job asks for nothing.
func (fs *forecastSetup) addJob(a *application, leaf int, user string, own holding) {
	job := scheduler.Job{User: intern(fs.users, &fs.Scenario.Users, scheduler.User{Name: user, Queue: leaf})}
	piece := fs.minAllocation
	if a != nil {
		size := fs.stateOf(a.demand).size
		count := a.count
		if a.phase != asking || a.isForMaster {
			count = 1
		} else if count == 0 {
			count = endless
		}
		job.Tasks = []scheduler.Task{{Size: fs.sizeOf(size), Count: count, Duration: scheduler.Horizon}}
		fs.askers++
		if !a.isForMaster && a.phase == asking {
			piece = size // The containers that it holds are likely to be like those that it asks for.
		}
	}
	if a == nil {
		fs.hasIdleMaster = fs.hasIdleMaster || !own.masters.IsZero()
	} else {
		fs.waitingMasters = fs.waitingMasters.Add(own.masters)
	}
	held := fs.place(own.masters.Least(own.all), fs.minAllocation, true)
	held = append(held, fs.place(own.all.Sub(own.masters.Least(own.all)), piece, false)...)
	fs.Jobs, fs.applications, fs.held = append(fs.Jobs, job), append(fs.applications, a), append(fs.held, held)
}

func (fs *forecastSetup) sizeOf(size capacity.Resource) int { return intern(fs.sizes, &fs.Sizes, size) }

// place cuts an amount into containers of at most the given size, and deals them to the nodes in turn. It has to
// guess, since the answers say only how much each node has in use, and not where any container is.
func (fs *forecastSetup) place(amount, size capacity.Resource, areMasters bool) (held []scheduler.Held) {
	for amount.MemoryMB > 0 {
		node, room := fs.nodeWithRoom()
		memory := min(size.MemoryMB, amount.MemoryMB, room)
		piece := amount.Scale(float64(memory)/float64(amount.MemoryMB)).With(0, memory)
		amount, fs.unplaced[node] = amount.Sub(piece), fs.unplaced[node].Sub(piece)
		if !fs.partition(fs.label).knowsFree {
			fs.Nodes[node].Allocated = fs.Nodes[node].Allocated.Add(piece)
		}
		held = append(held, scheduler.Held{Node: node, Size: fs.sizeOf(piece), IsMaster: areMasters, Left: scheduler.Never})
	}
	return held
}

// nodeWithRoom returns the next node that can hold more, and how much more memory it can hold. Once all are full, it
// returns the first node with no bound.
func (fs *forecastSetup) nodeWithRoom() (node int, room int64) {
	for len(fs.unfilled) > 0 {
		node, fs.unfilled = fs.unfilled[0], fs.unfilled[1:]
		room = fs.unplaced[node].MemoryMB
		if !fs.partition(fs.label).knowsFree {
			room += fs.Nodes[node].Total.MemoryMB
		}
		if room > 0 {
			fs.unfilled = append(fs.unfilled, node)
			return node, room
		}
	}
	return 0, math.MaxInt64
}

// scheduleEnds sets when each running task ends. Every job loses its tasks at an even rate, as it would if all tasks
// ran equally long. For example, a job of 4 tasks loses them at 1/4, 2/4, 3/4 and 4/4 of the way, and a job of 2 at
// 2/4 and 4/4. Masters never end.
func (fs *forecastSetup) scheduleEnds() {
	type ending struct {
		held *scheduler.Held
		at   float64
	}
	var endings []ending
	for _, held := range fs.held {
		for i := range held {
			if !held[i].IsMaster {
				endings = append(endings, ending{&held[i], float64(i+1) / float64(len(held))})
			}
		}
	}
	slices.SortStableFunc(endings, func(a, b ending) int { return cmp.Compare(a.at, b.at) })
	for i, e := range endings {
		e.held.Left = firstPeriod + time.Duration(i)*betweenEnds + 1
	}
	fs.tasks = len(endings)
}

// intern returns the index of value in list, and appends it first if it is new.
func intern[T comparable](indexes map[T]int, list *[]T, value T) int {
	if _, known := indexes[value]; !known {
		indexes[value], *list = len(*list), append(*list, value)
	}
	return indexes[value]
}
