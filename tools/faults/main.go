// Command faults has the checker hunt each planted fault, and fails unless it
// catches them all. "make faults" runs it.
//
// The faults of headroom-plugin-faulty are for the default check. The races are
// patches to the three designs, for a check under controlled interleavings.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/headroom/headroom/plugins/faulty"
)

func main() {
	plugin := flag.String("plugin", "bin/headroom-plugin-faulty", "the path of the faulty plugin")
	seed := flag.Uint64("seed", 1, "the seed of the check")
	stress := flag.Bool("stress", true, "also show which races the default check catches")
	budget := flag.Duration("budget", 0, "how long the search for one race may take (default: as in check)")
	flag.Parse()
	if err := run(*plugin, *seed, *budget, *stress, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "faults:", err)
		os.Exit(1)
	}
}

// run hunts the faults and races that are named, or all. The names "faults" and "races" stand for all of a kind.
func run(plugin string, seed uint64, budget time.Duration, stress bool, names []string) error {
	races, err := readRaces(".")
	if err != nil {
		return err
	}
	known := []string{"faults", "races"}
	unwanted := func(kind, name string) bool {
		known = append(known, name)
		return len(names) > 0 && !slices.Contains(names, name) && !slices.Contains(names, kind)
	}
	faults := slices.DeleteFunc(faulty.Faults(), func(f faulty.Fault) bool { return unwanted("faults", f.Name) })
	races = slices.DeleteFunc(races, func(r race) bool { return unwanted("races", r.name) })
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown fault %q", name)
		}
	}

	if len(faults) > 0 {
		err = huntFaults(plugin, faults, seed)
	}
	if len(races) > 0 {
		err = errors.Join(err, huntRaces(races, seed, budget, stress))
	}
	return err
}
