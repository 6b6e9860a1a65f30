package results

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// Create claims a folder for run. It refuses one that holds another run, or any
// file that this one would write. An empty dir means a new folder under results/runs.
func Create(dir string, run *Run) (*Store, error) {
	if dir == "" {
		return createDated(run)
	}
	s, err := lockFolder(dir, run)
	if err != nil {
		return nil, err
	}
	return s.releaseOn(s.claim())
}

func createDated(run *Run) (*Store, error) {
	parent := filepath.Join("results", "runs")
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	name := filepath.Join(parent, run.Started.Format("20060102-150405"))
	dir := name
	for n := 2; errors.Is(os.Mkdir(dir, 0o777), fs.ErrExist); n++ {
		dir = fmt.Sprintf("%s-%d", name, n)
	}
	return Create(dir, run)
}

// CreateAnother is like [Create], but if dir is taken it claims the first free
// folder inside it that is named 2, 3 and so on.
func CreateAnother(dir string, run *Run) (*Store, error) {
	folder := dir
	for n := 2; ; n++ {
		store, err := Create(folder, run)
		if _, taken := errors.AsType[takenError](err); !taken {
			return store, err
		}
		folder = filepath.Join(dir, strconv.Itoa(n))
	}
}

// LoadLatest is like [Load], but if [CreateAnother] has put several checks in the folder, it opens the last.
func LoadLatest(dir string) (*Store, error) {
	latest, err := Load(dir)
	for n := 2; err == nil; n++ {
		next := filepath.Join(dir, strconv.Itoa(n), runFile)
		if _, missing := os.Stat(next); missing != nil || latest.Run.Kind() != CheckRun {
			break
		}
		latest, err = Load(next)
	}
	return latest, err
}

// takenError says why a folder is not free.
type takenError struct{ dir, why string }

func (e takenError) Error() string { return e.dir + " " + e.why }

// lockFolder makes a folder, and keeps other processes from writing a run there for as long as the store lives.
func lockFolder(dir string, run *Run) (*Store, error) {
	run.Format = Format
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{Dir: dir, Run: run, lock: folder}
	// Any error but EWOULDBLOCK comes from a file system that has no such locks. There, claim still keeps two new
	// runs apart.
	if errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return s.releaseOn(takenError{dir, "already holds a run, which is still going on: choose another folder"})
	}
	return s, nil
}

// releaseOn returns the store if err is nil. Otherwise it unlocks the folder and returns err.
func (s *Store) releaseOn(err error) (*Store, error) {
	if err != nil {
		s.lock.Close()
		return nil, err
	}
	return s, nil
}

// claim creates run.json, which fails if there is one, even for two runs that
// start at the same moment. A hard link would put it in place whole, but some
// file systems refuse those.
func (s *Store) claim() error {
	path := filepath.Join(s.Dir, runFile)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		why := "already holds a run, and runs are never overwritten: choose another folder"
		if s.Run.Experiment != nil {
			why += ", or go on with that run by --resume"
		}
		return takenError{s.Dir, why}
	} else if err != nil {
		return err
	}
	file.Close()
	if err = s.requireFree(); err == nil {
		err = s.Save()
	}
	if err != nil {
		// The claim is withdrawn, so that the folder can be tried again.
		_ = os.Remove(path)
	}
	return err
}

func (s *Store) requireFree() error {
	for _, name := range s.Run.outputs() {
		if _, err := os.Lstat(filepath.Join(s.Dir, name)); err == nil {
			return takenError{s.Dir, fmt.Sprintf(
				"already holds %s, which this run would overwrite: move that away, or choose another folder", name)}
		}
	}
	return nil
}
