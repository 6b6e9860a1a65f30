package gate

import (
	"fmt"
	"math"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// Sentence gives the outcome and its reason.
func (r *Result) Sentence() string {
	return fmt.Sprintf("%s: %s.", strings.ToUpper(string(r.Outcome)), r.Reason)
}

// signed writes a number with its sign. One that rounds to zero has no minus, which would read as a gain.
func signed(x float64, decimals int) string {
	if math.Round(x*math.Pow10(decimals)) == 0 {
		x = 0
	}
	return fmt.Sprintf("%+.*f", decimals, x)
}

// Table has a row for each measure that had a round.
func (r *Result) Table() table.Table {
	t := table.Table{
		Head: []string{"workload", "measure", "old", "new", "loss", "95% interval", "threshold", "rounds", "outcome"},
	}
	for _, m := range r.Measures {
		if m.Rounds == 0 {
			continue
		}
		figure := display.Rate
		loss := func(x float64) string { return signed(100*x, 1) + "%" }
		threshold := fmt.Sprintf("%.4g%%", 100*m.Threshold)
		if m.Kind == Allocations {
			figure = func(x float64) string { return fmt.Sprintf("%.3f", x) }
			loss = func(x float64) string { return signed(x, 3) }
			threshold = figure(m.Threshold)
		}
		if m.Kind == Memory {
			figure = func(x float64) string { return fmt.Sprintf("%.0fkB", x/1000) }
			loss = func(x float64) string { return signed(x/1000, 0) + "kB" }
			threshold = figure(m.Threshold)
		}
		interval := "-"
		if m.Interval != nil {
			interval = loss(m.Interval[0]) + " to " + loss(m.Interval[1])
		}
		t.Add(m.Workload, string(m.Kind), figure(m.Old), figure(m.New), loss(m.Loss), interval, threshold,
			display.Count(m.Rounds), string(m.Outcome))
	}
	return t
}

// Legend says what the table's rows are, and how they were measured.
func (r *Result) Legend() string {
	together, contention := "in turns", ""
	for _, m := range r.Measures {
		if m.Pinned {
			together = "at once on one core"
		}
		if m.Kind == Contention && m.Rounds > 0 {
			contention = fmt.Sprintf("Contention is in steps a second: they took turns on all cores, with %s each. ",
				display.Plural(m.Workers, "worker"))
		}
	}
	legend := fmt.Sprintf("Step cost is in steps for each CPU second, allocations are for each step, and memory is "+
		"what stays live: the builds ran %s, with one worker each. "+
		"%sA negative loss is a gain. It took %.0f s. %s", together, contention, r.Seconds, r.distance)
	return strings.TrimSpace(legend)
}

// Changes has a sentence for what is mended, for what is inherited, and for what could not be told apart.
func (r *Result) Changes() (sentences []string) {
	for _, change := range r.Guarantees.Changes() {
		sentences = append(sentences, "The new build "+change+".")
	}
	for _, flaw := range r.Inherited {
		sentences = append(sentences, "Like the old build, it "+flaw+".")
	}
	return sentences
}

// Harmed returns sentences that compare the harm of the two builds, or "" if it was not simulated.
func (r *Result) Harmed() string {
	if len(r.Harm) == 0 {
		return ""
	}
	was, is := r.Harm[oldBuild], r.Harm[newBuild]
	return fmt.Sprintf("On the built-in trace the new build made %s, with a harm of %s. The old one made %s, with %s.",
		display.Plural(is.WrongDecisions, "wrong decision"), display.Percent(is.Share),
		display.Count(was.WrongDecisions), display.Percent(was.Share))
}

// Text returns the result for a terminal.
func (r *Result) Text() string {
	var text strings.Builder
	text.WriteString(display.Paragraph("", r.Sentence()) + "\n")
	text.WriteString(display.Paragraph("old  ", r.Old) + display.Paragraph("new  ", r.New))
	for i, change := range r.Changes() {
		if i == 0 {
			text.WriteByte('\n')
		}
		text.WriteString(display.Paragraph("- ", change))
	}
	if t := r.Table(); len(t.Rows) > 0 {
		text.WriteString("\n" + t.Text("") + "\n" + display.Paragraph("", r.Legend()))
	}
	if harmed := r.Harmed(); harmed != "" {
		text.WriteString(display.Paragraph("", harmed))
	}
	for _, warning := range r.Warnings {
		text.WriteString(display.Paragraph("Warning: ", warning))
	}
	return text.String()
}
