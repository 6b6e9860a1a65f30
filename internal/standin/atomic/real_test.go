package atomic

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/headroom/headroom/internal/standin/standintest"
)

func numberCalls[T ~int32 | ~int64 | ~uint32 | ~uint64 | ~uintptr, N any, P realNumber[T, N]](r *rand.Rand, note func(...any)) {
	n := P(new(N))
	for range 30 {
		a, b := T(r.IntN(8)-2), T(r.IntN(8))
		[]func(){
			func() { n.Store(a) }, func() { note(n.Swap(a)) }, func() { note(n.CompareAndSwap(a, b)) },
			func() { note(n.Add(a)) }, func() { note(n.And(a)) }, func() { note(n.Or(a)) },
		}[r.IntN(6)]()
		note(n.Load())
	}
}

func valueCalls[V any, P realCell[any, V]](r *rand.Rand, note func(...any)) {
	v, values := P(new(V)), []any{nil, 1, 2, "text"}
	for range 30 {
		a, b := values[r.IntN(4)], values[r.IntN(4)]
		note(standintest.Panic([]func(){
			func() { v.Store(a) }, func() { note(v.Swap(a)) }, func() { note(v.CompareAndSwap(a, b)) },
		}[r.IntN(3)]), v.Load())
	}
}

func TestTypesAreLikeTheRealOnes(t *testing.T) {
	standintest.Compare(t, numberCalls[int32, atomic.Int32], numberCalls[int32, Int32])
	standintest.Compare(t, numberCalls[int64, atomic.Int64], numberCalls[int64, Int64])
	standintest.Compare(t, numberCalls[uint32, atomic.Uint32], numberCalls[uint32, Uint32])
	standintest.Compare(t, numberCalls[uint64, atomic.Uint64], numberCalls[uint64, Uint64])
	standintest.Compare(t, numberCalls[uintptr, atomic.Uintptr], numberCalls[uintptr, Uintptr])
	standintest.Compare(t, valueCalls[atomic.Value], valueCalls[Value])
}

func TestFunctionsAreLikeTheRealOnes(t *testing.T) {
	calls := func(changes ...func(*int64, int64) int64) standintest.Calls {
		return func(r *rand.Rand, note func(...any)) {
			var n int64
			for range 30 {
				note(changes[r.IntN(len(changes))](&n, r.Int64N(16)), n)
			}
		}
	}
	standintest.Compare(t, calls(atomic.AddInt64, atomic.SwapInt64, atomic.AndInt64, atomic.OrInt64),
		calls(AddInt64, SwapInt64, AndInt64, OrInt64))
}
