// Command headroom-plugin-empty serves package reference to the harness.
package main

import (
	"flag"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/reference"
	"github.com/headroom/headroom/plugins/sdk"
)

func main() {
	isBare := flag.Bool("bare", false, "keep a lock and a counter for each user and node")
	sdk.Serve("empty", func(capacity.Clock) (capacity.Implementation, error) {
		if *isBare {
			return reference.Bare(), nil
		}
		return reference.Empty(), nil
	})
}
