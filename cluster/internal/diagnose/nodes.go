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
	total   capacity.Resource
	hasSize bool // It is set if total is known.

	nodes []capacity.Resource // These are the nodes' sizes. It is nil if only total is known.
	// knowsFree is set if /nodes showed what each node has free. Otherwise the next two fields are not used, and what
	// is held is taken to be spread evenly over the nodes.
	knowsFree   bool
	nodesByFree map[capacity.Resource]int64 // It counts the nodes by the amount that they have free.
	freeByNode  []capacity.Resource         // It holds what each node has free, in the order of nodes.
	batches     []containerBatch            // These are the holdings whose containers have a known size.

	// The remaining fields are caches, which are filled when they are first needed.
	rooms     map[capacity.Resource]room
	largest   *capacity.Resource
	borrowers []*queue
	ailing    *string
	forecasts map[variant]*forecast
}

// containerBatch is a number of containers of one size.
type containerBatch struct {
	count int64
	size  capacity.Resource
}

// room is what the nodes have for containers of one size.
type room struct {
	slots    int64             // This many more containers fit on the nodes.
	roomiest capacity.Resource // The node with the most free memory has this much left.
}

// partition returns the partition of a label, and adds it if it is new. If /nodes was read and shows no node with the
// label, the new partition is known to be empty. Otherwise its size is unknown.
func (c *Cluster) partition(label string) *partition {
	if c.partitions[label] == nil {
		c.partitions[label] = &partition{hasSize: c.answers.HasNodes}
	}
	return c.partitions[label]
}

// SetNodes replaces a partition's nodes. Their sum must already be the partition's total. If nodes is nil, only that
// total is known.
func (c *Cluster) SetNodes(label string, nodes []capacity.Resource) {
	p := c.partition(label)
	p.nodes, p.knowsFree = nodes, false
}

func (c *Cluster) takeNodes() {
	sums := amounts{}
	for _, n := range c.answers.Nodes {
		if !n.IsSchedulable() {
			continue
		}
		p := c.partition(n.Partition)
		if !p.knowsFree {
			p.knowsFree, p.nodesByFree = true, map[capacity.Resource]int64{}
		}
		p.nodes, p.freeByNode = append(p.nodes, n.Total), append(p.freeByNode, n.Free)
		p.nodesByFree[c.Counted(n.Free)]++
		sums.add(n.Partition, n.Total)
	}
	served := c.answers.Totals()
	for _, label := range slices.Sorted(maps.Keys(served)) {
		if c.answers.HasNodes && sums[label].MemoryMB != served[label].MemoryMB {
			c.warn("the nodes of %s add up to %s, and the scheduler has %s: the nodes are left out, "+
				"as they are not all there or not of the same moment", PartitionName(label),
				c.types.Format(sums[label]), c.types.Format(served[label]))
			c.SetNodes(label, nil)
		}
	}
}

// largestNode returns the most of each resource that any node has. Where a partition's nodes are not known, its total
// serves as an upper bound.
func (c *Cluster) largestNode() (largest capacity.Resource) {
	for _, p := range c.partitions {
		if p.largest == nil {
			p.largest = new(p.largestNode())
		}
		largest = largest.Most(*p.largest)
	}
	// Zero memory or vcores means that a description left them out, so they bound nothing. In a cluster with no nodes,
	// no resource is bounded, and the configured maximum allocation stands.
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
	free, alike := p.nodesByFree, int64(0)
	if !p.knowsFree {
		free, alike = c.spread(label, size)
	}
	r := room{slots: -alike}
	for left, nodes := range free {
		slots := slotsIn(left, size)
		r.slots += slots * nodes
		if !p.knowsFree {
			left = left.Sub(size.Scale(float64(slots))) // The node has this much left once its slots are filled.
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

// spread estimates what each node has free, where no answer shows it. It deals what is held over the nodes in turn, as
// their heartbeats would, and counts the nodes by what they have left. Containers of the size in question are not
// dealt out but counted in alike, since each of them takes one slot wherever it is.
//
// For example, take 2 nodes of 8 GB, which hold one master of 2 GB and two containers of 3 GB. For a size of 3 GB, the
// nodes have 6 GB and 8 GB free, and alike is 2. That makes 4 slots, of which 2 are left.
func (c *Cluster) spread(label string, size capacity.Resource) (free map[capacity.Resource]int64, alike int64) {
	p := c.partition(label)
	nodes, count := slices.Clone(p.nodes), int64(len(p.nodes))
	loose := c.root.used[label]
	var onEach capacity.Resource
	var next int64
	for _, each := range p.batches {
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
		share := loose.Most(capacity.Resource{}).Scale(part * (1 + 1e-12)).RoundDown(c.minAllocation)
		free[c.Counted(left.Sub(onEach).Sub(share).Most(capacity.Resource{}))]++
	}
	return free, alike
}

// lostNodes says what has become of the nodes that the scheduler does not count.
func (c *Cluster) lostNodes() string {
	return c.describeNodes(func(n dump.Node) bool { return !n.IsSchedulable() })
}

// ailingNodes describes the unhealthy and lost nodes that may belong to a partition. Hadoop shows no label for such
// nodes, so those without one are included for every partition.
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
	for _, n := range c.answers.Nodes {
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
		display.List(counts), display.Plural(len(c.answers.Nodes), "node"), health)
}
