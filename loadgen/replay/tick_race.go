//go:build race

package replay

import (
	"runtime"
	"sync/atomic"
)

// tick advances the shared counter without the race detector seeing it. The counter would otherwise order any two
// calls that did not overlap, and the detector would see a race only between calls that did.
func tick(ticks *atomic.Int64) int64 {
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	return ticks.Add(1)
}
