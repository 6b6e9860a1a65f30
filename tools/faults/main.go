// Command faults has the default check hunt each planted fault, and fails unless
// it catches them all. "make faults" runs it.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/plugins/faulty"
	"github.com/headroom/headroom/properties"
)

// longestSequential is the most steps in which a fault that needs no race must be shown.
const longestSequential = 8

func main() {
	plugin := flag.String("plugin", "bin/headroom-plugin-faulty", "the path of the faulty plugin")
	seed := flag.Uint64("seed", 1, "the seed of the check")
	flag.Parse()
	if err := run(*plugin, *seed, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "faults:", err)
		os.Exit(1)
	}
}

// run hunts the named faults, or all.
func run(plugin string, seed uint64, names []string) error {
	faults := faulty.Faults()
	for _, name := range names {
		if !slices.ContainsFunc(faults, func(f faulty.Fault) bool { return f.Name == name }) {
			return fmt.Errorf("unknown fault %q", name)
		}
	}
	faults = slices.DeleteFunc(faults, func(f faulty.Fault) bool { return len(names) > 0 && !slices.Contains(names, f.Name) })

	const row = "%-20v %-23v %6v %8v\n"
	fmt.Printf(row, "fault", "caught by", "steps", "time")
	var caught int
	var misses []error
	for _, fault := range faults {
		began := time.Now()
		catch, err := hunt(plugin+":fault="+fault.Name, seed)
		took := time.Since(began).Round(time.Millisecond)
		if err != nil {
			fmt.Printf(row, fault.Name, "NOT CAUGHT", "", took)
			misses = append(misses, fmt.Errorf("%s: %w", fault.Name, err))
			continue
		}
		caught++
		steps := catch.Counterexample.Steps()
		fmt.Printf(row, fault.Name, catch.Guarantee, steps, took)
		if !fault.Racy && steps > longestSequential {
			misses = append(misses, fmt.Errorf("%s shrank to %d steps, and not to %d", fault.Name, steps, longestSequential))
		}
	}
	fmt.Printf("%d of %d faults caught\n", caught, len(faults))
	return errors.Join(misses...)
}

// hunt returns the violation with the shortest counterexample.
func hunt(plugin string, seed uint64) (*properties.Outcome, error) {
	specs, err := harness.Find(plugin)
	if err != nil {
		return nil, err
	}
	report, err := properties.Check(context.Background(), specs[0].Start, properties.Options{Seed: seed, FailFast: true})
	if err != nil {
		return nil, err
	}
	violations := slices.DeleteFunc(slices.Clone(report.Outcomes), func(o properties.Outcome) bool { return o.Verdict != properties.Violated })
	if len(violations) == 0 {
		return nil, fmt.Errorf("%v", report)
	}
	return new(slices.MinFunc(violations, func(a, b properties.Outcome) int {
		return cmp.Compare(a.Counterexample.Steps(), b.Counterexample.Steps())
	})), nil
}
