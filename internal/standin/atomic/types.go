package atomic

import "sync/atomic"

// These stand in for the standard types of the same names.
type (
	Int32   = number[int32, atomic.Int32, *atomic.Int32]
	Int64   = number[int64, atomic.Int64, *atomic.Int64]
	Uint32  = number[uint32, atomic.Uint32, *atomic.Uint32]
	Uint64  = number[uint64, atomic.Uint64, *atomic.Uint64]
	Uintptr = number[uintptr, atomic.Uintptr, *atomic.Uintptr]

	Bool struct {
		cell[bool, atomic.Bool, *atomic.Bool]
	}
	Value struct {
		cell[any, atomic.Value, *atomic.Value]
	}
	Pointer[T any] struct {
		cell[*T, atomic.Pointer[T], *atomic.Pointer[T]]
	}
)

type realCell[T, Real any] interface {
	*Real
	Load() T
	Store(T)
	Swap(T) T
	CompareAndSwap(old, value T) bool
}

type cell[T, Real any, P realCell[T, Real]] struct{ real Real }

func (c *cell[T, Real, P]) Load() T {
	defer pointsAround()()
	return P(&c.real).Load()
}

func (c *cell[T, Real, P]) Store(value T) {
	defer pointsAround()()
	P(&c.real).Store(value)
}

func (c *cell[T, Real, P]) Swap(value T) T {
	defer pointsAround()()
	return P(&c.real).Swap(value)
}

func (c *cell[T, Real, P]) CompareAndSwap(old, value T) bool {
	defer pointsAround()()
	return P(&c.real).CompareAndSwap(old, value)
}

type realNumber[T, Real any] interface {
	realCell[T, Real]
	Add(T) T
	And(T) T
	Or(T) T
}

type number[T, Real any, P realNumber[T, Real]] struct{ cell[T, Real, P] }

func (n *number[T, Real, P]) Add(delta T) T {
	defer pointsAround()()
	return P(&n.real).Add(delta)
}

func (n *number[T, Real, P]) And(mask T) T {
	defer pointsAround()()
	return P(&n.real).And(mask)
}

func (n *number[T, Real, P]) Or(mask T) T {
	defer pointsAround()()
	return P(&n.real).Or(mask)
}
