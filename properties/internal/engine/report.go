package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/enum"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/loadgen/replay"
)

// Verdict says what became of a property. A greater one is worse news.
type Verdict uint8

// Only Held and Mended are a pass. Inherited and Untold arise only in a check against an old build, which they do
// not fail.
const (
	// Unsupported means that the subject lacks something that the check needs.
	Unsupported Verdict = iota
	// Held means that every check passed, and that the checks could have found a fault.
	Held
	// Mended means that the property held, and that the old build violates it.
	Mended
	// Inherited means that the subject violates the property in the same way as the old build.
	Inherited
	// Untold means that the check could not tell whether the subject behaves differently from the old build.
	Untold
	// Inconclusive means that the checks were cut short, or that they proved nothing.
	Inconclusive
	// Violated means that the check found a counterexample.
	Violated
)

var verdicts = enum.Of[Verdict]("verdict", "unsupported", "held", "mended", "inherited", "not told apart",
	"inconclusive", "violated")

func (v Verdict) String() string { return verdicts.Name(v) }

// Report is what [Check] found out about one subject.
type Report struct {
	Outcomes []Outcome
	// Failure is why the check ended early, if the subject failed in a way that no property judges, such as a
	// timeout.
	Failure error
	// Uncontrolled says where the subject left the scheduler's control, if it did. No such check is conclusive.
	Uncontrolled string

	// heading says what the subject declares, and how much was searched.
	heading string
	// notes say what the outcomes do not cover.
	notes      []string
	checkpoint func() (json.RawMessage, error)
}

// Outcome is the verdict on one property.
type Outcome struct {
	Guarantee string
	Verdict   Verdict
	Evidence  string
	// Counterexample is nil unless the property was violated.
	Counterexample *Counterexample
	// SameAs names another property, whose counterexample shows the same cause.
	SameAs string
}

// Verdict returns the worst of the outcomes. A report in which nothing could be
// checked is inconclusive.
func (r *Report) Verdict() (worst Verdict) {
	for _, o := range r.Outcomes {
		worst = max(worst, o.Verdict)
	}
	if worst == Unsupported || r.Failure != nil || r.Uncontrolled != "" {
		return max(worst, Inconclusive)
	}
	return worst
}

// Checkpoint returns the state from which [Options.Checkpoint] resumes the check, or nil if the subject never
// started. Call it after [Report.Save], so that it records each counterexample's file. On an interim report, call
// it before the Interim callback returns, because it reads the live state of the check.
func (r *Report) Checkpoint() (json.RawMessage, error) {
	if r.checkpoint == nil {
		return nil, nil
	}
	return r.checkpoint()
}

var unsafeInPath = regexp.MustCompile(`[^\w.=-]+`)

// Save writes each counterexample to a file in dir, whose name is made of label and the property's name. The file
// records plugin, as the user typed it, for a replay. Save creates nothing if there is no counterexample, and it
// overwrites only what an interim report of the same check wrote.
func (r *Report) Save(dir, label, plugin string) error {
	program, options, _ := strings.Cut(label, ":")
	prefix := strings.Trim(unsafeInPath.ReplaceAllString(filepath.Base(program)+":"+options, "_"), "_.")
	// A label such as "." leaves an empty prefix.
	prefix = cmp.Or(prefix, "plugin")
	for _, o := range r.Outcomes {
		if o.Counterexample == nil || o.Counterexample.file.Guarantee != o.Guarantee {
			continue
		}
		if err := o.Counterexample.save(filepath.Join(dir, prefix+"."+o.Guarantee), plugin); err != nil {
			return err
		}
	}
	return nil
}

const printedStderrLines = 15

// String gives the verdicts, and then each counterexample, the shortest first.
func (r *Report) String() string {
	var text strings.Builder
	if r.heading != "" {
		fmt.Fprintln(&text, r.heading)
	}
	var outcomes table.Table
	var found []*Counterexample
	for _, o := range r.Outcomes {
		outcomes.Add(o.Guarantee, o.Verdict.String(), o.Evidence)
		if o.Counterexample != nil && o.SameAs == "" {
			found = append(found, o.Counterexample)
		}
	}
	text.WriteString(outcomes.Text("  "))
	for _, note := range r.notes {
		fmt.Fprintf(&text, "  %s\n", note)
	}
	slices.SortStableFunc(found, func(a, b *Counterexample) int { return cmp.Compare(a.Steps(), b.Steps()) })
	for _, c := range found {
		fmt.Fprintf(&text, "\n%s", c.Words())
	}
	if r.Failure != nil {
		fmt.Fprintf(&text, "the plugin failed: %v\n", r.Failure)
		if fault, ok := errors.AsType[*replay.Fault](r.Failure); ok && strings.TrimSpace(fault.Dump) != "" {
			lines := strings.Split(strings.TrimSpace(fault.Dump), "\n")
			fmt.Fprintf(&text, "    %s\n", strings.Join(lines[max(0, len(lines)-printedStderrLines):], "\n    "))
		}
	}
	return display.Text(text.String())
}
