package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/results"
)

// Contestant is a plugin that has been entered in a benchmark.
type Contestant struct {
	spec        Spec
	plugin      results.Plugin
	declaration replay.Declaration
	failure     string // why it would not start
}

// Enter starts each plugin once, so that a bad option is an error before any
// trial. A plugin that fails is still entered, with its failure as its result.
// The floor is entered last, if the empty plugin is installed.
func Enter(ctx context.Context, specs []Spec) ([]Contestant, error) {
	floor, _ := Find("empty")
	return enter(ctx, specs, floor)
}

func enter(ctx context.Context, specs, floor []Spec) ([]Contestant, error) {
	var contestants []Contestant
	for i, spec := range slices.Concat(specs, floor) {
		c := Contestant{spec: spec, plugin: results.Plugin{Label: spec.Text, ID: spec.id(), Floor: i == len(specs)}}
		sameID := func(o Contestant) bool { return strings.EqualFold(o.plugin.ID, c.plugin.ID) }
		for n := 2; slices.ContainsFunc(contestants, sameID); n++ {
			c.plugin.ID = fmt.Sprintf("%s.%d", spec.id(), n)
			if slices.ContainsFunc(contestants, func(o Contestant) bool { return o.spec.Text == spec.Text }) {
				c.plugin.Label, c.plugin.Typed = fmt.Sprintf("%s#%d", spec.Text, n), spec.Text
			}
		}
		if err := c.introduce(ctx); err != nil {
			return nil, err
		}
		contestants = append(contestants, c)
	}
	return contestants, nil
}

var unsafeInID = regexp.MustCompile(`[^\pL\pN.:=_-]`)

func (s Spec) id() string {
	id := cmp.Or(strings.TrimLeft(strings.TrimPrefix(filepath.Base(s.path), pluginPrefix), "."), "plugin")
	for _, name := range slices.Sorted(maps.Keys(s.options)) {
		id += ":" + name + "=" + s.options[name]
	}
	return unsafeInID.ReplaceAllString(id, "_")
}

func (c *Contestant) introduce(ctx context.Context) error {
	p, err := Start(ctx, c.spec)
	if fault, failed := errors.AsType[*replay.Fault](err); failed {
		c.failure = Describe(fault)
		return nil
	} else if err != nil {
		return err
	}
	defer p.Stop()
	c.declaration = p.Declaration()
	c.plugin.Runtime = c.declaration.Runtime
	c.plugin.Promise = new(c.declaration.Promise)
	c.plugin.Options = map[string]string{}
	for _, option := range c.declaration.Options {
		c.plugin.Options[option.Name] = option.Value
	}
	c.plugin.Lacks = slices.Clone(c.declaration.Lacks)
	for _, admission := range []op.Code{op.TryAllocate, op.TryPlace} {
		if !c.declaration.Offers(admission) && !slices.Contains(c.plugin.Lacks, admission.String()) {
			c.plugin.Lacks = append(c.plugin.Lacks, admission.String())
		}
	}
	return nil
}

// admit notes in a new series what is known before its first trial.
func (c *Contestant) admit(series *results.Series, load *loadgen.Load, method results.Method) {
	series.Failure = c.failure
	series.Unsupported = load.Needs(c.declaration)
	if load.Setup.Paired && !isOut(series) {
		series.Placing = waysToPlace(c.declaration)
	}
	if refresh := c.refresh(); len(load.Setup.Queues) > 0 && method.Duration < 3*refresh {
		series.Warnings = append(series.Warnings, fmt.Sprintf(
			"a trial spans under three of %s's refreshes, so their cost is poorly counted; use --duration %v or more",
			c.plugin.Label, 3*refresh))
	}
}

// refresh returns how long a write may take to reach the plugin's limits.
func (c *Contestant) refresh() time.Duration {
	refresh, err := time.ParseDuration(c.plugin.Options["refresh"])
	if err != nil || c.declaration.Promise.Deadline == 0 {
		return c.declaration.Promise.Deadline
	}
	return refresh
}
