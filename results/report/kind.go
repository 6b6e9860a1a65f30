package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// kind is one kind of run. Each has a file of its own, which says all that its report holds.
type kind interface {
	content() content
	// text returns the run's results for a terminal.
	text() string
}

func kindOf(run *results.Run) kind {
	return map[results.Kind]kind{
		results.CheckRun:      checkRun{run},
		results.BenchRun:      benchRun{run},
		results.SimulationRun: simulationRun{run},
		results.YarnRun:       yarnRun{run},
		results.VerdictRun:    verdictRun{run},
		results.GateRun:       gateRun{run},
	}[run.Kind()]
}

// content is what a kind of run puts into the report, in the order in which it appears.
type content struct {
	// subjects names the plugins, for the title.
	subjects []string
	// outcome holds the conclusions that people act on. A run that has any also gets a summary file.
	outcome []section
	// findings lists anything that spoils a figure first, and then the figures.
	findings []string
	promises section
	caveats  []string
	// details holds the body of the HTML page.
	details []section
	// brief takes the place of details in Markdown.
	brief  []section
	method section
}

// document frames the content, with either its details or their brief form.
func (c content) document(run *results.Run, body []section) section {
	opening := []section{
		{Title: "Findings", Points: append(gaps(run), c.findings...)}, c.promises, {Title: "Caveats", Points: c.caveats},
	}
	opening = slices.DeleteFunc(opening, func(s section) bool { return len(s.Points) == 0 })
	return section{
		Title: strings.TrimSuffix("Headroom: "+list(c.subjects), ": "),
		Text:  []string{run.Started.UTC().Format("2 January 2006, 15:04 UTC") + "; " + strings.Join(machines(run), "; ")},
		Parts: slices.Concat(c.outcome, opening, body, []section{method(run, c.method)}),
	}
}

// gaps says what is missing from a run.
func gaps(run *results.Run) []string {
	cells := display.Plural(run.Method.Matrix, "cell")
	switch {
	case run.Part.Count > 0:
		return []string{fmt.Sprintf("This is part %v of a run, with %d of its %s.", run.Part, len(run.Cells), cells)}
	case run.Complete:
		return nil
	case run.Method.Matrix > 0:
		return []string{fmt.Sprintf("This is a partial run: it has only the trials that finished, in %d of its %s.",
			len(run.Cells), cells)}
	}
	return []string{"This is a partial run: it was cut short."}
}

func labels(run *results.Run) (all []string) {
	for _, p := range run.Plugins {
		if !p.Floor {
			all = append(all, p.Label)
		}
	}
	return all
}
