package diagnose

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/internal/display"
)

// partition is the nodes that have one label.
type partition struct {
	total capacity.Resource
	sized bool // total is known

	nodes []capacity.Resource // their sizes; nil if only total is known
	// placed is set if free is what each node has left. Otherwise what is held counts as spread evenly.
	placed bool
	free   map[capacity.Resource]int64 // how many nodes have so much
	left   []capacity.Resource         // what each has
	pieces []piece                     // what is known to be held in whole containers

	rooms   map[capacity.Resource]room // by the size asked for
	largest *capacity.Resource
	holders []*queue
	ailing  *string
	plays   map[variant]*play
}

type piece struct {
	count int64
	size  capacity.Resource
}

// room is what the nodes have for containers of one size.
type room struct {
	slots    int64
	roomiest capacity.Resource // what the node with the most free memory has left
}

// partition knows that a label has no nodes if the ResourceManager shows none with it.
func (c *Cluster) partition(label string) *partition {
	if c.partitions[label] == nil {
		c.partitions[label] = &partition{sized: c.state.HasNodes}
	}
	return c.partitions[label]
}

// SetNodes replaces a partition's nodes. Their sum is its total already. Without any, only that is known.
func (c *Cluster) SetNodes(label string, nodes []capacity.Resource) {
	p := c.partition(label)
	p.nodes, p.placed = nodes, false
}

func (c *Cluster) takeNodes() {
	sums := amounts{}
	for _, n := range c.state.Nodes {
		if !n.IsSchedulable() {
			continue
		}
		p := c.partition(n.Partition)
		if !p.placed {
			p.placed, p.free = true, map[capacity.Resource]int64{}
		}
		p.nodes, p.left = append(p.nodes, n.Total), append(p.left, n.Free)
		p.free[c.Counted(n.Free)]++
		sums.add(n.Partition, n.Total)
	}
	served := c.state.Totals()
	for _, label := range slices.Sorted(maps.Keys(served)) {
		if c.state.HasNodes && sums[label].MemoryMB != served[label].MemoryMB {
			c.warn("the nodes of %s add up to %s, and the scheduler has %s: the nodes are left out, "+
				"as they are not all there or not of the same moment", PartitionName(label),
				c.types.Format(sums[label]), c.types.Format(served[label]))
			c.SetNodes(label, nil)
		}
	}
}

// largestNode returns the most of each resource that any node has, or a bound on that.
func (c *Cluster) largestNode() (largest capacity.Resource) {
	for _, p := range c.partitions {
		if p.largest == nil {
			p.largest = new(p.largestNode())
		}
		largest = largest.Most(*p.largest)
	}
	// A description may leave out a resource, and with no nodes the configured maximum stands.
	for i := range capacity.Dimensions {
		if largest.At(i) == 0 && (i < 2 || c.whole.IsZero()) {
			largest = largest.With(i, capacity.MaxAmount)
		}
	}
	return largest
}

func (p *partition) largestNode() (largest capacity.Resource) {
	if p.nodes == nil {
		return p.total
	}
	for _, size := range p.nodes {
		largest = largest.Most(size)
	}
	return largest
}

func (c *Cluster) roomFor(label string, size capacity.Resource) room {
	p, size := c.partition(label), c.Counted(size)
	if known, found := p.rooms[size]; found {
		return known
	}
	free, alike := p.free, int64(0)
	if !p.placed {
		free, alike = c.spread(label, size)
	}
	r := room{slots: -alike}
	for left, nodes := range free {
		slots := slotsIn(left, size)
		r.slots += slots * nodes
		if !p.placed {
			left = left.Sub(size.Scale(float64(slots))) // as it is once there is no slot
		}
		if left.MemoryMB > r.roomiest.MemoryMB || left.MemoryMB == r.roomiest.MemoryMB && left.VCores > r.roomiest.VCores {
			r.roomiest = left
		}
	}
	if p.rooms == nil {
		p.rooms = map[capacity.Resource]room{}
	}
	p.rooms[size] = r
	return r
}

func slotsIn(free, size capacity.Resource) int64 {
	slots := int64(math.MaxInt32)
	for i := range capacity.Dimensions {
		if size.At(i) > 0 {
			slots = min(slots, free.At(i)/size.At(i))
		}
	}
	return slots
}

// spread deals what is held over the nodes, as their heartbeats do in turn. The containers
// of the size in question are only counted, since each takes one slot wherever it is.
func (c *Cluster) spread(label string, size capacity.Resource) (free map[capacity.Resource]int64, alike int64) {
	p := c.partition(label)
	nodes, count := slices.Clone(p.nodes), int64(len(p.nodes))
	loose := c.root.used[label]
	var onEach capacity.Resource
	var next int64
	for _, each := range p.pieces {
		loose = loose.Sub(each.size.Scale(float64(each.count)))
		if c.Counted(each.size) == size {
			alike += each.count
			continue
		}
		onEach = onEach.Add(each.size.Scale(float64(each.count / count)))
		for range each.count % count {
			nodes[next] = nodes[next].Sub(each.size)
			next = (next + 1) % count
		}
	}
	free = map[capacity.Resource]int64{}
	for i, left := range nodes {
		part := float64(p.nodes[i].MemoryMB) / float64(max(p.total.MemoryMB, 1))
		// The margin keeps a third of 3 from being 0.999.
		share := loose.Most(capacity.Resource{}).Scale(part * (1 + 1e-12)).RoundDown(c.step)
		free[c.Counted(left.Sub(onEach).Sub(share).Most(capacity.Resource{}))]++
	}
	return free, alike
}

// lostNodes says what has become of the nodes that the scheduler does not count.
func (c *Cluster) lostNodes() string {
	return c.describeNodes(func(n dump.Node) bool { return !n.IsSchedulable() })
}

// ailingNodes names the nodes that a partition lacks though nobody has taken them out. Hadoop shows no label for those.
func (c *Cluster) ailingNodes(label string) string {
	p := c.partition(label)
	if p.ailing == nil {
		p.ailing = new(c.describeNodes(func(n dump.Node) bool {
			return (n.State == "UNHEALTHY" || n.State == "LOST") && (n.Partition == label || n.Partition == "")
		}))
	}
	return *p.ailing
}

func (c *Cluster) describeNodes(isMeant func(dump.Node) bool) string {
	byState, health := map[string]int{}, ""
	for _, n := range c.state.Nodes {
		if isMeant(n) {
			byState[n.State]++
			if health == "" && n.Health != "" {
				health = fmt.Sprintf(" One reports %.200q.", n.Health)
			}
		}
	}
	var counts []string
	for _, state := range slices.Sorted(maps.Keys(byState)) {
		counts = append(counts, display.Count(byState[state])+" "+state)
	}
	if counts == nil {
		return ""
	}
	return fmt.Sprintf(" The ResourceManager lists %s among %s.%s",
		display.List(counts), display.Plural(len(c.state.Nodes), "node"), health)
}
