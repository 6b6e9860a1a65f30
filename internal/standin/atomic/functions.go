// Package atomic stands in for sync/atomic in a plugin that is built for controlled interleavings. Each operation
// is the real one, with a scheduling point before it and another after it. The second point lets other threads run
// before any plain code that follows.
package atomic

import (
	"sync/atomic"

	"github.com/headroom/headroom/internal/schedule"
)

// pointsAround is a scheduling point, and returns a function that is another. So "defer pointsAround()()" lets
// other threads run just before and just after the body of the calling function.
func pointsAround() func() {
	schedule.Point()
	return schedule.Point
}

// Each of the next four functions wraps the standard functions of one signature in scheduling points.

func load[T any](real func(*T) T) func(*T) T {
	return func(address *T) T {
		defer pointsAround()()
		return real(address)
	}
}

func store[T any](real func(*T, T)) func(*T, T) {
	return func(address *T, value T) {
		defer pointsAround()()
		real(address, value)
	}
}

func change[T any](real func(*T, T) T) func(*T, T) T {
	return func(address *T, operand T) T {
		defer pointsAround()()
		return real(address, operand)
	}
}

func compareAndSwap[T any](real func(*T, T, T) bool) func(*T, T, T) bool {
	return func(address *T, old, value T) bool {
		defer pointsAround()()
		return real(address, old, value)
	}
}

// These stand in for the standard functions of the same names.
var (
	LoadInt32           = load(atomic.LoadInt32)
	StoreInt32          = store(atomic.StoreInt32)
	SwapInt32           = change(atomic.SwapInt32)
	CompareAndSwapInt32 = compareAndSwap(atomic.CompareAndSwapInt32)
	AddInt32            = change(atomic.AddInt32)
	AndInt32            = change(atomic.AndInt32)
	OrInt32             = change(atomic.OrInt32)

	LoadInt64           = load(atomic.LoadInt64)
	StoreInt64          = store(atomic.StoreInt64)
	SwapInt64           = change(atomic.SwapInt64)
	CompareAndSwapInt64 = compareAndSwap(atomic.CompareAndSwapInt64)
	AddInt64            = change(atomic.AddInt64)
	AndInt64            = change(atomic.AndInt64)
	OrInt64             = change(atomic.OrInt64)

	LoadUint32           = load(atomic.LoadUint32)
	StoreUint32          = store(atomic.StoreUint32)
	SwapUint32           = change(atomic.SwapUint32)
	CompareAndSwapUint32 = compareAndSwap(atomic.CompareAndSwapUint32)
	AddUint32            = change(atomic.AddUint32)
	AndUint32            = change(atomic.AndUint32)
	OrUint32             = change(atomic.OrUint32)

	LoadUint64           = load(atomic.LoadUint64)
	StoreUint64          = store(atomic.StoreUint64)
	SwapUint64           = change(atomic.SwapUint64)
	CompareAndSwapUint64 = compareAndSwap(atomic.CompareAndSwapUint64)
	AddUint64            = change(atomic.AddUint64)
	AndUint64            = change(atomic.AndUint64)
	OrUint64             = change(atomic.OrUint64)

	LoadUintptr           = load(atomic.LoadUintptr)
	StoreUintptr          = store(atomic.StoreUintptr)
	SwapUintptr           = change(atomic.SwapUintptr)
	CompareAndSwapUintptr = compareAndSwap(atomic.CompareAndSwapUintptr)
	AddUintptr            = change(atomic.AddUintptr)
	AndUintptr            = change(atomic.AndUintptr)
	OrUintptr             = change(atomic.OrUintptr)

	LoadPointer           = load(atomic.LoadPointer)
	StorePointer          = store(atomic.StorePointer)
	SwapPointer           = change(atomic.SwapPointer)
	CompareAndSwapPointer = compareAndSwap(atomic.CompareAndSwapPointer)
)
