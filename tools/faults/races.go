package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/properties"
)

// race is a patch that plants a race in one of the designs. Its first line
// names the design, and then says what the race is.
type race struct{ name, design, patch string }

// folder returns the folder of the design's main package.
func (r race) folder() string {
	if r.design == "actors" {
		return "tools/faults/actors"
	}
	return "cmd/headroom-plugin-" + r.design
}

const racesFolder = "tools/faults/races"

func readRaces(root string) (races []race, err error) {
	paths, err := filepath.Glob(filepath.Join(root, racesFolder, "*.patch"))
	if len(paths) == 0 {
		return nil, errors.Join(err, fmt.Errorf("%s has no patches: run this from the root of the source", racesFolder))
	}
	for _, path := range paths {
		patch, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		design, _, _ := strings.Cut(string(patch), ":")
		races = append(races, race{strings.TrimSuffix(filepath.Base(path), ".patch"), design, string(patch)})
	}
	return races, nil
}

// apply runs git apply in a folder, which need not be a repository.
func (r race) apply(dir string, flags ...string) error {
	git := exec.Command("git", append([]string{"apply"}, flags...)...)
	git.Dir, git.Stdin = dir, strings.NewReader(r.patch)
	git.Env = append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	if output, err := git.CombinedOutput(); err != nil {
		return fmt.Errorf("%s.patch does not apply: %w: %s", r.name, err, output)
	}
	return nil
}

// copySource copies what it takes to build a plugin into a new folder.
func copySource() (string, error) {
	dir, err := os.MkdirTemp("", "races")
	if err != nil {
		return "", err
	}
	return dir, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" && path != "go.mod" && path != "go.sum" {
			return err
		}
		source, err := os.ReadFile(path)
		copied := filepath.Join(dir, path)
		return errors.Join(err, os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, source, 0o600))
	})
}

// huntRaces fails unless controlled interleavings catch every race. Whether stress does is only shown.
func huntRaces(races []race, seed uint64, budget time.Duration, withStress bool) error {
	// A controlled search keeps one core busy, but stress needs them all.
	atOnce := min(runtime.GOMAXPROCS(0), len(races))
	if withStress {
		atOnce = 1
	}
	hunter := &raceHunter{seed: seed, budget: budget, withStress: withStress, copies: make(chan string, atOnce)}
	for range atOnce {
		dir, err := copySource()
		defer func() { _ = os.RemoveAll(dir) }()
		if err != nil {
			return err
		}
		hunter.copies <- dir
	}
	hunts, failed := errgroup.WithContext(context.Background())
	hunts.SetLimit(atOnce)
	fmt.Printf(raceRow, "race", "design", "caught by", "moves", "time", "stress alone")
	results := make([]raceResult, len(races))
	for i, r := range races {
		hunts.Go(func() (err error) {
			if failed.Err() == nil {
				results[i], err = hunter.hunt(r)
			}
			return err
		})
	}
	if err := hunts.Wait(); err != nil {
		return err
	}

	var misses []error
	byStress := 0
	for i, result := range results {
		if result.miss != nil {
			misses = append(misses, fmt.Errorf("%s: %w", races[i].name, result.miss))
		}
		if result.stress == "caught" {
			byStress++
		}
	}
	fmt.Printf("%d of %d races caught under controlled interleavings\n", len(races)-len(misses), len(races))
	if withStress {
		fmt.Printf("%d of %d caught by stress alone\n", byStress, len(races))
	}
	return errors.Join(misses...)
}

const raceRow = "%-26v %-11v %-17v %6v %8v  %v\n"

type raceHunter struct {
	seed       uint64
	budget     time.Duration
	withStress bool
	// copies holds the copies of the source that are free. Each serves many races, so what no patch touches is
	// compiled only once.
	copies chan string
}

type raceResult struct {
	// miss says why controlled interleavings did not catch the race.
	miss error
	// stress is "caught", "missed" or "not tried".
	stress string
}

// hunt prints the race's row. Its error is one that ends the whole hunt.
func (h *raceHunter) hunt(r race) (result raceResult, err error) {
	dir := <-h.copies
	defer func() { h.copies <- dir }()
	if err := r.apply(dir); err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, r.apply(dir, "--reverse")) }()

	main := filepath.Join(dir, r.folder())
	result.stress = "not tried"
	if h.withStress {
		if result.stress, err = stressAlone(main, h.seed); err != nil {
			return result, fmt.Errorf("%s: %w", r.name, err)
		}
	}
	spec, remove, err := harness.Instrument(context.Background(), main)
	if err != nil {
		return result, fmt.Errorf("%s: %w", r.name, err)
	}
	defer remove()

	var caught *catch
	caught, result.miss = hunt(spec, properties.Options{Seed: h.seed, Interleave: true, Budget: h.budget})
	if result.miss != nil {
		fmt.Printf(raceRow, r.name, r.design, "NOT CAUGHT", "", "", result.stress)
	} else {
		fmt.Printf(raceRow, r.name, r.design, caught.Guarantee, caught.Counterexample.Steps(), caught.took, result.stress)
	}
	return result, nil
}

// stressAlone returns "caught" or "missed".
func stressAlone(main string, seed uint64) (string, error) {
	program := filepath.Join(main, "plugin")
	if output, err := exec.Command("go", "build", "-C", main, "-o", program).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	_, err := huntIn(program, seed)
	if errors.Is(err, errEscaped) {
		return "missed", nil
	}
	return "caught", err
}
