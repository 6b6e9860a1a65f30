// Command headroom-plugin-concurrent serves package concurrent to the harness.
package main

import (
	"flag"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/sdk"
)

func main() {
	options := concurrent.DefaultOptions()
	flag.DurationVar(&options.Refresh, "refresh", options.Refresh, "how long a write waits to reach the limits")
	sdk.Serve("concurrent", func(clock capacity.Clock) (capacity.Implementation, error) {
		return concurrent.Open(clock, options)
	})
}
