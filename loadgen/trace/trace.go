package trace

import (
	"bufio"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/internal/textfile"
	"github.com/headroom/headroom/results"
)

// These are the limits of a trace.
const (
	maxJobs          = 2_000_000
	maxJobContainers = 1_000_000
	MaxNodes         = 100_000
	MaxTime          = 70 * 365 * 24 * time.Hour // It is this long so that a submission may be a Unix time.
)

// Trace is a list of jobs, and what it says of its cluster.
type Trace struct {
	Name, Format string
	Jobs         []Job           // They are in the file's order.
	Nodes        []capacity.Node // These are the nodes that an SLS or Rumen trace names.
	Processors   int             // This is the number that an SWF header gives, or 0.
	// Peak is the most that the jobs held at once, if the trace records when each ran.
	Peak    capacity.Resource
	Skipped []results.SkippedRows
	Notes   []string // They say what was assumed, and what the file holds that a simulation leaves out.
}

// IsServed reports whether the jobs are those of a ResourceManager's answers.
func (t *Trace) IsServed() bool { return t.Format == appsFormat.name }

// Job is one application.
type Job struct {
	File               string // It is set only if the trace is a folder.
	Line               int
	Submit             time.Duration
	User, Group, Queue string
	Master             capacity.Resource // It is zero if the job has no application master.
	Tasks              []Task
	// Rigid marks a job that was recorded holding all its containers at once,
	// so that it makes no sense on a smaller cluster.
	Rigid bool
	// Lifetime, unless it is zero, makes the job a service. Such a job asks again for each container that ends, and is
	// over this long after its submission.
	Lifetime time.Duration
}

// Task is a number of containers that are alike.
type Task struct {
	Size     capacity.Resource
	Count    int
	Duration time.Duration
	Reduce   bool          // It is asked for once all other tasks are done.
	Delay    time.Duration // It is not asked for until this long after its job's submission.
}

// Processor is the container that stands for one processor of an SWF or Slurm job.
var Processor = capacity.Resource{MemoryMB: 1024, VCores: 1}

// Options say how to read a trace.
type Options struct {
	// Format is one of [Formats], in any letter case. If it is empty, the content decides.
	Format string
	// MinAllocation is the unit in which containers are made from an application's totals. Zero means Hadoop's
	// default.
	MinAllocation capacity.Resource
}

// Read reads a trace, which may be compressed with gzip or bzip2, or the answers of
// /ws/v1/cluster/apps that a folder holds. It adds the resource types that it meets to types.
func Read(types *capacity.Types, path string, options Options) (*Trace, error) {
	t := &Trace{Name: filepath.Base(path)}
	chosen, err := formatNamed(options.Format)
	if err != nil {
		return t, err
	}
	r := newReader(t, types)
	r.minAllocation = cmp.Or(options.MinAllocation, r.minAllocation)
	isFolder := dump.IsFolder(path)
	err = eachText(path, dump.AppsAnswer, func(path string, text *bufio.Reader) error {
		if isFolder {
			r.file = filepath.Base(path)
		}
		return r.read(chosen, text)
	})
	if err == nil {
		t.Peak = r.peak()
	}
	return t, err
}

// eachText calls read with the text of a file, or with that of each answer of one kind in a folder.
func eachText(path string, kind dump.Kind, read func(path string, text *bufio.Reader) error) (err error) {
	files := []dump.File{{Path: path}}
	if dump.IsFolder(path) {
		files, err = dump.Files(path, kind)
	}
	for i := 0; i < len(files) && err == nil; i++ {
		err = textfile.With(files[i].Path, func(text *bufio.Reader) error { return read(files[i].Path, text) })
	}
	return err
}

// Skip counts a job that is left out.
func (t *Trace) Skip(job *Job, reason string) {
	i := slices.IndexFunc(t.Skipped, func(s results.SkippedRows) bool { return s.Reason == reason })
	if i < 0 {
		i = len(t.Skipped)
		t.Skipped = append(t.Skipped, results.SkippedRows{Reason: reason, FirstLine: job.Line, FirstFile: job.File})
	}
	t.Skipped[i].Rows++
}

func (r *reader) skip(line int, reason string) { r.Skip(&Job{File: r.file, Line: line}, reason) }

// reader fills a trace.
type reader struct {
	*Trace
	file          string // If the trace is a folder, this file of it is being read.
	types         *capacity.Types
	minAllocation capacity.Resource

	names     map[string]string // It holds one copy of each name of a user, a group or a queue.
	nodeIDs   map[string]bool
	oddKeys   map[string]bool // It holds the keys that have had a note.
	taskCount int             // It counts all the tasks of a Rumen trace.

	// These are kept for a trace whose jobs have ids and times of starting.
	jobOf map[string]int // It gives each job's index, by id.
	spans []span         // It says when each job ran, in the order of Jobs.
}

func newReader(t *Trace, types *capacity.Types) *reader {
	return &reader{
		Trace:         t,
		types:         types,
		minAllocation: slsContainer,
		names:         map[string]string{},
		nodeIDs:       map[string]bool{},
		oddKeys:       map[string]bool{},
		jobOf:         map[string]int{},
	}
}

func (r *reader) note(text string) {
	if !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// name returns the one copy of a name, so that a job does not keep its whole line in memory.
func (r *reader) name(text string) string {
	name, known := r.names[text]
	if !known {
		name = strings.Clone(text)
		r.names[name] = name
	}
	return name
}

func (r *reader) user(name string) string {
	if name == "" {
		r.note(`a job that names no user belongs to the user "unknown"`)
		return "unknown"
	}
	return r.name(name)
}

func (r *reader) add(job Job, copies int) error {
	switch {
	case len(r.Jobs)+copies > maxJobs:
		return fmt.Errorf("the trace has more jobs than the limit of %d", maxJobs)
	case job.tooLarge():
		r.skip(job.Line, tooManyContainers)
	default:
		for range copies {
			r.Jobs = append(r.Jobs, job)
		}
	}
	return nil
}

var tooManyContainers = fmt.Sprintf("it has more containers than the limit of %d", maxJobContainers)

func (j *Job) tooLarge() bool {
	containers := 0
	for _, task := range j.Tasks {
		containers += task.Count
	}
	return containers > maxJobContainers
}
