package results

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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
	parts = slices.SortedStableFunc(slices.Values(parts), func(a, b *Store) int {
		return cmp.Compare(a.Run.Part.Index, b.Run.Part.Index)
	})
	merged := *parts[0].Run
	merged.Part, merged.Complete, merged.Machines, merged.Cells, merged.Checks = part.Part{}, true, nil, nil, nil
	merged.Plugins, merged.Notes = slices.Clone(merged.Plugins), slices.Clone(merged.Notes)
	incomplete := func(note string) { merged.Complete, merged.Notes = false, append(merged.Notes, note) }

	present := map[int]bool{}
	for i, p := range parts {
		if err := merged.checkSameRun(p, parts[0]); err != nil {
			return nil, err
		}
		if present[p.Run.Part.Index] {
			return nil, fmt.Errorf("part %v is repeated: it is in %s and in %s", p.Run.Part, parts[i-1].Dir, p.Dir)
		}
		present[p.Run.Part.Index] = true
		if !p.Run.Complete {
			incomplete(fmt.Sprintf("Part %v was cut short.", p.Run.Part))
		}
		merged.noteBuilds(p.Run)
		merged.addPart(p.Run)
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
	// These fields serve only to resume a run, and a merged run cannot be resumed.
	merged.Experiment, merged.Builds, merged.Resumed, merged.Searches = nil, nil, nil, nil
	return &merged, nil
}

// checkSameRun returns an error unless the part p belongs with the parts that are already merged into r. The
// argument first is the first of those, and is named in the error.
func (r *Run) checkSameRun(p, first *Store) error {
	a, b := p.Run, first.Run
	if !a.Part.Valid() {
		return fmt.Errorf("%s is not a part of a run: make the parts with --shard I/N", p.Dir)
	}
	difference := cmp.Or(whyDifferent(a, r), r.clashWith(a))
	if a.Part.Count != b.Part.Count {
		difference = fmt.Sprintf("they are parts %v and %v", a.Part, b.Part)
	}
	if difference != "" {
		return fmt.Errorf("%s and %s are not parts of one run: %s", p.Dir, first.Dir, difference)
	}
	return nil
}

// clashWith describes a cell of the part p that conflicts with the cells of r, or returns "". For parts that store
// no Experiment, this is the only check of their content.
func (r *Run) clashWith(p *Run) string {
	steps, numbers := map[string][]string{}, map[string]int{}
	for _, cell := range r.Cells {
		steps[cell.Workload], numbers[cell.ID()] = cell.Steps, cell.Number
	}
	for _, cell := range p.Cells {
		if number, taken := numbers[cell.ID()]; taken && number != cell.Number {
			return fmt.Sprintf("both hold the cell %q", cell.Title())
		}
		if known, met := steps[cell.Workload]; met && !slices.Equal(known, cell.Steps) {
			return fmt.Sprintf("the workload %s has other steps in each", cell.Workload)
		}
		if !p.Owns(cell.Number) {
			return fmt.Sprintf("the cell %q does not belong to part %v", cell.Title(), p.Part)
		}
	}
	return ""
}

// noteBuilds adds a warning for each plugin of which the part ran another build. That is no error, because machines
// of two architectures cannot run the same program.
func (r *Run) noteBuilds(p *Run) {
	for _, plugin := range otherBuilds(r, p) {
		note := fmt.Sprintf("Warning: the parts ran different builds of %s.", plugin)
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

// addPart adds a part's cells and checks, and renumbers their machines so that each still points to its own.
func (r *Run) addPart(p *Run) {
	for _, cell := range p.Cells {
		cell.Machine += len(r.Machines)
		r.Cells = append(r.Cells, cell)
	}
	for _, check := range p.Checks {
		check.Machine += len(r.Machines)
		r.Checks = append(r.Checks, check)
	}
	r.Machines = append(r.Machines, p.Machines...)
	r.adoptPlugins(p)
	if p.Started.Before(r.Started) {
		r.Started = p.Started
	}
}

// CopyCellFiles brings in the histogram logs and the profiles of a part.
func (s *Store) CopyCellFiles(from *Store) error {
	files := os.DirFS(from.Dir)
	for _, cell := range from.Run.Cells {
		for _, folder := range []string{latencyFolder, profilesFolder} {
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
