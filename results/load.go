package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/textfile"
)

const maxRunSize = 2 << 30

// Load opens a stored run, given its folder or its run.json.
func Load(path string) (*Store, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, runFile)
	}
	data, err := textfile.Read(path, maxRunSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no run at %s: give the folder that holds a %s", path, runFile)
	} else if err != nil {
		return nil, err
	}
	run, err := decode(string(data))
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return &Store{Dir: filepath.Dir(path), Run: run}, nil
}

// decode parses and validates a run. Its errors complete a sentence that begins with the file's name.
func decode(text string) (*Run, error) {
	var header struct{ Format int }
	switch err := json.NewDecoder(strings.NewReader(text)).Decode(&header); {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return nil, errors.New("is truncated: it ends before the run does")
	case err != nil:
		return nil, fmt.Errorf("is not a run: %w", err)
	case header.Format > Format:
		return nil, fmt.Errorf("has the newer format %d, and this release reads up to %d: upgrade headroom",
			header.Format, Format)
	case header.Format < 1:
		return nil, errors.New("is not a run: it has no format version")
	}
	run := new(Run)
	err := json.Unmarshal([]byte(text), run)
	if err == nil {
		err = run.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return run, nil
}

// validate checks what readers of a Run rely on.
func (r *Run) validate() error {
	if len(r.Machines) == 0 {
		return errors.New("it names no machine")
	}
	for _, plugin := range r.Plugins {
		if !isName(plugin.ID) {
			return fmt.Errorf("%q cannot be a plugin's id", plugin.ID)
		}
	}
	for _, c := range r.Checks {
		if c.Machine < 0 || c.Machine >= len(r.Machines) || !slices.Contains(verdicts, c.Verdict) {
			return fmt.Errorf("the check of %q has no known machine or verdict", c.Guarantee)
		}
	}
	if len(r.Searches) >= len(r.searchStarts()) {
		return errors.New("it has more searches than verdicts")
	}
	if r.Kind() == GateRun && len(r.Plugins) != 2 {
		return errors.New("its gate does not have two builds")
	}
	for _, cell := range r.AllCells() {
		if err := r.validateCell(cell); err != nil {
			return err
		}
	}
	return r.Yarn.validate()
}

func isName(name string) bool { return filepath.IsLocal(name) && filepath.Base(name) == name }

func (r *Run) validateCell(cell *Cell) error {
	if !isName(cell.ID()) || len(cell.Series) != len(r.Plugins) || len(r.Plugins) == 0 ||
		cell.Machine < 0 || cell.Machine >= len(r.Machines) || cell.Workers < 1 || cell.Users < 0 || cell.Nodes < 0 {
		return fmt.Errorf("cell %q does not fit the run's plugins and machines", cell.Title())
	}
	for _, series := range cell.Series {
		for _, trial := range series.allTrials() {
			if err := trial.validate(cell); err != nil {
				return fmt.Errorf("cell %q: %w", cell.Title(), err)
			}
		}
	}
	return nil
}

func (t Trial) validate(cell *Cell) error {
	if t.Steps <= 0 || t.Ops() <= 0 || t.Elapsed <= 0 || len(t.Latencies) > len(cell.Steps) {
		return errors.New("a trial has no steps, no time or too many histograms")
	}
	for _, packed := range t.Latencies {
		if _, err := packed.unpack(); err != nil {
			return err
		}
	}
	return nil
}
