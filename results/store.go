package results

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

const (
	runFile        = "run.json"
	benchFile      = "bench.txt"
	latencyFolder  = "latency"
	profilesFolder = "profiles"

	manyCells = 100
	// manyTrials applies to the trials of one series.
	manyTrials = 100
)

// Store is the folder of one run. Each file in it is replaced whole or not at
// all, so a run that is cut short still opens.
type Store struct {
	Dir string
	Run *Run

	// lock is the open folder, which holds the file lock. It is nil for a run that was only loaded.
	lock *os.File
	// logs is a pointer so that a Store stays comparable.
	logs     *latencyLogs
	nextSave time.Time
	// hasLongSeries is set once SaveTrial has seen a series with more than manyTrials.
	hasLongSeries bool
}

func (s *Store) encode() ([]byte, error) {
	data, err := json.MarshalIndent(s.Run, "", " ")
	return append(data, '\n'), err
}

// WriteFile replaces a file of the run, given by its path within the folder.
func (s *Store) WriteFile(name string, data []byte) error {
	path := filepath.Join(s.Dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
	}
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
}

// Save writes run.json and bench.txt.
func (s *Store) Save() error {
	began := time.Now()
	if len(s.Run.Cells) > manyCells || s.hasLongSeries {
		defer func() { s.nextSave = time.Now().Add(10 * time.Since(began)) }()
	}
	data, err := s.encode()
	if err == nil {
		err = s.WriteFile(runFile, data)
	}
	if err != nil || len(s.Run.Cells) == 0 {
		return err
	}
	return s.WriteFile(benchFile, s.Run.benchText())
}

// SaveTrial stores a series that has gained a trial. Beyond manyCells or manyTrials it saves run.json less often, so
// that rewriting it takes at most a tenth of the time. After a save that took 50 ms, the next is not due for 500 ms.
func (s *Store) SaveTrial(cell *Cell, plugin int) error {
	if len(cell.Series[plugin].Trials) > manyTrials {
		s.hasLongSeries = true
	}
	if s.logs == nil || s.logs.cell != cell.Number {
		s.logs = newLatencyLogs(cell)
	}
	log, err := s.logs.of(cell, plugin)
	if err == nil {
		err = s.WriteFile(filepath.Join(latencyFolder, cell.ID(), s.Run.Plugins[plugin].ID+".hlog"), log)
	}
	if err != nil {
		return err
	}
	return s.SaveIfDue()
}

// SaveIfDue saves the run, unless the run is large and was saved a moment ago: see [Store.SaveTrial].
func (s *Store) SaveIfDue() error {
	if time.Now().Before(s.nextSave) {
		return nil
	}
	return s.Save()
}
