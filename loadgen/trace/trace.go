// Package trace reads job traces: the Standard Workload Format (SWF), and the
// JSON of Hadoop's Scheduler Load Simulator (SLS). It also generates one.
package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/textfile"
	"github.com/headroom/headroom/results"
)

// The limits of a trace.
const (
	MaxJobs          = 2_000_000
	MaxJobContainers = 1_000_000
	MaxNodes         = 100_000
	MaxTime          = 70 * 365 * 24 * time.Hour // so that a submission may be a Unix time
)

// Trace is a list of jobs, and what it says of its cluster.
type Trace struct {
	Name, Format string
	Jobs         []Job           // in the file's order
	Nodes        []capacity.Node // that an SLS trace names
	Processors   int             // that an SWF header gives, or 0
	Skipped      []results.SkippedRows
	Notes        []string // on what the file holds and a simulation leaves out
}

// Job is one application.
type Job struct {
	Line               int
	Submit             time.Duration
	User, Group, Queue string
	Master             capacity.Resource // zero if it has no application master
	Tasks              []Task
	// Rigid marks a job that was recorded holding all its containers at once,
	// so that it makes no sense on a smaller cluster.
	Rigid bool
}

// Task is a number of containers that are alike.
type Task struct {
	Size     capacity.Resource
	Count    int
	Duration time.Duration
	Reduce   bool          // it is asked for once all other tasks are done
	Delay    time.Duration // from when it could be asked for until it is
}

// Processor is the container that stands for one processor of an SWF job.
var Processor = capacity.Resource{MemoryMB: 1024, VCores: 1}

// Read reads a trace, plain or gzipped, and tells the format by its content. It
// adds the resource types that it meets to types.
func Read(types *capacity.Types, path string) (*Trace, error) {
	t := &Trace{Name: filepath.Base(path)}
	return t, withText(path, func(text *bufio.Reader) error { return t.read(types, text) })
}

func (t *Trace) read(types *capacity.Types, text *bufio.Reader) error {
	start, _ := text.Peek(text.Size()) // the reader meets any error again, and knows the line
	if start = bytes.TrimSpace(start); len(start) > 0 && bytes.ContainsAny(start[:1], "{[/") {
		t.Format = "SLS"
		return t.readSLS(types, text)
	}
	t.Format = "SWF"
	return t.readSWF(text)
}

// Skip counts a job that is left out.
func (t *Trace) Skip(line int, reason string) {
	i := slices.IndexFunc(t.Skipped, func(s results.SkippedRows) bool { return s.Reason == reason })
	if i < 0 {
		i, t.Skipped = len(t.Skipped), append(t.Skipped, results.SkippedRows{Reason: reason, FirstLine: line})
	}
	t.Skipped[i].Rows++
}

func (t *Trace) note(text string) {
	if !slices.Contains(t.Notes, text) {
		t.Notes = append(t.Notes, text)
	}
}

func (t *Trace) add(job Job, copies int) error {
	containers := 0
	for _, task := range job.Tasks {
		containers += task.Count
	}
	switch {
	case len(t.Jobs)+copies > MaxJobs:
		return fmt.Errorf("the trace has more jobs than the limit of %d", MaxJobs)
	case containers > MaxJobContainers:
		t.Skip(job.Line, fmt.Sprintf("it has more containers than the limit of %d", MaxJobContainers))
	default:
		for range copies {
			t.Jobs = append(t.Jobs, job)
		}
	}
	return nil
}

// withText lends read the text of a file. Read's errors begin with a line number.
func withText(path string, read func(*bufio.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	raw := bufio.NewReader(file)
	var content io.Reader = raw
	magic, err := raw.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(magic) == "\x1f\x8b" {
		if content, err = gzip.NewReader(raw); err != nil {
			return fmt.Errorf("%s:%w", path, atLine(1, err))
		}
	}
	if err := read(bufio.NewReader(textfile.Decode(content))); err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	return nil
}

func atLine(line int, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%d: the gzip data is truncated: %w", line, err)
	}
	return fmt.Errorf("%d: %w", line, err)
}

// duration converts an amount of some unit that is not negative.
func duration(name string, amount float64, unit time.Duration) (time.Duration, error) {
	if amount < 0 || amount > float64(MaxTime/unit) {
		return 0, fmt.Errorf("%s is %v, and must be from 0 to %d, which is 70 years", name, amount, MaxTime/unit)
	}
	whole := time.Duration(amount)
	return whole*unit + time.Duration((amount-float64(whole))*float64(unit)), nil
}
