//go:build race

package replay

import (
	"runtime"
	"sync/atomic"
)

// tick hides from the race detector. The counter would otherwise order any two calls
// that did not overlap, and the detector would see a race only if they did.
func tick(ticks *atomic.Int64) int64 {
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	return ticks.Add(1)
}
