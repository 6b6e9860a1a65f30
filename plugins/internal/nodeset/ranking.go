package nodeset

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
)

// Ranking keeps a binary heap of entries for each [capacity.Order]. A writer only puts the node that it changed
// on a list, and Repair re-ranks the listed nodes. A node is listed at most once, so further writes to it cost
// nothing here until somebody asks for the best nodes.
//
// Note may be called at any time. Repair must exclude other calls of Repair and
// of Nominate. The zero value is ready.
type Ranking struct {
	heaps [2][]ranked

	_             [64]byte
	unranked      atomic.Pointer[Entry] // This is a stack, linked through Entry.nextUnranked.
	removals      atomic.Int32          // It counts the nodes retired since the last repair.
	extraRemovals atomic.Int32          // It is half the ranked nodes, as of the last repair with removals.
	_             [48]byte
}

// A removed node's memory is not freed until the next repair. So a repair is overdue once the removals exceed
// fewRemovals plus half of the ranked nodes. With 1,000 ranked nodes, that is after 564 removals.
const fewRemovals = 64

// Note lists an entry that was added, edited or retired. The caller must still be excluding other writers of
// that node, so that the next writer finds it listed.
func (r *Ranking) Note(e *Entry) {
	if e.stage == retired {
		r.removals.Add(1)
	}
	if e.unranked {
		return
	}
	e.unranked = true
	for {
		e.nextUnranked = r.unranked.Load()
		if r.unranked.CompareAndSwap(e.nextUnranked, e) {
			return
		}
	}
}

// Stale reports whether Repair has anything to do.
func (r *Ranking) Stale() bool { return r.unranked.Load() != nil }

// Overdue reports whether Repair should be called even if nobody asks for the best nodes.
func (r *Ranking) Overdue() bool { return r.removals.Load() > fewRemovals+r.extraRemovals.Load() }

// Repair brings in every change that was noted before the call. The caller must
// hold no entry's lock.
func (r *Ranking) Repair() {
	if !r.Stale() {
		return
	}
	if r.removals.Load() != 0 {
		r.removals.Store(0)
		defer func() { r.extraRemovals.Store(int32(len(r.heaps[0]) / 2)) }()
	}
	for e := r.unranked.Swap(nil); e != nil; {
		e.Lock()
		node, next := e.nodeLocked(), e.nextUnranked
		e.unranked, e.nextUnranked = false, nil
		e.Unlock()
		r.rerank(e, node)
		e = next
	}
}

// rerank moves e to the place that the state node gives it, or drops e if node is nil.
func (r *Ranking) rerank(e *Entry, node *capacity.Node) {
	before := e.ranked
	if node != nil {
		e.ranked = node
	}
	for order := range capacity.Order(len(r.heaps)) {
		switch {
		case before == nil && node == nil:
		case before == nil:
			r.heaps[order] = append(r.heaps[order], ranked{})
			r.sift(order, len(r.heaps[order])-1, rankOf(order, e))
		case node == nil:
			r.drop(order, e)
		case order.Key(node) != order.Key(before):
			r.sift(order, int(e.rank[order]), rankOf(order, e))
		}
	}
}

func (r *Ranking) drop(order capacity.Order, e *Entry) {
	heap := r.heaps[order]
	last := len(heap) - 1
	moved := heap[last]
	heap[last] = ranked{}
	r.heaps[order] = heap[:last]
	if moved.entry != e {
		r.sift(order, int(e.rank[order]), moved)
	}
}

// ranked is an element of a heap. It has a copy of its key, so that a comparison seldom follows a pointer.
type ranked struct {
	memory, vcores int64
	entry          *Entry
}

func rankOf(order capacity.Order, e *Entry) ranked {
	key := order.Key(e.ranked)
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

// sift puts item into the heap. It starts at the vacant position i, and moves up or down to where item belongs.
func (r *Ranking) sift(order capacity.Order, i int, item ranked) {
	heap := r.heaps[order]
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

// Nominate offers the shortlist every node that could belong on it, in the state that Repair last saw. It goes
// down the heap level by level. It skips everything below a node that the list rejects, since those nodes are
// worse.
func (r *Ranking) Nominate(list *Shortlist) {
	heap := r.heaps[list.order]
	next := append(make([]int, 0, 64), 0)
	for at := 0; at < len(next) && next[at] < len(heap); at++ {
		if i := next[at]; !list.outranks(heap[i].memory) && list.Offer(heap[i].entry.ranked) {
			next = append(next, 2*i+1, 2*i+2)
		}
	}
}
