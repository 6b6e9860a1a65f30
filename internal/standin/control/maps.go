package control

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/headroom/headroom/internal/schedule"
)

// Identity returns a string that is the same for equal values. For a pointer or a channel the string is its
// address, which differs from process to process.
func Identity[T comparable](value T) string {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String:
		return v.String()
	case reflect.Pointer, reflect.Chan:
		return fmt.Sprintf("%x", v.Pointer())
	}
	return fmt.Sprintf("%#v", value)
}

// arrivals numbers the pointers and channels that have become keys during one run.
var arrivals struct {
	run     uint64
	numbers map[unsafe.Pointer]int
}

// Keyed records that a value is being used as a map key, and returns it. Pointers and channels are then ordered by
// when they first became keys, which is repeatable, and not by their addresses.
func Keyed[T any](key T) T {
	r, v := schedule.Current(), reflect.ValueOf(key)
	if r == nil || v.Kind() != reflect.Pointer && v.Kind() != reflect.Chan {
		return key
	}
	if arrivals.run != r.Number {
		arrivals.run, arrivals.numbers = r.Number, map[unsafe.Pointer]int{}
	}
	if arrivals.numbers[v.UnsafePointer()] == 0 {
		arrivals.numbers[v.UnsafePointer()] = len(arrivals.numbers) + 1
	}
	return key
}

// rank orders the keys of a map.
type rank struct {
	number int64
	text   string
}

func rankOf[K comparable](key K) rank {
	switch v := reflect.ValueOf(key); {
	case v.CanInt():
		return rank{number: v.Int()}
	case v.CanUint():
		return rank{number: int64(v.Uint())}
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Chan:
		return rank{int64(arrivals.numbers[v.UnsafePointer()]), Identity(key)}
	}
	return rank{text: Identity(key)}
}

// keysInTurn returns a map's keys, sorted and then rotated by an amount that the schedule draws. The keys a, b and
// c may come as b, c, a. The order thus varies as a real map's does, but is the same for the same seed.
func keysInTurn[K comparable, V any](m map[K]V) []K {
	keys, r := slices.AppendSeq(make([]K, 0, len(m)), maps.Keys(m)), schedule.Current()
	if r == nil || len(keys) < 2 {
		return keys
	}
	if texts, areTexts := any(keys).([]string); areTexts {
		slices.Sort(texts)
	} else {
		ranks := make(map[K]rank, len(keys))
		for _, key := range keys {
			ranks[key] = rankOf(key)
		}
		slices.SortFunc(keys, func(a, b K) int {
			return cmp.Or(cmp.Compare(ranks[a].number, ranks[b].number), cmp.Compare(ranks[a].text, ranks[b].text))
		})
	}
	first := r.Rand.IntN(len(keys))
	return slices.Concat(keys[first:], keys[:first])
}

// MapLoop stands in for ranging over a map. It is not an iterator function, because the plugin's module may declare
// a Go version before 1.23, which cannot range over one.
type MapLoop[K comparable, V any] struct {
	Key   K
	Value V

	over map[K]V
	left []K
}

// OverMap begins a loop. Its first two results give the loop's variables their types.
func OverMap[K comparable, V any](m map[K]V) (key K, value V, loop *MapLoop[K, V]) {
	return key, value, &MapLoop[K, V]{over: m, left: keysInTurn(m)}
}

// Next moves to the next key that is still there, and reports whether there was one.
func (l *MapLoop[K, V]) Next() (found bool) {
	for ; len(l.left) > 0 && !found; l.left = l.left[1:] {
		l.Key = l.left[0]
		l.Value, found = l.over[l.Key]
	}
	return found
}

// All stands in for [maps.All].
func All[Map ~map[K]V, K comparable, V any](m Map) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, _, loop := OverMap(m); loop.Next(); {
			if !yield(loop.Key, loop.Value) {
				return
			}
		}
	}
}

// Keys stands in for [maps.Keys].
func Keys[Map ~map[K]V, K comparable, V any](m Map) iter.Seq[K] {
	return func(yield func(K) bool) { All(m)(func(key K, _ V) bool { return yield(key) }) }
}

// Values stands in for [maps.Values].
func Values[Map ~map[K]V, K comparable, V any](m Map) iter.Seq[V] {
	return func(yield func(V) bool) { All(m)(func(_ K, value V) bool { return yield(value) }) }
}
