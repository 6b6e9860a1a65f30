// Command headroom-plugin-sharded serves package sharded to the harness.
package main

import (
	"errors"
	"flag"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/sdk"
	"github.com/headroom/headroom/plugins/sharded"
)

func main() {
	options := sharded.DefaultOptions()
	flag.IntVar(&options.Shards, "shards", options.Shards, "the number of shards of the node tracker, "+
		"and the most processors to which a users manager lends credit")
	sdk.Serve("sharded", func(clock capacity.Clock) (capacity.Implementation, error) {
		// Open would take 0 for the default number, while the run would record 0.
		if options.Shards == 0 {
			return capacity.Implementation{}, errors.New("shards is 0, and must be from 1 to 1024")
		}
		return sharded.Open(clock, options)
	})
}
