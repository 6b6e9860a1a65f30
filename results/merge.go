package results

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/part"
)

// Merge joins the parts of a run that --shard split. A part that is missing or
// was cut short is named in the Notes of a run that is not Complete. One that is
// repeated, or belongs to another run, is an error.
func Merge(parts []*Store) (*Run, error) {
	parts = slices.SortedStableFunc(slices.Values(parts), func(a, b *Store) int { return cmp.Compare(a.Run.Part.Index, b.Run.Part.Index) })
	merged := *parts[0].Run
	merged.Part, merged.Complete, merged.Machines, merged.Cells, merged.Checks = part.Part{}, true, nil, nil, nil
	merged.Plugins, merged.Notes = slices.Clone(merged.Plugins), slices.Clone(merged.Notes)
	incomplete := func(note string) { merged.Complete, merged.Notes = false, append(merged.Notes, note) }

	present := map[int]bool{}
	for i, p := range parts {
		if err := fits(p, parts[0], merged.Plugins); err != nil {
			return nil, err
		}
		if present[p.Run.Part.Index] {
			return nil, fmt.Errorf("part %v is repeated: it is in %s and in %s", p.Run.Part, parts[i-1].Dir, p.Dir)
		}
		present[p.Run.Part.Index] = true
		if !p.Run.Complete {
			incomplete(fmt.Sprintf("Part %v was cut short.", p.Run.Part))
		}
		merged.take(p.Run)
	}
	var missing []string
	for p := (part.Part{Index: 1, Count: parts[0].Run.Part.Count}); p.Index <= p.Count; p.Index++ {
		if !present[p.Index] {
			missing = append(missing, p.String())
		}
	}
	if len(missing) > 0 {
		incomplete("Missing: part " + strings.Join(missing, ", ") + ".")
	}
	slices.SortFunc(merged.Cells, func(a, b Cell) int { return cmp.Compare(a.Number, b.Number) })
	return &merged, nil
}

func fits(p, first *Store, plugins []Plugin) error {
	var difference string
	switch a, b := p.Run, first.Run; {
	case !a.Part.Valid():
		return fmt.Errorf("%s is not a part of a run: make the parts with --shard I/N", p.Dir)
	case a.Part.Count != b.Part.Count:
		difference = fmt.Sprintf("they are parts %v and %v", a.Part, b.Part)
	case !slices.Equal(a.Command, b.Command):
		difference = fmt.Sprintf("their commands are %q and %q", strings.Join(a.Command, " "), strings.Join(b.Command, " "))
	case a.Version != b.Version:
		difference = fmt.Sprintf("they come from headroom %s and %s", a.Version, b.Version)
	case a.Method != b.Method:
		difference = fmt.Sprintf("their methods are %+v and %+v", a.Method, b.Method)
	case !slices.EqualFunc(a.Plugins, plugins, samePlugin):
		difference = "their plugins or the plugins' options differ"
	default:
		return nil
	}
	return fmt.Errorf("%s and %s are not parts of one run: %s", p.Dir, first.Dir, difference)
}

// samePlugin allows for a plugin that would not start on one machine.
func samePlugin(a, b Plugin) bool {
	return a.ID == b.ID && (a.Promise == nil || b.Promise == nil || *a.Promise == *b.Promise && maps.Equal(a.Options, b.Options))
}

// take adds a part's cells and checks, each still pointing to its own machine.
func (r *Run) take(p *Run) {
	for _, cell := range p.Cells {
		cell.Machine += len(r.Machines)
		r.Cells = append(r.Cells, cell)
	}
	for _, check := range p.Checks {
		check.Machine += len(r.Machines)
		r.Checks = append(r.Checks, check)
	}
	r.Machines = append(r.Machines, p.Machines...)
	for i, plugin := range p.Plugins {
		if r.Plugins[i].Promise == nil {
			r.Plugins[i] = plugin
		}
	}
	if p.Started.Before(r.Started) {
		r.Started = p.Started
	}
}

// CopyCellFiles brings in the histogram logs and the profiles of a part.
func (s *Store) CopyCellFiles(from *Store) error {
	files := os.DirFS(from.Dir)
	for _, cell := range from.Run.Cells {
		for _, folder := range []string{"latency", "profiles"} {
			err := fs.WalkDir(files, path.Join(folder, cell.ID()), func(name string, entry fs.DirEntry, err error) error {
				if err != nil || !entry.Type().IsRegular() {
					return err
				}
				data, err := fs.ReadFile(files, name)
				if err != nil {
					return err
				}
				return s.WriteFile(name, data)
			})
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("copying from %s: %w", from.Dir, err)
			}
		}
	}
	return nil
}
