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

	"github.com/headroom/headroom/properties"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/results"
)

// contestant is a plugin that has been entered in a benchmark.
type contestant struct {
	spec        Spec
	plugin      results.Plugin
	declaration replay.Declaration
	// failure says why the plugin would not start, and is empty if it did.
	failure string
	// scope narrows the plugin's audits.
	scope properties.Options
	// inheritance is nil unless the run is against an old build.
	inheritance *inheritance
}

const bareReference = "empty:bare=true"

// enter starts each plugin once, so that a bad option is an error before any
// trial. A plugin that fails is still entered, with its failure as its result.
// Any references are entered last.
func enter(ctx context.Context, specs, references []Spec, scope properties.Options) ([]contestant, error) {
	var contestants []contestant
	for i, spec := range slices.Concat(specs, references) {
		c := contestant{spec: spec, scope: scope}
		c.plugin = results.Plugin{Label: spec.Label, ID: spec.id(), Floor: i >= len(specs)}
		c.plugin.Bare = c.plugin.Floor && spec.Text == bareReference
		sameID := func(o contestant) bool { return strings.EqualFold(o.plugin.ID, c.plugin.ID) }
		for n := 2; slices.ContainsFunc(contestants, sameID); n++ {
			c.plugin.ID = fmt.Sprintf("%s.%d", spec.id(), n)
			if slices.ContainsFunc(contestants, func(o contestant) bool { return o.spec.Label == spec.Label }) {
				c.plugin.Label, c.plugin.Typed = fmt.Sprintf("%s#%d", spec.Label, n), spec.Label
			}
		}
		if err := c.readDeclaration(ctx); err != nil {
			return nil, err
		}
		contestants = append(contestants, c)
	}
	return contestants, nil
}

var unsafeInID = regexp.MustCompile(`[^\pL\pN.:=_-]`)

func (s Spec) id() string {
	if s.isLabelled() {
		return s.Label
	}
	id := cmp.Or(strings.TrimLeft(strings.TrimPrefix(filepath.Base(s.path), pluginPrefix), "."), "plugin")
	for _, name := range slices.Sorted(maps.Keys(s.options)) {
		id += ":" + name + "=" + s.options[name]
	}
	return unsafeInID.ReplaceAllString(id, "_")
}

func (c *contestant) readDeclaration(ctx context.Context) error {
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

// initSeries fills a new series with what is known before its first trial.
func (e entry) initSeries(method results.Method) {
	c, series, load := e.contestant, e.series(), e.load
	series.Failure = c.failure
	series.Unsupported = load.Needs(c.declaration)
	if load.Setup.Paired && !isOut(series) {
		series.Placing = waysToPlace(c.declaration)
	}
	if method.ProfiledTrials > 0 && !c.declaration.Has(replay.Profiles) && !c.plugin.Floor && !isOut(series) {
		series.Profile = &results.Profile{Unsupported: true}
	}
	if refresh := c.refresh(); len(load.Setup.Queues) > 0 && method.Duration < 3*refresh {
		series.Warnings = append(series.Warnings, fmt.Sprintf(
			"a trial spans under three of %s's refreshes, so their cost is poorly counted; use --duration %v or more",
			c.plugin.Label, 3*refresh))
	}
}

// refresh returns how long a write may take to reach the plugin's limits.
func (c *contestant) refresh() time.Duration {
	refresh, err := time.ParseDuration(c.plugin.Options["refresh"])
	if err != nil || c.declaration.Promise.Deadline == 0 {
		return c.declaration.Promise.Deadline
	}
	return refresh
}

// waysToPlace says how each component of a plugin takes part in placements.
func waysToPlace(d replay.Declaration) *results.Placing {
	way := func(component string, admission op.Code) results.Way {
		switch {
		case !d.Has(component):
			return results.ByCounterpart
		case d.Offers(admission):
			return results.ByAdmission
		}
		return results.ByCheckThenAct
	}
	return &results.Placing{Users: way(replay.UsersManager, op.TryAllocate), Nodes: way(replay.NodeTracker, op.TryPlace)}
}
