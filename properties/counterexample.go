package properties

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/textfile"
	"github.com/headroom/headroom/properties/internal/scenario"
)

const (
	formatVersion = 1
	maxFileSize   = 64 << 20
	// A concurrent counterexample fails only now and then, so it is run again
	// and again for this long.
	replayTime = 3 * time.Second
)

// Counterexample is a scenario in which a guarantee was violated.
type Counterexample struct {
	file    counterexampleFile
	dump    string
	picture []byte
	saved   string // the path of the file, once there is one
}

type counterexampleFile struct {
	Version   int    `json:"version"`
	Plugin    string `json:"plugin"`
	Require   string `json:"require,omitempty"`
	Guarantee string `json:"guarantee"`
	// These three are for people: a replay asks the model again.
	Subject  string `json:"subject,omitempty"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	scenario.Scenario
}

// Plugin returns the plugin in which it was found, as the user named it.
func (c *Counterexample) Plugin() string { return c.file.Plugin }

// Steps returns its length, in which each operation of a worker counts.
func (c *Counterexample) Steps() int { return c.file.Len() }

// ReadCounterexample reads a file that [Report.Save] wrote.
func ReadCounterexample(path string) (*Counterexample, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	c := &Counterexample{saved: path}
	if err := c.file.parse(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (f *counterexampleFile) parse(text []byte) error {
	// An operation with no "op" would read as the first in the vocabulary.
	type named struct{ Op string }
	var outline struct {
		Version int
		Steps   []struct {
			named
			Kind    string
			Workers [][]named
		}
	}
	err := json.Unmarshal(text, &outline)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON as headroom check saves it: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	if err != nil && outline.Version == 0 {
		return fmt.Errorf("not a counterexample as headroom check saves it: %w", err)
	}
	if outline.Version != formatVersion {
		return fmt.Errorf(`"version" is %d, and this program reads counterexamples of version %d`, outline.Version, formatVersion)
	}
	for i, step := range outline.Steps {
		if step.Kind+step.Op == "" || slices.Contains(slices.Concat(step.Workers...), named{}) {
			return fmt.Errorf(`step %d: an operation has no "op"`, i+1)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(f); err != nil {
		return err
	}
	if guaranteeNamed(f.Guarantee) == nil {
		return fmt.Errorf("unknown guarantee %q", f.Guarantee)
	}
	return f.Validate()
}

func guaranteeNamed(name string) *guarantee {
	if i := slices.IndexFunc(guarantees, func(g *guarantee) bool { return g.name == name }); i >= 0 {
		return guarantees[i]
	}
	return nil
}

// save writes the file for a replay, with any dump and picture beside it.
func (c *Counterexample) save(stem string) error {
	text, err := json.MarshalIndent(c.file, "", " ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(stem), 0o777)
	}
	for suffix, content := range map[string][]byte{".json": append(text, '\n'), ".txt": []byte(c.dump), ".html": c.picture} {
		if err == nil && len(content) > 0 {
			err = os.WriteFile(stem+suffix, content, 0o666)
		}
	}
	if err == nil {
		c.saved = stem + ".json"
	}
	return err
}

func (c *checker) replay() error {
	s := &c.options.Replay.file.Scenario
	if !s.Suits(c.offer) {
		return fmt.Errorf("it cannot take these steps, as it lacks %s", strings.Join(c.offer.Lacks, ", "))
	}
	for began := time.Now(); c.scenarios == 0 || s.Concurrent() && len(c.found) == 0 && time.Since(began) < replayTime; {
		t, err := c.observe(s.Fit(c.offer))
		if err != nil {
			return err
		}
		for g := range t.violations {
			c.keep(g, t)
		}
	}
	return nil
}
