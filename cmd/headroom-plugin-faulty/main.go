// Command headroom-plugin-faulty serves package faulty to the harness.
package main

import (
	"flag"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/faulty"
	"github.com/headroom/headroom/plugins/sdk"
)

func main() {
	fault := flag.String("fault", "none", "the name of the fault to plant")
	sdk.Serve("faulty", func(clock capacity.Clock) (capacity.Implementation, error) { return faulty.Open(clock, *fault) })
}
