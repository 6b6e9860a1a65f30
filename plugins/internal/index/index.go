// Package index finds users and nodes by name. It is a hash table that any number of goroutines
// can search with no lock and no write, while one at a time changes it.
//
// A placement looks up four or five names, and would spend a third of its time on them with a general
// concurrent map.
package index

import (
	"math/bits"
	"slices"
	"sync/atomic"
)

// Index maps names to values. Find may be called at any time, and is linearizable. The caller must hold a lock
// of its own around every other method. The zero value is an empty index.
type Index[T any] struct {
	// table is replaced to grow or shrink. The old one never changes again, so a
	// search that still has it gets the answer of the instant when it was replaced.
	table atomic.Pointer[table[T]]

	_ [56]byte // This keeps the fields below off the cache line that every search reads.
	// entries are mostly in the order in which they were added, which is also their order in memory. Visiting
	// them in that order is several times as fast as following the table.
	entries []*entry[T]
	// used counts the slots that are not nil, including those that point to removed.
	used int
	// A slot points to removed once its entry is gone, so that a search continues past it.
	removed entry[T]
}

// table keeps each entry in the first free slot from its hash on. At least half of its slots are nil.
type table[T any] struct {
	hasher
	slots []atomic.Pointer[entry[T]] // Its length is a power of two.
}

// An entry is hardly ever written, so every core can keep a copy of its cache line.
type entry[T any] struct {
	key   key
	name  string
	value *T
	place int // This is its position in Index.entries. A search does not read it.
}

func (e *entry[T]) has(k key, name string) bool {
	return e.key == k && len(e.name) == len(name) && (len(name) <= longestWhole || e.name == name)
}

const fewestSlots = 8

// Find returns the value of a name, or nil.
func (x *Index[T]) Find(name string) *T {
	t := x.table.Load()
	if t == nil {
		return nil
	}
	k := t.key(name)
	for i := t.hash(k); ; i++ {
		switch e := t.slot(i).Load(); {
		case e == nil:
			return nil
		case e.has(k, name):
			return e.value
		}
	}
}

func (t *table[T]) slot(i uint64) *atomic.Pointer[entry[T]] {
	return &t.slots[i&uint64(len(t.slots)-1)]
}

// Add enters a name that the index does not have.
func (x *Index[T]) Add(name string, value *T) {
	t := x.table.Load()
	if t == nil || 2*x.used >= len(t.slots) {
		t = x.rebuild(t)
	}
	e := &entry[T]{t.key(name), name, value, len(x.entries)}
	x.entries = append(x.entries, e)
	x.put(t, e)
}

func (x *Index[T]) put(t *table[T], e *entry[T]) {
	i := t.hash(e.key)
	for taken := t.slot(i).Load(); taken != nil && taken != &x.removed; taken = t.slot(i).Load() {
		i++
	}
	if t.slot(i).Swap(e) == nil {
		x.used++
	}
}

// Remove takes out a name that the index has.
func (x *Index[T]) Remove(name string) {
	t := x.table.Load()
	k := t.key(name)
	i := t.hash(k)
	for !t.slot(i).Load().has(k, name) {
		i++
	}
	x.unlist(t.slot(i).Load())
	if t.slot(i+1).Load() == nil { // No search needs to get past this slot, so it can be emptied.
		t.slot(i).Store(nil)
		x.used--
	} else {
		t.slot(i).Store(&x.removed)
	}
	if len(t.slots) > fewestSlots && 16*x.Len() < len(t.slots) {
		x.entries = slices.Clone(x.entries)
		x.rebuild(t)
	}
}

func (x *Index[T]) unlist(e *entry[T]) {
	last := len(x.entries) - 1
	moved := x.entries[last]
	x.entries[e.place], moved.place = moved, e.place
	x.entries[last] = nil
	x.entries = x.entries[:last]
}

// rebuild moves the entries into a new table, of which they fill a sixth to a third.
func (x *Index[T]) rebuild(old *table[T]) *table[T] {
	if old == nil {
		old = &table[T]{hasher: newHasher()}
	}
	size := max(1<<bits.Len(uint(3*x.Len())), fewestSlots)
	t := &table[T]{old.hasher, make([]atomic.Pointer[entry[T]], size)}
	x.used = 0
	for _, e := range x.entries {
		x.put(t, e)
	}
	x.table.Store(t)
	return t
}

// Len returns the number of names.
func (x *Index[T]) Len() int { return len(x.entries) }

// All yields every name and its value, in no particular order.
func (x *Index[T]) All(yield func(string, *T) bool) {
	for _, e := range x.entries {
		if !yield(e.name, e.value) {
			return
		}
	}
}
