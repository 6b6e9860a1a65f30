package nodeset

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
)

// Ranking keeps a binary heap of entries for each [capacity.Order]. Writers
// only list the nodes that they changed, each once, and Repair re-ranks those.
// So a node costs nothing further until somebody asks for the best ones.
//
// Note may be called at any time. Repair must exclude other calls of Repair and
// of Nominate. The zero value is ready.
type Ranking struct {
	heaps [2][]ranked

	_         [64]byte
	unranked  atomic.Pointer[Entry] // a stack, through Entry.nextUnranked
	removals  atomic.Int32          // among them
	allowance atomic.Int32          // of removals, beyond fewRemovals
	_         [48]byte
}

// Removed nodes hold on to their memory until the next repair. That is overdue
// once they outnumber fewRemovals and half of the ranked nodes.
const fewRemovals = 64

// Note lists an entry that was added, edited or retired. The caller still keeps
// other writers of that node out, so the next of them finds it listed.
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
func (r *Ranking) Overdue() bool { return r.removals.Load() > fewRemovals+r.allowance.Load() }

// Repair brings in every change that was noted before the call. The caller must
// hold no entry's lock.
func (r *Ranking) Repair() {
	if !r.Stale() {
		return
	}
	if r.removals.Load() != 0 {
		r.removals.Store(0)
		defer func() { r.allowance.Store(int32(len(r.heaps[0]) / 2)) }()
	}
	for e := r.unranked.Swap(nil); e != nil; {
		e.Lock()
		node, next := e.look(), e.nextUnranked
		e.unranked, e.nextUnranked = false, nil
		e.Unlock()
		r.rerank(e, node)
		e = next
	}
}

// rerank ranks e by node, or drops it if that is nil.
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
			r.settle(order, len(r.heaps[order])-1, rankOf(order, e))
		case node == nil:
			r.drop(order, e)
		case order.Key(node) != order.Key(before):
			r.settle(order, int(e.rank[order]), rankOf(order, e))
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
		r.settle(order, int(e.rank[order]), moved)
	}
}

// ranked carries its key along, so that comparing seldom follows a pointer.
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

// settle fills the hole at i, moving it up or down to where item belongs.
func (r *Ranking) settle(order capacity.Order, i int, item ranked) {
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

// Nominate offers list the nodes that could belong on it, as Repair last saw
// them. It goes down the heap level by level, and never below a node that the
// list turns away.
func (r *Ranking) Nominate(list *Shortlist) {
	heap := r.heaps[list.order]
	next := append(make([]int, 0, 64), 0)
	for at := 0; at < len(next) && next[at] < len(heap); at++ {
		if i := next[at]; !list.outranks(heap[i].memory) && list.Offer(heap[i].entry.ranked) {
			next = append(next, 2*i+1, 2*i+2)
		}
	}
}
