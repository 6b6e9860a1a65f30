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
	accountsOnly := flag.Bool("accounts-only", false, "offer neither applications nor limits")
	sdk.Serve("faulty", func(clock capacity.Clock) (capacity.Implementation, error) {
		implementation, err := faulty.Open(clock, *fault)
		if *accountsOnly {
			implementation.Lacks = append(implementation.Lacks, "submit", "start", "ask", "satisfied", "finish",
				"active-users", "active-limit", "all-limit", "may-assign", "headroom")
		}
		return implementation, err
	})
}
