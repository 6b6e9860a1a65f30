// Command headroom-plugin-sharded serves package sharded to the harness.
package main

import (
	"flag"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/sdk"
	"github.com/headroom/headroom/plugins/sharded"
)

func main() {
	options := sharded.DefaultOptions()
	flag.IntVar(&options.Shards, "shards", options.Shards, "the number of stripes")
	flag.Float64Var(&options.Slack, "slack", options.Slack, "the usage that shards may hold back, as a fraction of the queue")
	flag.DurationVar(&options.Refresh, "refresh", options.Refresh, "how long a shard may hold it back")
	sdk.Serve("sharded", func(clock capacity.Clock) (capacity.Implementation, error) {
		return sharded.Open(clock, options)
	})
}
