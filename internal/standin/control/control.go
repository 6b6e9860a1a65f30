// Package control has stand-ins for what would otherwise differ from one run to the next: goroutines, channels,
// time, random numbers and the order of maps. When a plugin is built for controlled interleavings, its source is
// rewritten to call them.
package control

import (
	oldrand "math/rand"
	"math/rand/v2"

	"github.com/headroom/headroom/internal/schedule"
)

// Go stands in for the go statement.
func Go(work func()) { schedule.Go(work) }

// At records for coverage that the thread has reached a site. It returns value unchanged, so that it can wrap an
// expression.
func At[T any](site uint32, value T) T {
	schedule.Reach(site)
	return value
}

// Computed wraps the right side of an assignment, so that another thread can run after the value is computed and
// before it is stored. That exposes a lost update in x.n = x.n + 1.
func Computed[T any](value T) T {
	schedule.FinePoint()
	return value
}

// Gosched stands in for [runtime.Gosched].
func Gosched() { schedule.GiveWay() }

// NumCPU stands in for [runtime.NumCPU].
func NumCPU() int {
	if r := schedule.Current(); r != nil {
		return r.Processors
	}
	return schedule.MostProcessors
}

// GOMAXPROCS stands in for [runtime.GOMAXPROCS]. It changes nothing.
func GOMAXPROCS(int) int { return NumCPU() }

// ProcPin and ProcUnpin stand in for the runtime's procPin and procUnpin, which some code reaches by go:linkname to
// learn which processor it is on.
func ProcPin() int { return schedule.Pin() }
func ProcUnpin()   { schedule.Unpin() }

// source draws random numbers from the current schedule. Outside a run it draws real ones.
type source struct{}

func (source) Uint64() uint64 {
	if r := schedule.Current(); r != nil {
		return r.Rand.Uint64()
	}
	return rand.Uint64()
}

func (s source) Int63() int64 { return int64(s.Uint64() >> 1) }
func (source) Seed(int64)     {}

// Rand and OldRand stand in for the functions of math/rand/v2 and math/rand.
var (
	Rand    = rand.New(source{})
	OldRand = oldrand.New(source{})
)

// N stands in for [rand.N].
func N[Int ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](
	n Int,
) Int {
	return Int(Rand.Uint64N(uint64(n)))
}
