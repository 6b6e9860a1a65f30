package results

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/internal/display"
)

// Judged returns sentences that say how many of the answers behind the run's speeds were compared with the model.
func (r *Run) Judged() string {
	var answers int64
	for _, cell := range r.AllCells() {
		for _, series := range cell.Series {
			answers += series.Judged
		}
	}
	const more = "headroom verdict also searches for races and simulates, and says which design to ship."
	if answers == 0 {
		return "This run checked no decision, so a plugin that always says yes would look fast in it. " + more
	}
	judged := fmt.Sprintf("After the trials, %s of the timed processes were compared with the model",
		display.Plural(answers, "answer"))
	if r.Scope != nil {
		judged += " (" + strings.Join(r.Scope, "; ") + ")"
	}
	return judged + ". " + more
}

// Summary returns a few lines to follow the Table of a benchmark.
func (r *Run) Summary() string {
	if len(r.Cells) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\nSummary of " + display.Plural(len(r.Cells), "cell") + "\n")
	for i, p := range r.Plugins {
		if counts := r.cellCounts(i); counts != nil && !p.Floor {
			text.WriteString(display.Paragraph("- ", fmt.Sprintf("%s: %s.", p.Label, strings.Join(counts, ", "))))
		}
	}
	text.WriteString(display.Paragraph("", r.Judged()))
	for _, warning := range r.Disturbances() {
		text.WriteString(display.Paragraph("Warning: ", warning))
	}
	return text.String()
}

// cellCounts returns a phrase for each way in which a plugin fared, with the number of cells, as in "no winner in
// 3".
func (r *Run) cellCounts(plugin int) (phrases []string) {
	baseline := r.Plugins[0].Label
	compared := func(own, base *Series) bool { return plugin > 0 && own.Ratio(base).N > 0 }
	for _, way := range []struct {
		words string
		holds func(own, base *Series) bool
	}{
		{"the baseline", func(own, _ *Series) bool { return plugin == 0 && len(own.Valid()) > 0 }},
		{"faster than " + baseline, r.Beats},
		{"slower than " + baseline, func(own, base *Series) bool { return r.Beats(base, own) }},
		{"no winner", func(own, base *Series) bool {
			return compared(own, base) && !r.Beats(own, base) && !r.Beats(base, own)
		}},
		{"measured without the baseline", func(own, base *Series) bool {
			return plugin > 0 && len(own.Valid()) > 0 && !compared(own, base)
		}},
		{"beyond a cap, a maximum or a node's size", func(own, _ *Series) bool { return own.Placing.Excess() != "" }},
		{"wrong about a limit", func(own, _ *Series) bool { return own.WrongLimit != "" }},
		{"wrong in a scan among writers", func(own, _ *Series) bool { return own.WrongScan != "" }},
		{"beyond what any state explains", func(own, _ *Series) bool { return own.Unexplained != "" }},
		{"growing with its calls", func(own, _ *Series) bool { return own.Growth != "" }},
		{"void", func(own, _ *Series) bool { return own.Voided() != "" }},
		{"failed", func(own, _ *Series) bool { return own.Failure != "" }},
		{"unsupported", func(own, _ *Series) bool { return own.Unsupported != "" }},
	} {
		cells := 0
		for _, cell := range r.Cells {
			if way.holds(&cell.Series[plugin], &cell.Series[0]) {
				cells++
			}
		}
		if cells > 0 {
			phrases = append(phrases, fmt.Sprintf("%s in %d", way.words, cells))
		}
	}
	return phrases
}
