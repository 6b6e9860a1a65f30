// Package report writes a stored run for a reader: as one HTML file that works
// offline, as Markdown for a pull request, or as a single chart.
package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/chart"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

// Save writes a run's report into its folder, with the further files that its kind has.
func Save(store *results.Store) error {
	c := kindOf(store.Run).content()
	page, err := c.html(store.Run)
	if err != nil {
		return err
	}
	err = store.WriteFile(results.ReportFile, page)
	if c.outcome != nil {
		err = cmp.Or(err, store.WriteFile(results.SummaryFile, []byte(c.markdown(store.Run))))
	}
	for _, s := range c.outcome {
		if s.ChartFile != "" {
			err = cmp.Or(err, store.WriteFile(s.ChartFile, []byte(s.Charts[0].SVG())))
		}
	}
	return err
}

// Text returns what a run came to, for a terminal.
func Text(run *results.Run) string { return kindOf(run).text() }

// Markdown returns the summary: the findings, the main table and the method.
func Markdown(run *results.Run) string { return kindOf(run).content().markdown(run) }

// section is a part of the report. Its fields appear in this order, and those
// that are empty do not.
type section struct {
	Title string
	// Colour is the colour of the plugin that the section is about, if any.
	Colour string
	// Folded hides the section until the reader opens it.
	Folded bool
	Text   []string
	Points []string
	Code   string
	Charts []chart.Chart
	// ChartFile names the file in the run's folder that holds the section's one chart, for Markdown to link to.
	ChartFile string
	Tables    []table.Table
	// Below holds points about the tables.
	Below []string
	Parts []section
}

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	// SVG escapes all the text in a chart, so its result is safe as HTML.
	"svg":  func(c chart.Chart) template.HTML { return template.HTML(c.SVG()) },
	"text": display.Text,
}).Parse(pageSource))

func (c content) html(run *results.Run) ([]byte, error) {
	var html bytes.Buffer
	err := page.Execute(&html, c.document(run, c.details))
	return html.Bytes(), err
}

func (c content) markdown(run *results.Run) string {
	var text strings.Builder
	c.document(run, c.brief).markdown(&text, "##")
	return strings.TrimSuffix(text.String(), "\n")
}

func (s section) markdown(text *strings.Builder, level string) {
	fmt.Fprintf(text, "%s %s\n\n", level, table.Escape(s.Title))
	for _, paragraph := range s.Text {
		fmt.Fprintf(text, "%s\n\n", table.Escape(paragraph))
	}
	bullets(text, s.Points)
	// The code is indented and not fenced, because nothing in the text can end an indented block early.
	if s.Code != "" {
		fmt.Fprintf(text, "    %s\n\n", strings.ReplaceAll(display.Text(s.Code), "\n", "\n    "))
	}
	if s.ChartFile != "" {
		fmt.Fprintf(text, "![%s](%s)\n\n", table.Escape(s.Charts[0].Title), s.ChartFile)
	}
	for _, t := range s.Tables {
		fmt.Fprintln(text, t.Markdown())
	}
	bullets(text, s.Below)
	for _, part := range s.Parts {
		part.markdown(text, level+"#")
	}
}

func bullets(text *strings.Builder, points []string) {
	for _, point := range points {
		fmt.Fprintf(text, "- %s\n", table.Escape(point))
	}
	if len(points) > 0 {
		text.WriteByte('\n')
	}
}

// SVG returns a chart of throughput against workers: the run's first, or the
// first of the workload if one is named.
func SVG(run *results.Run, workload string) (string, error) {
	var offered []string
	for _, cells := range sweeps(run, workers) {
		if workload == "" || strings.EqualFold(workload, cells[0].Workload) {
			return throughputChart(run, cells).SVG(), nil
		}
		offered = append(offered, cells[0].Workload)
	}
	if offered == nil {
		return "", errors.New("no workload of this run has two counts of workers to draw: measure some, " +
			"as with --workers 1,4,64")
	}
	return "", fmt.Errorf("the run has no chart against workers for %q, only for: %s",
		workload, strings.Join(slices.Compact(offered), ", "))
}

// longestList is about the most bytes of items that list writes. It keeps a sentence readable, however large the
// run.
const longestList = 170

// list writes "a, b and c", with semicolons if an item has a comma.
func list(items []string) string {
	for kept, length := 1, 0; kept < len(items)-1; kept++ {
		length += len(items[kept-1])
		if length+len(items[kept]) > longestList {
			items = append(slices.Clone(items[:kept]), fmt.Sprintf("%d more", len(items)-kept))
			break
		}
	}
	if last := len(items) - 1; last > 0 && strings.Contains(strings.Join(items, ""), ",") {
		return strings.Join(items[:last], "; ") + "; and " + items[last]
	}
	return display.List(items)
}
