// Package profiles merges, stores, explains and serves the profiles of a run.
package profiles

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

type kind struct {
	// name is the base name of the profile's file, and its key in Measurement.Profiles.
	name string
	// sampleType names the column of the profile that holds the cost.
	sampleType string
	title      string
	// shown is the most sites that a table lists.
	shown  int
	format func(float64) string
}

func (k kind) isWait() bool { return k.sampleType == "delay" }

// spinning is the part of the CPU profile that was spent waiting for a lock
// without parking. Neither contention profile has it, and it has no file of its own.
var spinning = kind{"spin", "cpu", "spinning", 3, display.Nanoseconds}

// costs are the kinds of site, in the order of a table.
var costs = slices.Insert(slices.Clone(kinds), 2, spinning)

// kinds lists the profiles that a plugin may send.
var kinds = []kind{
	{"mutex", "delay", "lock wait", 5, display.Nanoseconds},
	{"block", "delay", "blocked", 3, display.Nanoseconds},
	{"cpu", "cpu", "CPU", 5, display.Nanoseconds},
	{"allocs", "alloc_space", "allocated", 3, func(x float64) string { return display.Rate(x) + "B" }},
}

// file returns where in a run's folder a profile is kept.
func file(run *results.Run, cell *results.Cell, plugin int, k kind) string {
	return filepath.Join("profiles", cell.ID(), run.Plugins[plugin].ID, k.name+".pb.gz")
}

// Merged is the sum of one plugin's profiled trials in one cell. The zero value
// has none.
type Merged struct {
	// Blame holds prefixes of functions' names, such as a package's path. A sample that has a frame with such a
	// prefix is charged to that frame.
	Blame []string

	trials int
	steps  int64
	byKind map[string]*profile.Profile
}

// Add merges in one trial's profiles, which are in pprof's format.
func (m *Merged) Add(byKind map[string][]byte, steps int64) error {
	if m.byKind == nil {
		m.byKind = map[string]*profile.Profile{}
	}
	for _, k := range kinds {
		data, sent := byKind[k.name]
		if !sent {
			continue
		}
		p, err := profile.ParseData(data)
		if earlier := m.byKind[k.name]; err == nil && earlier != nil {
			p, err = profile.Merge([]*profile.Profile{earlier, p})
		}
		if err != nil {
			return fmt.Errorf("its %s profile is unreadable: %w", k.name, err)
		}
		m.byKind[k.name] = p
	}
	m.trials, m.steps = m.trials+1, m.steps+steps
	return nil
}

// Save writes the profiles to the run's folder, and their sites to the plugin's
// series in the cell.
func (m *Merged) Save(store *results.Store, cell *results.Cell, plugin int) error {
	summary := &results.Profile{
		Trials:      m.trials,
		Steps:       m.steps,
		Sites:       map[string][]results.Site{},
		Unsupported: len(m.byKind) == 0,
	}
	for _, k := range kinds {
		p := m.byKind[k.name]
		if p == nil {
			continue
		}
		saved := p
		if k.isWait() {
			saved = endingAtSites(p, k, m.Blame)
		}
		var data bytes.Buffer
		// A write to a Buffer cannot fail.
		_ = saved.Write(&data)
		if err := store.WriteFile(file(store.Run, cell, plugin, k), data.Bytes()); err != nil {
			return err
		}
		summary.Sites[k.name] = sites(p, k, m.Blame)
		// The JVM spins where no sample is taken, so a Java plugin gets no sites for spinning.
		if k.name == "cpu" && !slices.ContainsFunc(p.Function, isJava) {
			summary.Sites[spinning.name] = sites(onlySpinning(p), spinning, m.Blame)
		}
	}
	cell.Series[plugin].Profile = summary
	return nil
}
