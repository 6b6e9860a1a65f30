package results

import (
	"errors"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/display"
)

// YarnVersion is the version of a [Yarn], and of what headroom yarn --json prints.
const YarnVersion = 1

// Yarn is a run of Hadoop's whole scheduler.
type Yarn struct {
	Version int `json:"version"`
	// Runtime names the releases of Hadoop and Java.
	Runtime string `json:"runtime"`
	// Async is set if the scheduler ran on threads of its own. No two such runs
	// allocate alike, so they are not compared.
	Async bool       `json:"async,omitempty"`
	Cells []YarnCell `json:"cells"`
}

// YarnCell is one load, under one ordering, at one size.
type YarnCell struct {
	Load     string `json:"load"`
	Ordering string `json:"ordering"`
	Users    int    `json:"users"`
	// Apps counts the applications of each user. Zero stands for 1.
	Apps int `json:"apps,omitempty"`
	// Queues is the shape of the generated queues, such as "100" or "30x33". It is empty if no shape was given.
	Queues string `json:"queues,omitempty"`
	Nodes  int    `json:"nodes"`
	// Machine is an index into Run.Machines.
	Machine int `json:"machine,omitempty"`
	// Steps counts the heartbeats in each trial.
	Steps int `json:"steps"`
	// Compiling is the share of the trials' time for which the JIT compiler worked.
	Compiling float64 `json:"compiling"`
	Settled   bool    `json:"settled"`
	// The first of the Variants is the baseline.
	Variants []YarnVariant `json:"variants"`
}

// YarnVariant is one scheduler in one cell.
type YarnVariant struct {
	Name string `json:"name"`
	// Trials is paired by index with the trials of the other variants.
	Trials []YarnTrial `json:"trials"`
	// Compared counts the baseline's containers against which the variant was checked, including those of the
	// warm-up.
	Compared   int64           `json:"compared"`
	Difference *YarnDifference `json:"difference,omitempty"`
	// Profile counts samples of the stack, by part of the scheduler.
	Profile map[string]int `json:"profile,omitempty"`
}

// YarnTrial is one timed stretch of heartbeats on one variant.
type YarnTrial struct {
	Containers int64         `json:"containers"`
	CPU        time.Duration `json:"cpu_nanos"`
	Elapsed    time.Duration `json:"elapsed_nanos"`
}

// YarnDifference is the first thing that a variant did differently from the baseline. Step is the heartbeat at which
// it did, counted from 0.
type YarnDifference struct {
	Step     int64  `json:"step"`
	Baseline string `json:"baseline"`
	Variant  string `json:"variant"`
}

// Title names the cell for a reader.
func (c *YarnCell) Title() string {
	title := fmt.Sprintf("%s, %s, %s", c.Load, c.Ordering, display.Plural(c.Users, "user"))
	if c.Apps > 1 {
		title += " with " + display.Count(c.Apps) + " applications each"
	}
	if c.Queues != "" {
		title += ", " + c.Queues + " queues"
	}
	return title
}

func (t YarnTrial) perCPUSecond() float64 { return float64(t.Containers) / t.CPU.Seconds() }

func (t YarnTrial) perSecond() float64 { return float64(t.Containers) / t.Elapsed.Seconds() }

// coreShare returns the variant's CPU time divided by its elapsed time. It is NaN if there are no trials.
func (v *YarnVariant) coreShare() float64 {
	var cpu, elapsed time.Duration
	for _, trial := range v.Trials {
		cpu, elapsed = cpu+trial.CPU, elapsed+trial.Elapsed
	}
	return cpu.Seconds() / elapsed.Seconds()
}

func (v *YarnVariant) estimate(measure func(YarnTrial) float64) Estimate {
	var values []float64
	for _, trial := range v.Trials {
		values = append(values, measure(trial))
	}
	return estimate(values)
}

// Ratio compares a variant's containers a CPU second with the baseline's, trial
// by trial. A trial in which the baseline allocated nothing has no ratio.
func (c *YarnCell) Ratio(variant int) Estimate { return c.ratio(variant, YarnTrial.perCPUSecond) }

func (c *YarnCell) ratio(variant int, measure func(YarnTrial) float64) Estimate {
	var ratios []float64
	for i, baseline := range c.Variants[0].Trials {
		if baseline.Containers > 0 {
			ratios = append(ratios, measure(c.Variants[variant].Trials[i])/measure(baseline))
		}
	}
	return estimate(ratios)
}

// FirstDifference describes where a variant left the baseline, or is empty if it never did.
func (c *YarnCell) FirstDifference(variant int) string {
	v := &c.Variants[variant]
	if v.Difference == nil {
		return ""
	}
	return fmt.Sprintf("%s differs from %s on %s, first at heartbeat %s:\n  %s %s\n  %s %s",
		v.Name, c.Variants[0].Name, c.Title(),
		display.Count(v.Difference.Step+1), c.Variants[0].Name, v.Difference.Baseline, v.Name, v.Difference.Variant)
}

// validate checks what readers rely on. A run of another kind has no Yarn.
func (y *Yarn) validate() error {
	if y == nil {
		return nil
	}
	if y.Version < 1 || y.Version > YarnVersion {
		return fmt.Errorf("its run of the scheduler has version %d, and this release reads 1 to %d", y.Version, YarnVersion)
	}
	for i := range y.Cells {
		if err := y.Cells[i].Validate(); err != nil {
			return fmt.Errorf("cell %q: %w", y.Cells[i].Title(), err)
		}
	}
	return nil
}

// Validate reports a cell from which no figure could be taken.
func (c *YarnCell) Validate() error {
	if len(c.Variants) == 0 {
		return errors.New("it has no variant")
	}
	for _, v := range c.Variants {
		if len(v.Trials) == 0 || len(v.Trials) != len(c.Variants[0].Trials) {
			return errors.New("its trials are not paired")
		}
		for _, trial := range v.Trials {
			if trial.CPU <= 0 || trial.Elapsed <= 0 || trial.Containers < 0 {
				return errors.New("a trial has no time, or fewer than no containers")
			}
		}
	}
	return nil
}
