package cores

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	laps      = 15
	tripsALap = 250
	// timeLimit ends the measurement on a machine where the two threads seldom run at once.
	timeLimit = 15 * time.Millisecond
)

// CacheLine returns how long a cache line takes to pass from one core to another, or zero if two threads could not
// be run at once. The host of a virtual machine decides how far apart its cores are, so this can change severalfold
// between runs.
//
// Two threads, on the first core and the last, take turns to raise one counter. A lap is 250 round trips, so a lap
// of 25 µs gives 50 ns for one pass. A lap in which either thread lost its core is long, so the result is the median
// of the laps.
func CacheLine() time.Duration {
	if runtime.NumCPU() < 2 || runtime.GOMAXPROCS(0) < 2 {
		return 0
	}
	var (
		ball    counter
		times   []time.Duration
		playing sync.WaitGroup
	)
	ball.giveUp = time.Now().Add(timeLimit)
	sides := []func(){
		func() {
			for lap := int64(0); lap < laps; lap++ {
				began := time.Now()
				if !ball.play(2*lap*tripsALap, tripsALap) {
					return
				}
				times = append(times, time.Since(began)/(2*tripsALap))
			}
		},
		func() { ball.play(1, laps*tripsALap) },
	}
	pinnable := Pinnable()
	for i, side := range sides {
		playing.Go(func() {
			if len(pinnable) < 2 {
				side()
			} else {
				// If pinning fails, this side never plays, so there are too few laps and the result is zero.
				_ = Pinned(pinnable[i*(len(pinnable)-1)], side)
			}
		})
	}
	playing.Wait()
	if len(times) < laps {
		return 0
	}
	slices.Sort(times)
	return times[laps/2]
}

// counter has a cache line to itself.
type counter struct {
	giveUp time.Time
	_      [128]byte
	value  atomic.Int64
	_      [128]byte
}

// play raises the counter each time that it is this side's turn, and reports whether the other side kept up.
func (c *counter) play(first, turns int64) bool {
	for turn := range turns {
		mine := first + 2*turn
		for spins := 1; c.value.Load() != mine; spins++ {
			if spins%(1<<14) == 0 && time.Now().After(c.giveUp) {
				return false
			}
		}
		c.value.Store(mine + 1)
	}
	return true
}
