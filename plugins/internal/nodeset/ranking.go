package nodeset

import "github.com/headroom/headroom/capacity"

// ranked carries its key along, so that comparing seldom follows a pointer.
type ranked struct {
	memory, vcores int64
	entry          *Entry
}

func rankOf(order capacity.Order, e *Entry, node *capacity.Node) ranked {
	key := order.Key(node)
	return ranked{key.MemoryMB, key.VCores, e}
}

// before agrees with [capacity.Order.Compare].
func (a *ranked) before(b *ranked) bool {
	if a.memory != b.memory {
		return a.memory < b.memory
	}
	if a.vcores != b.vcores {
		return a.vcores < b.vcores
	}
	return a.entry.id < b.entry.id
}

// Rankings keeps a binary heap of entries for each [capacity.Order]. A change
// costs O(log n) at worst and O(1) on average. Its zero value is ready.
type Rankings [2][]ranked

// Add ranks e, whose state is node.
func (r *Rankings) Add(e *Entry, node *capacity.Node) {
	for order := range capacity.Order(len(r)) {
		r[order] = append(r[order], ranked{})
		r.settle(order, len(r[order])-1, rankOf(order, e, node))
	}
}

// Remove undoes Add.
func (r *Rankings) Remove(e *Entry) {
	for order := range capacity.Order(len(r)) {
		last := len(r[order]) - 1
		moved := r[order][last]
		r[order][last] = ranked{}
		if r[order] = r[order][:last]; moved.entry != e {
			r.settle(order, int(e.rank[order]), moved)
		}
	}
}

// Update re-ranks e, whose state has gone from before to after.
func (r *Rankings) Update(e *Entry, before, after *capacity.Node) {
	for order := range capacity.Order(len(r)) {
		if now := rankOf(order, e, after); now != rankOf(order, e, before) {
			r.settle(order, int(e.rank[order]), now)
		}
	}
}

// settle fills the hole at i, moving it up or down to where item belongs.
func (r *Rankings) settle(order capacity.Order, i int, item ranked) {
	heap := r[order]
	fill := func(with ranked) { heap[i], with.entry.rank[order] = with, int32(i) }
	for ; i > 0 && item.before(&heap[(i-1)/2]); i = (i - 1) / 2 {
		fill(heap[(i-1)/2])
	}
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&item) {
			break
		}
		fill(heap[child])
	}
	fill(item)
}

// Nominate offers list the nodes that could belong on it. It goes down the heap
// level by level, and never below a node that the list turns away.
func (r *Rankings) Nominate(list *Shortlist) {
	heap := r[list.order]
	next := append(make([]int, 0, 64), 0)
	for at := 0; at < len(next) && next[at] < len(heap); at++ {
		if i := next[at]; !list.outranks(heap[i].memory) && list.Offer(heap[i].entry.Node.Load()) {
			next = append(next, 2*i+1, 2*i+2)
		}
	}
}
