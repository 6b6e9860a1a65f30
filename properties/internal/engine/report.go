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

// Verdict says what became of a guarantee. A greater one is worse news.
type Verdict uint8

// The verdicts. Only Held and Mended are a pass. Neither of the next two fails a check against an old build.
const (
	Unsupported  Verdict = iota // the subject lacks what it takes to check it
	Held                        // in every check, and the checks had something to find
	Mended                      // held, and the old build violates it
	Inherited                   // violated as in the old build
	Untold                      // what it did could not be told apart from what the old build does
	Inconclusive                // the checks were cut short, or proved nothing
	Violated
)

var verdicts = enum.Of[Verdict]("verdict", "unsupported", "held", "mended", "inherited", "not told apart",
	"inconclusive", "violated")

func (v Verdict) String() string { return verdicts.Name(v) }

// Report is what [Check] found out about one subject.
type Report struct {
	Outcomes []Outcome
	// Failure is why the check ended early, if the subject failed in a way that
	// is no verdict.
	Failure error
	// Uncontrolled says where the subject left the scheduler's control, if it did. No such check is conclusive.
	Uncontrolled string

	heading    string   // what the subject declares, and how much was searched
	notes      []string // what the outcomes do not cover
	checkpoint func() (json.RawMessage, error)
}

// Outcome is the verdict on one guarantee.
type Outcome struct {
	Guarantee      string
	Verdict        Verdict
	Evidence       string
	Counterexample *Counterexample // if it was violated
	// SameAs names another guarantee, whose counterexample shows the same cause.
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

// Checkpoint returns what [Options.Checkpoint] takes, or nil if the subject never
// started. Call it after [Report.Save], so that it knows each counterexample's
// file, and for an interim report before the check goes on.
func (r *Report) Checkpoint() (json.RawMessage, error) {
	if r.checkpoint == nil {
		return nil, nil
	}
	return r.checkpoint()
}

var unsafeInPath = regexp.MustCompile(`[^\w.=-]+`)

// Save writes each counterexample into a folder, under the label of the plugin
// and the name of the guarantee, for a replay on the plugin as it was typed.
// It creates nothing if there is none, and it overwrites
// only what an interim report of the same check wrote.
func (r *Report) Save(dir, label, plugin string) error {
	program, options, _ := strings.Cut(label, ":")
	prefix := strings.Trim(unsafeInPath.ReplaceAllString(filepath.Base(program)+":"+options, "_"), "_.")
	prefix = cmp.Or(prefix, "plugin") // for a folder such as "."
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
