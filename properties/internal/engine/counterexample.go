package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/kballard/go-shellquote"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/textfile"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

const (
	formatVersion    = 1
	maxFileSize      = 64 << 20
	printedDumpLines = 60
	maxSchedule      = 1 << 53
)

// Counterexample is a script in which a property was violated.
type Counterexample struct {
	// ReplayBy, unless it is nil, returns the command that replays the saved file. The default is headroom check.
	ReplayBy func(path string) string

	file counterexampleFile
	// call names the operation that was answered wrongly. It is empty in a counterexample that was read from a
	// file.
	call         string
	dump         string
	picture      []byte
	interleaving []string
	// saved is the path of the file, once there is one.
	saved string
	// number tells this file from others of the same name in its folder. It counts from 1.
	number int
	// written is what was last written to the file, so that an unchanged counterexample is not written again.
	written []byte
}

type counterexampleFile struct {
	Version   int    `json:"version"`
	Plugin    string `json:"plugin"`
	Require   string `json:"require,omitempty"`
	Guarantee string `json:"guarantee"`
	// Interleave says that Plugin is the folder of its source. Schedule, unless
	// it is zero, is the seed from which its interleaving is found again.
	Interleave bool   `json:"interleave,omitempty"`
	Schedule   uint64 `json:"schedule,omitempty"`
	// These three are only for a reader of the file. A replay asks the model again.
	Subject  string `json:"subject,omitempty"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	script.Script
}

// Plugin returns the plugin in which the counterexample was found, as the user named it.
func (c *Counterexample) Plugin() string { return c.file.Plugin }

// Interleaved reports whether Plugin is the folder of a plugin's source.
func (c *Counterexample) Interleaved() bool { return c.file.Interleave }

// Steps returns the number of moves in the counterexample. Each operation of a worker counts as one more.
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
		return fmt.Errorf("line %d is not JSON as headroom check saves it: %w",
			1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	if err != nil && outline.Version == 0 {
		return fmt.Errorf("not a counterexample as headroom check saves it: %w", err)
	}
	if outline.Version != formatVersion {
		return fmt.Errorf(`"version" is %d, and this program reads counterexamples of version %d`,
			outline.Version, formatVersion)
	}
	for i, step := range outline.Steps {
		if step.Kind+step.Op == "" || slices.Contains(slices.Concat(step.Workers...), named{}) {
			return fmt.Errorf(`move %d: an operation has no "op"`, i+1)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(f); err != nil {
		return err
	}
	if Named(f.Guarantee) == nil {
		return fmt.Errorf("unknown property %q", f.Guarantee)
	}
	if f.Schedule != 0 && f.Tapes() == nil {
		return errors.New(`moves with a "schedule" must be calls, and at most one burst of one worker before one race or watch`)
	}
	if f.Schedule > maxSchedule {
		return fmt.Errorf(`"schedule" is %d, and must be at most %d`, f.Schedule, maxSchedule)
	}
	return f.Validate()
}

// save writes the file for a replay on a plugin, with any dump and picture beside
// it. It overwrites only its own files: if the stem is taken, it adds a number.
func (c *Counterexample) save(stem, plugin string) error {
	c.file.Plugin = plugin
	text, err := json.MarshalIndent(c.file, "", " ")
	if err != nil {
		return err
	}
	text = append(text, '\n')
	if c.number == 0 || c.saved != "" && c.saved != numbered(stem, c.number)+".json" {
		c.number, c.written = firstFree(stem), nil
	}
	stem = numbered(stem, c.number)
	if bytes.Equal(text, c.written) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(stem), 0o777); err != nil {
		return err
	}
	for suffix, content := range map[string][]byte{".json": text, ".txt": []byte(c.dump), ".html": c.picture} {
		if len(content) == 0 {
			continue
		}
		if err := renameio.WriteFile(stem+suffix, content, 0o666, renameio.WithTempDir(filepath.Dir(stem))); err != nil {
			return err
		}
	}
	c.saved, c.written = stem+".json", text
	return nil
}

func numbered(stem string, number int) string {
	if number == 1 {
		return stem
	}
	return fmt.Sprintf("%s.%d", stem, number)
}

func firstFree(stem string) int {
	for number := 1; ; number++ {
		isTaken := slices.ContainsFunc([]string{".json", ".txt", ".html"}, func(suffix string) bool {
			_, err := os.Lstat(numbered(stem, number) + suffix)
			return err == nil
		})
		if !isTaken {
			return number
		}
	}
}

// Headline says in two lines which property was violated, and how to replay the counterexample.
func (c *Counterexample) Headline() string {
	headline := fmt.Sprintf("%s: %s.", c.file.Guarantee, Named(c.file.Guarantee).Statement)
	if c.saved != "" {
		headline += "\n    Replay:   " + c.replayCommand()
	}
	return display.Text(headline)
}

// Words describes the moves, what went wrong, and how to replay the counterexample.
func (c *Counterexample) Words() string {
	f, stem := &c.file, strings.TrimSuffix(c.saved, ".json")
	lines := f.Words()
	if c.interleaving != nil {
		lines = slices.Concat(lines, []string{"The workers ran in this order:"}, c.interleaving)
	}
	lines = append(lines, "At:       "+f.Subject, "Expected: "+f.Expected, "Actual:   "+f.Actual)
	if c.dump != "" {
		dump := strings.Split(strings.Join(replay.WorkerStacks(c.dump), "\n\n"), "\n")
		if c.saved != "" {
			dump = append(dump[:min(len(dump), printedDumpLines)], "The whole dump is in "+stem+".txt")
		}
		lines = append(lines, dump...)
	}
	if c.saved != "" && c.picture != nil {
		lines = append(lines, "Picture:  "+stem+".html")
	}
	if c.saved != "" {
		lines = append(lines, "Replay:   "+c.replayCommand())
	}
	return fmt.Sprintf("  %s: %s.\n    %s\n", f.Guarantee, Named(f.Guarantee).Statement, strings.Join(lines, "\n    "))
}

func (c *Counterexample) replayCommand() string {
	if c.ReplayBy != nil {
		return c.ReplayBy(c.saved)
	}
	flag := "--plugins"
	if c.file.Interleave {
		flag = "--interleave"
	}
	return shellquote.Join("headroom", "check", flag, c.file.Plugin, "--replay", c.saved)
}
