// Command headroom-plugin-locking serves package locking to the harness.
package main

import (
	"flag"
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/plugins/sdk"
)

func main() {
	cache := flag.String("cache", "on", "on, or off to recompute the limit on every read")
	sdk.Serve("locking", func(clock capacity.Clock) (capacity.Implementation, error) {
		if *cache != "on" && *cache != "off" {
			return capacity.Implementation{}, fmt.Errorf("cache is %q, and must be on or off", *cache)
		}
		return locking.Open(clock, locking.Options{NoCache: *cache == "off"}), nil
	})
}
