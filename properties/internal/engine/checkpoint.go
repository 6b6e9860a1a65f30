package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/op"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// interimEvery is the least time between the interim reports that follow batches, since a caller may write each to
// disk.
const interimEvery = time.Second

func (c *checker) giveInterim() {
	if c.options.Interim != nil {
		c.options.Interim(c.report())
		c.lastInterim = awake.Now()
	}
}

// checkpoint is all that a check needs in order to resume. It holds every finding, but the counts of complete
// batches only. A batch that was interrupted is therefore run again, and is counted once.
type checkpoint struct {
	Declared     storedDeclaration `json:"declared"`
	Uncontrolled uncontrolled      `json:"uncontrolled,omitempty"`
	OffTheClock  offTheClock       `json:"off_the_clock,omitempty"`
	NoDetector   bool              `json:"no_detector,omitempty"`
	Coverage     extent            `json:"coverage,omitzero"`
	Counts       counts            `json:"counts"`
	// The keys of Found are the names of properties.
	Found  map[string]storedFinding `json:"found,omitempty"`
	Echoes map[string]string        `json:"echoes,omitempty"`
	// Changes is set only in a check against an old build.
	Changes *changes `json:"changes,omitempty"`

	Finished bool `json:"finished,omitempty"`
	// If an error ended the check, Fault holds it. If the error was of another type, Failure holds its text.
	Fault   *replay.Fault `json:"fault,omitempty"`
	Failure string        `json:"failure,omitempty"`
}

type storedDeclaration struct {
	replay.Declaration
	OptIns []string `json:"OptsIn"`
}

// counts is the stored form of a check's progress. It identifies a property by its name, and a search by its index
// in the result of searches.
type counts struct {
	NextRound int                 `json:"next_round"`
	Rounds    int                 `json:"rounds"`
	Scripts   int                 `json:"scripts"`
	Schedules int                 `json:"schedules,omitempty"`
	Spent     time.Duration       `json:"spent_ns"`
	Evidence  map[string]Evidence `json:"evidence,omitempty"`
	CutShort  []string            `json:"cut_short,omitempty"`
	Abandoned []int               `json:"abandoned,omitempty"`
}

type storedFinding struct {
	Subject  string   `json:"subject"`
	Expected string   `json:"expected"`
	Actual   string   `json:"actual"`
	Op       *op.Op   `json:"op,omitempty"`
	Also     []string `json:"also,omitempty"`
	Dump     string   `json:"dump,omitempty"`
	// Pictured is set if the violation has a picture. The picture itself is in a file of its own.
	Pictured     bool          `json:"pictured,omitempty"`
	Note         string        `json:"note,omitempty"`
	Script       script.Script `json:"script"`
	Shrinks      int           `json:"shrinks,omitempty"`
	Spent        time.Duration `json:"spent_ns,omitempty"`
	Schedule     uint64        `json:"schedule,omitempty"`
	Interleaving []string      `json:"interleaving,omitempty"`
	// File is the number in the name of the counterexample's file.
	File int `json:"file,omitempty"`
}

// markCounts takes the snapshot of the counts that a checkpoint stores. It is called between batches, and at the
// end.
func (c *checker) markCounts() {
	c.marked = counts{
		NextRound: c.batch + 1, Rounds: c.batches, Scripts: c.scripts, Schedules: c.schedules,
		Spent: awake.Since(c.began), Evidence: map[string]Evidence{},
	}
	for _, g := range guarantees {
		if c.evidence[g] != nil {
			c.marked.Evidence[g.Name] = *c.evidence[g]
		}
		if c.cutShort[g] {
			c.marked.CutShort = append(c.marked.CutShort, g.Name)
		}
	}
	for i, s := range searches() {
		if c.abandoned[s] {
			c.marked.Abandoned = append(c.marked.Abandoned, i)
		}
	}
}

func (c *checker) checkpoint() (json.RawMessage, error) {
	point := checkpoint{
		Declared: storedDeclaration{c.declared, c.declared.OptIns()}, Uncontrolled: c.uncontrolled, Counts: c.marked,
		Found: map[string]storedFinding{}, Finished: c.finished, Echoes: c.sequentialCauses,
		OffTheClock: c.offTheClock, NoDetector: c.lacksDetector, Coverage: c.coverage.extent,
	}
	if c.against != nil {
		point.Changes = &c.changes
	}
	for g, f := range c.found {
		point.Found[g.Name] = storedFinding{
			Subject: f.Subject, Expected: f.Expected, Actual: f.Actual, Dump: f.Dump, Pictured: f.Picture != nil,
			Op: f.Op, Also: f.also,
			Note: c.notes[g], Script: *f.script, Shrinks: f.shrinks, Spent: f.spent,
			Schedule: f.schedule, Interleaving: f.interleaving, File: f.example.number,
		}
	}
	if fault, isFault := errors.AsType[*replay.Fault](c.failure); isFault {
		point.Fault = fault
	} else if c.failure != nil {
		point.Failure = c.failure.Error()
	}
	return json.Marshal(point)
}

// resume continues a check from its checkpoint. If the check had finished, it returns the report and starts no
// subject.
func (c *checker) resume() (*Report, error) {
	var point checkpoint
	err := json.Unmarshal(c.options.Checkpoint, &point)
	if err == nil {
		c.uncontrolled, c.offTheClock, c.lacksDetector = point.Uncontrolled, point.OffTheClock, point.NoDetector
		c.reset(point.Declared.WithOptIns(point.Declared.OptIns))
		c.restoreCounts(point.Counts)
		c.coverage.extent = point.Coverage
		c.changes = *cmp.Or(point.Changes, &c.changes)
		err = c.restoreFindings(point.Found)
		for echo, cause := range point.Echoes {
			if c.found[Named(cause)] != nil {
				c.sequentialCauses[echo] = cause
			}
		}
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the checkpoint of the check is damaged: %w", err)
	case !point.Finished:
		return c.finish()
	case point.Fault != nil:
		c.failure = point.Fault
	case point.Failure != "":
		c.failure = errors.New(point.Failure)
	}
	c.finished = true
	return c.report(), nil
}

func (c *checker) restoreCounts(marked counts) {
	c.marked, c.batch = marked, marked.NextRound-1
	c.batches, c.scripts, c.schedules = marked.Rounds, marked.Scripts, marked.Schedules
	c.began -= awake.Instant(marked.Spent)
	for _, g := range guarantees {
		if evidence, pressed := marked.Evidence[g.Name]; pressed {
			c.evidence[g] = &evidence
		}
		c.cutShort[g] = slices.Contains(marked.CutShort, g.Name)
	}
	for i, s := range searches() {
		if slices.Contains(marked.Abandoned, i) {
			c.abandoned[s] = true
		}
	}
}

func (c *checker) restoreFindings(found map[string]storedFinding) error {
	for name, f := range found {
		g := Named(name)
		if g == nil {
			return fmt.Errorf("unknown property %q", name)
		}
		if err := f.Script.Validate(); err != nil {
			return err
		}
		violation := &Violation{Subject: f.Subject, Expected: f.Expected, Actual: f.Actual, Dump: f.Dump, Op: f.Op}
		if f.Pictured {
			// An empty picture that is not nil makes the report mention the file, and keeps Save from overwriting
			// it.
			violation.Picture = []byte{}
		}
		c.notes[g] = f.Note
		c.found[g] = &finding{
			Violation: violation, script: &f.Script, also: f.Also, shrinks: f.Shrinks, spent: f.Spent,
			schedule: f.Schedule, interleaving: f.Interleaving, example: &Counterexample{number: f.File},
		}
	}
	return nil
}
