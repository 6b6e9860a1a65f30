//go:build compat

package compat_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var heldGuarantee = regexp.MustCompile(`(?m)^  (\S+) +held`)

// The release's manual gives the protocol, and its plugins are programs that follow it.
func TestReleasedPluginsWorkUnderTodaysHarness(t *testing.T) {
	t.Parallel()
	plugins := released.plugins(designs...)
	for _, command := range []string{"bench", "profile"} {
		out := t.TempDir()
		args := []string{command, "--plugins", plugins, "--workload", "place,scheduler", "--out", out}
		current.headroom(t, fine, slices.Concat(args, brief)...)
		for _, design := range designs {
			for _, cell := range []string{"Place", "Scheduler"} {
				trial := regexp.MustCompile(`(?m)^Benchmark` + cell + `/.*/plugin=` + design + `\b`)
				if !trial.MatchString(read(t, out, "bench.txt")) {
					t.Errorf("%s: %s has no trial in %s", command, design, cell)
				}
			}
		}
	}

	// The release's sharded can list a node that its lookups do not know. Stress hits that race now and then, and it
	// violates "iteration". So locking stands in for that property.
	for design, broken := range map[string]string{"locking": "", "sharded": "iteration"} {
		check := []string{"check", "--plugins", released.plugins(design), "--shard", "1/3"}
		held := matches(heldGuarantee, released.headroom(t, fine, check...))
		if broken != "" {
			held = slices.DeleteFunc(held, func(guarantee string) bool { return guarantee == broken })
			check = append(check, "--only", strings.Join(held, ","))
		}
		requireAll(t, "guarantees that held", held, matches(heldGuarantee, current.headroom(t, fine, check...)))
	}
}
