// Command calibrate measures how often gate, bench and compare err, by planting
// known losses. docs/gate.md has its figures. Its arguments name the
// experiments to run, and the default is all.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/results"
)

type experiment struct {
	name string
	run  func(*lab) error
}

var experiments = []experiment{
	{"dearer", (*lab).dearerStep}, {"lock", (*lab).contendedLock}, {"itself", (*lab).againstItself},
	{"resolution", (*lab).resolution},
	{"slices", (*lab).slices}, {"winners", (*lab).falseWinners}, {"compare", (*lab).comparePower},
}

// lab runs headroom, and keeps each run.
type lab struct {
	bin, dir    string
	repetitions int
	runs        int
}

func main() {
	var l lab
	flag.StringVar(&l.bin, "bin", "bin", "the folder that holds headroom, the stock plugins and planted")
	flag.StringVar(&l.dir, "out", filepath.Join("results", "runs", time.Now().Format("calibration-20060102-150405")),
		"the folder for the runs")
	flag.IntVar(&l.repetitions, "n", 10, "repetitions with a planted loss; there are twice as many without one")
	flag.Parse()
	if err := l.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "calibrate:", err)
		os.Exit(2)
	}
}

func (l *lab) run(wanted []string) (err error) {
	var names []string
	for _, e := range experiments {
		names = append(names, e.name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown experiment %q: use any of %s", name, strings.Join(names, ", "))
		}
	}
	if l.repetitions < 1 {
		return fmt.Errorf("-n is %d, and must be 1 or more", l.repetitions)
	}
	if l.bin, err = filepath.Abs(l.bin); err != nil {
		return err
	}
	for _, e := range experiments {
		if len(wanted) > 0 && !slices.Contains(wanted, e.name) {
			continue
		}
		fmt.Printf("%s:\n", e.name)
		if err := e.run(l); err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
	}
	fmt.Println("The runs are in", l.dir)
	return nil
}

// headroom runs the program and returns its exit status. Any status other than 0, 1 or 3 is returned as an error.
func (l *lab) headroom(args ...string) (status int, err error) {
	_, err = exec.Command(filepath.Join(l.bin, "headroom"), args...).Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case !exited:
		return 0, err
	case exit.ExitCode() == 1 || exit.ExitCode() == 3:
		return exit.ExitCode(), nil
	}
	return 0, fmt.Errorf("headroom %s: %w: %s", strings.Join(args, " "), err, exit.Stderr)
}

// store runs a command with a seed and a folder of its own.
func (l *lab) store(args ...string) (*results.Store, error) {
	l.runs++
	out := filepath.Join(l.dir, fmt.Sprint(args[0], "-", l.runs))
	if _, err := l.headroom(append(args, "--seed", strconv.Itoa(l.runs), "--out", out)...); err != nil {
		return nil, err
	}
	return results.Load(out)
}

// planted names the planted plugin, with options.
func (l *lab) planted(options ...string) string {
	return strings.Join(append([]string{filepath.Join(l.bin, "planted")}, options...), ":")
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
