//go:build !race

package replay

import "sync/atomic"

func tick(ticks *atomic.Int64) int64 { return ticks.Add(1) }
