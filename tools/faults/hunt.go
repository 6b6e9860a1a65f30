package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/plugins/faulty"
	"github.com/headroom/headroom/properties"
)

// longestSequential is the most moves in which a fault that needs no race must be shown.
const longestSequential = 8

func huntFaults(plugin string, faults []faulty.Fault, seed uint64) error {
	const row = "%-20v %-23v %6v %8v\n"
	fmt.Printf(row, "fault", "caught by", "moves", "time")
	var caught int
	var misses []error
	for _, fault := range faults {
		catch, err := huntIn(plugin+":fault="+fault.Name, seed)
		if err != nil {
			fmt.Printf(row, fault.Name, "NOT CAUGHT", "", "")
			misses = append(misses, fmt.Errorf("%s: %w", fault.Name, err))
			continue
		}
		caught++
		moves := catch.Counterexample.Steps()
		fmt.Printf(row, fault.Name, catch.Guarantee, moves, catch.took)
		if !fault.Racy && moves > longestSequential {
			misses = append(misses, fmt.Errorf("%s shrank to %d moves, and not to %d", fault.Name, moves, longestSequential))
		}
	}
	fmt.Printf("%d of %d faults caught\n", caught, len(faults))
	return errors.Join(misses...)
}

// catch is the violation with the shortest counterexample.
type catch struct {
	properties.Outcome
	// took includes the time spent on shrinking.
	took time.Duration
}

var errEscaped = errors.New("it escaped")

// huntIn runs the default check on a plugin.
func huntIn(plugin string, seed uint64) (*catch, error) {
	specs, err := harness.Find(plugin)
	if err != nil {
		return nil, err
	}
	return hunt(specs[0], properties.Options{Seed: seed, FailFast: true})
}

func hunt(spec harness.Spec, options properties.Options) (*catch, error) {
	began := time.Now()
	report, err := properties.Check(context.Background(), spec.Start, options)
	if err != nil {
		return nil, err
	}
	violations := slices.DeleteFunc(slices.Clone(report.Outcomes), func(o properties.Outcome) bool {
		return o.Verdict != properties.Violated
	})
	if len(violations) == 0 {
		return nil, fmt.Errorf("%w: %v", errEscaped, report)
	}
	shortest := slices.MinFunc(violations, func(a, b properties.Outcome) int {
		return cmp.Compare(a.Counterexample.Steps(), b.Counterexample.Steps())
	})
	return &catch{shortest, time.Since(began).Round(time.Millisecond)}, nil
}
